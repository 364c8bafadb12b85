"""Product quantization (Jégou et al. 2011), in stages that each encode what is left over.

A stage cuts a row into groups of columns, and keeps for each the number of the nearest of 256
centroids. A row is the sum of its stages' centroids.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordvane.system.parallel import one_blas_thread, parallel_map, spans

CENTROIDS = 256
_TRAINING_ROWS = 128 * CENTROIDS
_ITERATIONS = 12
_ROWS_AT_ONCE = 4096
_LEAST_REFINED = 10_000


class Stage(NamedTuple):
    codes: np.ndarray  # uint8, rows × groups; a later stage may cover only the first rows
    centroids: np.ndarray  # float32, groups × 256 × width; the last group is padded with zeros

    def decode(self, rows: np.ndarray, dim: int) -> np.ndarray:
        groups, _, width = self.centroids.shape
        numbers = self.codes[rows] + CENTROIDS * np.arange(groups)
        pieces = self.centroids.reshape(-1, width).take(numbers, axis=0)
        return pieces.reshape(*rows.shape, groups * width)[..., :dim]


@dataclass(frozen=True, eq=False)
class ProductCodes:
    """A matrix, indexed by rows. Its first stage has every row, and all columns in one group."""

    stages: tuple[Stage, ...]

    def __post_init__(self) -> None:
        rows, dim = self.shape
        for codes, centroids in self.stages:
            width = centroids.shape[2]
            groups = -(-dim // max(width, 1))
            fits = centroids.shape == (groups, CENTROIDS, width) and codes.shape[1:] == (groups,)
            if not fits or codes.dtype != np.uint8 or len(codes) > rows:
                raise ValueError("the codes do not fit the centroids")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.stages[0].codes), self.stages[0].centroids.shape[2]

    def __getitem__(self, rows: Any) -> np.ndarray:
        (size, dim), (coarse, *finer) = self.shape, self.stages
        rows = np.arange(*rows.indices(size)) if isinstance(rows, slice) else np.asarray(rows)
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp)
        result = coarse.decode(rows, dim)
        for stage in finer:
            covered = rows % size < len(stage.codes)
            if covered.all():
                result += stage.decode(rows % size, dim)
            else:
                result[covered] += stage.decode(rows[covered] % size, dim)
        return result

    def first(self, count: int) -> "ProductCodes":
        return ProductCodes(tuple(Stage(codes[:count], rest) for codes, rest in self.stages))

    def dots(self, query: np.ndarray) -> tuple[np.ndarray, float]:
        """Each row's product with a query, from tables, and a bound on its terms' absolute sum."""
        result, magnitude = np.zeros(self.shape[0], np.float32), 0.0
        for codes, centroids in self.stages:
            pieces = _grouped(query[None], centroids.shape[2]).swapaxes(1, 2)
            tables = (centroids @ pieces)[:, :, 0]
            magnitude += float((np.abs(centroids) @ np.abs(pieces)).max(axis=1).sum())
            for span in spans(len(codes), 4 * _ROWS_AT_ONCE):
                for table, column in zip(tables, codes[span].T, strict=True):
                    result[span] += table.take(column)
        return result, magnitude


def encode(
    units: Callable[[Any], np.ndarray], present: np.ndarray, dim: int, commonest_first: bool
) -> ProductCodes:
    """Learn centroids from the rows that are `present`, and encode all. `units` gathers rows.

    Common words are asked about most and lie farthest from the coarse centroids, so where they
    come first, they get a third stage at the cost of the others' second.
    """
    size = len(present)
    layout = [(dim, size), (4, size)]
    if commonest_first:
        layout = [(dim, size), (5, size), (3, max(size // 6, min(size, _LEAST_REFINED)))]
    stages: list[Stage] = []

    def residuals(rows: Any) -> np.ndarray:
        return units(rows) - ProductCodes(tuple(stages))[rows] if stages else units(rows)

    with one_blas_thread:
        for width, count in layout:
            stages.append(_stage(residuals, present[:count], width))
    return ProductCodes(tuple(stages))


def _stage(residuals: Callable[[Any], np.ndarray], present: np.ndarray, width: int) -> Stage:
    sample = np.random.default_rng(0).permutation(np.flatnonzero(present))[:_TRAINING_ROWS]
    points = _grouped(residuals(sample if len(sample) else [0]), width)
    # Files hold the centroids as float16.
    centroids = np.array(list(parallel_map(_k_means, points)), np.float16).astype(np.float32)

    def assign(span: slice) -> np.ndarray:
        return np.column_stack(list(map(_nearest, _grouped(residuals(span), width), centroids)))

    codes = np.concatenate(list(parallel_map(assign, spans(len(present), _ROWS_AT_ONCE))))
    return Stage(codes, centroids)


def _grouped(rows: np.ndarray, width: int) -> np.ndarray:
    """Groups × rows × width."""
    padded = np.pad(rows.astype(np.float32), [(0, 0), (0, -rows.shape[1] % width)])
    return padded.reshape(len(rows), -1, width).swapaxes(0, 1)


def _k_means(points: np.ndarray) -> np.ndarray:
    """Lloyd's algorithm, from the first points. scikit-learn's sums depend on its threads."""
    points = np.ascontiguousarray(points)
    centroids = np.resize(points, (CENTROIDS, points.shape[1]))
    for _ in range(_ITERATIONS):
        members = _nearest(points, centroids)
        sizes = np.bincount(members, minlength=CENTROIDS)
        sums = np.column_stack([np.bincount(members, column, CENTROIDS) for column in points.T])
        centroids[sizes > 0] = sums[sizes > 0] / sizes[sizes > 0, None]
    return centroids


def _nearest(points: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """For each point p, the centroid c with the greatest p·c − c·c/2, found in one product."""
    weights = np.vstack([centroids.T, -0.5 * np.square(centroids).sum(axis=1)])
    points = np.hstack([points, np.ones((len(points), 1), np.float32)])
    result = np.empty(len(points), np.uint8)
    for span in spans(len(points), 512):  # the scores stay in cache
        result[span] = (points[span] @ weights).argmax(axis=1)
    return result
