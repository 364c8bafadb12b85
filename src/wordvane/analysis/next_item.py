"""How often vectors recommend the item that really came next, beside recommending bestsellers."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from wordvane.analysis.intervals import Interval, paired_shares, wilson
from wordvane.common.arguments import whole_number
from wordvane.corpus import Corpus
from wordvane.corpus.contents import NOT_HELD_OUT
from wordvane.corpus.options import WORD_LISTS
from wordvane.errors import InputError
from wordvane.models.texts import renumber
from wordvane.results.result import Result
from wordvane.results.table_file import Columns
from wordvane.system.parallel import spans
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import checked_threads
from wordvane.vectors.search import Space, nearest, unit

_NONE = -1
_NUMBERS_AT_ONCE = 1 << 22


@dataclass(frozen=True, repr=False)
class NextItemScore(Result):
    """Hit rates over all held-out items; one that has no vector is a miss for both methods."""

    name: str
    score: float
    interval: Interval
    popularity: float
    difference_interval: Interval  # of score - popularity, paired
    coverage: float
    answered: int
    total: int
    settings: dict[str, Any] = field(default_factory=dict, compare=False)

    def headline(self) -> str:
        return f"{self.name}, {self.score:.1%} against {self.popularity:.1%} by popularity"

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
        }
        return {name: [value] for name, value in record.items()}

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        (low, high), (least, most) = self.interval, self.difference_interval
        return (
            f"{self.name}: {self.score:.1%} (95% interval {low:.1%} to {high:.1%})\n"
            f"the most popular items: {self.popularity:.1%} "
            f"(the vectors are {least:+.1%} to {most:+.1%} from that)\n"
            f"coverage: {self.coverage:.1%} ({self.answered:,} of {self.total:,} sequences)"
        )


def evaluate_next_item(
    vectors: Vectors, corpus: Any, *, top: int = 10, history: int = 1, **options: Any
) -> NextItemScore:
    """The share of sequences whose held-out last item is among `top` recommendations.

    The recommendations are the items nearest to the mean of the `history` items before it, those
    aside. `corpus` is the `Corpus` that the vectors were trained on, made with
    `hold_out_last=True`; or its source, which is then read with `options`. Vectors whose counts
    show that they saw other data, such as the held-out items, are refused.

    >>> corpus = Corpus([["tea", "cup", "tea"], ["ink", "pen", "ink"]], hold_out_last=True)
    >>> matrix = [[1, 0], [0, 1], [0, 1], [1, 0]]
    >>> vectors = Vectors(corpus.words, matrix, counts=corpus.counts)
    >>> result = evaluate_next_item(vectors, corpus, top=1)
    >>> result.score, result.popularity
    (1.0, 0.0)
    """
    top, history = whole_number("top", top), whole_number("history", history)
    if options or not isinstance(corpus, Corpus):
        options["hold_out_last"] = True
        corpus = Corpus(corpus, **options)
    threads = checked_threads(options.get("threads"))
    hits, popular_hits, answered = next_item_hits(vectors, corpus, top, history, threads)
    score, total = float(hits.mean()), len(hits)
    return NextItemScore(
        name=f"next item in the top {top}",
        score=score,
        interval=wilson(score, total),
        popularity=float(popular_hits.mean()),
        difference_interval=paired_shares(hits - popular_hits, 1.0),
        coverage=answered / total,
        answered=answered,
        total=total,
        settings={"top": top, "history": history},
    )


def next_item_hits(
    vectors: Vectors, corpus: Corpus, top: int, history: int, threads: int | None = None
) -> tuple[np.ndarray, np.ndarray, int]:
    """Whether the vectors, and popularity, found each held-out item; and how many were answered."""
    if corpus.held_out is None:
        raise InputError("This corpus holds nothing out; make it with hold_out_last=True.")
    rows = np.array([vectors.lookup.all_rows.get(word, _NONE) for word in corpus.words], np.int32)
    _check_unseen(vectors, corpus, rows)
    rows[vectors.norms[rows] == 0] = _NONE
    asked = corpus.held_out != NOT_HELD_OUT
    answers = np.append(rows, _NONE)[corpus.held_out[asked]]
    ids, bounds = renumber(corpus.ids, corpus.document_bounds, rows)
    starts, ends = bounds[:-1][asked], bounds[1:][asked]
    answerable = np.flatnonzero((answers != _NONE) & (ends > starts))

    history = min(history, int((ends - starts).max()))
    popular = rows[rows != _NONE][: top + history]
    hits, popular_hits = np.zeros((2, len(answers)), np.int64)
    # Many sequences end alike; side by side, they share one search.
    answerable = answerable[np.argsort(ids[ends[answerable] - 1], kind="stable")]
    space = Space.without_zeros(vectors.matrix, vectors.norms)
    cost = (history + 1) * (top + history + vectors.dim)
    for span in spans(len(answerable), max(1, _NUMBERS_AT_ONCE // cost)):
        some = answerable[span]
        places = ends[some, None] - 1 - np.arange(history)
        recent = np.where(places >= starts[some, None], ids[places.clip(0)], _NONE)
        distinct, which = np.unique(recent, axis=0, return_inverse=True)
        units = unit(vectors.matrix[distinct.ravel()]).reshape(*distinct.shape, -1)
        queries = (units * (distinct != _NONE)[..., None]).sum(axis=1)
        batches = nearest(space, queries, top + history, threads)
        found = np.concatenate([near for near, _ in batches])
        # NumPy 2.0.0 gives `which` a second axis.
        hits[some] = _hit(found[which.ravel()], recent, answers[some], top)
        popular_hits[some] = _hit(popular[None], recent, answers[some], top)
    return hits, popular_hits, len(answerable)


def rereading_options(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The options that read a corpus again, from the `Corpus.settings()` saved with a model.

    A saved file never gets to name code to import or a file to open.

    >>> rereading_options({"hold_out_last": True, "group_by": "user", "vocabulary": 500})
    {'hold_out_last': True, 'group_by': 'user'}
    """
    if not settings.get("hold_out_last"):
        raise InputError(
            "This model was trained on its sequences' last items too, so a score would flatter "
            "it; train one with --hold-out-last."
        )
    options = {name: value for name, value in settings.items() if name != "vocabulary"}
    built_in = options.get("tokenizer", "words") in ("words", "whitespace")
    names_files = "metadata" in options or any(isinstance(options.get(n), str) for n in WORD_LISTS)
    if names_files or not built_in:
        raise InputError(
            "This model's corpus needs a tokenizer or metadata that was not saved; "
            "in Python, pass the Corpus itself to evaluate_next_item."
        )
    return options


def _check_unseen(vectors: Vectors, corpus: Corpus, rows: np.ndarray) -> None:
    """Training on even one held-out item would have raised its count."""
    if vectors.counts is None:
        raise InputError(
            "These vectors have no counts to show that they never saw the held-out items; "
            "evaluate the .wv file of a model trained with --hold-out-last."
        )
    counts = np.zeros(len(vectors), np.int64)
    counts[rows[rows != _NONE]] = corpus.counts[rows != _NONE]
    if not np.array_equal(counts, vectors.counts):
        raise InputError(
            "These vectors were trained on other data than this corpus without its last items, so "
            "they may have seen the answers; train with --hold-out-last and the same options."
        )


def _hit(ranked: np.ndarray, recent: np.ndarray, answers: np.ndarray, top: int) -> np.ndarray:
    """Whether each answer is among the first `top` of its ranking that are not recent items."""
    fresh = (ranked[:, :, None] != recent[:, None, :]).all(axis=2)
    return ((ranked == answers[:, None]) & fresh & (fresh.cumsum(axis=1) <= top)).any(axis=1)
