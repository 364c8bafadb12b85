"""A batch of hidden vectors meets a draw of output rows, which stay in registers meanwhile.

Hidden vector i is `hidden[pairs[2 * i]]`, output row k is `table[draw[k]]`, and the number for
the two of them is at `i * NOISE + k`.
"""

import numpy as np

from wordvane.engine.runtime.simd import (
    IN_A_LINE,
    LANES,
    Pointer,
    fma,
    load,
    onward,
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
CELLS = BATCH * NOISE

Sides = tuple[np.ndarray, np.ndarray, Pointer]  # hidden, table, draw


@inlined
def score_tile(
    pairs: Pointer, count: int, sides: Sides, scores: Pointer, source: np.ndarray, owned: bool
) -> None:
    """Take the dot products, and prefetch the next draw.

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
            for _ in range(IN_A_LINE):
                if j < table.shape[1]:
                    a, b, y0, y1 = load(one, j), load(two, j), load(n0, j), load(n1, j)
                    y2, y3, y4 = load(n2, j), load(n3, j), load(n4, j)
                    a0, b0 = fma(a, y0, a0), fma(b, y0, b0)
                    a1, b1 = fma(a, y1, a1), fma(b, y1, b1)
                    a2, b2 = fma(a, y2, a2), fma(b, y2, b2)
                    a3, b3 = fma(a, y3, a3), fma(b, y3, b3)
                    a4, b4 = fma(a, y4, a4), fma(b, y4, b4)
                    j = onward(j)
        store_sums(scores, i * NOISE, (a0, a1, a2, a3, a4, b0, b1, b2, b3, b4))


@inlined
def step_tile(
    pairs: Pointer, count: int, sides: Sides, moved: Sides, gain: Pointer, paces: Pointer
) -> None:
    """Add to each row of `moved` the rows of the other side of `sides`, times their gains.

    `paces` scales those sums: first for the draw's rows, then for the hidden vectors.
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
            g = splat(gain[i * NOISE])
            error, d0 = g * y0, fma(g, old, d0)
            g = splat(gain[i * NOISE + 1])
            error, d1 = fma(g, y1, error), fma(g, old, d1)
            g = splat(gain[i * NOISE + 2])
            error, d2 = fma(g, y2, error), fma(g, old, d2)
            g = splat(gain[i * NOISE + 3])
            error, d3 = fma(g, y3, error), fma(g, old, d3)
            g = splat(gain[i * NOISE + 4])
            error, d4 = fma(g, y4, error), fma(g, old, d4)
            store(out, j, fma(splat(paces[NOISE + i]), error, load(out, j)))
        # One after the other, since a draw may hold a word twice.
        store(m0, j, fma(splat(paces[0]), d0, load(m0, j)))
        store(m1, j, fma(splat(paces[1]), d1, load(m1, j)))
        store(m2, j, fma(splat(paces[2]), d2, load(m2, j)))
        store(m3, j, fma(splat(paces[3]), d3, load(m3, j)))
        store(m4, j, fma(splat(paces[4]), d4, load(m4, j)))
