"""Named documents as token ids."""

import hashlib
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from wordvane.common.messages import counted, listed, shown
from wordvane.errors import SettingError, WordvaneWarning
from wordvane.models.texts import Tokens, find_token_rows, renumber
from wordvane.text import Tokenizer
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key

if TYPE_CHECKING:
    from wordvane.corpus import Corpus


class Encoded(NamedTuple):
    matrix: Any  # a row for each document
    known: np.ndarray  # how many of each one's tokens counted; with none, its row is zeros


@dataclass(frozen=True, eq=False)
class Documents:
    """Document d is `ids[bounds[d] : bounds[d + 1]]`. It may be empty, and a word may not occur."""

    words: list[Key]
    ids: np.ndarray
    bounds: np.ndarray
    names: Sequence[Key]
    tokenizer: Tokenizer | None  # None if the keys were given
    corpus: "Corpus | None" = None  # which knows their folders or columns
    min_count: int | None = None  # if the user chose one
    respell: bool = True  # see `find_token_rows`
    labels: list[list[str]] | None = None  # if they stood in the text, marked as for fastText
    # The last answer of `rows_in`, which parts of these documents share.
    _found: list[Any] = field(default_factory=lambda: [None] * 3, repr=False)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.words, self.ids, self.bounds)

    @property
    def columns(self) -> list[str]:
        table: Any = self.corpus and self.corpus.origins.table
        return [] if table is None else table.column_names

    @property
    def settings(self) -> dict[str, Any]:
        """The reading options, for JSON."""
        return self.corpus.settings() if self.corpus else {}

    @property
    def closed(self) -> bool:
        """Whether the user chose the vocabulary, so that no later document may add to it."""
        return bool({"max_words", "vocabulary"} & self.settings.keys())

    def column(self, name: str) -> list[str]:
        """Each document's cell in a column of its table; '' if it has none."""
        if self.corpus is None:
            raise SettingError(f"These documents have no table with a column {shown(name)}.")
        return self.corpus.column(name)

    def take(self, chosen: np.ndarray) -> Self:
        """The documents that a mask marks."""
        if chosen.all():
            return self
        lengths = np.diff(self.bounds)
        ids, bounds = self.ids[chosen.repeat(lengths)], np.append(0, lengths[chosen].cumsum())
        return replace(self, ids=ids, bounds=bounds, names=self.named(chosen), corpus=None)

    def batches(self, size: int) -> Iterator[Self]:
        """Runs of documents with about `size` tokens, each with only the words that it holds."""
        if len(self.ids) + len(self) <= size:
            yield self
            return
        work = self.bounds + np.arange(len(self.bounds))  # an empty document counts too
        cuts = np.unique([*work.searchsorted(np.arange(0, work[-1], size)), len(self)]).tolist()
        for first, end in pairwise(cuts):
            bounds = self.bounds[first : end + 1]
            used, ids = np.unique(self.ids[bounds[0] : bounds[-1]], return_inverse=True)
            words = [self.words[i] for i in used.tolist()]
            tokens = Tokens(words, ids.astype(np.int32), bounds - bounds[0])
            yield type(self)(*tokens, self.names[first:end], self.tokenizer)

    def named(self, chosen: np.ndarray) -> list[Key]:
        return [self.names[i] for i in chosen.nonzero()[0].tolist()]

    def followed_by(self, other: Self) -> Self:
        words = self.words if self.closed else list(dict.fromkeys([*self.words, *other.words]))
        numbers = dict(zip(words, range(len(words)), strict=True))
        new_ids = np.array([numbers.get(word, -1) for word in other.words], np.int32)
        ids, bounds = renumber(other.ids, other.bounds, new_ids)
        ids, bounds = np.append(self.ids, ids), np.append(self.bounds, bounds[1:] + len(self.ids))
        names = [*self.names, *other.names]
        return replace(self, words=words, ids=ids, bounds=bounds, names=names, corpus=None)

    def originals(self) -> np.ndarray:
        """For each document, the first one that has the same words in the same order."""
        first: dict[bytes, int] = {}
        ids = np.ascontiguousarray(self.ids).data
        digests = (hashlib.sha256(ids[a:b]).digest() for a, b in pairwise(self.bounds.tolist()))
        return np.array([first.setdefault(digest, i) for i, digest in enumerate(digests)], np.intp)

    def rows_in(self, vectors: Vectors) -> np.ndarray:
        """The row of each of `words`, or -1."""
        words, those, rows = self._found
        if words is not self.words or those is not vectors:
            rows = find_token_rows(vectors, self.words, self.tokenizer, self.respell)
            self._found[:] = self.words, vectors, rows
        return rows

    def warn_of(self, chosen: np.ndarray, fault: str) -> None:
        """Name the documents that a mask marks, if there are any."""
        if names := self.named(chosen):
            place = "at index " if isinstance(names[0], int) else ""
            message = f"{counted(len(names), 'document')} {fault}: {place}{listed(names)}."
            warnings.warn(message, WordvaneWarning, stacklevel=4)
