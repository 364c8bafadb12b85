"""Where LDA's sampler starts. From random topics it often merges two themes, and splits a third."""

import numpy as np
from scipy.sparse import csr_array

from wordvane.models.topics.bags import weigh

_ITERATIONS = 10


def first_counts(counts: csr_array, topics: int, starts: int, seed: int) -> np.ndarray:
    """Each word's tokens in each cluster of documents, by the best of several runs of K-means."""
    documents, words = counts.shape
    holders = np.maximum(np.bincount(counts.indices, minlength=words), 1)
    points = counts.astype(np.float32)
    weigh(points, np.log((documents + 1) / holders), "log-entropy")
    # A document weighs as its tokens do, or stubs and headings would get clusters of their own.
    points.data *= counts.sum(axis=1).repeat(np.diff(counts.indptr))
    random = np.random.default_rng([seed, 3])
    runs = (
        _k_means(points, random.integers(topics, size=documents), topics) for _ in range(starts)
    )
    _, clusters = max(runs, key=lambda run: run[0])
    return _sums(counts, clusters, topics)


def _k_means(points: csr_array, clusters: np.ndarray, k: int) -> tuple[float, np.ndarray]:
    """Spherical K-means: the points' summed cosines to their centres, and their clusters."""
    for _ in range(_ITERATIONS):
        centres = _sums(points, clusters, k)
        lengths = np.sqrt(np.einsum("wk,wk->k", centres, centres))
        clusters = (points @ centres / np.maximum(lengths, 1e-9)).argmax(axis=1)
    return float(lengths.sum()), clusters


def _sums(rows: csr_array, clusters: np.ndarray, k: int) -> np.ndarray:
    """The sum of each cluster's rows, as a column."""
    cells = rows.indices.astype(np.int64) * k + clusters.repeat(np.diff(rows.indptr))
    return np.bincount(cells, rows.data, rows.shape[1] * k).reshape(-1, k).astype(np.float32)
