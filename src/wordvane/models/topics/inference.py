"""Documents' mixtures of topics that are held fixed.

From equal shares, each document iterates θ ∝ alpha + Σ count · p(topic | word, θ) by itself, so
its result depends neither on the others nor on the threads.
"""

from typing import NamedTuple

import numpy as np

from wordvane.engine.runtime.rows import add_rows, clear_row, copy_row, dot_rows
from wordvane.engine.runtime.simd import (
    aligned_zeros,
    padded,
    row,
)
from wordvane.engine.runtime.tasks import even_cuts, for_each
from wordvane.system.jit import kernel

_MOST_ITERATIONS, _CELLS_FOR_A_TASK = 200, 10_000
_AT_ONCE = 32  # words, whose rows are still in the nearest cache for their second use


class Bags(NamedTuple):
    """Document d has the cells from starts[d] up to starts[d + 1]."""

    starts: np.ndarray
    words: np.ndarray
    counts: np.ndarray


class Mixer:
    """`by_word` has a row for each word, with its count and prior in each topic."""

    def __init__(self, by_word: np.ndarray, alpha: float) -> None:
        self._alpha, self._topics = alpha, by_word.shape[1]
        self._table = aligned_zeros(len(by_word), padded(self._topics))
        self.probs = self._table[:, : self._topics]
        """p(word | topic), with a row for each word."""
        np.divide(by_word, by_word.sum(axis=0, dtype=float).astype(np.float32), out=self.probs)

    def mix(self, bags: Bags, tolerance: float, threads: int) -> tuple[np.ndarray, np.ndarray]:
        """Each document's mixture, and each cell's count over p(its word | that mixture)."""
        documents, cells, width = len(bags.starts) - 1, len(bags.words), self._table.shape[1]
        words = np.zeros(cells + 3, np.int32)  # rows are read four at a time
        words[:cells] = bags.words
        bags = Bags(bags.starts.astype(np.int64), words, bags.counts.astype(np.float32))
        found = np.zeros((documents, width), np.float32), np.empty(cells, np.float32)
        aim = self._topics, self._alpha, tolerance

        def mix(first: int, end: int) -> None:
            scratch = np.empty((2, max(width, _AT_ONCE)), np.float32)
            _mix(bags, self._table, aim, (int(first), int(end)), found, scratch)

        if (tasks := 1 + cells // _CELLS_FOR_A_TASK) == 1:
            mix(0, documents)
        else:
            cuts = even_cuts(bags.starts, tasks)
            for_each(lambda _, task: mix(*cuts[task : task + 2]), tasks, threads)
        return found[0][:, : self._topics], found[1]


@kernel
def _mix(
    bags: Bags,
    table: np.ndarray,
    aim: tuple[int, float, float],
    span: tuple[int, int],
    found: tuple[np.ndarray, np.ndarray],
    scratch: np.ndarray,
) -> None:
    (topics, alpha, tolerance), width = aim, table.shape[1]
    following, probs = row(scratch, 0), row(scratch, 1)
    for document in range(span[0], span[1]):
        shares, first, end = (
            row(found[0], document),
            bags.starts[document],
            bags.starts[document + 1],
        )
        total = alpha * topics
        for cell in range(first, end):
            total += bags.counts[cell]
        prior, scale = np.float32(alpha / total), np.float32(1 / total)
        for k in range(topics):
            shares[k] = 1 / topics
        for iteration in range(_MOST_ITERATIONS + 1):
            clear_row(following, width)
            for at in range(first, end, _AT_ONCE):
                words, counts, ratios = row(bags.words, at), row(bags.counts, at), row(found[1], at)
                count = min(_AT_ONCE, end - at)
                dot_rows(shares, table, words, count, probs)
                for i in range(count):
                    ratios[i] = counts[i] / probs[i]
                add_rows(following, ratios, table, words, count)
            moving = 0
            for k in range(topics):
                following[k] = prior + scale * shares[k] * following[k]
                moving += abs(following[k] - shares[k]) >= np.float32(tolerance)
            if not moving or iteration == _MOST_ITERATIONS:
                break  # before the shares move, since the ratios are those of these shares
            copy_row(shares, following, width)
