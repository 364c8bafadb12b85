"""Co-occurrence counts, made one row at a time from an index of where each word occurs.

A row is summed in text order into one dense array that stays in cache. So there is no hash table,
sort or merge, and no bit depends on which thread makes a row or on where it is stored.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordvane.engine.runtime.simd import prefetch, read_only, row
from wordvane.engine.runtime.tasks import even_cuts, for_each
from wordvane.engine.runtime.thread_pool import stopped
from wordvane.system.jit import kernel
from wordvane.system.spill import Budget

_REACH_BITS = 10  # so a window is 1,023 words at most
_REACH = (1 << _REACH_BITS) - 1
_AHEAD = 8  # occurrences between a window's prefetch and its use
_TOKENS_AT_ONCE = 1 << 22
_MOST_TASKS, _TOKENS_FOR_A_TASK = 256, 100_000


class Index(NamedTuple):
    """Word w's occurrences are places[first[w]:first[w + 1]], in text order."""

    ids: np.ndarray
    first: np.ndarray
    places: np.ndarray  # the position, then how far the window reaches to the left and the right
    weights: np.ndarray  # by distance


class Rows(NamedTuple):
    """Row r's cells are those from starts[r] up to starts[r + 1], in no order of column."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


class Counter:
    """Cell (word, context) sums a weight for each time that the context is in the word's window.

    `weights[d - 1]` is that of distance d. Windows stop at `bounds`. Making a counter takes one
    pass, which finds `sizes`, the cells in each row, and `totals`, their sums; `watch` is told the
    share that is done.
    """

    def __init__(
        self,
        ids: np.ndarray,
        bounds: np.ndarray,
        counts: np.ndarray,
        weights: np.ndarray,
        symmetric: bool,
        budget: Budget,
        threads: int,
        watch: Callable[[float], object] = lambda share: None,
    ) -> None:
        self.budget, self.threads = budget, threads
        first = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
        places = budget.empty((len(ids) + _AHEAD,), np.int64)
        places[len(ids) :] = 0
        ids, bounds = read_only(ids), read_only(bounds)
        self._index = Index(ids, first, places, np.concatenate([[0.0], weights]))
        cursors, reach = first.copy(), (len(weights), len(weights) * symmetric)
        for begin in range(0, len(ids), _TOKENS_AT_ONCE):
            sentence = int(np.searchsorted(bounds, begin, "right")) - 1
            span = begin, min(begin + _TOKENS_AT_ONCE, len(ids))
            _list_places(self._index, bounds, sentence, span, reach, cursors)

        tasks = min(_MOST_TASKS, 1 + len(ids) // _TOKENS_FOR_A_TASK)
        self._cuts = even_cuts(first, tasks)
        self.sizes, self.totals = np.zeros(len(counts), np.int64), np.zeros(len(counts))
        nowhere = Rows(np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))
        self._every_row(nowhere, watch)

    def rows(self, counters: np.ndarray, words: np.ndarray) -> Rows:
        """The rows of some words, made on the calling thread and meant to be dropped soon."""
        rows = self._room(self.sizes[words], brief=True)
        self._count(counters, words, rows)
        return rows

    def matrix(self, watch: Callable[[float], object] = lambda share: None) -> Rows:
        """All rows."""
        rows = self._room(self.sizes, brief=False)
        self._every_row(rows, watch)
        return rows

    def _room(self, sizes: np.ndarray, brief: bool) -> Rows:
        starts = np.concatenate([[0], np.cumsum(sizes)])
        columns = self.budget.empty((starts[-1],), np.int32, brief)
        return Rows(starts, columns, self.budget.empty((starts[-1],), np.float32, brief))

    def _every_row(self, rows: Rows, watch: Callable[[float], object]) -> None:
        def work(counters: np.ndarray, task: int) -> None:
            first, end = self._cuts[task : task + 2]
            self._count(counters, np.arange(first, end), rows._replace(starts=rows.starts[first:]))

        tasks = len(self._cuts) - 1
        for_each(work, tasks, self.threads, lambda finished: watch(finished / tasks))

    def _count(self, counters: np.ndarray, words: np.ndarray, rows: Rows) -> None:
        sums, met = np.zeros(len(self.sizes)), np.empty(len(self.sizes) + 1, np.int32)
        _count(counters, self._index, words, rows, (self.sizes, self.totals), (sums, met))


@kernel
def _list_places(
    index: Index,
    bounds: np.ndarray,
    sentence: int,
    span: tuple[int, int],
    reach: tuple[int, int],
    cursors: np.ndarray,
) -> None:
    ids, places, cursor = row(index.ids, 0), row(index.places, 0), row(cursors, 0)
    for t in range(span[0], span[1]):
        while t >= bounds[sentence + 1]:
            sentence += 1
        left, right = (
            min(reach[0], t - bounds[sentence]),
            min(reach[1], bounds[sentence + 1] - 1 - t),
        )
        places[cursor[ids[t]]] = (t << _REACH_BITS | left) << _REACH_BITS | right
        cursor[ids[t]] += 1


@kernel
def _count(
    counters: np.ndarray,
    index: Index,
    words: np.ndarray,
    rows: Rows,
    measures: tuple[np.ndarray, np.ndarray],
    scratch: tuple[np.ndarray, np.ndarray],
) -> None:
    """Fill the rows of `words`, or if `rows` is empty, only note their sizes and totals."""
    places, weights = row(index.places, 0), row(index.weights, 0)
    sums, met, window = row(scratch[0], 0), row(scratch[1], 0), len(index.weights) - 1
    for r in range(len(words)):
        word, size = words[r], 0
        for at in range(index.first[word], index.first[word + 1]):
            if at & 1023 == 0 and stopped(counters):
                return
            coming = row(index.ids, places[at + _AHEAD] >> 2 * _REACH_BITS)
            prefetch(coming, -window)
            prefetch(coming, window)
            around = row(index.ids, places[at] >> 2 * _REACH_BITS)
            for side, reach in ((-1, places[at] >> _REACH_BITS & _REACH), (1, places[at] & _REACH)):
                for distance in range(1, reach + 1):
                    context = met[size] = around[side * distance]
                    size += sums[context] == 0
                    sums[context] += weights[distance]
        if len(rows.starts):
            columns, values = row(rows.columns, rows.starts[r]), row(rows.values, rows.starts[r])
            for i in range(size):
                columns[i], values[i], sums[met[i]] = met[i], sums[met[i]], 0
        else:
            total = 0.0
            for i in range(size):
                total, sums[met[i]] = total + sums[met[i]], 0
            measures[0][word], measures[1][word] = size, total
