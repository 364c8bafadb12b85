"""N-gram vectors fitted to finished word vectors, which they leave alone (Zhao et al. 2018)."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from wordvane.system.memory import check_memory
from wordvane.text.ngrams import ngram_buckets
from wordvane.vectors.subwords import Subwords

_RIDGE = 0.02
_STEPS = 10


def fit_subwords(words: Sequence[str], matrix: np.ndarray, sizes: tuple[int, int, int]) -> Subwords:
    """Ridge regression of each row on the mean of its word's n-grams, by conjugate gradients.

    `sizes` are the shortest and the longest n-gram, and the number of buckets.
    """
    min_n, max_n, buckets = sizes
    check_memory(8 * buckets * matrix.shape[1], f"{buckets:,} n-gram vectors", "lower --dim")
    columns, bounds = ngram_buckets(words, min_n, max_n, buckets)
    lengths = np.diff(bounds)
    shares = (1 / np.maximum(lengths, 1)).astype(np.float32).repeat(lengths)
    means = csr_array((shares, columns, bounds), shape=(len(words), buckets))
    # There are fewer words than buckets, so the dual problem is the smaller one.
    dual, residual, direction = np.zeros_like(matrix), matrix.copy(), matrix.copy()
    size = first_size = _dot(residual, residual)
    for _ in range(_STEPS):
        product = means @ (means.T @ direction) + _RIDGE * direction
        step = size / _dot(direction, product)
        dual += step * direction
        residual -= step * product
        before, size = size, _dot(residual, residual)
        if size < 1e-8 * first_size:
            break
        direction = residual + size / before * direction
    return Subwords(means.T @ dual, min_n, max_n)


def _dot(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.einsum("ij,ij->i", one, other).sum(dtype=np.float64))
