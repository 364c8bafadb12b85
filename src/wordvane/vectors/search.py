"""Exact nearest neighbours by cosine, without a normalised copy of the matrix."""

import math
from collections.abc import Iterator
from contextlib import nullcontext
from threading import Event
from typing import NamedTuple

import numpy as np

from wordvane.system.parallel import one_blas_thread, parallel_map, spans
from wordvane.vectors.quantized import Matrix, first_rows, indexable
from wordvane.vectors.scan import NarrowScan, rounding_error

_QUERIES_AT_ONCE = 1024
_TILE = 2**20  # scores: few enough to be sifted while they are still in cache
_CACHED = 2**20  # numbers of the matrix: few enough to be in cache when they are read again
_FOLDS = 16
_SHORTLIST_SHARE = 8  # gathering more than one row in so many takes longer than reading them all
_EXACT_AT_ONCE = 2**17  # numbers that are widened to float64
# BLAS rounds differently from one batch size or thread count to the next. So it only picks
# finalists, a few more than are wanted, and `cosines` ranks them.
SPARE_FINALISTS = 3
COSMUL_EPSILON = 1e-6  # as in gensim, whose scores ours then equal


class Space(NamedTuple):
    """The rows to search: `matrix[rows]`, or all of `matrix` if `rows` is None."""

    matrix: Matrix
    lengths: np.ndarray  # of the rows, but 1 for a row of zeros
    scales: np.ndarray | None  # 1 / lengths in float32, unless products would overflow in float32
    rows: np.ndarray | None = None  # ascending
    scan: NarrowScan | None = None  # for spaces that many single queries may search

    @classmethod
    def of(cls, matrix: Matrix, norms: np.ndarray) -> "Space":
        lengths = np.where(norms > 0, norms, 1)
        ordinary = 1e-30 < lengths.min() <= lengths.max() < 1e30
        scales = (1 / lengths).astype(np.float32) if ordinary else None
        return cls(indexable(matrix), lengths, scales)

    @classmethod
    def without_zeros(cls, matrix: Matrix, norms: np.ndarray) -> "Space":
        """Only the rows that hold a vector."""
        return cls.of(matrix, norms)._replace(rows=None if norms.all() else np.flatnonzero(norms))

    def first(self, count: int) -> "Space":
        if count >= len(self.matrix):
            return self
        rows = None if self.rows is None else self.rows[: np.searchsorted(self.rows, count)]
        return self._replace(matrix=first_rows(self.matrix, count), rows=rows)

    def rows_at(self, positions: np.ndarray) -> np.ndarray:
        """The matrix's row for each position in the space."""
        return positions if self.rows is None else self.rows[positions]

    @property
    def size(self) -> int:
        return len(self.matrix if self.rows is None else self.rows)

    def scores(self, span: slice, queries: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
        """Cosines in float32, with a row for each unit query and a column for each of `span`."""
        chosen: slice | np.ndarray = span
        if self.rows is not None:
            chosen = rows = self.rows[span]
            if rows[-1] - rows[0] == len(rows) - 1:  # a run of rows need not be copied
                chosen = slice(rows[0], rows[-1] + 1)
        block = self.matrix[chosen]
        if self.scales is None:
            return np.matmul(queries, unit(block).astype(np.float32).T, out=out)
        if len(queries) > block.shape[1]:
            return np.matmul(queries, (block * self.scales[chosen, None]).T, out=out)
        result = np.matmul(queries, block.T, out=out)
        result *= self.scales[chosen]
        return result

    def all_scores(self, queries: np.ndarray) -> np.ndarray:
        """As `scores`, for a few queries and every row."""
        queries = queries.astype(np.float32)
        in_place = isinstance(self.matrix, np.ndarray) and self.rows is None
        if len(queries) == 1 and in_place and self.scales is not None:
            return self.scores(slice(len(self.matrix)), queries)
        # One product with all of them would spend longer on packing the matrix than on arithmetic.
        result = np.empty((len(queries), self.size), np.float32)
        for span in spans(self.size, _CACHED // queries.shape[1]):
            for one in spans(len(queries), 1):
                self.scores(span, queries[one], result[one, span])
        return result


def _best(scores: np.ndarray, count: int, margin: float = 0) -> np.ndarray:
    """The positions of the `count` best scores, and of all within `margin` of the last of them."""
    count, peaks = min(count, len(scores)), scores
    if len(scores) > _FOLDS**2 * count:
        peaks = scores[len(scores) % _FOLDS :].reshape(_FOLDS, -1).max(axis=0)
    (found,) = (scores >= np.partition(peaks, -count)[-count] - margin).nonzero()
    if len(found) > count:
        found = found[scores[found] >= np.partition(scores[found], -count)[-count] - margin]
    return found


def unit(vectors: np.ndarray) -> np.ndarray:
    """Vectors of length one, in float64; a zero vector stays zero."""
    vectors = np.asarray(vectors, np.float64)
    norms = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return vectors / (norms + (norms == 0))


def cosine(one: np.ndarray, other: np.ndarray) -> float:
    """The cosine of two vectors; 0 if either is zero."""
    pair = np.array([one, other], np.float64)
    (first, both), (_, second) = pair.dot(pair.T).tolist()
    return min(max(both / math.sqrt(first * second), -1.0), 1.0) if first * second else 0.0


def cosines(space: Space, queries: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The float64 cosine of each unit query with each of its own `rows` of the matrix."""
    dim = queries.shape[1]
    if rows.size * dim > _EXACT_AT_ONCE and rows.size > 1:
        if len(rows) == 1:
            parts = [(queries, rows[:, s]) for s in spans(rows.size, _EXACT_AT_ONCE // dim)]
        else:
            step = _EXACT_AT_ONCE // (rows.shape[1] * dim)
            parts = [(queries[s], rows[s]) for s in spans(len(rows), step)]
        return np.concatenate([cosines(space, *part) for part in parts], int(len(rows) == 1))
    result = np.einsum("qkd,qd->qk", space.matrix[rows].astype(np.float64), queries)
    result /= space.lengths[rows]
    return np.minimum(np.maximum(result, -1.0), 1.0)


def _falling(scores: np.ndarray) -> np.ndarray:
    """The order of the scores, best first; a tie goes to the earlier one."""
    return (-scores).argsort(kind="stable")


def _shortlist(space: Space, query: np.ndarray, top: int, threads: int | None) -> Space:
    """A space that holds the unit query's `top` nearest rows, and if possible few others."""
    most = space.size // _SHORTLIST_SHARE
    if space.scan is None or top > most or not query.any():
        return space
    if (bounds := space.scan.upper_bounds(query[0], len(space.matrix), threads)) is None:
        return space
    if space.rows is not None:
        bounds = bounds[space.rows]
    # Any `top` rows' cosines give a bar that the nearest reach, and so their bounds do too.
    likely = space.rows_at(_best(bounds, top)[:top])
    bar = np.float32(cosines(space, query, likely[None]).min())
    (found,) = (bounds >= bar).nonzero()
    return space._replace(rows=space.rows_at(found)) if len(found) <= most else space


def nearest_to_one(
    space: Space, query: np.ndarray, top: int, threads: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The `top` rows nearest to a matrix's one row, and their cosines, best first.

    They are those that sorting every row's `cosines` would give.
    """
    query = unit(query)
    space, margin = _shortlist(space, query, top, threads), 2 * rounding_error(query.shape[1])
    rows = space.rows_at(_best(space.all_scores(query)[0], top, margin))
    scores = cosines(space, query, rows[None])[0]
    order = _falling(scores)[:top]
    return rows[order], scores[order]


def _cosmul(cosines: np.ndarray, signs: list[float]) -> np.ndarray:
    """3CosMul of the cosines along the first axis, which are overwritten."""
    cosines += 1
    cosines *= 0.5
    above, below = (
        math.prod(row for row, its in zip(cosines, signs, strict=True) if its == sign)
        for sign in (1, -1)
    )
    return np.asarray(above / (below + COSMUL_EPSILON))


def nearest_by_cosmul(
    space: Space, terms: np.ndarray, signs: list[float], top: int
) -> tuple[np.ndarray, np.ndarray]:
    """The `top` rows by 3CosMul with one query's terms, and their scores, best first."""
    rows = space.rows_at(_best(_cosmul(space.all_scores(terms), signs), top + SPARE_FINALISTS))
    products = cosines(space, unit(terms), np.tile(rows, (len(terms), 1)))
    scores = _cosmul(products * np.linalg.norm(terms, axis=1, keepdims=True), signs)
    order = _falling(scores)[:top]
    return rows[order], scores[order]


def rank(space: Space, queries: np.ndarray, finalists: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each unit query's finalists and their cosines, best first; a tie goes to the earlier row."""
    rows = np.sort(finalists, axis=1)
    scores = cosines(space, queries, rows)
    order = _falling(scores)
    return np.take_along_axis(rows, order, 1), np.take_along_axis(scores, order, 1)


def nearest(
    space: Space, queries: Matrix, top: int, threads: int | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For one batch of queries after another, the `top` nearest rows and their cosines."""
    kept, abandoned = min(top + SPARE_FINALISTS, space.size), Event()

    def search(span: slice) -> tuple[np.ndarray, np.ndarray]:
        if span.stop - span.start == 1:
            rows, scores = nearest_to_one(space, queries[span], top, threads)
            return rows[None], scores[None]
        units = unit(queries[span])
        found = _finalists(space, units.astype(np.float32), kept, abandoned)
        rows, scores = rank(space, units, space.rows_at(found))
        return rows[:, :top], scores[:, :top]

    size = min(max(len(queries) // 8, 128), _QUERIES_AT_ONCE, 2**19 // kept)
    batches = spans(len(queries), size)
    with one_blas_thread if len(batches) > 1 or threads else nullcontext():
        try:
            yield from parallel_map(search, batches, threads)
        finally:
            abandoned.set()


def _finalists(space: Space, queries: np.ndarray, kept: int, abandoned: Event) -> np.ndarray:
    """The positions in `space` of each query's `kept` best scores.

    Only scores above a query's `kept`-th best so far are looked at twice, and those soon get rare.
    They do so soonest from the last row up, because rare words lie nearer to most others.
    """
    count, dim = queries.shape
    height = max(1, min(_TILE // count, 2**23 // dim, space.size))
    buffer = np.empty((height + _FOLDS, count), np.float32)
    # All rows tie for a zero query, so it keeps the first ones and looks at no others.
    bar = np.where(queries.any(axis=1), -np.inf, np.inf).astype(np.float32)
    best, places = np.full((count, kept), -np.inf, np.float32), np.tile(np.arange(kept), (count, 1))
    waiting: list[tuple[np.ndarray, ...]] = []
    for stop in range(space.size, 0, -height):
        if abandoned.is_set():
            break
        span, size = slice(max(stop - height, 0), stop), min(height, stop)
        space.scores(span, queries, buffer[:size].T)
        buffer[size:] = -np.inf
        # Folding the tile onto itself is the quickest pass over it, and leaves little to sift.
        folds = buffer[: size + -size % _FOLDS].reshape(_FOLDS, -1)
        peaks = folds.max(axis=0).reshape(-1, count)
        if len(peaks) > kept and np.count_nonzero(peaks > bar) > 2 * best.size:
            bar = _raised(bar, np.partition(peaks, -kept, axis=0)[-kept])
        cells = np.flatnonzero(peaks > bar)
        scores, asking = folds.take(cells, axis=1), cells % count
        fold, hit = np.divmod(hits := np.flatnonzero(scores > bar[asking]), len(cells))
        rows = span.start + fold * len(peaks) + cells[hit] // count
        waiting.append((asking[hit], scores.take(hits), rows))
        if sum(len(part[0]) for part in waiting) >= best.size or span.start == 0:
            best, places = _merge(best, places, waiting)
            bar, waiting = _raised(bar, best[:, -1]), []
    return places


def _raised(bar: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """A bar that these scores only just pass, so that an earlier row can still tie with them."""
    return np.maximum(bar, np.nextafter(scores, -np.inf))


def _merge(
    best: np.ndarray, places: np.ndarray, waiting: list[tuple[np.ndarray, ...]]
) -> tuple[np.ndarray, np.ndarray]:
    count, kept = best.shape
    held = (np.repeat(np.arange(count), kept), best.ravel(), places.ravel())
    query, score, place = map(np.concatenate, zip(*reversed(waiting), held, strict=True))
    # One sort of whole numbers orders by query, then by falling score, then by position, which
    # follows the rows. The three fit 10, 32 and 22 bits.
    bits = (score + np.float32(0)).view(np.int32)  # the sum turns -0.0 into 0.0
    falling = np.where(bits < 0, bits, bits ^ 0x7FFFFFFF).view(np.uint32).astype(np.uint64)
    keys = (query.astype(np.uint64) << 32 | falling) << 22 | np.arange(len(query), dtype=np.uint64)
    keys.sort()
    sizes = np.bincount(query, minlength=count)
    order = keys[(np.cumsum(sizes) - sizes)[:, None] + np.arange(kept)] & (2**22 - 1)
    return score[order], place[order]
