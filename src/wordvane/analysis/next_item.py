"""Two tests of a recommender: the next item of a session, and an item hidden in a basket."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from wordvane.analysis.hit_rates import (
    MOST_CASES,
    UNKNOWN,
    Case,
    rank_cases,
    ranker_of,
    score_cases,
    vectors_of,
)
from wordvane.analysis.hit_rates import NextItemScore as NextItemScore
from wordvane.common.arguments import DEFAULT_SEED, checked_seed, whole_number
from wordvane.common.messages import counted
from wordvane.corpus import Corpus
from wordvane.corpus.contents import NOT_HELD_OUT
from wordvane.corpus.options import WORD_LISTS
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.models import Model, train
from wordvane.models.items.events import is_in_time_order
from wordvane.models.training.long_groups import counts_in, keeping
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import checked_threads

_ONE_BASKET_IN = 5  # hiding an item of every basket would leave much less to learn from


def evaluate_next_item(
    vectors: Model | Vectors, corpus: Any, *, top: int = 10, history: int = 1, **options: Any
) -> NextItemScore:
    """The share of sequences (20,000 at most) whose last item is among `top` recommendations.

    A model recommends from the `history` items before it, and vectors give the items nearest to
    their mean. `corpus` is the `Corpus` that they were trained on, made with `hold_out_last=True`;
    or its source, which is then read with `options`. Vectors whose counts show that they saw other
    data, such as the held-out items, are refused.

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
    cases = _last_items(vectors_of(vectors), corpus, history, MOST_CASES)
    order = "in time" if is_in_time_order(corpus) else "in the order of the file, not of time"
    settings = {"top": top, "history": history, "held_out": f"the last item {order}"}
    threads = checked_threads(options.get("threads"))
    return score_cases("next item", vectors, corpus, cases, settings, threads)


