"""Several tables of vectors for the same words, joined side by side and reduced by PCA.

What the models agree on has the most variance, so the reduction drops each one's own noise.
"""

from collections.abc import Sequence

import numpy as np

from wordvane.system.parallel import one_blas_thread, parallel_map, spans

_ROWS_AT_ONCE = 4096


def blend(
    tables: Sequence[tuple[np.ndarray, float]], counts: np.ndarray, dim: int, threads: int
) -> np.ndarray:
    """The first `dim` principal components of tables that each have a weight, largest first."""
    weights = np.sqrt(counts)  # the many rare words, whose rows are mostly noise, count for less
    weights = (weights / weights.sum()).astype(np.float32)
    blocks = spans(len(counts), _ROWS_AT_ONCE)

    def joined(rows: slice) -> np.ndarray:
        return np.hstack([weight * unit_rows(table[rows] - mean) for table, weight, mean in parts])

    def moments(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        block = joined(rows)
        scaled = block * np.sqrt(weights[rows, None])
        return weights[rows] @ block, scaled.T @ scaled

    with one_blas_thread:
        parts = [(table, weight, weights @ table) for table, weight in tables]
        width = sum(table.shape[1] for table, _ in tables)
        center, products = np.zeros(width), np.zeros((width, width))
        for first, second in parallel_map(moments, blocks, threads):
            center += first
            products += second
        axes = _scaled_axes(products - np.outer(center, center), dim)
        offset = center.astype(np.float32) @ axes
        return np.vstack(list(parallel_map(lambda r: joined(r) @ axes - offset, blocks, threads)))


def _scaled_axes(covariance: np.ndarray, dim: int) -> np.ndarray:
    """The largest components are half whitened. Those below the mean may be noise, and stay."""
    variances, axes = np.linalg.eigh(covariance)
    variances, axes = variances[::-1][:dim], axes[:, ::-1][:, :dim]
    return (axes * np.maximum(variances, variances.mean()) ** -0.25).astype(np.float32)


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    return matrix / np.where(lengths > 0, lengths, 1)[:, None]
