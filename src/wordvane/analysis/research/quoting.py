"""From an occurrence to its sentence as the source wrote it.

A corpus keeps only tokens. So the source is read again, with a tokenizer that makes each line one
key, which gives every kind of source's documents as lines of text.
"""

import os
import re
import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from wordvane.analysis.research.metadata import read_column
from wordvane.analysis.research.occurrences import Occurrences, documents_of, windows
from wordvane.analysis.research.sentences import sentences_with
from wordvane.analysis.research.sources import document_names
from wordvane.common.messages import counted
from wordvane.corpus import Corpus, encoded
from wordvane.corpus.options import FOR_PHRASES
from wordvane.corpus.sources.reading import as_paths
from wordvane.corpus.sources.strings import Paths, as_source
from wordvane.errors import WordvaneError, WordvaneWarning

_FOR_WORDS = {"min_count", "max_words", "vocabulary", "tokenizer", "keep_case", "language"}
_FOR_WORDS |= {"stop_words", "hold_out_last", "phrases", *FOR_PHRASES}
_FOR_CHOOSING = {"where", "date_format", "metadata", "name_pattern"}


@dataclass(frozen=True)
class Passage:
    """One occurrence.

    Attributes:
        before, word, after: The tokens that a model sees.
        sentence: As the source has it, but for white space; None if only tokens remain.
        paragraph, position: Which line or paragraph of the document, and which word, from 1.
        metadata: The document's cells in the columns that were asked for.
    """

    document: Hashable
    before: str
    word: str
    after: str
    sentence: str | None
    paragraph: int
    position: int
    metadata: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        plain = isinstance(self.document, str | int)  # an index may also hold dates or tuples
        return vars(self) | {"document": self.document if plain else str(self.document)}

    def cells(self) -> list[Any]:
        """For a person, with the word in brackets."""
        text = f"{self.before} [{self.word}] {self.after}".strip()
        if self.sentence is not None:
            word = r"[\W_]+".join(map(re.escape, re.split("[ _]", self.word)))
            text = re.sub(rf"(?i)(?<!\w){word}(?!\w)", r"[\g<0>]", self.sentence)
        return [self.document, f"paragraph {self.paragraph}", *self.metadata.values(), text]


class Quoter:
    """Makes passages of a corpus that was read from `source` with `options`."""

    def __init__(
        self,
        corpus: Corpus,
        source: Any,
        options: dict[str, Any],
        names: Any = None,
        columns: Iterable[str] = (),
    ) -> None:
        self._corpus, self._source, self._options = corpus, source, options
        self.names = document_names(corpus, source, names)
        self.columns = {name: read_column([corpus], name).cells() for name in columns}
        self._warned = False

    def first_of_each_document(self, found: Occurrences, count: int) -> list[Passage]:
        firsts = np.unique(documents_of(self._corpus, found.places), return_index=True)[1]
        return self.passages(found.only(np.sort(firsts)[:count]))

    def passages(self, found: Occurrences, width: int = 10) -> list[Passage]:
        corpus, places, length = self._corpus, found.places, len(found.forms)
        homes = documents_of(corpus, places)
        firsts = corpus.document_bounds[homes]
        bounds = corpus.sentence_bounds
        paragraphs = np.searchsorted(bounds, places, "right") - np.searchsorted(bounds, firsts)
        starts, ends = windows(corpus, places, width, length)
        sentences = self._sentences(found, homes)
        return [
            Passage(
                self.names[homes[i]],
                self._tokens(starts[i], place),
                self._tokens(place, place + length),
                self._tokens(place + length, ends[i]),
                sentences.get(place),
                int(paragraphs[i]),
                int(place - firsts[i]) + 1,
                {name: cells[homes[i]] for name, cells in self.columns.items()},
            )
            for i, place in enumerate(places.tolist())
        ]

    def _tokens(self, start: int, end: int) -> str:
        return " ".join(str(self._corpus.words[i]) for i in self._corpus.ids[start:end].tolist())

    def _sentences(self, found: Occurrences, homes: np.ndarray) -> dict[int, str]:
        """By place. A document's occurrences are matched in order, if the source has as many."""
        corpus, sentences = self._corpus, dict[int, str]()
        if corpus.tokenizer is None or not len(homes):  # keys that were given are the original
            return sentences
        forms = [{corpus.words[i] for i in allowed} for allowed in found.forms]
        for home in np.unique(homes).tolist():
            start, end = found.everywhere.searchsorted(corpus.document_bounds[home : home + 2])
            places = found.everywhere[start:end].tolist()
            for paragraphs in self._lines.readings(home) if self._lines else ():
                quotes = sentences_with(forms, paragraphs, corpus.tokenizer)
                if len(quotes) == len(places):
                    sentences |= zip(places, quotes, strict=True)
                    break
        lost = sum(place not in sentences for place in found.places.tolist())
        if lost and not self._warned:
            self._warned = True
            warnings.warn(
                f"Only tokens remain of {counted(lost, 'passage')}, since the source is gone, has "
                "changed or cannot be read twice; to quote, give the files themselves.",
                WordvaneWarning,
                stacklevel=4,
            )
        return sentences

    @cached_property
    def _lines(self) -> "_Lines | None":
        corpus, source, options = self._corpus, as_source(self._source), self._options
        paths = [os.path.expanduser(path) for path in as_paths(source) or []]
        if source is corpus or (len(paths) == 1 and encoded.recognises(paths[0])):
            source = Paths(filter(os.path.isfile, corpus.origins.names))
            options = {k: v for k, v in corpus.settings().items() if k not in _FOR_CHOOSING}
            if not source:
                return None
        if isinstance(source, Iterator) or any(map(_is_stream, paths)):
            return None
        options = {name: value for name, value in options.items() if name not in _FOR_WORDS}
        if "where" not in options:
            options.pop("date_format", None)
        try:
            return _Lines(corpus, source, options)
        except WordvaneError:
            return None


def _is_stream(path: str) -> bool:
    return path == "-" or (
        os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)
    )


class _Lines:
    """The text of a corpus's documents."""

    def __init__(self, corpus: Corpus, source: Any, options: dict[str, Any]) -> None:
        self._lines: list[str] = []
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", WordvaneWarning)  # the first reading said the same
            self._text = Corpus(
                source, tokenizer=self._keep, min_count=1, threads=1, progress=False, **options
            )
        ours, theirs = corpus.document_names(), self._text.document_names()
        numbers = {name: number for number, name in enumerate(theirs)}
        self._numbers = range(len(ours)) if ours == theirs else [*map(numbers.get, ours)]

    def _keep(self, line: str) -> list[str]:
        self._lines.append(line)
        return [str(len(self._lines) - 1)]

    def readings(self, document: int) -> Iterator[Sequence[str]]:
        """Its paragraphs as they are, and then with the words rejoined that a line's end split."""
        text, number = self._text, self._numbers[document]
        if number is None:
            return
        first, last = text.sentence_bounds.searchsorted(text.document_bounds[number : number + 2])
        paragraphs = [
            "\n".join(self._lines[int(text.words[i])].strip() for i in text.ids[start:end].tolist())
            for start, end in pairwise(text.sentence_bounds[first : last + 1].tolist())
        ]
        yield paragraphs
        yield [re.sub(r"(?<=\w)[-\xad¬]\n", "", paragraph) for paragraph in paragraphs]
