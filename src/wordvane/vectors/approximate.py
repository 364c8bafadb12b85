"""An approximate index (HNSW, by usearch) that knows how often it is right."""

import json
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from wordvane.errors import SettingError, import_extra
from wordvane.system import tensor_file
from wordvane.system.compression import writing
from wordvane.system.files import PathLike, check_output
from wordvane.system.parallel import spans
from wordvane.system.threads import thread_count
from wordvane.vectors import search
from wordvane.vectors.formats.streams import reading
from wordvane.vectors.quantized import Matrix, blocks
from wordvane.vectors.search import Space, unit

VERSION = 1

_SAMPLE = 500
_TOP = 10
_EFFORTS = (32, 48, 64, 96, 128, 192, 256, 512, 1024)


class ApproximateIndex:
    """Searches harder until it reaches the recall asked for, or can gain no more.

    `recall` is the share of the ten true neighbours that it found for sampled keys: other keys
    than it was tuned on, if there are enough. Scores are exact. Only an index built on one thread
    gives the same answers on every run. It can be saved or pickled, apart from its vectors.
    """

    def __init__(self, space: Space, recall: float, threads: int) -> None:
        if not isinstance(recall, int | float) or not 0 < recall <= 1:
            raise SettingError(f"recall must be above 0 and at most 1, not {recall!r}.")
        threads = thread_count(threads)
        self._fingerprint = _fingerprint(space.matrix)
        self._matched: Matrix | None = space.matrix  # the last matrix known to have it
        self._index = _empty_index(space.matrix.shape[1])
        for span in spans(space.size, 4096):  # Ctrl-C is seen between calls
            rows = space.rows_at(np.arange(span.start, span.stop))
            self._index.add(rows, unit(space.matrix[rows]).astype(np.float32), threads=threads)
        rows = space.rows_at(np.random.default_rng(0).permutation(space.size)[: 2 * _SAMPLE])
        tuning, testing = (space.matrix[part] for part in (rows[:_SAMPLE], rows[-_SAMPLE:]))
        bar = _bar(space, tuning)
        for effort in _EFFORTS:
            self._index.expansion_search = effort
            if self._measure(space, tuning, bar) >= recall:
                break
        self.recall = self._measure(space, testing, _bar(space, testing))

    def __repr__(self) -> str:
        return f"<ApproximateIndex: {len(self._index):,} keys, recall {self.recall:.3f}>"

    def __getstate__(self) -> dict[str, Any]:
        return {
            "graph": np.frombuffer(self._index.save(), np.uint8),
            "dim": self._index.ndim,
            "effort": self._index.expansion_search,
            "recall": self.recall,
            "fingerprint": self._fingerprint,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._index = _empty_index(state["dim"])
        self._index.load(bytearray(state["graph"]))
        self._index.expansion_search = state["effort"]
        self.recall, self._fingerprint, self._matched = state["recall"], state["fingerprint"], None

    def save(self, path: PathLike) -> None:
        """Write a file, whole or not at all, for `Vectors.load_index`. It holds no pickle."""
        check_output(path, [])
        state = self.__getstate__()
        graph = state.pop("graph")
        facts = {"version": VERSION, "state": state, "checksum": _checksum(graph, state)}
        with writing(path) as file:
            tensor_file.write(file, {"graph": graph}, {"wordvane-index": json.dumps(facts)})

    @classmethod
    def load(cls, path: PathLike, space: Space) -> "ApproximateIndex":
        """As `Vectors.load_index`."""
        with reading(path) as source:
            try:
                content = source.whole()
                facts = json.loads(tensor_file.read_metadata(content)["wordvane-index"])
                graph, state = tensor_file.read_tensors(content)["graph"], facts["state"]
                newer = facts["version"] > VERSION
                intact = facts["checksum"] == _checksum(graph, state)
            except tensor_file.ERRORS:
                newer = intact = False
            if newer:
                raise source.error("is an index of a later version; upgrade wordvane")
            if not intact:
                raise source.error("is damaged, or is no index; save approximate_index() again")
        index = cls.__new__(cls)
        index.__setstate__(state | {"graph": graph})
        index._check_serves(space)
        return index

    def _check_serves(self, space: Space) -> None:
        if space.size != len(self._index) or (
            space.matrix is not self._matched and _fingerprint(space.matrix) != self._fingerprint
        ):
            raise SettingError(
                "An index searches all the keys of the vectors that it was built from, "
                "so it cannot serve other vectors, restrict_vocab or among."
            )
        self._matched = space.matrix

    def _measure(self, space: Space, queries: np.ndarray, bar: np.ndarray) -> float:
        scores = np.concatenate([s for _, s in self.nearest(space, queries, _TOP + 1)])
        # The first is the key itself, which any index finds.
        return float((scores[:, 1:] >= bar).mean()) if space.size > 1 else 1.0

    def nearest(
        self, space: Space, queries: Matrix, top: int, threads: int | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """As `search.nearest`."""
        self._check_serves(space)
        top = min(top, space.size)
        for span in spans(len(queries), min(1024, 2**20 // top)):
            units = unit(queries[span])
            found = self._index.search(units.astype(np.float32), top, threads=threads or 0)
            if np.min(getattr(found, "counts", len(found))) < top:  # the graph has islands
                yield from search.nearest(space, queries[span], top, threads)
            else:
                yield search.rank(space, units, found.keys.reshape(-1, top).astype(np.intp))


def _empty_index(dim: int) -> Any:
    return import_extra("usearch.index", "ann").Index(ndim=dim, metric="ip", dtype="f16")


def _bar(space: Space, queries: np.ndarray) -> np.ndarray:
    """The cosine of each query's last true neighbour, so that a tie counts as found."""
    batches = search.nearest(space, queries, _TOP + 1)
    return np.concatenate([scores[:, -1:] for _, scores in batches])


def _fingerprint(matrix: Matrix) -> int:
    """A CRC of every number, which unlike a file's checksum changes when two rows swap places."""
    crc = 0
    for span in blocks(matrix):
        crc = zlib.crc32(matrix[span].data, crc)
    return crc


def _checksum(graph: np.ndarray, state: dict[str, Any]) -> int:
    return zlib.crc32(graph.data, zlib.crc32(json.dumps(state).encode()))
