"""GloVe: AdaGrad on  ½ f(X) (word · context + word's bias + context's bias - log X)².

A round is one step of the square, in which word block b meets context block b ^ step ^ mask. A
vector has one AdaGrad sum, of GROWTH times its gradient's mean square; a bias has its own.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.blocks import Blocks
from wordvane.engine.examples.glove_cells import AHEAD, CONTEXTS, GROUP, LOGS, WEIGHTS, Cells
from wordvane.engine.runtime.rng import derive_key, fill_uniform
from wordvane.engine.runtime.rows import prefetch_row
from wordvane.engine.runtime.simd import (
    Pointer,
    aligned,
    fma,
    load,
    onward,
    padded,
    prefetch,
    row,
    splat,
    store,
    store_sums,
)
from wordvane.engine.runtime.thread_pool import claim, finish, follow, hand_on, run_team, stopped
from wordvane.system.jit import inlined, kernel

BIAS, BIAS_SUM, VECTOR_SUM = range(3)
GROWTH = 10  # measured: with 1, common words keep too long a step, and analogies suffer


class Side(NamedTuple):
    """What is learned for words, or for contexts."""

    vectors: np.ndarray
    extras: np.ndarray  # by row: BIAS, BIAS_SUM and VECTOR_SUM


class Net(NamedTuple):
    words: Side
    contexts: Side
    growth: np.float32  # of a vector's sum, for each unit of its gradient's squared length
    tally: np.ndarray  # by word block: the loss and the cells


class GloVeTrainer:
    """`rates` are the first for vectors and biases; a later one is 1 / sqrt(1 / first² + sum)."""

    def __init__(
        self,
        cells: Cells,
        blocks: Blocks,
        dim: int,
        rates: tuple[float, float],
        seed: int,
        threads: int,
    ) -> None:
        self._cells, self._seed, self.rounds = cells, seed, len(cells.starts)
        self._members, words = min(threads, self.rounds), len(blocks.row_of)

        def side(name: str) -> Side:
            vectors, extras = aligned(words, padded(dim)), aligned(words, 4)
            fill_uniform(vectors, dim, np.full(words, 0.5 / dim), derive_key(seed, name))
            extras[:, [VECTOR_SUM, BIAS_SUM]] = np.power(rates, -2.0)
            return Side(vectors, extras)

        tally = np.zeros((self.rounds, 16))
        self.net = Net(side("words"), side("contexts"), np.float32(GROWTH / dim), tally)

    def run(self, epoch: int, first: int, end: int, watch: Callable[[float], object]) -> None:
        steps, whole = self.steps(epoch, first, end), (0, self.rounds)
        run_steps(self._cells, steps, whole, self.net, self._members, lambda at: watch(first + at))

    def steps(self, epoch: int, first: int, end: int) -> np.ndarray:
        return np.arange(first, end) ^ derive_key(self._seed, epoch) % self.rounds

    def state(self) -> dict[str, np.ndarray]:
        words, contexts = self.net.words, self.net.contexts
        tables = {"words": words.vectors, "contexts": contexts.vectors, "tally": self.net.tally}
        return tables | {"word extras": words.extras, "context extras": contexts.extras}

    def take_loss(self) -> float | None:
        loss, cells = self.net.tally.sum(axis=0)[:2].tolist()
        self.net.tally[:] = 0
        return loss / cells if cells else None


def run_steps(
    cells: Cells,
    steps: np.ndarray,
    part: tuple[int, int],
    net: Net,
    members: int,
    watch: Callable[[float], object] = lambda steps: None,
) -> None:
    """Take the part[1] word blocks from part[0] on through the steps."""
    run_team(
        lambda board, i: _run(board, (i, members), cells, steps, part, net, aligned(16)),
        members,
        lambda finished: watch(finished / part[1]),
    )


@kernel
def _run(
    board: np.ndarray,
    seat: tuple[int, int],
    cells: Cells,
    steps: np.ndarray,
    part: tuple[int, int],
    net: Net,
    sums: np.ndarray,
) -> None:
    blocks, width = part[1], net.words.vectors.shape[1]
    while True:
        index = claim(board) // blocks
        if index >= len(steps):
            return
        turn = (steps[index] ^ steps[max(index - 1, 0)]) % blocks
        task = follow(board, index, turn, blocks, seat)
        if task < 0:
            return
        block = part[0] + task
        other, tally = block ^ steps[index], row(net.tally, block)
        end = cells.starts[block, other + 1]
        for at in range(cells.starts[block, other], end):
            if at & 1023 == 0 and stopped(board):
                return
            coming = row(cells.rows, min(at + AHEAD, end - 1))
            prefetch_row(row(net.words.vectors, coming[0]), width)
            prefetch(row(net.words.extras, coming[0]), 0)
            for k in range(GROUP):
                prefetch_row(row(net.contexts.vectors, coming[CONTEXTS + k]), width)
                prefetch(row(net.contexts.extras, coming[CONTEXTS + k]), 0)
            _step(net, row(cells.rows, at), row(cells.numbers, at), row(sums, 0), tally)
        hand_on(board, task)
        finish(board)


@inlined
def _step(net: Net, rows: Pointer, numbers: Pointer, sums: Pointer, tally: Pointer) -> None:
    """One step on the summed loss of a group's cells."""
    table, width = net.contexts.vectors, net.words.vectors.shape[1]
    word, own = row(net.words.vectors, rows[0]), row(net.words.extras, rows[0])
    c0, c1 = row(table, rows[CONTEXTS]), row(table, rows[CONTEXTS + 1])
    c2, c3 = row(table, rows[CONTEXTS + 2]), row(table, rows[CONTEXTS + 3])
    d0 = d1 = d2 = d3 = n0 = n1 = n2 = n3 = n = splat(0.0)
    j = 0
    while j < width:
        w, y0, y1, y2, y3 = load(word, j), load(c0, j), load(c1, j), load(c2, j), load(c3, j)
        d0, d1, d2, d3 = fma(w, y0, d0), fma(w, y1, d1), fma(w, y2, d2), fma(w, y3, d3)
        n0, n1, n2, n3 = fma(y0, y0, n0), fma(y1, y1, n1), fma(y2, y2, n2), fma(y3, y3, n3)
        n = fma(w, w, n)
        j = onward(j)
    store_sums(sums, 0, (d0, d1, d2, d3, n0, n1, n2, n3, n))

    # Each dot product gives way to its cell's pull, and each squared length to its context's step.
    loss = pulls = squares = spread = cells = np.float32(0)
    for k in range(GROUP):
        theirs = row(net.contexts.extras, rows[CONTEXTS + k])
        error = numbers[LOGS + k] - own[BIAS] - theirs[BIAS] - sums[k]
        pull = numbers[WEIGHTS + k] * error
        square = pull * pull
        loss, pulls, squares = loss + pull * error, pulls + pull, squares + square
        spread += square * sums[GROUP + k]
        cells += np.float32(numbers[WEIGHTS + k] > 0)
        theirs[VECTOR_SUM] += square * sums[2 * GROUP] * net.growth
        sums[k], sums[GROUP + k] = pull, pull / math.sqrt(theirs[VECTOR_SUM])
        _move_bias(theirs, pull, square)
    _move_bias(own, pulls, squares)
    own[VECTOR_SUM] += spread * net.growth
    tally[0] += 0.5 * loss
    tally[1] += cells

    rate = splat(np.float32(1) / math.sqrt(own[VECTOR_SUM]))
    p0, p1, p2, p3 = splat(sums[0]), splat(sums[1]), splat(sums[2]), splat(sums[3])
    s0, s1, s2, s3 = splat(sums[4]), splat(sums[5]), splat(sums[6]), splat(sums[7])
    j = 0
    while j < width:
        w, y0, y1, y2, y3 = load(word, j), load(c0, j), load(c1, j), load(c2, j), load(c3, j)
        store(word, j, fma(rate, fma(p3, y3, fma(p2, y2, fma(p1, y1, p0 * y0))), w))
        store(c3, j, fma(s3, w, y3))
        store(c2, j, fma(s2, w, y2))
        store(c1, j, fma(s1, w, y1))
        store(c0, j, fma(s0, w, y0))  # last, since a short group repeats this row
        j = onward(j)


@inlined
def _move_bias(extras: Pointer, pull: float, square: float) -> None:
    extras[BIAS_SUM] += square
    extras[BIAS] += pull / math.sqrt(extras[BIAS_SUM])
