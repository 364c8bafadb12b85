"""What survives retraining on bootstrap samples of the documents (Antoniak and Mimno 2018)."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from wordvane.analysis.intervals import Interval, central_range
from wordvane.analysis.research import retraining
from wordvane.analysis.research.retraining import MOST_RUNS, Sample, Workers
from wordvane.errors import InputError, SettingError, UnknownWordError, WordvaneWarning
from wordvane.models import Settings
from wordvane.models.settings import whole_number
from wordvane.models.word2vec.settings import Word2Vec
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import listed, whole
from wordvane.vectors.keys import Key, Keys, shown

Statistic = Callable[[Vectors], float]


@dataclass(frozen=True)
class Estimate:
    """A number's median over the models in which it exists, and its range.

    One more model's value falls within `interval` with the chance `level`.
    """

    median: float
    interval: Interval
    level: float
    values: list[float]

    @classmethod
    def of(cls, values: np.ndarray) -> "Estimate":
        return cls(float(np.median(values)), *central_range(values), values.tolist())


@dataclass(frozen=True)
class Neighbor:
    """`frequency` is the share of models with this word among the nearest `top`.

    `rank` and `cosine` are over the models that have both words.
    """

    word: Key
    frequency: float
    rank: Estimate
    cosine: Estimate


@dataclass(frozen=True)
class Stability:
    """What `runs` models, each trained on its own sample of the documents, agree on.

    Attributes:
        neighbors: For each word asked about, the `top` words most often among its `top` nearest.
        statistics: For each function given, its value.
    """

    neighbors: dict[Key, list[Neighbor]]
    statistics: dict[str, Estimate]
    runs: int
    top: int
    documents: int
    settings: Settings


def stability(
    corpus: Any,
    words: Key | Iterable[Key] = (),
    settings: Settings | None = None,
    *,
    statistic: Statistic | Mapping[str, Statistic] | None = None,
    runs: int = 20,
    top: int = 10,
    seed: int = 1,
    threads: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Stability:
    """Train `runs` models on documents drawn with replacement, and report what they agree on.

    Args:
        corpus: A `Corpus`, or a source to read with `options`.
        words: Whose neighbours to follow.
        settings: The model. Default: `SkipGram()`.
        statistic: A function from `Vectors` to a number, or several by name. A model in which it
            meets an unknown word, or gives NaN, does not count for it.
        runs: 20 give 90% ranges, and 39 or more give 95% ranges.

    >>> from wordvane import SkipGram
    >>> text = [["tea", "cup", "hot"], ["ink", "pen", "nib"]] * 50
    >>> result = stability(text, "tea", SkipGram(dim=8, epochs=20), runs=5, top=2)
    >>> sorted((near.word, near.frequency) for near in result.neighbors["tea"])
    [('cup', 1.0), ('hot', 1.0)]
    """
    settings, random = retraining.checked_settings(settings), retraining.generator(seed)
    runs, top = whole_number("runs", runs, 2, MOST_RUNS), whole("top", top)
    words, functions = listed(words), _named(statistic)
    if not words and not functions:
        raise SettingError("Name a word whose neighbours to follow, or give a statistic.")
    workers = Workers.checked(threads, cluster, progress)
    text = retraining.in_documents(retraining.read(corpus, workers, options))
    documents, keys = text.filled(), Keys(text.words, text.tokenizer)
    retraining.check_documents(len(documents), "The corpus")
    followed = {word: _Followed(word, keys, top) for word in _keys(words, keys)}
    if isinstance(settings, Word2Vec):  # once, so that no default differs between the samples
        settings = settings.for_corpus(len(text.ids), len(text.words))
    seeds = [retraining.next_seed(random) for _ in range(runs)]
    samples = [Sample(documents, text.min_count, None, seed, redrawn=True) for seed in seeds]

    values: dict[str, list[float]] = {name: [] for name in functions}
    workers.say(f"Training {runs:,} {settings.name} models.")
    with retraining.retrained(text, settings, samples, workers) as models:
        for vectors in models:
            rows = np.array([keys.rows[word] for word in vectors.words])
            for one in followed.values():
                one.add(vectors, rows)
            for name, function in functions.items():
                values[name] += _measure(name, function, vectors, keys)
    for name, found in values.items():
        _check_models(f"The statistic {name} has a value", len(found), runs)
    for word, one in followed.items():
        _check_models(f"{shown(word)} has a vector", len(one.cosines), runs)
    return Stability(
        neighbors={word: one.neighbors() for word, one in followed.items()},
        statistics={name: Estimate.of(np.array(found)) for name, found in values.items()},
        runs=runs,
        top=top,
        documents=len(documents),
        settings=settings,
    )


class _Followed:
    """One word's cosine with every word of the corpus, in each model that has it."""

    def __init__(self, word: Key, keys: Keys, top: int) -> None:
        self._word, self._keys, self._top = word, keys, top
        self.cosines: list[np.ndarray] = []

    def add(self, vectors: Vectors, rows: np.ndarray) -> None:
        """`rows` has the corpus's number for each word of `vectors`."""
        for own in np.flatnonzero(rows == self._keys.rows[self._word]):
            lengths = np.maximum(vectors.norms * vectors.norms[own], 1e-300)
            cosines = np.full(len(self._keys.words), np.nan, np.float32)
            cosines[rows] = np.einsum("wd,d->w", vectors.matrix, vectors.matrix[own]) / lengths
            cosines[rows[own]] = np.nan
            self.cosines.append(cosines.clip(-1, 1))

    def neighbors(self) -> list[Neighbor]:
        cosines = np.array(self.cosines)
        present = ~np.isnan(cosines)
        ranks = np.empty(cosines.shape, np.int32)
        for model, order in zip(ranks, np.argsort(-cosines, axis=1, kind="stable"), strict=True):
            model[order] = np.arange(1, len(order) + 1)  # NaN sorts last
        frequencies = ((ranks <= self._top) & present).mean(axis=0)
        found = [
            Neighbor(
                self._keys.words[i],
                float(frequencies[i]),
                Estimate.of(ranks[present[:, i], i]),
                Estimate.of(cosines[present[:, i], i]),
            )
            for i in np.flatnonzero(frequencies)
        ]
        return sorted(found, key=lambda near: (-near.frequency, near.rank.median))[: self._top]


def _keys(words: list[Key], keys: Keys) -> Iterable[Key]:
    for word in words:
        if (row := keys.find(word)) is None:
            raise keys.unknown(word)
        yield keys.words[row]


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
    except UnknownWordError:
        # A word that this sample lacks is chance; one that the corpus lacks is a mistake.
        function(
            Vectors(
                keys.words,
                np.resize(vectors.matrix, (len(keys.words), vectors.dim)),
                tokenizer=keys.tokenizer,
            )
        )
        return []
    if not isinstance(value, Real | np.bool_):
        raise SettingError(f"The statistic {name} must return one number, not {shown(value)}.")
    return [float(value)] if math.isfinite(value) else []


def _check_models(subject: str, count: int, runs: int) -> None:
    if count < 2:
        raise InputError(
            f"{subject} in {count} of the {runs} models, which is too few for a range; "
            "choose commoner words, or lower --min-count."
        )
    if count < runs:
        message = f"{subject} in only {count} of the {runs} models, and its figures are of those."
        warnings.warn(message, WordvaneWarning, stacklevel=3)
