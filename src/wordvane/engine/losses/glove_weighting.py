"""GloVe's weighted least squares (Pennington et al. 2014), and AdaGrad's step on it.

    loss = ½ f(X) (w · c + b_w + b_c - log X)²,    f(X) = min(1, X / x_max) ^ alpha

X is a cell of the co-occurrence matrix, w its word's vector and c its context's. A vector has one
AdaGrad sum, of GROWTH times its gradient's mean square; a bias has its own.
"""

import math
from typing import NamedTuple

import numpy as np

from wordvane.engine.runtime.simd import (
    Pointer,
    fma,
    load,
    next_column,
    row,
    splat,
    store,
    store_sums,
)
from wordvane.engine.sgd.loss_sums import EXAMPLES, LOSS
from wordvane.system.jit import inlined

# Cells come in groups that share a word, whose row is then read and written only once. A group is
# its word's row, then for each cell the context's row, log X and f(X). A short group is filled up
# with its first context at a weight of 0.
GROUP = 4
CONTEXTS, LOGS, WEIGHTS, FIELDS = 1, 1 + GROUP, 1 + 2 * GROUP, 1 + 3 * GROUP

BIAS, BIAS_SUM, VECTOR_SUM = range(3)
GROWTH = 10  # measured: with 1, common words keep too long a step, and analogies suffer


class Side(NamedTuple):
    """What is learned for words, or for contexts."""

    vectors: np.ndarray
    scalars: np.ndarray  # by row: BIAS, and AdaGrad's BIAS_SUM and VECTOR_SUM


class GloVeTables(NamedTuple):
    words: Side
    contexts: Side
    growth: np.float32  # GROWTH / dim


@inlined
def cell_weight(log_count: np.float32, log_x_max: np.float32, alpha: np.float32) -> float:
    """f(X), from log X."""
    return math.exp(alpha * min(log_count - log_x_max, np.float32(0)))


@inlined
def adagrad_step(
    tables: GloVeTables, rows: Pointer, numbers: Pointer, sums: Pointer, loss_sums: Pointer
) -> None:
    """With coef = f(X) · (log X - w · c - b_w - b_c): w += Σ coef · c / √sum, and c likewise.

    `rows` and `numbers` are one group, as integers and as floats. The caller owns all its rows.
    """
    table, width = tables.contexts.vectors, tables.words.vectors.shape[1]
    word, word_state = row(tables.words.vectors, rows[0]), row(tables.words.scalars, rows[0])
    c0, c1 = row(table, rows[CONTEXTS]), row(table, rows[CONTEXTS + 1])
    c2, c3 = row(table, rows[CONTEXTS + 2]), row(table, rows[CONTEXTS + 3])
    d0 = d1 = d2 = d3 = n0 = n1 = n2 = n3 = n = splat(0.0)
    j = 0
    while j < width:
        w, y0, y1, y2, y3 = load(word, j), load(c0, j), load(c1, j), load(c2, j), load(c3, j)
        d0, d1, d2, d3 = fma(w, y0, d0), fma(w, y1, d1), fma(w, y2, d2), fma(w, y3, d3)
        n0, n1, n2, n3 = fma(y0, y0, n0), fma(y1, y1, n1), fma(y2, y2, n2), fma(y3, y3, n3)
        n = fma(w, w, n)
        j = next_column(j)
    store_sums(sums, 0, (d0, d1, d2, d3, n0, n1, n2, n3, n))

    # `sums` holds w · c for each cell, then each |c|², then |w|². The first two parts are
    # overwritten by the coefficients of the word's gradient and of the contexts' steps.
    loss = coef_sum = square_sum = gradient_square = cells = np.float32(0)
    for k in range(GROUP):
        state = row(tables.contexts.scalars, rows[CONTEXTS + k])
        error = numbers[LOGS + k] - word_state[BIAS] - state[BIAS] - sums[k]
        coef = numbers[WEIGHTS + k] * error
        square = coef * coef
        loss, coef_sum, square_sum = loss + coef * error, coef_sum + coef, square_sum + square
        gradient_square += square * sums[GROUP + k]
        cells += np.float32(numbers[WEIGHTS + k] > 0)
        state[VECTOR_SUM] += square * sums[2 * GROUP] * tables.growth
        sums[k], sums[GROUP + k] = coef, coef / math.sqrt(state[VECTOR_SUM])
        _move_bias(state, coef, square)
    _move_bias(word_state, coef_sum, square_sum)
    word_state[VECTOR_SUM] += gradient_square * tables.growth
    loss_sums[LOSS] += 0.5 * loss
    loss_sums[EXAMPLES] += cells

    lr = splat(np.float32(1) / math.sqrt(word_state[VECTOR_SUM]))
    p0, p1, p2, p3 = splat(sums[0]), splat(sums[1]), splat(sums[2]), splat(sums[3])
    s0, s1, s2, s3 = splat(sums[4]), splat(sums[5]), splat(sums[6]), splat(sums[7])
    j = 0
    while j < width:
        w, y0, y1, y2, y3 = load(word, j), load(c0, j), load(c1, j), load(c2, j), load(c3, j)
        store(word, j, fma(lr, fma(p3, y3, fma(p2, y2, fma(p1, y1, p0 * y0))), w))
        store(c3, j, fma(s3, w, y3))
        store(c2, j, fma(s2, w, y2))
        store(c1, j, fma(s1, w, y1))
        store(c0, j, fma(s0, w, y0))  # last, since a short group repeats this row
        j = next_column(j)


@inlined
def _move_bias(state: Pointer, coef: float, square: float) -> None:
    state[BIAS_SUM] += square
    state[BIAS] += coef / math.sqrt(state[BIAS_SUM])
