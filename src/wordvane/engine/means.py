"""The weighted mean of each document's word vectors."""

import numpy as np
from numba import uint64

from wordvane.engine.rowmath import add_row, clear_row
from wordvane.engine.simd import aligned, padded, row
from wordvane.engine.tasks import even_cuts, for_each
from wordvane.engine.windows import read_only
from wordvane.jit import kernel

_RUN = 128  # tokens summed in float32, before the sum joins one in float64
_TASK_TOKENS = 100_000


def weighted_means(
    table: np.ndarray, weights: np.ndarray, ids: np.ndarray, bounds: np.ndarray, threads: int
) -> np.ndarray:
    """For each document, Σ weights[id] · table[id] / Σ weights[id]; zeros if that sum is zero.

    >>> table, weights = np.array([[4.0], [8.0]]), np.array([3.0, 1.0])
    >>> weighted_means(table, weights, np.array([0, 1]), np.array([0, 2, 2]), 1).tolist()
    [[5.0], [0.0]]
    """
    words, dim = table.shape
    rows = np.zeros((words, padded(dim)), np.float32)
    rows[:, :dim] = table
    means = np.zeros((len(bounds) - 1, dim), np.float32)
    weights = weights.astype(np.float32)
    ids, bounds = read_only(np.asarray(ids, np.int32)), read_only(np.asarray(bounds, np.int64))
    cuts = even_cuts(bounds, 1 + len(ids) // _TASK_TOKENS)

    def work(_: object, task: int) -> None:
        first, end = cuts[task : task + 2]
        sums = aligned(rows.shape[1]), np.empty(dim)
        _fill(rows, weights, ids, bounds[first : end + 1], sums, means[first:end])

    if len(cuts) == 2:  # threads would take longer to start
        work(None, 0)
    else:
        for_each(work, len(cuts) - 1, threads)
    return means


@kernel
def _fill(
    table: np.ndarray,
    weights: np.ndarray,
    ids: np.ndarray,
    bounds: np.ndarray,
    sums: tuple[np.ndarray, np.ndarray],
    means: np.ndarray,
) -> None:
    run, whole, width, dim = row(sums[0], 0), row(sums[1], 0), table.shape[1], means.shape[1]
    for document in range(len(means)):
        total, end = 0.0, bounds[document + 1]
        for j in range(dim):
            whole[j] = 0
        for first in range(bounds[document], end, _RUN):
            clear_row(run, width)
            for at in range(first, min(first + _RUN, end)):
                word = ids[uint64(at)]
                weight = weights[uint64(word)]
                add_row(run, weight, row(table, word), width)
                total += weight
            for j in range(dim):
                whole[j] += run[j]
        mean = row(means, document)
        for j in range(dim if total > 0 else 0):
            mean[j] = whole[j] / total
