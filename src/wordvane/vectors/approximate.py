"""An approximate index (HNSW, by usearch) that knows how often it is right."""

from collections.abc import Iterator

import numpy as np

from wordvane.errors import SettingError, import_extra
from wordvane.system.parallel import spans
from wordvane.system.threads import thread_count
from wordvane.vectors import search
from wordvane.vectors.search import Space, unit

_SAMPLE = 500
_TOP = 10
_EFFORTS = (32, 48, 64, 96, 128, 192, 256, 512, 1024)


class ApproximateIndex:
    """Searches harder until it reaches the recall asked for, or can gain no more.

    `recall` is the share of the ten true neighbours that it found for sampled keys: other keys
    than it was tuned on, if there are enough. Scores are exact. Only an index built on one thread
    gives the same answers on every run.
    """

    def __init__(self, space: Space, recall: float, threads: int) -> None:
        if not isinstance(recall, int | float) or not 0 < recall <= 1:
            raise SettingError(f"recall must be above 0 and at most 1, not {recall!r}.")
        threads, self._space = thread_count(threads), space
        usearch = import_extra("usearch.index", "ann")
        self._index = usearch.Index(ndim=space.matrix.shape[1], metric="ip", dtype="f16")
        for span in spans(space.size, 4096):  # Ctrl-C is seen between calls
            rows = space.rows_at(np.arange(span.start, span.stop))
            self._index.add(rows, unit(space.matrix[rows]).astype(np.float32), threads=threads)
        rows = space.rows_at(np.random.default_rng(0).permutation(space.size)[: 2 * _SAMPLE])
        tuning, testing = (space.matrix[part] for part in (rows[:_SAMPLE], rows[-_SAMPLE:]))
        bar = self._bar(tuning)
        for effort in _EFFORTS:
            self._index.expansion_search = effort
            if self._measure(tuning, bar) >= recall:
                break
        self.recall = self._measure(testing, self._bar(testing))

    def __repr__(self) -> str:
        return f"<ApproximateIndex: {self._space.size:,} keys, recall {self.recall:.3f}>"

    def _bar(self, queries: np.ndarray) -> np.ndarray:
        """The cosine of each query's last true neighbour, so that a tie counts as found."""
        batches = search.nearest(self._space, queries, _TOP + 1)
        return np.concatenate([scores[:, -1:] for _, scores in batches])

    def _measure(self, queries: np.ndarray, bar: np.ndarray) -> float:
        scores = np.concatenate([s for _, s in self.nearest(self._space, queries, _TOP + 1)])
        # The first is the key itself, which any index finds.
        return float((scores[:, 1:] >= bar).mean()) if self._space.size > 1 else 1.0

    def nearest(
        self, space: Space, queries: np.ndarray, top: int, threads: int | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """As `search.nearest`."""
        own = self._space
        same_matrix = space.matrix.__array_interface__ == own.matrix.__array_interface__
        if not same_matrix or space.size != own.size:
            raise SettingError(
                "An index searches all the keys of the vectors that it was built from, "
                "so it cannot serve other vectors, restrict_vocab or among."
            )
        top = min(top, space.size)
        for span in spans(len(queries), min(1024, 2**20 // top)):
            units = unit(queries[span])
            found = self._index.search(units.astype(np.float32), top, threads=threads or 0)
            if np.min(getattr(found, "counts", len(found))) < top:  # the graph has islands
                yield from search.nearest(space, queries[span], top, threads)
            else:
                yield search.rank(space, units, found.keys.reshape(-1, top).astype(np.intp))
