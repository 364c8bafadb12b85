"""Cells for pairs that never met although chance alone would have brought them together.

GloVe fits only the counts above zero, so nothing parts two groups of words that never mix, and
their vectors come to overlap. Swivel (Shazeer et al. 2016) fits all the zeros. Here only the
surprising ones are added, which are few in ordinary text.
"""

import numpy as np

from wordvane.engine.examples.cooccurrence import Counter, Rows

_EXPECTED = 0.5  # a zero is fitted if independent words would have given this count
_PSEUDO_COUNT = 0.05
_MOST_FOR_A_CELL = 4  # zeros in a row, for each of its own cells


class WithZeroCells:
    """A counter's rows, with the surprising zeros as small counts. `sizes` are upper bounds."""

    def __init__(self, counter: Counter) -> None:
        self._counter, totals = counter, counter.totals
        self.budget, self.threads = counter.budget, counter.threads
        self._commonest = np.argsort(-totals, kind="stable").astype(np.int32)
        self._rank = np.argsort(self._commonest)
        # A word expects to meet the first so many of the commonest words.
        least = _EXPECTED * totals.sum() / np.maximum(totals, 1e-9)
        expected = np.searchsorted(-totals[self._commonest], -least, "right")
        self._expected = np.minimum(expected, _MOST_FOR_A_CELL * counter.sizes)
        self.sizes = counter.sizes + self._expected

    def rows(self, counters: np.ndarray, words: np.ndarray) -> Rows:
        counted = self._counter.rows(counters, words)
        room = (self.sizes[words].sum(),)
        columns = self.budget.empty(room, np.int32, True)
        values = self.budget.empty(room, np.float32, True)
        starts = np.zeros(len(words) + 1, np.int64)
        for r, expected in enumerate(self._expected[words].tolist()):
            own = slice(counted.starts[r], counted.starts[r + 1])
            ranks = self._rank.take(counted.columns[own], mode="clip")
            zeros = np.delete(self._commonest[:expected], ranks[ranks < expected])
            middle = starts[r] + len(ranks)
            starts[r + 1] = end = middle + len(zeros)
            columns[starts[r] : middle], columns[middle:end] = counted.columns[own], zeros
            values[starts[r] : middle], values[middle:end] = counted.values[own], _PSEUDO_COUNT
        return Rows(starts, columns, values)
