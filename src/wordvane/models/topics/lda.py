"""From a corpus and LDA's settings to a model."""

import math
from dataclasses import replace

import numpy as np

from wordvane.corpus import Corpus
from wordvane.engine.gibbs import Prior, Sampler
from wordvane.engine.simd import padded
from wordvane.errors import SettingError
from wordvane.models.descent import Descent, History
from wordvane.models.material import Material
from wordvane.models.model import Model
from wordvane.models.results import identity, make_model
from wordvane.models.run import Run, check_memory
from wordvane.models.topics.bags import training_bounds
from wordvane.models.topics.model import announce_topics
from wordvane.models.topics.settings import LDA

MAX_TOKENS = 2**31 - 1  # counts are int32


def fit(corpus: Corpus, settings: LDA, run: Run) -> Model:
    text = replace(Material.of(corpus), bounds=training_bounds(corpus))
    tokens, words, documents = len(text.ids), len(text.words), len(text.bounds) - 1
    if tokens > MAX_TOKENS:
        raise SettingError(f"LDA takes up to {MAX_TOKENS:,} tokens; read a part of the corpus.")
    check_memory(
        12 * tokens + 4 * padded(settings.dim) * (documents + 8 * words),
        f"{settings.dim:,} topics of {documents:,} documents and {words:,} words",
        "lower --dim, raise --min-count or read a part of the corpus",
    )
    settings = settings.for_corpus(tokens)
    run.announce(settings)
    epochs, prior = settings.epochs or 0, Prior(settings.dim, settings.alpha, settings.beta)
    sampler = Sampler(text.ids, text.bounds, text.counts, prior, epochs, run.seed, run.threads)

    def snapshot(history: History) -> Model:
        counts = sampler.topic_counts()
        counts = counts.take(np.argsort(-counts.sum(axis=0, dtype=float), kind="stable"), axis=1)
        shares = counts + np.float32(settings.beta)
        shares /= shares.sum(axis=1, keepdims=True)
        return make_model(corpus, settings, run, text, shares, {"topic_counts": counts}, history)

    descent = Descent(
        trainer=sampler,
        epochs=epochs,
        words=tokens,
        worst_loss=math.inf,  # a sampler has no step that could be too long
        identify=lambda: identity(settings, run, text),
        snapshot=snapshot,
    )
    return announce_topics(snapshot(descent.run(run)), run)
