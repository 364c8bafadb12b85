"""What survives retraining on bootstrap samples of the documents (Antoniak and Mimno 2018)."""

import math
import statistics
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

import numpy as np

from wordvane.analysis.intervals import Interval, central_range
from wordvane.analysis.research import metadata, retraining
from wordvane.analysis.research.procrustes import directions, rows_of
from wordvane.analysis.research.retraining import MOST_RUNS, RunOptions, Sample
from wordvane.common.arguments import DEFAULT_SEED, whole_number
from wordvane.common.messages import shown, some
from wordvane.corpus.selection import Selection
from wordvane.errors import InputError, SettingError, UnknownWordError, WordvaneWarning
from wordvane.models import Settings
from wordvane.models.word2vec.settings import Word2Vec
from wordvane.results.result import Result, by_columns, with_interval
from wordvane.results.table_file import Columns
from wordvane.results.text_table import between, tabbed
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import listed
from wordvane.vectors.keys import Key, Keys

Statistic = Callable[[Vectors], float]


@dataclass(frozen=True)
class Estimate:
    """A number's median over the models in which it exists, and its range.

    One more model's value falls within `interval` with probability `level`.
    """

    median: float
    interval: Interval
    level: float
    values: list[float]

    @classmethod
    def of(cls, values: np.ndarray) -> "Estimate":
        numbers = values.tolist()
        return cls(float(statistics.median(numbers)), *central_range(values), numbers)

    def _cells(self, name: str) -> dict[str, Any]:
        return with_interval(name, self.median, self.interval)

    def _text(self, style: str) -> list[str]:
        return [format(self.median, style), between(self.interval, style), f"{self.level:.0%}"]


@dataclass(frozen=True)
class Neighbor:
    """`frequency` is the share of models with this word among the nearest `top`.

    `rank` and `cosine` are over the models that have both words.
    """

    word: Key
    frequency: float
    rank: Estimate
    cosine: Estimate


@dataclass(frozen=True, repr=False)
class Stability(Result):
    """What `runs` models, each trained on its own sample of the documents, agree on.

    The table has a row for each neighbour, and then one for each statistic.

    Attributes:
        neighbors: For each word asked about, the `top` words most often among its `top` nearest.
        statistics: For each function given, its value.
        corpus: The reading options that were set, and the minimum count.
    """

    neighbors: dict[Key, list[Neighbor]]
    statistics: dict[str, Estimate]
    runs: int
    top: int
    documents: int
    sample_by: str | None
    settings: Settings
    seed: int
    corpus: dict[str, Any]

    def headline(self) -> str:
        return f"{some([*self.neighbors, *self.statistics])} in {self.runs:,} models"

    def columns(self) -> Columns:
        rows = [
            {
                "word": word,
                "neighbor": near.word,
                "frequency": near.frequency,
                **near.rank._cells("rank"),
                **near.cosine._cells("cosine"),
                "level": near.cosine.level,
            }
            for word, neighbors in self.neighbors.items()
            for near in neighbors
        ]
        for name, value in self.statistics.items():
            rows.append({"statistic": name, **value._cells("value"), "level": value.level})
        return by_columns(rows)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"model": self.settings.name}

    def __str__(self) -> str:
        rows: list[list[Any]] = []
        if self.neighbors:
            rows.append(
                ["word", "neighbor", "frequency", "rank", "range", "cosine", "range", "level"]
            )
        for word, neighbors in self.neighbors.items():
            for near in neighbors:
                rank = f"{near.rank.median:g}", between(near.rank.interval, "d")
                cosine = near.cosine._text(".3f")
                rows.append([word, near.word, f"{near.frequency:.0%}", *rank, *cosine])
        if self.statistics:
            rows.append(["statistic", "median", "range", "level"])
        rows += [[name, *value._text(".4g")] for name, value in self.statistics.items()]
        return tabbed(rows)


