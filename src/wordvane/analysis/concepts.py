"""A dictionary grown from seed words, and how much each document uses it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from wordvane.analysis.documents.methods import check_coverage
from wordvane.analysis.documents.reading import as_vectors, read_documents, refuse
from wordvane.analysis.prevalence import Prevalence, group_documents
from wordvane.analysis.research.lists import known_rows
from wordvane.common.arguments import whole_number
from wordvane.common.messages import counted, listed
from wordvane.errors import SettingError
from wordvane.models.texts import renumber
from wordvane.results.result import Result, by_columns
from wordvane.results.table_file import Columns
from wordvane.results.text_table import aligned, between
from wordvane.vectors import Vectors
from wordvane.vectors.keys import Key
from wordvane.vectors.search import unit

_TOKENS_FOR_A_COUNT, _MOST_MIN_COUNT = 25_000, 50
_FIRST_WORDS = 30_000  # of vectors without counts, whose files list the commonest first
_FAMILIAR_WORDS, _DOCUMENTS_SHOWN = 5000, 10


class Entry(NamedTuple):
    word: Key
    count: int | None  # type: ignore[assignment]
    weight: float


@dataclass(frozen=True, eq=False, repr=False)
class Concept(Result):
    """A dictionary and, if there were documents, their scores.

    Attributes:
        dictionary: Each word with its count and weight; the seeds first, then the nearest.
        names: The documents'.
        scores: For each, the sum of its words' weights per 1,000 tokens; NaN if it is empty.
        prevalence: The mean score of each group of documents.
    """

    seeds: list[Key]
    dictionary: list[Entry]
    min_count: int | None
    names: list[Key] = field(default_factory=list)
    scores: np.ndarray = field(default_factory=lambda: np.zeros(0))
    prevalence: list[Prevalence] = field(default_factory=list)

    def headline(self) -> str:
        return f"{counted(len(self.dictionary), 'word')} from {listed(self.seeds, 2)}"

    def _documents(self) -> list[dict[str, Any]]:
        scores = [None if np.isnan(score) else score for score in self.scores.tolist()]
        return [{"name": a, "score": b} for a, b in zip(self.names, scores, strict=True)]

    def columns(self) -> Columns:
        """The documents' scores, or without documents the dictionary."""
        return by_columns(self._documents() or map(Entry._asdict, self.dictionary))

    def to_dict(self) -> dict[str, Any]:
        return {
            "seeds": self.seeds,
            "min_count": self.min_count,
            "dictionary": [entry._asdict() for entry in self.dictionary],
            "documents": self._documents(),
            "prevalence": [group.cells() for group in self.prevalence],
        }

    def __str__(self) -> str:
        words = [
            [str(word), "-" if count is None else f"{count:,}", f"{weight:.2f}"]
            for word, count, weight in self.dictionary
        ]
        best = np.argsort(-self.scores, kind="stable")[:_DOCUMENTS_SHOWN]
        documents = [
            [str(self.names[i]), f"{self.scores[i]:.2f}"] for i in best if self.scores[i] > 0
        ]
        groups = [
            [str(group), f"{size:,}", f"{mean:.2f}", between(interval, ".2f")]
            for group, size, mean, interval in self.prevalence
        ]
        tables = [
            [["word", "count", "weight"], *words],
            [["top documents", "per 1,000 tokens"], *documents],
            [["group", "documents", "per 1,000 tokens", "95% interval"], *groups],
        ]
        return "\n\n".join("\n".join(aligned(table)) for table in tables if len(table) > 1)