def evaluate_baskets(
    model: Model,
    corpus: Corpus,
    later: Corpus | None = None,
    *,
    top: int = 10,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
) -> NextItemScore:
    """The share of baskets (20,000 at most) in which an item hidden at random is recommended.

    Args:
        corpus: What the model was trained on.
        later: Baskets from after those, read with `min_count=1`. Without them, an item is hidden in
            a fifth of the corpus's own, and the model is trained again with its settings.
    """
    top, threads = whole_number("top", top), checked_threads(threads)
    if not (
        isinstance(model, Model) and isinstance(corpus, Corpus) and isinstance(later, Corpus | None)
    ):
        raise SettingError("evaluate_baskets takes a model, its Corpus, and a later one or None.")
    random = np.random.default_rng(checked_seed(seed))
    if later is None:
        tested = corpus
        chosen = np.flatnonzero(np.diff(corpus.document_bounds) > 1)
        most = min(MOST_CASES, -(-len(chosen) // _ONE_BASKET_IN))
    else:
        _check_unseen(model.vectors, corpus, "give the corpus that they were trained on")
        tested, chosen, most = later, _new_baskets(corpus, later), MOST_CASES
    hidden, bounds = {}, tested.document_bounds
    for basket in random.permutation(chosen)[:most]:
        if len(distinct := np.unique(tested.ids[bounds[basket] : bounds[basket + 1]])) > 1:
            hidden[basket] = random.choice(distinct)
    if later is None:
        corpus = _without(corpus, hidden)
        model = train(corpus, model.settings, seed=model.seed, threads=threads)
    rows, cases = _known_rows(model.vectors, tested), []
    for basket, item in hidden.items():
        ids = tested.ids[bounds[basket] : bounds[basket + 1]]
        given = rows[ids[ids != item]]
        cases.append(Case(given[given != UNKNOWN], int(rows[item])))
    source = "a basket that is trained on without it" if later is None else "each later basket"
    settings = {"top": top, "seed": int(seed), "held_out": f"a random item of {source}"}
    return score_cases("hidden item", model, corpus, cases, settings, threads)


def next_item_hits(
    model: Model | Vectors, corpus: Corpus, top: int, history: int, threads: int | None = None
) -> np.ndarray:
    """For every held-out item, 1 if it was recommended and 0 if not."""
    cases = _last_items(vectors_of(model), corpus, history)
    ranks, _ = rank_cases(ranker_of(model, top, threads), cases)
    return np.sign(ranks)


def rereading_options(settings: Mapping[str, Any], held_out: bool = True) -> dict[str, Any]:
    """The options that read a corpus again, from the `Corpus.settings()` saved with a model.

    A saved file never gets to name code to import or a file to open. With `held_out`, the model
    must have been trained without its last items.

    >>> rereading_options({"hold_out_last": True, "group_by": "user", "vocabulary": 500})
    {'hold_out_last': True, 'group_by': 'user'}
    """
    if held_out and not settings.get("hold_out_last"):
        raise InputError(
            "This model was trained on its sequences' last items too, so a score would flatter "
            "it; train one with --hold-out-last."
        )
    others = ("vocabulary", "source", "documents")
    options = {name: value for name, value in settings.items() if name not in others}
    built_in = options.get("tokenizer", "words") in ("words", "whitespace")
    names_files = "metadata" in options or any(isinstance(options.get(n), str) for n in WORD_LISTS)
    if names_files or not built_in:
        raise InputError(
            "This model's corpus needs a tokenizer or metadata that was not saved; "
            "in Python, pass the Corpus itself."
        )
    return options


def _last_items(
    vectors: Vectors, corpus: Corpus, history: int, most: int | None = None
) -> list[Case]:
    if corpus.held_out is None:
        raise InputError("This corpus holds nothing out; make it with hold_out_last=True.")
    _check_unseen(vectors, corpus, "train with --hold-out-last and the same options")
    rows = np.append(_known_rows(vectors, corpus), np.int32(UNKNOWN))  # for an id of -1
    asked, bounds = np.flatnonzero(corpus.held_out != NOT_HELD_OUT), corpus.document_bounds
    if most and len(asked) > most:
        asked = np.random.default_rng(0).choice(asked, most, replace=False)
    cases = []
    for sequence in asked:
        given = rows[corpus.ids[bounds[sequence] : bounds[sequence + 1]]]
        cases.append(Case(given[given != UNKNOWN][-history:], int(rows[corpus.held_out[sequence]])))
    return cases


def _new_baskets(corpus: Corpus, later: Corpus) -> np.ndarray:
    """The numbers of the later baskets that were not trained on, as far as their names can show."""
    names = later.document_names()
    named = "group_by" in later.settings() or set(later.paths) & set(corpus.paths)
    seen = set(corpus.document_names() if named or later is corpus else ())
    new = np.flatnonzero([name not in seen for name in names])
    if not len(new):
        raise InputError("The model was trained on all of the later baskets; give newer ones.")
    if len(new) < len(names):
        message = f"Left out {counted(len(names) - len(new), 'later basket')} seen in training."
        warnings.warn(message, WordvaneWarning, stacklevel=3)
    return new


def _without(corpus: Corpus, hidden: dict[int, int]) -> Corpus:
    """The corpus less every copy of each basket's hidden item."""
    kept, bounds = np.ones(len(corpus.ids), bool), corpus.document_bounds
    for basket, item in hidden.items():
        span = slice(bounds[basket], bounds[basket + 1])
        kept[span] = corpus.ids[span] != item
    return keeping(corpus, kept)


def _known_rows(vectors: Vectors, corpus: Corpus) -> np.ndarray:
    """The row of each of the corpus's words, or `UNKNOWN`."""
    row_of = vectors.lookup.all_rows
    rows = np.array([row_of.get(word, UNKNOWN) for word in corpus.words], np.int32)
    rows[vectors.norms[rows] == 0] = UNKNOWN
    return rows


def _check_unseen(vectors: Vectors, corpus: Corpus, remedy: str) -> None:
    """Training on even one held-out item would have raised its count."""
    if vectors.counts is None:
        raise InputError(
            "These vectors have no counts to show that they never saw the held-out items; "
            "evaluate the model's own .wv file."
        )
    if not np.array_equal(counts_in(corpus, vectors.words), vectors.counts):
        raise InputError(
            "These vectors were trained on other data than this corpus without its held-out items, "
            f"so they may have seen the answers; {remedy}."
        )
