"""Documents as token ids, from whatever a user has, and split as the vectors' corpus was."""

import hashlib
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from wordvane.common.messages import counted, listed, shown
from wordvane.corpus.options import FOR_PHRASES, Options, flag
from wordvane.corpus.report import Report
from wordvane.errors import SettingError, WordvaneWarning
from wordvane.models.texts import as_list, find_rows, renumber, tokenize
from wordvane.text import Tokenizer
from wordvane.vectors import Vectors, load
from wordvane.vectors.keys import Key

if TYPE_CHECKING:
    from wordvane.analysis.documents.classifier import Classifier
    from wordvane.corpus import Corpus

CUTTING = ("min_count", "max_words", "vocabulary")  # the options that drop words

_SPLITTING = ("tokenizer", "keep_case")


@dataclass(frozen=True, eq=False)
class Documents:
    """Document d is `ids[bounds[d] : bounds[d + 1]]`. It may be empty, and a word may not occur."""

    words: list[Key]
    ids: np.ndarray
    bounds: np.ndarray
    names: Sequence[Key]  # positions, for texts in memory
    tokenizer: Tokenizer | None  # None if the keys were given
    corpus: "Corpus | None" = None  # which knows their folders or columns
    places: np.ndarray | None = None  # of the corpus's documents among these, if it lacks some
    # The last answer of `rows_in`, which parts of these documents share.
    _found: list[Any] = field(default_factory=lambda: [None] * 3, repr=False)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def columns(self) -> list[str]:
        table: Any = self.corpus and self.corpus.origins.table
        return [] if table is None else table.column_names

    def column(self, name: str) -> list[str]:
        """Each document's cell in a column of its table; '' if it has none."""
        if self.corpus is None or not isinstance(name, str):
            raise SettingError(f"These documents have no table with a column {shown(name)}.")
        cells = self.corpus.column(name)
        if self.places is None:
            return cells
        found = dict(zip(self.places.tolist(), cells, strict=True))
        return [found.get(place, "") for place in range(len(self))]

    def named_by(self, column: str | None) -> Self:
        return self if column is None else replace(self, names=self.column(column))

    def take(self, chosen: np.ndarray) -> Self:
        """The documents that a mask marks."""
        if chosen.all():
            return self
        lengths = np.diff(self.bounds)
        ids, bounds = self.ids[chosen.repeat(lengths)], np.append(0, lengths[chosen].cumsum())
        return replace(self, ids=ids, bounds=bounds, names=self.named(chosen), corpus=None)

    def named(self, chosen: np.ndarray) -> list[Key]:
        return [self.names[i] for i in chosen.nonzero()[0].tolist()]

    @property
    def closed(self) -> bool:
        """Whether the user chose the words, so that no later document may add any."""
        return bool(self.corpus and {"max_words", "vocabulary"} & self.corpus.settings().keys())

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
        if words is self.words and those is vectors:
            return rows
        splitter = self.tokenizer
        rows = find_rows(vectors, self.words, bool(splitter and splitter == vectors.tokenizer))
        if vectors.tokenizer is None and splitter and splitter.keep_case:
            missing = np.flatnonzero(rows < 0)  # such as the first word of a sentence
            rows[missing] = find_rows(vectors, [str(self.words[i]).lower() for i in missing], True)
        self._found[:] = self.words, vectors, rows
        return rows

    def vocabulary(self, min_count: int | None, max_words: int | None = None) -> Any:
        """The words, counts and new ids that a corpus of just these documents would choose."""
        from wordvane.corpus.encoding import vocabulary
        from wordvane.corpus.encoding.draft import Draft, Origins

        options, report = Options(min_count=min_count, max_words=max_words), Report()
        if not len(self.ids):
            raise SettingError("These documents have no words to learn from.")
        ids, bounds, origins = self.ids.copy(), self.bounds.copy(), Origins.numbered(0)
        draft = Draft(self.words, ids, bounds, bounds, origins, self.tokenizer, "", "")
        return vocabulary.choose(draft, vocabulary.clean(draft, [], report), options, None, report)

    def warn_of(self, chosen: np.ndarray, fault: str) -> None:
        """Name the documents that a mask marks, if there are any."""
        if names := self.named(chosen):
            place = "at index " if isinstance(names[0], int) else ""
            message = f"{counted(len(names), 'document')} {fault}: {place}{listed(names)}."
            warnings.warn(message, WordvaneWarning, stacklevel=4)


def as_vectors(vectors: Any) -> Vectors:
    """Vectors from themselves, a model or a file."""
    if isinstance(vectors, str | os.PathLike):
        return load(vectors)
    if not isinstance(found := getattr(vectors, "vectors", vectors), Vectors):
        kind = type(vectors).__name__
        raise SettingError(f"Give vectors, a model or the path of a vector file, not a {kind}.")
    return found


