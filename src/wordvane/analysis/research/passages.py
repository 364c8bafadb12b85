"""The passages behind a finding."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordvane.analysis.research import retraining
from wordvane.analysis.research.groups import Groups, of_column
from wordvane.analysis.research.occurrences import Occurrences, documents_of, find, windows
from wordvane.analysis.research.quoting import Passage, Quoter
from wordvane.analysis.research.retraining import RunOptions
from wordvane.common.arguments import whole_number
from wordvane.common.messages import counted, shown
from wordvane.corpus import Corpus
from wordvane.errors import SettingError, WordvaneWarning
from wordvane.results.result import Result
from wordvane.results.table_file import Columns
from wordvane.results.text_table import tabbed
from wordvane.vectors.arguments import listed
from wordvane.vectors.keys import Key, Keys

_MOST_WIDTH, _STRETCHES = 10_000, 100
_FIELDS = ("document", "before", "word", "after", "sentence", "paragraph", "position")


@dataclass(frozen=True)
class Stretch:
    """A run of whole documents, named by its first, or a group; and the occurrences in it."""

    document: Hashable
    tokens: int
    occurrences: int


@dataclass(frozen=True, repr=False)
class Contexts(Result):
    """Some of a word's `occurrences`, which fall in `documents` documents.

    Attributes:
        stretches: The corpus from start to end, in up to 100 parts; or the groups of `by`.
        metadata: The columns that each passage has.
    """

    word: str
    occurrences: int
    documents: int
    passages: list[Passage]
    stretches: list[Stretch]
    near: Key | None
    by: str | None
    metadata: list[str]

    def headline(self) -> str:
        times, places = counted(self.occurrences, "time"), counted(self.documents, "document")
        near = "" if self.near is None else f" near {shown(self.near)}"
        return f"{shown(self.word)}{near} {times}, in {places}"

    def summary(self) -> str:
        groups = self.stretches if self.by else []
        counts = ", ".join(f"{one.document} {one.occurrences:,}" for one in groups)
        return f"Found {self.headline()}{counts and f' ({counts})'}."

    def columns(self) -> Columns:
        rows = self.to_dict()
        table = {name: [row[name] for row in rows] for name in _FIELDS}
        for name in self.metadata:
            title = f"metadata_{name}" if name in _FIELDS else name
            table[title] = [row["metadata"][name] for row in rows]
        return table

    def to_dict(self) -> list[dict[str, Any]]:
        return [passage.to_dict() for passage in self.passages]

    def to_pandas(self) -> Any:
        """The passages as a data frame, whose `document` keeps the type of a frame's index."""
        return super().to_pandas().assign(document=[one.document for one in self.passages])

    def __str__(self) -> str:
        return tabbed(passage.cells() for passage in self.passages)


def contexts(
    corpus: Any,
    word: Key,
    *,
    near: Key | None = None,
    by: str | None = None,
    groups: Iterable[object] | None = None,
    show: str | Iterable[str] = (),
    top: int | None = 20,
    width: int = 10,
    names: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Contexts:
    """Sentences with a word, a run of words or a pattern such as "immigra*", evenly spaced.

    Args:
        corpus: A source to read with `options`, or a `Corpus` made with `min_count=1`.
            Strings in a list are texts.
        near: Only where this word is within `width` words.
        by: A column, from each of whose groups passages are taken.
        groups: Which of its values or ranges.
        show: Columns of metadata to give with each passage.
        top: The most passages to give, or with `by` for each group; None gives all.
        width: Tokens on each side. They stay within a line or paragraph, as a window does.
        names: A column that names the documents, or a list of names. Default: their files and rows;
            for data in memory, its pandas index or else its positions from 0.

    >>> result = contexts([["to", "be", "or"], ["not", "to", "be"]], "be", width=1)
    >>> [(one.document, one.before, one.after) for one in result.passages]
    [(0, 'to', 'or'), (1, 'to', '')]
    """
    width = whole_number("width", width, 1, _MOST_WIDTH)
    top = None if top is None else whole_number("top", top)
    source, run = corpus, RunOptions.checked(threads, None, progress)
    if by is None and groups is not None:
        raise SettingError("--groups has no effect without --by; name the column.")
    parts = None if by is None else of_column([source], by, groups, run, options)
    corpus = parts.corpora[0] if parts else retraining.read(source, run, options, whole=True)
    quoter = Quoter(corpus, source, options, names, [by, *listed(show)] if by else listed(show))
    if parts and groups is not None:
        quoter.columns["group"] = [parts.names[number] for number in parts.group.tolist()]
    if corpus.min_count > 1 or {"max_words", "vocabulary"} & corpus.settings().keys():
        message = (
            "These passages' tokens lack the words that the corpus left out of its vocabulary."
        )
        warnings.warn(message, WordvaneWarning, stacklevel=2)
    keys = Keys(corpus.words, corpus.tokenizer)
    found = find(corpus, word, keys)
    if near is not None:
        found = found.only(_is_near(corpus, found, find(corpus, near, keys), width))
    homes = documents_of(corpus, found.places)
    if parts is None:
        members = [np.arange(len(homes))]
        stretches = _stretches(corpus, found.places, quoter.names)
    else:
        members = [np.flatnonzero(parts.group[homes] == i) for i in range(len(parts.names))]
        stretches = _by_group(parts, members)
    chosen = np.concatenate([mine[_evenly(len(mine), top)] for mine in members])
    counted_homes = homes[np.concatenate(members)]
    return Contexts(
        word=found.name,
        occurrences=len(counted_homes),
        documents=len(np.unique(counted_homes)),
        passages=quoter.passages(found.only(chosen), width),
        stretches=stretches,
        near=near,
        by=by,
        metadata=list(quoter.columns),
    )


def _evenly(total: int, most: int | None) -> np.ndarray:
    count = min(most or total, total)
    return (2 * np.arange(count) + 1) * total // max(2 * count, 1)


def _is_near(corpus: Corpus, found: Occurrences, others: Occurrences, width: int) -> np.ndarray:
    """Whether all of one of the `others` lies in an occurrence's window, before or after it."""
    places, length = found.places, len(found.forms)
    starts, ends = windows(corpus, places, width, length)
    near = np.zeros(len(places), bool)
    for first, end in ((starts, places), (places + length, ends)):
        last = end - len(others.forms)
        near |= others.places.searchsorted(last, "right") > others.places.searchsorted(first)
    return near


def _by_group(parts: Groups, members: list[np.ndarray]) -> list[Stretch]:
    lengths = np.diff(parts.text.document_bounds)
    sizes = [int(lengths[mine].sum()) for mine in parts.documents.values()]
    return list(map(Stretch, parts.names, sizes, map(len, members)))


def _stretches(corpus: Corpus, places: np.ndarray, names: Sequence[Hashable]) -> list[Stretch]:
    bounds = corpus.document_bounds
    marks = np.arange(_STRETCHES) * bounds[-1] // _STRETCHES
    firsts = np.unique(np.searchsorted(bounds, marks, "right") - 1)
    edges = np.append(bounds[firsts], bounds[-1])
    sizes, counts = np.diff(edges).tolist(), np.diff(np.searchsorted(places, edges)).tolist()
    return list(map(Stretch, (names[first] for first in firsts), sizes, counts))
