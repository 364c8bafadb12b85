"""How often a model recommends a hidden item, beside the simple methods on the same cases."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from wordvane.analysis.baselines import baselines
from wordvane.analysis.intervals import Interval, paired_shares, wilson
from wordvane.corpus import Corpus
from wordvane.errors import InputError
from wordvane.models.model import Model
from wordvane.models.recommending import Recommending, Scorer, top_items
from wordvane.models.training.data import TrainingData
from wordvane.models.training.long_groups import bounded
from wordvane.results.result import Result, by_columns
from wordvane.results.table_file import Columns
from wordvane.results.text_table import aligned, between
from wordvane.system.parallel import one_blas_thread
from wordvane.vectors import Vectors
from wordvane.vectors.search import Space, nearest, unit

UNKNOWN = -1
MOST_CASES = 20_000  # enough for an interval of ±0.7 points

Ranker = Callable[[Sequence[np.ndarray]], list[np.ndarray]]  # each basket's best rows, in order


class Case(NamedTuple):
    """The rows of the known items that are given, and the row of the hidden one or `UNKNOWN`."""

    given: np.ndarray
    hidden: int

    @property
    def answerable(self) -> bool:
        return self.hidden != UNKNOWN and len(self.given) > 0


@dataclass(frozen=True)
class Baseline:
    score: float
    ndcg: float
    catalogue_coverage: float
    difference_interval: Interval  # of the model's score less this one's, paired


@dataclass(frozen=True, repr=False)
class NextItemScore(Result):
    """Hit rates over all hidden items; one that has no vector is a miss for every method.

    Attributes:
        difference_interval: Of `score` less `popularity`, paired. All intervals are 95%.
        coverage: The share of cases with a known hidden item and a known item to start from.
        catalogue_coverage: The share of the model's items that it recommended at least once.
        baselines: By name: popularity, item-to-item, bigrams and, up to 8,000 items, EASE.
    """

    name: str
    score: float
    interval: Interval
    popularity: float
    difference_interval: Interval
    coverage: float
    answered: int
    total: int
    ndcg: float
    catalogue_coverage: float
    baselines: dict[str, Baseline]
    settings: dict[str, Any] = field(default_factory=dict, compare=False)

    def headline(self) -> str:
        name = max(self.baselines, key=lambda name: self.baselines[name].score)
        return f"{self.name}, {self.score:.1%} against {self.baselines[name].score:.1%} by {name}"

    def columns(self) -> Columns:
        record = {
            "test": self.name,
            "score": self.score,
            "low": self.interval[0],
            "high": self.interval[1],
            "popularity": self.popularity,
            "difference_low": self.difference_interval[0],
            "difference_high": self.difference_interval[1],
            "coverage": self.coverage,
            "answered": self.answered,
            "total": self.total,
            "ndcg": self.ndcg,
            "catalogue_coverage": self.catalogue_coverage,
        }
        return by_columns([record | {name: one.score for name, one in self.baselines.items()}])

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        def cells(one: NextItemScore | Baseline) -> list[str]:
            return [f"{one.score:.1%}", f"{one.ndcg:.3f}", f"{one.catalogue_coverage:.1%}"]

        rows = [
            ["", "hit rate", "NDCG", "catalogue", "the model's lead"],
            ["model", *cells(self), ""],
        ]
        for name, one in self.baselines.items():
            rows.append([name, *cells(one), between(one.difference_interval, "+.1%")])
        lines = [
            f"{self.name}: {self.score:.1%} (95% interval {between(self.interval, '.1%')})",
            *aligned(rows),
            f"coverage: {self.coverage:.1%} ({self.answered:,} of {self.total:,} cases)",
            f"held out: {self.settings['held_out']}",
        ]
        return "\n".join(lines)


def score_cases(
    name: str,
    model: Model | Vectors,
    corpus: Corpus,
    cases: Sequence[Case],
    settings: dict[str, Any],
    threads: int | None,
) -> NextItemScore:
    """The baselines learn from `corpus`, as the model did. `settings` holds `top`."""
    top, words = settings["top"], vectors_of(model).words
    given = [case.given for case in cases if case.answerable]
    if not given:
        raise InputError("No case has both a hidden and a given item that the model knows.")
    text = TrainingData.of(bounded(corpus, warn=False)).with_words(words)
    ranks, reached = rank_cases(ranker_of(model, top, threads), cases)

    def baseline(scorer: Scorer) -> Baseline:
        theirs, reached = rank_cases(_by_scores(scorer, len(words), top, threads), cases)
        lead = paired_shares(np.sign(ranks) - np.sign(theirs), 1.0)
        return Baseline(float(np.mean(theirs > 0)), _ndcg(theirs), reached / len(words), lead)

    others = {"popularity": baseline(lambda some: np.tile(text.counts * 1.0, (len(some), 1)))}
    with one_blas_thread:
        for method, scorer in baselines(
            text, np.unique(np.concatenate(given)), "history" in settings
        ):
            others[method] = baseline(scorer)
    score = float(np.mean(ranks > 0))
    return NextItemScore(
        name=f"{name} in the top {top}",
        score=score,
        interval=wilson(score, len(cases)),
        popularity=others["popularity"].score,
        difference_interval=others["popularity"].difference_interval,
        coverage=len(given) / len(cases),
        answered=len(given),
        total=len(cases),
        ndcg=_ndcg(ranks),
        catalogue_coverage=reached / len(words),
        baselines=others,
        settings=settings,
    )


def vectors_of(model: Any) -> Vectors:
    return model if isinstance(model, Vectors) else model.vectors


def ranker_of(model: Any, top: int, threads: int | None) -> Ranker:
    """By what the model predicts; for one that predicts nothing, by cosine with the items' mean."""
    vectors = vectors_of(model)
    if isinstance(model, Recommending):
        return _by_scores(model.item_scores, len(vectors), top, threads)

    def by_cosine(baskets: Sequence[np.ndarray]) -> list[np.ndarray]:
        space = Space.without_zeros(vectors.matrix, vectors.norms)
        queries = np.array([unit(vectors.matrix[rows]).sum(axis=0) for rows in baskets])
        batches = nearest(space, queries, top + max(map(len, baskets)), threads)
        found = (near for batch, _ in batches for near in batch)
        return [near[~np.isin(near, rows)][:top] for near, rows in zip(found, baskets, strict=True)]

    return by_cosine


def rank_cases(ranker: Ranker, cases: Sequence[Case]) -> tuple[np.ndarray, int]:
    """Each hidden item's rank, or 0 for a miss; and how many distinct items were recommended."""
    baskets = {case.given.tobytes(): case.given for case in cases if case.answerable}
    found = ranker(list(baskets.values())) if baskets else []
    best = {key: rows.tolist() for key, rows in zip(baskets, found, strict=True)}
    ranks = np.zeros(len(cases), np.int64)
    for number, case in enumerate(cases):
        if case.hidden in (rows := best.get(case.given.tobytes(), [])):
            ranks[number] = rows.index(case.hidden) + 1
    return ranks, len(set().union(*best.values()))


def _by_scores(scorer: Scorer, items: int, top: int, threads: int | None) -> Ranker:
    return lambda baskets: [
        rows for rows, _ in top_items(scorer, baskets, items, top, None, threads)
    ]


def _ndcg(ranks: np.ndarray) -> float:
    return float(np.sum(1 / np.log2(1 + ranks[ranks > 0])) / len(ranks))
