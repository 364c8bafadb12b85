"""The passages behind a finding."""

import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordvane.analysis.research import retraining
from wordvane.analysis.research.retraining import RunOptions
from wordvane.analysis.research.sources import document_names
from wordvane.common.arguments import whole_number
from wordvane.common.messages import counted, shown
from wordvane.corpus import Corpus
from wordvane.errors import UnknownWordError, WordvaneWarning
from wordvane.results.result import Result
from wordvane.results.table_file import Columns
from wordvane.results.text_table import tabbed
from wordvane.system.mapped import slices
from wordvane.vectors.keys import Key, Keys

_MOST_WIDTH, _STRETCHES = 10_000, 100


@dataclass(frozen=True)
class Passage:
    """One occurrence, with the words before and after it as the tokenizer left them."""

    document: Hashable
    before: str
    word: str
    after: str


@dataclass(frozen=True)
class Stretch:
    """A run of whole documents, named by its first, and the occurrences in it."""

    document: Hashable
    tokens: int
    occurrences: int


@dataclass(frozen=True, repr=False)
class Contexts(Result):
    """Some of a word's `occurrences`, which fall in `documents` documents.

    Attributes:
        stretches: The corpus from start to end, in up to 100 parts.
    """

    word: str
    occurrences: int
    documents: int
    passages: list[Passage]
    stretches: list[Stretch]
    near: Key | None = None

    def headline(self) -> str:
        times, places = counted(self.occurrences, "time"), counted(self.documents, "document")
        near = "" if self.near is None else f" near {shown(self.near)}"
        return f"{shown(self.word)}{near} {times}, in {places}"

    def summary(self) -> str:
        return f"Found {self.headline()}."

    def columns(self) -> Columns:
        rows = self.to_dict()
        return {
            name: [row[name] for row in rows] for name in ("document", "before", "word", "after")
        }

    def to_dict(self) -> list[dict[str, Any]]:
        return [vars(one) | {"document": _plain(one.document)} for one in self.passages]

    def to_pandas(self) -> Any:
        """The passages as a data frame, whose `document` keeps the type of a frame's index."""
        return super().to_pandas().assign(document=[one.document for one in self.passages])

    def __str__(self) -> str:
        return tabbed(
            (one.document, f"{one.before} [{one.word}] {one.after}".strip())
            for one in self.passages
        )


def _plain(name: Hashable) -> Key:
    """An index may also hold dates or tuples."""
    return name if isinstance(name, str | int) else str(name)


def contexts(
    corpus: Any,
    word: Key,
    *,
    near: Key | None = None,
    top: int | None = 20,
    width: int = 10,
    names: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Contexts:
    """Passages with a word, or a run of words, evenly spaced over its occurrences.

    Args:
        corpus: A source to read with `options`, or a `Corpus` made with `min_count=1`.
            Strings in a list are texts.
        near: Only where this word is in the rest of the passage.
        top: The most passages to give; None gives all.
        width: Words on each side. A passage stays within its sentence, as a window does.
        names: A column that names the documents, or a list of names. Default: their files and rows;
            for data in memory, its pandas index or else its positions from 0.

    >>> result = contexts([["to", "be", "or"], ["not", "to", "be"]], "be", width=1)
    >>> [(one.document, one.before, one.after) for one in result.passages]
    [(0, 'to', 'or'), (1, 'to', '')]
    """
    width = whole_number("width", width, 1, _MOST_WIDTH)
    top = None if top is None else whole_number("top", top)
    source, run = corpus, RunOptions.checked(threads, None, progress)
    corpus = retraining.read(source, run, options, whole=True)
    documents = document_names(corpus, source, names)
    if corpus.min_count > 1 or {"max_words", "vocabulary"} & corpus.settings().keys():
        message = "These passages lack the words that the corpus left out of its vocabulary."
        warnings.warn(message, WordvaneWarning, stacklevel=2)
    keys, bounds = Keys(corpus.words, corpus.tokenizer), corpus.sentence_bounds
    wanted = _ids(word, keys)
    places = _find(corpus, wanted)
    sentences = np.searchsorted(bounds, places, "right")
    starts = np.maximum(places - width, bounds[sentences - 1])
    ends = np.minimum(places + len(wanted) + width, bounds[sentences])
    if near is not None:
        others = _find(corpus, other := _ids(near, keys))
        kept = np.zeros(len(places), bool)
        for first, end in ((starts, places), (places + len(wanted), ends)):
            kept |= np.searchsorted(others, end - len(other), "right") > others.searchsorted(first)
        places, starts, ends = places[kept], starts[kept], ends[kept]

    def text(start: int, end: int) -> str:
        return " ".join(str(corpus.words[i]) for i in corpus.ids[start:end].tolist())

    total = len(places)
    homes = np.searchsorted(corpus.document_bounds, places, "right") - 1
    count, found = min(top or total, total), " ".join(str(corpus.words[i]) for i in wanted)
    passages = [
        Passage(
            documents[homes[i]],
            text(starts[i], places[i]),
            found,
            text(places[i] + len(wanted), ends[i]),
        )
        for i in ((2 * n + 1) * total // (2 * count) for n in range(count))
    ]
    stretches = _stretches(corpus, places, documents)
    return Contexts(found, total, len(np.unique(homes)), passages, stretches, near)


def _ids(word: Key, keys: Keys) -> list[int]:
    """Of the word, or else of the words that the tokenizer makes of it."""
    parts: list[Key] = [word]
    if keys.find(word) is None and isinstance(word, str):
        tokenizer = keys.tokenizer
        splits = tokenizer and (tokenizer.rule != "custom" or tokenizer.function)
        parts = [*(tokenizer(word) if tokenizer and splits else word.split())] or parts
    ids = []
    for part in parts:
        if (row := keys.find_typed(part)) is None:
            advice = str(keys.unknown(part)).rpartition("; ")[2]
            raise UnknownWordError(f"The corpus does not have {shown(part)}; {advice}")
        ids.append(row)
    return ids


def _find(corpus: Corpus, wanted: list[int]) -> np.ndarray:
    """Where these ids start in a row, within a sentence."""
    ids, bounds = corpus.ids, corpus.sentence_bounds
    found = [np.flatnonzero(ids[part] == wanted[0]) + part.start for part in slices(len(ids))]
    places = np.concatenate(found)
    places = places[places + len(wanted) <= bounds[np.searchsorted(bounds, places, "right")]]
    for step, number in enumerate(wanted[1:], 1):
        places = places[ids[places + step] == number]
    return places


def _stretches(corpus: Corpus, places: np.ndarray, names: Sequence[Hashable]) -> list[Stretch]:
    bounds = corpus.document_bounds
    marks = np.arange(_STRETCHES) * bounds[-1] // _STRETCHES
    firsts = np.unique(np.searchsorted(bounds, marks, "right") - 1)
    edges = np.append(bounds[firsts], bounds[-1])
    sizes, counts = np.diff(edges).tolist(), np.diff(np.searchsorted(places, edges)).tolist()
    return list(map(Stretch, (names[first] for first in firsts), sizes, counts))
