"""A corpus as it was read, before its vocabulary is chosen: what every reader gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wordvane.corpus.encoding.ids import count_ids, renumber
from wordvane.corpus.encoding.interner import Key
from wordvane.corpus.encoding.segments import Segments
from wordvane.system.mapped import joined, pieces, slices
from wordvane.text import Tokenizer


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
        return cls([""], zeros(count, np.int32), counting(count, 1))

    def select(self, chosen: NDArray) -> Self:
        row = None if self.row is None else self.row[chosen]
        return replace(self, name=self.name[chosen], number=self.number[chosen], row=row)


class EdgeSplit(NamedTuple):
    """A graph's linked pairs of nodes, each once, as rows of two word ids."""

    kept: NDArray[np.int32]
    held_out: NDArray[np.int32]

    def renumbered(self, new_ids: NDArray[np.int32]) -> "EdgeSplit":
        """Without the pairs that lose a node."""
        return EdgeSplit(*(new_ids[pairs[(new_ids[pairs] >= 0).all(axis=1)]] for pairs in self))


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
    segments: Segments | None = None  # until these are merged, they and not `words` explain `ids`
    nameless: int = 0  # how many such words there are
    pretokenized: bool = False  # the keys were given, so the tokenizer only stops and joins them
    mean_degree: float | None = None  # of the graph, if the sentences are its walks
    edges: EdgeSplit | None = None  # of a graph, if some were held out

    def count(self) -> NDArray[np.int64]:
        """How often each word occurs."""
        return count_ids(self.ids, len(self.words))

    def renumber(self, new_ids: NDArray[np.int32]) -> None:
        """Replace each id, in place. A token goes if it is nameless or its id or new id is -1."""
        self.ids = renumber(self.ids, self.sentence_bounds, new_ids)

    def drop(self, unwanted: NDArray[np.bool_] | None = None) -> None:
        """Remove the tokens that are marked -1, and those of `unwanted` words."""
        new_ids = np.arange(len(self.words), dtype=np.int32)
        if unwanted is not None:
            new_ids[unwanted] = -1
        self.ids = renumber(self.ids, self.sentence_bounds, new_ids, keep_nameless=True)


def zeros(count: int, kind: type) -> NDArray:
    return joined((np.zeros(part.stop - part.start, kind) for part in slices(count)), kind)


def counting(count: int, first: int = 0) -> NDArray[np.int64]:
    return joined((np.arange(s.start + first, s.stop + first) for s in slices(count)), np.int64)


def copied(ids: NDArray[np.int32]) -> NDArray[np.int32]:
    return joined([ids], np.int32, tokens=True)


def without_empty(bounds: NDArray[np.int64]) -> NDArray[np.int64]:
    if all((some[1:] > some[:-1]).all() for some in pieces(bounds, overlap=1)):
        return bounds
    result = (some[1:][some[1:] > some[:-1]] for some in pieces(bounds, overlap=1))
    return joined(chain([bounds[:1]], result), np.int64)