def concepts(
    vectors: Any,
    seeds: Iterable[Key],
    documents: Any = None,
    *,
    topn: int = 100,
    exclude: Iterable[Key] | None = None,
    min_count: int | None = None,
    by: Any = None,
    sample_by: Any = None,
    names: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Concept:
    """Propose a dictionary for what the seed words share, and score documents by it.

    Args:
        vectors: `Vectors`, a model or the path of a vector file.
        documents: As for `classify`. The counts are theirs, or without them the vectors'.
        topn: The most words that are added to the seeds. With 0, the seeds are the dictionary.
        exclude: Words not to add.
        min_count: Rarer words are not added. Default: 1 for 25,000 tokens, and at most 50.
        by: As for `topics`, and so are `sample_by` and `names`.
        options: Those of `Corpus`, for paths and tables.

    >>> words = Vectors(["cat", "dog", "tax", "law"], [[9, 1], [8, 2], [1, 9], [2, 8]])
    >>> found = concepts(words, ["cat"], ["A dog and a cat.", "The tax law."])
    >>> [entry.word for entry in found.dictionary], found.scores.round().tolist()
    (['cat', 'dog'], [398.0, 0.0])
    """
    vectors, topn = as_vectors(vectors), whole_number("topn", topn, 0)
    min_count = None if min_count is None else whole_number("min_count", min_count)
    seed_rows = known_rows(vectors, seeds, "seeds")[0]
    barred = [] if exclude is None else known_rows(vectors, exclude, "words to exclude")[0]
    if both := [vectors.words[row] for row in seed_rows if row in barred]:
        raise SettingError(f"A seed cannot also be excluded: {listed(both)}.")
    if not topn:
        refuse({"exclude": exclude, "min_count": min_count}, "if no word is added")
    if documents is None:
        refuse({"by": by, "sample_by": sample_by, "names": names} | options, "without documents")
        return _grow(vectors, vectors.counts, seed_rows, barred, topn, min_count)

    texts = read_documents(documents, vectors, threads, names=names, progress=progress, **options)
    grouping = group_documents(texts, by, sample_by)
    rows, bounds = renumber(texts.ids, texts.bounds, texts.rows_in(vectors))
    check_coverage(texts, np.diff(bounds), vectors, "cannot score above 0")
    counts = np.bincount(rows, minlength=len(vectors))
    concept = _grow(vectors, counts, seed_rows, barred, topn, min_count)
    weights = np.zeros(len(vectors))
    for entry in concept.dictionary:
        weights[vectors.lookup.rows[entry.word]] = entry.weight
    hits = np.flatnonzero((weights > 0)[rows])
    sums = np.bincount(bounds.searchsorted(hits, "right") - 1, weights[rows[hits]], len(texts))
    with np.errstate(invalid="ignore"):
        scores = 1000 * sums / np.diff(texts.bounds)
    return replace(concept, names=[*texts.names], scores=scores, prevalence=grouping.means(scores))


def _grow(
    vectors: Vectors,
    counts: np.ndarray | None,
    seeds: list[int],
    barred: list[int],
    topn: int,
    min_count: int | None,
) -> Concept:
    """A word's weight falls from 1 at the seeds' own cosine to 0 at the first left out."""
    vectors.check_numbers()
    if counts is None or not counts.any():
        refuse({"min_count": min_count}, "on vectors that have no counts, unless documents do")
        counts, rows = None, np.arange(min(len(vectors), _FIRST_WORDS))
    else:
        min_count = min_count or int(
            np.clip(counts.sum() // _TOKENS_FOR_A_COUNT, 1, _MOST_MIN_COUNT)
        )
        rows = np.flatnonzero(counts >= min_count)
    # Without the direction that all words share, a word is not near just for being frequent.
    familiar = unit(vectors.matrix[:_FAMILIAR_WORDS])
    centre = familiar.mean(axis=0)
    seed_points = unit(unit(vectors.matrix[seeds]) - centre)
    direction = seed_points.mean(axis=0)
    rows = np.setdiff1d(rows, seeds + barred)
    rows = rows[vectors.matrix[rows].any(axis=1)]
    cosines = unit(unit(vectors.matrix[rows]) - centre) @ direction
    # A few documents have few words, and the nearest of those may be far.
    floor = max(_beyond(cosines, topn), _beyond(unit(familiar - centre) @ direction, 5 * topn))
    added = np.argsort(-cosines, kind="stable")[: np.sum(cosines > floor)]
    top = cosines.max(initial=direction @ direction)  # which is the seeds' mean cosine
    weights = (cosines[added] - floor) / (top - floor)
    chosen = zip([*seeds, *rows[added]], [1.0] * len(seeds) + weights.tolist(), strict=True)
    dictionary = [
        Entry(vectors.words[row], None if counts is None else int(counts[row]), weight)
        for row, weight in chosen
    ]
    return Concept([vectors.words[row] for row in seeds], dictionary, min_count)


def _beyond(cosines: np.ndarray, count: int) -> float:
    """The highest cosine after the first `count`, and at least 0."""
    return float(np.sort(cosines)[::-1][count:].max(initial=0))
