"""From many dimensions to two. Both methods see only directions, as cosine does."""

from typing import Any, Literal, NamedTuple

import numpy as np

from wordvane.common.arguments import checked_seed
from wordvane.common.messages import shown
from wordvane.errors import SettingError, import_extra
from wordvane.system.parallel import one_blas_thread
from wordvane.system.threads import thread_count
from wordvane.vectors import search
from wordvane.vectors.quantized import row_norms

Method = Literal["tsne", "pca"]

MAX_TSNE_POINTS = 200_000
_PERPLEXITY, _EARLY_STEPS, _STEPS = 30, 125, 300
# Fewer points are mapped sooner than Numba loads, and more by openTSNE's Fourier transforms.
_EXACT_POINTS = range(300, 15_000)


class Flat(NamedTuple):
    """A place for each row, and the words with which to say how they were found."""

    points: np.ndarray
    caption: str


def method_name(method: str) -> Method:
    name = str(method).lower().replace("-", "")
    if name not in ("tsne", "pca"):
        raise SettingError(f"method must be 'tsne' or 'pca', not {shown(method)}.")
    return name  # type: ignore[return-value]


def check_size(points: int, method: str) -> None:
    """Refuse, before any long work, a map that cannot be made."""
    if points < 2:
        raise SettingError(f"A map needs two points or more, not {points}.")
    if method_name(method) == "tsne":
        import_extra("openTSNE", "plot")
        if points > MAX_TSNE_POINTS:
            raise SettingError(
                f"t-SNE takes up to {MAX_TSNE_POINTS:,} points, not {points:,}; "
                "map fewer, or use PCA."
            )


def flatten(
    matrix: Any, method: str = "tsne", *, seed: int = 1, threads: int | None = None
) -> Flat:
    """Place the rows of a matrix on a plane, by "tsne" or "pca". No bit depends on `threads`.

    >>> flatten([[1, 0], [0, 1], [0, 5]], "pca").points.round(2)[:, 0].tolist()
    [0.94, -0.47, -0.47]
    """
    seed, threads = checked_seed(seed), thread_count(threads)
    try:
        matrix = np.asarray(matrix, np.float64)
    except (TypeError, ValueError) as error:
        raise SettingError("A map needs dense rows of numbers, all of one length.") from error
    if matrix.ndim != 2 or not matrix.shape[1] or not np.isfinite(matrix).all():
        raise SettingError("A map needs a matrix of finite numbers, with a row for each point.")
    check_size(len(matrix), method)
    units = search.unit(matrix)
    points, share = _principal(units)
    if method_name(method) == "pca":
        return Flat(points, f"PCA, with {share:.0%} of the variance")
    perplexity = max(1, min(_PERPLEXITY, (len(units) - 1) // 3))
    return Flat(_tsne(units, points, perplexity, seed, threads), f"t-SNE, perplexity {perplexity}")


def _principal(units: np.ndarray) -> tuple[np.ndarray, float]:
    """The first two principal components, and their share of the variance."""
    centred = units - units.mean(axis=0)
    wide = centred.shape[1] > len(centred)
    with one_blas_thread:
        values, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
        values, vectors = np.maximum(values[::-1], 0), vectors[:, :-3:-1]
        points = vectors * np.sqrt(values[:2]) if wide else centred @ vectors
    points = np.pad(points, ((0, 0), (0, 2 - points.shape[1])))
    points *= np.where(points[abs(points).argmax(axis=0), [0, 1]] < 0, -1, 1)
    return points, float(values[:2].sum() / values.sum()) if values.sum() > 1e-20 else 1.0


def _tsne(
    units: np.ndarray, start: np.ndarray, perplexity: int, seed: int, threads: int
) -> np.ndarray:
    from openTSNE import TSNE
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import PrecomputedNeighbors

    count = min(3 * perplexity, len(units) - 1)
    rows, cosines = nearest_others(units.astype(np.float32), count, threads)
    index = PrecomputedNeighbors(rows, np.sqrt(np.maximum(2 - 2 * cosines, 0)))
    jobs = threads if len(units) >= _EXACT_POINTS.stop else 1
    affinities = PerplexityBasedNN(knn_index=index, perplexity=perplexity, n_jobs=jobs)
    # The jitter separates equal rows, which would otherwise never leave each other.
    start = start * (1e-4 / (start[:, 0].std() or 1))
    start += np.random.default_rng(seed).normal(0, 1e-6, start.shape)

    def exact(points: np.ndarray, weights: Any, **_: Any) -> tuple[float, np.ndarray]:
        from wordvane.report.tsne import gradient

        return np.nan, gradient(np.asarray(points), weights, threads)  # no loss is needed

    method = exact if len(units) in _EXACT_POINTS else "auto"
    steps = {"early_exaggeration_iter": _EARLY_STEPS, "n_iter": _STEPS}
    tsne = TSNE(**steps, negative_gradient_method=method, n_jobs=jobs)
    return np.array(tsne.fit(affinities=affinities, initialization=start))


def nearest_others(matrix: np.ndarray, count: int, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's exact nearest others, and their cosines."""
    space = search.Space.of(matrix, row_norms(matrix, threads))
    found = zip(*search.nearest(space, matrix, count + 1, threads), strict=True)
    rows, cosines = map(np.concatenate, found)
    # A row need not come first among its equals, or be among the first at all.
    others = np.argsort(rows == np.arange(len(rows))[:, None], axis=1, kind="stable")[:, :count]
    return np.take_along_axis(rows, others, 1), np.take_along_axis(cosines, others, 1)
