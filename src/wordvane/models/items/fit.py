"""From events to a recommender.

word2vec gives the vectors for similar items. A linear model recommends better than it does, and so
gives the query and item vectors, unless the catalogue is too large for that.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from wordvane.corpus import Corpus
from wordvane.engine.examples.positions import position_slot
from wordvane.models.items.events import kind_of_events
from wordvane.models.items.linear import Factors, basket_factors, session_factors
from wordvane.models.items.model import RecommenderModel
from wordvane.models.items.settings import HEAD, Recommender
from wordvane.models.training.data import TrainingData
from wordvane.models.training.long_groups import bounded, counts_in
from wordvane.models.training.run import Run
from wordvane.models.word2vec import fit as word2vec
from wordvane.models.word2vec.prediction import log_probs
from wordvane.models.word2vec.settings import CBOW, StructuredSkipGram, Word2Vec
from wordvane.system.memory import check_memory
from wordvane.system.parallel import one_blas_thread
from wordvane.vectors import Vectors

_MOST_RANK, _MOST_NUMBERS = 1536, 2**25  # by default, in a vector and in a table
_MOST_LINEAR_ITEMS = 100_000
_LEAST_HEAD_SHARE = 0.6  # of the events; rare items are only folded in, so they must be few
_SESSION_WINDOW = 2
# With far fewer visits in all, the average item stays near its random start.
_LEAST_VISITS, _MOST_EPOCHS = 250, 50


def fit(corpus: Corpus, settings: Recommender, run: Run) -> RecommenderModel:
    events = bounded(corpus)
    if settings.events is None:
        kind, reason = kind_of_events(corpus, events)
        run.say(f"Taking the groups as {kind}, since {reason}; --events overrides that.")
        settings = replace(settings, events=kind)
    sessions = settings.events == "sessions"
    text = TrainingData.of(events)
    rank = _checked_rank(settings.rank, text.counts)

    network: Any = word2vec.fit(events, _network_settings(settings, text), run)
    words = network.vectors.words
    rank = min(rank, len(words))  # which is exact
    settings = replace(settings, rank=rank, epochs=network.settings.epochs)
    run.announce(settings)
    if rank:
        factorize = session_factors if sessions else basket_factors
        with one_blas_thread:
            queries, items = factorize(text.with_words(words), rank, run.seed, run.threads)
    else:
        queries, items = _network_factors(network)
    outputs = network.output_vectors
    similar = network.input_vectors + (outputs.mean(axis=1) if sessions else outputs)
    counts = counts_in(corpus, words)
    return RecommenderModel(
        settings=settings,
        vectors=Vectors(words, similar, counts=counts, tokenizer=corpus.tokenizer),
        arrays={"queries": queries, "items": items},
        seed=run.seed,
        losses=network.losses,
        corpus=corpus.settings(),
    )


def _checked_rank(rank: int | None, counts: np.ndarray) -> int:
    items = len(counts)
    head = min(items, HEAD)
    if rank is None:
        suits = (
            items <= _MOST_LINEAR_ITEMS and counts[:HEAD].sum() >= _LEAST_HEAD_SHARE * counts.sum()
        )
        rank = min(head, _MOST_RANK, _MOST_NUMBERS // items) if suits else 0
    if rank:
        check_memory(
            4 * (3 * head**2 + 5 * items * min(rank, head)) + 32 * counts.sum(),
            f"The linear model's tables for {items:,} items",
            "lower --rank, or set it to 0",
        )
    return int(rank)


def _network_settings(settings: Recommender, text: TrainingData) -> Word2Vec:
    network: Word2Vec
    if settings.events == "sessions":
        network = StructuredSkipGram(window=_SESSION_WINDOW, loss="sampled-softmax")
    else:  # at CBOW's own rate, long runs on baskets can diverge
        network = CBOW(window="all", loss="sampled-softmax", lr=0.03)
    tokens, items = len(text.ids), len(text.words)
    usual = network.for_corpus(tokens, items).epochs or 0
    enough = min(round(_LEAST_VISITS * items / tokens), _MOST_EPOCHS)
    return replace(network, dim=settings.dim, epochs=settings.epochs or max(usual, enough))


def _network_factors(network: Any) -> Factors:
    """The softmax's logits as inner products: the bias is one more number, against a 1."""
    inputs, outputs, table = network.input_vectors, network.output_vectors, 0
    if network.settings.ordered:
        table = position_slot(1, _SESSION_WINDOW)
        outputs = outputs[:, table]
    (bias,) = log_probs(network, np.zeros_like(inputs[:1]), table)
    return np.column_stack([inputs, np.ones_like(bias)]), np.column_stack([outputs, bias])
