"""A corpus as it was read, before its vocabulary is chosen: what every reader gives."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numba import uint32, uint64
from numpy.typing import NDArray

from wordvane.jit import kernel
from wordvane.text import Tokenizer

Key = str | int

# Kernels take this many tokens at a call, so that Ctrl-C is seen soon.
SLICE = 1 << 22


def slices(count: int, size: int = SLICE) -> Iterator[slice]:
    size = min(size, SLICE)
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


class Growing:
    """An array that is filled in pieces and never held twice."""

    def __init__(self, kind: type, *first: int) -> None:
        self._kind: np.dtype = np.dtype(kind)
        self.items = array(self._kind.char, first)

    def __len__(self) -> int:
        return len(self.items)

    def extend(self, values: NDArray) -> None:
        self.items.frombytes(np.ascontiguousarray(values, self._kind).ravel().view(np.uint8).data)

    def view(self) -> NDArray:
        """The values so far; nothing can be added while this view lives."""
        return np.frombuffer(self.items, self._kind)


@dataclass(frozen=True)
class Origins:
    """Where each document came from."""

    names: Sequence[str]  # of files or groups
    name: NDArray[np.int32]  # for each document, an index into `names`
    number: NDArray[np.int64]  # its line or row there, from 1; 0 if it is the whole
    table: Any = None  # an Arrow table of strings that describe documents
    row: NDArray[np.int64] | None = None  # for each document, its row in `table`

    @classmethod
    def numbered(cls, count: int) -> Self:
        return cls([""], np.zeros(count, np.int32), np.arange(1, count + 1))

    def select(self, chosen: NDArray) -> Self:
        row = None if self.row is None else self.row[chosen]
        return replace(self, name=self.name[chosen], number=self.number[chosen], row=row)


@dataclass
class Draft:
    """Sentences and documents may be empty here, and a word may never occur."""

    words: list[Key]
    ids: NDArray[np.int32]
    sentence_bounds: NDArray[np.int64]  # offsets into `ids`
    document_starts: NDArray[np.int64]  # offsets into `sentence_bounds`, its last one included
    origins: Origins
    tokenizer: Tokenizer | None
    unit: str  # what a sentence is, such as "line"
    document: str

    def count(self) -> NDArray[np.int64]:
        """How often each word occurs."""
        return count_ids(self.ids, len(self.words))

    def renumber(self, new_ids: NDArray[np.int32]) -> None:
        """Replace each id, in place. A token goes if its id or its new id is -1."""
        mapping = np.concatenate([[-1], new_ids], dtype=np.int32)
        kept = bound = 0
        for part in slices(len(self.ids)):
            kept, bound = _renumber(
                self.ids, mapping, self.sentence_bounds, part.start, part.stop, kept, bound
            )
        self.ids = self.ids[:kept]

    def drop(self, unwanted: NDArray[np.bool_] | None = None) -> None:
        """Remove the tokens that are marked -1, and those of `unwanted` words."""
        new_ids = np.arange(len(self.words), dtype=np.int32)
        if unwanted is not None:
            new_ids[unwanted] = -1
        self.renumber(new_ids)


def count_ids(ids: NDArray[np.int32], size: int) -> NDArray[np.int64]:
    counts = np.zeros(size, np.int64)
    for part in slices(len(ids)):
        _count(ids[part], counts)
    return counts


@kernel
def _count(ids: NDArray[np.int32], counts: NDArray[np.int64]) -> None:
    for i in range(len(ids)):
        counts[uint32(ids[i])] += 1


@kernel
def _renumber(
    ids: NDArray[np.int32],
    mapping: NDArray[np.int32],
    bounds: NDArray[np.int64],
    start: int,
    stop: int,
    kept: int,
    bound: int,
) -> tuple[int, int]:
    while bound < len(bounds):
        end = min(bounds[bound], stop)
        for i in range(start, end):
            new = mapping[uint32(ids[uint64(i)] + 1)]
            ids[uint64(kept)] = new
            kept += new >= 0
        if bounds[bound] > stop:
            break
        start = end
        bounds[bound] = kept
        bound += 1
    return kept, bound