def tokenizer_for(vectors: Any, **splitting: Any) -> Tokenizer:
    """The tokenizer that was saved with vectors or a classifier.

    Without one, it is what the options `splitting` ask for, or else the usual one, which keeps
    case if the keys do.
    """
    saved = vectors.tokenizer
    if not any(splitting.values()):
        return saved or Tokenizer(keep_case=vectors.lookup.cased)
    from wordvane.corpus.sources.prose import make_tokenizer

    asked = make_tokenizer(Options(**splitting))
    if saved is None:
        return asked
    if asked.rule != saved.rule or (asked.keep_case and not saved.keep_case):
        raise SettingError(
            f"The vectors bring their own tokenizer ({saved.describe()}); "
            "leave out --tokenizer and --keep-case."
        )
    return saved.with_function(asked.function) if asked.function else saved


def read_documents(
    source: Any, vectors: "Vectors | Classifier", threads: int | None = None, **options: Any
) -> Documents:
    """Read paths or a table with the corpus `options`, or take a `Corpus`, texts or token lists."""
    if not isinstance(source, Documents) and not hasattr(source, "document_bounds"):
        is_table = hasattr(type(source), "columns")
        if not is_table and not isinstance(source, str | os.PathLike):
            listing, source = source, as_list(source)
            if isinstance(listing, Iterator) and all(isinstance(x, PurePath) for x in source):
                source.sort(key=lambda path: path.parts)  # Path.glob's order is arbitrary
        if is_table or not isinstance(source, list) or _are_paths(source):
            documents = from_corpus(read_corpus(source, vectors, threads=threads, **options))
            by_row = is_table and not any(map(options.get, ("where", "group_by", "document")))
            return _with_every_row(documents, len(source)) if by_row else documents
        splitting = {name: options.pop(name) for name in _SPLITTING if name in options}
        _refuse(options, "on texts in memory")
        return from_texts(source, tokenizer_for(vectors, **splitting), threads)
    _refuse(options, "on a Corpus, which is read already")
    documents = from_texts(source, None)
    if documents is not source:
        _check_split_alike(documents.tokenizer, vectors.tokenizer)
    return documents


def from_texts(texts: Any, tokenizer: Tokenizer | None, threads: int | None = None) -> Documents:
    """One document for each string or token list, or those of a `Corpus`."""
    if isinstance(texts, Documents):
        return texts
    if hasattr(texts, "document_bounds"):
        return from_corpus(texts)
    texts = as_list(texts)
    split = all(text is None or isinstance(text, str) for text in texts)
    tokens = tokenize(texts, tokenizer, threads)
    return Documents(*tokens, range(len(texts)), tokenizer if split else None)


def from_corpus(corpus: "Corpus") -> Documents:
    names = corpus.document_names()
    return Documents(
        corpus.words, corpus.ids, corpus.document_bounds, names, corpus.tokenizer, corpus
    )


def read_corpus(source: Any, vectors: "Vectors | Classifier", **options: Any) -> "Corpus":
    """A corpus that keeps every word, split by the vectors' tokenizer."""
    from wordvane.corpus import Corpus, encoded
    from wordvane.corpus.sources.reading import as_paths

    unfit = ("phrases", *FOR_PHRASES, "hold_out_last")
    _refuse({name: options.get(name) for name in unfit}, "here: the vectors decide the words")
    paths = as_paths(source) or []
    if len(paths) == 1 and encoded.recognises(os.path.expanduser(paths[0])):
        corpus = Corpus(source, **options)
        _check_split_alike(corpus.tokenizer, vectors.tokenizer)
        return corpus
    if options.get("group_by") is None:
        splitting = {name: options.pop(name) for name in _SPLITTING if name in options}
        options["tokenizer"] = tokenizer_for(vectors, **splitting)
    return Corpus(source, **{**options, "min_count": options.get("min_count") or 1})


def _with_every_row(documents: Documents, rows: int) -> Documents:
    """Put back the empty rows of a table in memory, so that results line up with it."""
    places = np.array(list(map(int, documents.names))) - 1
    lengths = np.zeros(rows + 1, np.int64)
    lengths[places + 1] = np.diff(documents.bounds)
    return replace(documents, bounds=lengths.cumsum(), names=range(rows), places=places)


def _are_paths(items: list[Any]) -> bool:
    """Strings are texts, unless every one is such as "a.txt" or "news/" and is there."""
    return bool(items) and all(
        isinstance(item, os.PathLike)
        or (isinstance(item, str) and os.path.exists(item) and re.search(r"\w[./\\]|/\w", item))
        for item in items
    )


def _check_split_alike(ours: Tokenizer | None, theirs: Tokenizer | None) -> None:
    if ours and theirs and (ours.rule, ours.phrases) != (theirs.rule, theirs.phrases):
        warnings.warn(
            f"The documents were split by another tokenizer ({ours.describe()}) than the vectors' "
            f"({theirs.describe()}); give their path instead.",
            WordvaneWarning,
            stacklevel=5,
        )


def _refuse(options: dict[str, Any], where: str) -> None:
    for name, value in options.items():
        if value is not None and value is not False:
            raise SettingError(f"{flag(name)} has no effect {where}; leave it out.")
