"""Change of meaning between corpora, tested against shuffled ones (Dubossarsky et al. 2017)."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from wordvane.analysis.research import retraining
from wordvane.analysis.research.groups import of_column, of_corpora
from wordvane.analysis.research.retraining import MOST_RUNS, RunOptions
from wordvane.analysis.research.significance import significance
from wordvane.analysis.research.splits import Splits
from wordvane.common.arguments import DEFAULT_SEED, whole_number
from wordvane.common.messages import counted, shown, some
from wordvane.errors import SettingError, UnknownWordError, WordvaneWarning
from wordvane.models import Settings
from wordvane.results.result import Result
from wordvane.results.table_file import Columns
from wordvane.results.text_table import tabbed
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import listed
from wordvane.vectors.keys import Key, Keys
from wordvane.vectors.vectors import Neighbors

_FEWEST_SHUFFLES, _USUAL_MIN_COUNT, _USUAL_TOP = 3, 5, 20


@dataclass(frozen=True)
class Change:
    """One word's change.

    Attributes:
        score: What words are ranked by: how far `distance` exceeds `expected` and one deviation.
        distance: One less the cosine of its aligned vectors; the mean over pairs of groups.
        expected: The same for a word of its kind that has not changed.
        p_value, q_value: Before and after Benjamini and Hochberg's correction.
        changed: Whether `q_value` is within the false discovery rate.
        counts: Its occurrences in each group.
    """

    word: Key
    score: float
    distance: float
    expected: float
    p_value: float
    q_value: float
    changed: bool
    counts: dict[str, int]


@dataclass(frozen=True, eq=False, repr=False)
class Drift(Result):
    """The words that could be tested, most changed first. `result[word]` finds one.

    Text, JSON and the table have the words that `top` or `words` chose. If neither was given, the
    table has all, and the others the first 20.

    Attributes:
        vectors: For each group, those of all its text, aligned to the first group's.
        documents: How many each group has.
        distance: The median word's.
        shuffled_distances: The same in each shuffle.
        p_value: For the claim that the groups differ at all: the share of all splits, real and
            shuffled, whose median distance is at least the real one's. Longer documents in one
            group are such a difference.
    """

    words: list[Change]
    vectors: dict[str, Vectors]
    documents: dict[str, int]
    distance: float
    shuffled_distances: list[float]
    p_value: float
    fdr: float
    settings: Settings
    seed: int
    _topn: int
    _threads: int | None
    _chosen: list[Change] | None = None

    def __getitem__(self, word: Key) -> Change:
        if (row := self._keys.find_typed(word)) is None:
            near = self._keys.suggestions(word)
            advice = "see how it is spread with wordvane contexts."
            raise UnknownWordError(
                f"{shown(word)} was not tested, being absent or too rare in a group or in one of "
                f"the shuffles; {f'did you mean {some(near)}?' if near else advice}"
            )
        return self.words[row]

    @cached_property
    def _keys(self) -> Keys:
        return Keys((one.word for one in self.words), next(iter(self.vectors.values())).tokenizer)

    @property
    def changed(self) -> list[Change]:
        return [one for one in self.words if one.changed]

    @property
    def listed(self) -> list[Change]:
        """The words that text, JSON and the figure show."""
        return self.words[:_USUAL_TOP] if self._chosen is None else self._chosen

    def headline(self) -> str:
        return f"{len(self.changed):,} of {counted(len(self.words), 'word')} changed"

    def summary(self) -> list[str]:
        """Lines for a person: what was compared, and how much of it changed."""
        sizes = (f"{name} ({counted(size, 'document')})" for name, size in self.documents.items())
        others = self.shuffled_distances
        return [
            f"Compared {', '.join(sizes)}.",
            f"The median word's distance is {self.distance:.3f}, against {min(others):.3f} to "
            f"{max(others):.3f} in {len(others)} shuffles (p = {self.p_value:.2g}).",
            f"{self.headline()}, at a false discovery rate of {100 * self.fdr:g}%."
            + ("" if self.changed else " A small corpus may hide even large changes."),
        ]

    def neighbors(self, word: Key, topn: int = 5) -> dict[str, Neighbors]:
        """The word's nearest in each group that has it."""
        if not any(word in vectors for vectors in self.vectors.values()):
            next(iter(self.vectors.values())).get_index(word)  # which suggests other spellings
        return self.neighbors_many([word], topn)[0]

    def neighbors_many(self, words: Sequence[Key], topn: int = 5) -> list[dict[str, Neighbors]]:
        """`neighbors` for each of many words, far sooner than one at a time."""
        found: list[dict[str, Neighbors]] = [{} for _ in words]
        for name, vectors in self.vectors.items():
            known = [i for i, word in enumerate(words) if word in vectors]
            asked = [words[i] for i in known]
            answers = vectors.most_similar_many(asked, topn, threads=self._threads) if known else []
            for i, answer in zip(known, answers, strict=True):
                found[i][name] = answer
        return found

    def columns(self) -> Columns:
        return self._table

    @cached_property
    def _table(self) -> Columns:
        changes = self.words if self._chosen is None else self._chosen
        names = ("word", "score", "distance", "expected", "p_value", "q_value", "changed")
        table = {name: [getattr(one, name) for one in changes] for name in names}
        for group in self.vectors:
            table[f"count_{group}"] = [one.counts[group] for one in changes]
        nearest = self._nearest(changes)
        for group, vectors in self.vectors.items():
            for i in range(min(self._topn, len(vectors) - 1)):
                table[f"neighbor_{group}_{i + 1}"] = [near[group][i] for near in nearest]
        return table

    def to_dict(self) -> list[dict[str, Any]]:
        rows = zip(self.listed, self._nearest(self.listed), strict=True)
        return [asdict(one) | {"neighbors": near} for one, near in rows]

    def __str__(self) -> str:
        titles = [f"near in {group}" for group in self.vectors]
        rows: list[list[Any]] = [
            ["word", "distance", "expected", "q", "changed", "counts", *titles]
        ]
        for one, near in zip(self.listed, self._nearest(self.listed), strict=True):
            figures = f"{one.distance:.3f}", f"{one.expected:.3f}", f"{one.q_value:.2g}"
            counts = "/".join(map(str, one.counts.values()))
            neighbors = (", ".join(map(str, words)) for words in near.values())
            rows.append([one.word, *figures, "yes" if one.changed else "no", counts, *neighbors])
        return tabbed(rows)

    def _nearest(self, changes: list[Change]) -> list[dict[str, list[Key]]]:
        """A word that was tested has a vector in every group."""
        return [
            {group: [word for word, _ in answers] for group, answers in found.items()}
            for found in self.neighbors_many([one.word for one in changes], self._topn)
        ]


