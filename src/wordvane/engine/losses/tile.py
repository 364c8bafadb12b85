"""A small matrix product: up to 16 hidden vectors by a draw of 5 output rows, held in registers.

Hidden vector i is `hidden[pairs[2 * i]]`, output row k is `table[draw[k]]`, and the number for
the two of them is at `i * NOISE + k`.
"""

import numpy as np

from wordvane.engine.runtime.simd import (
    LANES,
    REGISTERS_IN_A_LINE,
    Pointer,
    fma,
    load,
    next_column,
    prefetch,
    prefetch_to_write,
    row,
    splat,
    store,
    store_sums,
)
from wordvane.system.jit import inlined

BATCH = 16  # hidden vectors in a tile, at most
NOISE = 5  # output rows in a draw
TILE_SIZE = BATCH * NOISE

Sides = tuple[np.ndarray, np.ndarray, Pointer]  # hidden, table, draw


@inlined
def score_tile(
    pairs: Pointer, count: int, sides: Sides, scores: Pointer, source: np.ndarray, owned: bool
) -> None:
    """scores[i · NOISE + k] = h[i] · u[k], for an even number of i. Prefetches the next draw.

    Where this thread has `owned` rows, which it will write, it prefetches the next batch too.
    """
    hidden, table, draw = sides
    n0, n1, n2 = row(table, draw[0]), row(table, draw[1]), row(table, draw[2])
    n3, n4 = row(table, draw[3]), row(table, draw[4])
    for i in range(0, count, 2):
        one, two = row(hidden, pairs[2 * i]), row(hidden, pairs[2 * i + 2])
        next_one = row(source, pairs[2 * (BATCH + i)])
        next_two = row(source, pairs[2 * (BATCH + i) + 2])
        next_noise = row(table, draw[NOISE + min(i >> 1, NOISE - 1)])
        a0 = a1 = a2 = a3 = a4 = b0 = b1 = b2 = b3 = b4 = splat(0.0)
        j = 0
        while j < table.shape[1]:
            if owned:
                prefetch_to_write(next_one, j)
                prefetch_to_write(next_two, j)
                prefetch_to_write(next_noise, j)
            else:
                prefetch(next_noise, j)
            for _ in range(REGISTERS_IN_A_LINE):
                if j < table.shape[1]:
                    a, b, y0, y1 = load(one, j), load(two, j), load(n0, j), load(n1, j)
                    y2, y3, y4 = load(n2, j), load(n3, j), load(n4, j)
                    a0, b0 = fma(a, y0, a0), fma(b, y0, b0)
                    a1, b1 = fma(a, y1, a1), fma(b, y1, b1)
                    a2, b2 = fma(a, y2, a2), fma(b, y2, b2)
                    a3, b3 = fma(a, y3, a3), fma(b, y3, b3)
                    a4, b4 = fma(a, y4, a4), fma(b, y4, b4)
                    j = next_column(j)
        store_sums(scores, i * NOISE, (a0, a1, a2, a3, a4, b0, b1, b2, b3, b4))


@inlined
def step_tile(
    pairs: Pointer, count: int, sides: Sides, moved: Sides, coefs: Pointer, lr_scales: Pointer
) -> None:
    """h'[i] += scale · Σₖ c[i, k] u[k], and u'[k] += scale · Σᵢ c[i, k] h[i].

    h and u are in `sides`, and h' and u' in `moved`, which may be the same. `lr_scales` has the
    scales of the draw's rows, and then those of the hidden vectors.
    """
    (hidden, table, draw), (errors, steps, to) = sides, moved
    n0, n1, n2 = row(table, draw[0]), row(table, draw[1]), row(table, draw[2])
    n3, n4 = row(table, draw[3]), row(table, draw[4])
    m0, m1, m2 = row(steps, to[0]), row(steps, to[1]), row(steps, to[2])
    m3, m4 = row(steps, to[3]), row(steps, to[4])
    for j in range(0, table.shape[1], LANES):
        y0, y1, y2, y3, y4 = load(n0, j), load(n1, j), load(n2, j), load(n3, j), load(n4, j)
        d0 = d1 = d2 = d3 = d4 = splat(0.0)
        for i in range(count):
            old, out = load(row(hidden, pairs[2 * i]), j), row(errors, pairs[2 * i])
            g = splat(coefs[i * NOISE])
            error, d0 = g * y0, fma(g, old, d0)
            g = splat(coefs[i * NOISE + 1])
            error, d1 = fma(g, y1, error), fma(g, old, d1)
            g = splat(coefs[i * NOISE + 2])
            error, d2 = fma(g, y2, error), fma(g, old, d2)
            g = splat(coefs[i * NOISE + 3])
            error, d3 = fma(g, y3, error), fma(g, old, d3)
            g = splat(coefs[i * NOISE + 4])
            error, d4 = fma(g, y4, error), fma(g, old, d4)
            store(out, j, fma(splat(lr_scales[NOISE + i]), error, load(out, j)))
        # One after the other, since a draw may hold a word twice.
        store(m0, j, fma(splat(lr_scales[0]), d0, load(m0, j)))
        store(m1, j, fma(splat(lr_scales[1]), d1, load(m1, j)))
        store(m2, j, fma(splat(lr_scales[2]), d2, load(m2, j)))
        store(m3, j, fma(splat(lr_scales[3]), d3, load(m3, j)))
        store(m4, j, fma(splat(lr_scales[4]), d4, load(m4, j)))
