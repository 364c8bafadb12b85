"""The weighted mean of each document's word vectors."""

import numpy as np
from numba import uint64

from wordvane.engine.runtime.simd import read_only, row
from wordvane.engine.runtime.tasks import even_cuts, for_each
from wordvane.system.jit import kernel

_TASK_TOKENS = 100_000


def weighted_means(
    table: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    ids: np.ndarray,
    bounds: np.ndarray,
    threads: int,
    by_count: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """For each document, Σ weights[id] · table[rows[id]] / Σ weights[id], and its number of terms.

    `by_count` divides by the number of terms instead. An id whose row is -1 is skipped. If the
    weights sum to zero, the mean is zeros.

    >>> table, rows, weights = np.array([[4], [8]], "f4"), np.array([0, 1, -1]), np.array([3, 1, 9])
    >>> means, known = weighted_means(table, rows, weights, np.arange(3), np.array([0, 3, 3]), 1)
    >>> means.tolist(), known.tolist()
    ([[5.0], [0.0]], [2, 0])
    """
    size, dim = len(bounds) - 1, table.shape[1]
    means, known = np.zeros((size, dim), np.float32), np.zeros(size, np.int64)
    words = read_only(table), np.asarray(rows, np.int32), np.asarray(weights, np.float32)
    ids, bounds = read_only(np.asarray(ids, np.int32)), read_only(np.asarray(bounds, np.int64))
    if len(ids) < _TASK_TOKENS:  # threads would take longer to start
        _fill(*words, ids, bounds, by_count, np.empty(dim), means, known)
        return means, known
    cuts = even_cuts(bounds, 1 + len(ids) // _TASK_TOKENS)

    def work(_: object, task: int) -> None:
        first, end = cuts[task : task + 2]
        sums = np.empty(dim + 16)[8:]  # on cache lines of its own
        part = bounds[first : end + 1]
        _fill(*words, ids, part, by_count, sums, means[first:end], known[first:end])

    for_each(work, len(cuts) - 1, threads)
    return means, known


@kernel
def _fill(
    table: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    ids: np.ndarray,
    bounds: np.ndarray,
    by_count: bool,
    scratch: np.ndarray,
    means: np.ndarray,
    known: np.ndarray,
) -> None:
    sums, dim = row(scratch, 0), table.shape[1]
    for document in range(len(means)):
        total, terms = 0.0, 0
        for j in range(dim):
            sums[j] = 0
        for at in range(bounds[document], bounds[document + 1]):
            word = uint64(ids[uint64(at)])
            if rows[word] >= 0:
                weight, vector = np.float64(weights[word]), row(table, rows[word])
                for j in range(dim):
                    sums[j] += weight * vector[j]
                total, terms = total + (1.0 if by_count else weight), terms + 1
        known[document], mean = terms, row(means, document)
        for j in range(dim if total > 0 else 0):
            mean[j] = sums[j] / total