def drift(
    *corpora: Any,
    by: str | None = None,
    groups: Iterable[object] | None = None,
    names: Iterable[str] | None = None,
    top: int | None = None,
    words: Key | Iterable[Key] | None = None,
    neighbors: int = 5,
    settings: Settings | None = None,
    independent: bool = False,
    shuffles: int = 20,
    fdr: float = 0.05,
    min_count: int | None = None,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
    cluster: str | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Drift:
    """Rank words by their change of meaning between two or more corpora, or the parts of one.

    Args:
        corpora: Each is a source to read with `options`, or a `Corpus` made with `min_count=1`.
            Strings in a list are texts.
        by: The column that splits one corpus into groups.
        groups: Which of its values or ranges to compare, as in ["1800..1899", "1990.."].
        names: For the corpora. Default: their paths.
        top, words: Show only this many of the most changed words, or these. All are tested.
        neighbors: How many of a word's neighbours to show in each group.
        settings: The model. Default: `SkipGram()`. Open values are chosen for speed.
        independent: Train each model from nothing, which is slower and noisier than going on from
            one of all the text. Models outside the word2vec family always are.
        shuffles: How often to reassign the documents to the groups at random.
        fdr: The share of the words called changed that may be expected to be wrongly called.
        min_count: How often a word must occur in every group and shuffle. Default: 5.
    """
    if any(isinstance(corpus, Settings) for corpus in corpora):
        raise SettingError("Give the model by name, as in drift(a, b, settings=SkipGram()).")
    settings, random = retraining.checked_settings(settings), retraining.generator(seed)
    shuffles = whole_number("shuffles", shuffles, _FEWEST_SHUFFLES, MOST_RUNS)
    if not isinstance(fdr, Real) or not 0 < fdr < 1:
        raise SettingError(f"fdr must be a share between 0 and 1, such as 0.05, not {fdr!r}.")
    least = whole_number(
        "min_count", _USUAL_MIN_COUNT if min_count is None else min_count, 1, 10**12
    )
    if words is not None and top is not None:
        raise SettingError("--top has no effect with --words; leave it out.")
    top = None if top is None else whole_number("top", top)
    neighbors = whole_number("neighbors", neighbors)
    run = RunOptions.checked(threads, cluster, progress)
    if by is None and groups is not None:
        raise SettingError("--groups has no effect without --by; name the column.")
    if by is not None and names is not None:
        raise SettingError("names has no effect with --by, whose values name the groups.")
    text, documents = (
        of_corpora(corpora, names, run, options)
        if by is None
        else of_column(corpora, by, groups, run, options)
    )

    splits = Splits(text, list(documents.values()), least, shuffles, random)
    settings = splits.with_defaults(settings)
    whole = splits.whole_models(settings, run)
    tested, distances = splits.distances(settings, independent, run)
    counts = splits.counts
    tests = significance(distances, 1 / (1 / splits.matched[:, tested]).sum(axis=0))
    changes = [
        Change(text.words[word], *numbers, q, q <= fdr, dict(zip(documents, mine, strict=True)))
        for word, mine, *numbers, q in zip(
            tested.tolist(),
            counts[:, tested].T.tolist(),
            *(column.tolist() for column in (tests.score, distances[0], *tests[1:])),
            strict=True,
        )
    ]
    medians = np.median(distances, axis=1)
    result = Drift(
        words=sorted(changes, key=lambda one: -one.score),
        vectors=dict(zip(documents, whole, strict=True)),
        documents={name: len(part) for name, part in documents.items()},
        distance=float(medians[0]),
        shuffled_distances=medians[1:].tolist(),
        p_value=float(np.mean(medians >= medians[0])),
        fdr=float(fdr),
        settings=settings,
        seed=int(seed),
        _topn=neighbors,
        _threads=threads,
    )
    if words is not None:
        return replace(result, _chosen=_tested(result, listed(words)))
    return result if top is None else replace(result, _chosen=result.words[:top])


def _tested(result: Drift, words: list[Key]) -> list[Change]:
    found = []
    for word in words:
        try:
            found.append(result[word])
        except UnknownWordError as error:  # which must not cost the others their minutes
            warnings.warn(str(error), WordvaneWarning, stacklevel=3)
    return found