def stability(
    corpus: Any,
    words: Key | Iterable[Key] = (),
    settings: Settings | None = None,
    *,
    statistic: Statistic | Mapping[str, Statistic] | None = None,
    sample_by: str | None = None,
    runs: int = 20,
    top: int = 10,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Stability:
    """Train `runs` models on documents drawn with replacement, and report what they agree on.

    Args:
        corpus: A `Corpus`, or a source to read with `options`. Strings in a list are texts.
        words: Whose neighbours to follow.
        settings: The model. Default: `SkipGram()`.
        statistic: A function from `Vectors` to a number, or several by name. A model in which it
            meets an unknown word, or gives NaN, does not count for it.
        sample_by: A column, such as the author, whose documents are drawn together.
        runs: 20 give 90% ranges, and 39 or more give 95% ranges.

    >>> from wordvane import SkipGram
    >>> text = [["tea", "cup", "hot"], ["ink", "pen", "nib"]] * 50
    >>> result = stability(text, "tea", SkipGram(dim=8, epochs=20), runs=5, top=2)
    >>> sorted((near.word, near.frequency) for near in result.neighbors["tea"])
    [('cup', 1.0), ('hot', 1.0)]
    """
    settings, random = retraining.checked_settings(settings), retraining.generator(seed)
    runs, top = whole_number("runs", runs, 2, MOST_RUNS), whole_number("top", top)
    words, functions = listed(words), _named(statistic)
    if not words and not functions:
        raise SettingError("Name a word whose neighbours to follow, or give a statistic.")
    run = RunOptions.checked(threads, cluster, progress)
    corpus = retraining.read(corpus, run, options)
    text = retraining.in_documents(corpus) if sample_by is None else Selection.of(corpus)
    documents, keys = text.filled(), Keys(text.words, text.tokenizer)
    retraining.check_documents(len(documents), "The corpus")
    authors = None if sample_by is None else metadata.read_column([corpus], sample_by)
    units = metadata.units(authors, len(text.document_bounds) - 1)[documents]
    retraining.check_units(units, "The corpus", sample_by, retraining.FEWEST_DOCUMENTS)
    followed = list(dict.fromkeys(_rows(words, keys)))
    if isinstance(settings, Word2Vec):  # once, so that no default differs between the samples
        settings = settings.for_corpus(len(text.ids), len(text.words))
    seeds = [retraining.next_seed(random) for _ in range(runs)]
    samples = [Sample(documents, text.min_count, seed, units) for seed in seeds]

    values: dict[str, list[float]] = {name: [] for name in functions}
    kept: list[_Cosines] = []
    run.say(f"Training {runs:,} {settings.name} models.")
    with retraining.retrained(text, settings, samples, run) as models:
        for vectors in models:
            kept += [_Cosines(vectors, keys, followed)] if followed else []
            for name, function in functions.items():
                values[name] += _measure(name, function, vectors, keys)
    estimates = {
        name: Estimate.of(np.array(found))
        for name, found in values.items()
        if _enough(f"The statistic {name} has a value", len(found), runs)
    }
    neighbors = {}
    for row in followed:
        cosines = np.array([model.of(row) for model in kept if model.rows[row] >= 0])
        if _enough(f"{shown(keys.words[row])} has a vector", len(cosines), runs):
            neighbors[keys.words[row]] = _neighbors(cosines, keys.words, top)
    if not neighbors and not estimates:
        raise InputError(
            "Nothing that was asked for is in two models, as a range needs; "
            "choose commoner words, or lower --min-count."
        )
    return Stability(
        neighbors=neighbors,
        statistics=estimates,
        runs=runs,
        top=top,
        documents=len(documents),
        sample_by=sample_by,
        settings=settings,
        seed=int(seed),
        corpus=text.settings(),
    )


class _Cosines:
    """In one model, the followed words' cosines; or its vectors, if those take less memory.

    Words go by their numbers in the corpus, and `rows` has the model's row for each, or -1.
    """

    def __init__(self, vectors: Vectors, keys: Keys, followed: list[int]) -> None:
        self.rows, self._ready = rows_of(keys.words, vectors), dict[int, np.ndarray]()
        self._units = directions(vectors, self.rows)
        self._units[self.rows < 0] = np.nan
        if len(followed) <= vectors.dim:
            self._ready = {word: self.of(word) for word in followed}
            del self._units

    def of(self, word: int) -> np.ndarray:
        """With every word of the corpus; NaN for itself, and for those that the model lacks."""
        if word in self._ready:
            return self._ready[word]
        cosines = np.einsum("wd,d->w", self._units, self._units[word]).clip(-1, 1)
        cosines[word] = np.nan
        return cosines


def _neighbors(cosines: np.ndarray, words: list[Key], top: int) -> list[Neighbor]:
    """From a row of cosines for each model. Words with equal cosines share the best rank."""
    ordered = np.sort(np.where(np.isnan(cosines), np.inf, -cosines), axis=1)
    frequencies = (-cosines <= ordered[:, :top][:, -1:]).mean(axis=0)
    finalists = np.flatnonzero(frequencies)
    finalists = finalists[frequencies[finalists] >= np.sort(frequencies[finalists])[-top:][:1]]
    chosen = cosines[:, finalists]
    ranks = 1 + np.array(list(map(np.searchsorted, ordered, -chosen)))
    found = [
        Neighbor(words[i], float(frequencies[i]), Estimate.of(rank[has]), Estimate.of(own[has]))
        for i, rank, own, has in zip(finalists, ranks.T, chosen.T, ~np.isnan(chosen.T), strict=True)
    ]
    return sorted(found, key=lambda near: (-near.frequency, near.rank.median))[:top]


def _rows(words: list[Key], keys: Keys) -> Iterable[int]:
    for word in words:
        if (row := keys.find_typed(word)) is None:
            raise keys.unknown(word)
        yield row


def _named(statistic: Statistic | Mapping[str, Statistic] | None) -> dict[str, Statistic]:
    if statistic is None:
        return {}
    functions = dict(statistic) if isinstance(statistic, Mapping) else {"statistic": statistic}
    if not all(map(callable, functions.values())):
        raise SettingError("statistic must be a function of the vectors, or a dict of them.")
    return functions


def _measure(name: str, function: Statistic, vectors: Vectors, keys: Keys) -> list[float]:
    """The value, or nothing if this model has none."""
    try:
        value = function(vectors)
    except (UnknownWordError, InputError):
        # A sample may well lack a word, but one that the corpus lacks is the user's mistake.
        matrix = np.resize(vectors.matrix, (len(keys.words), vectors.dim))
        function(Vectors(keys.words, matrix, tokenizer=keys.tokenizer))
        return []
    if not isinstance(value, Real | np.bool_):
        raise SettingError(f"The statistic {name} must return one number, not {shown(value)}.")
    return [float(value)] if math.isfinite(value) else []


def _enough(subject: str, count: int, runs: int) -> bool:
    """Whether there is a range. What lacks one must not cost the rest their trainings."""
    if count < runs:
        outcome = "its figures are of those" if count > 1 else "is left out"
        message = f"{subject} in only {count} of the {runs} models, and {outcome}."
        warnings.warn(message, WordvaneWarning, stacklevel=3)
    return count > 1
