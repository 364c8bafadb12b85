"""From a corpus and LDA's settings to a model.

Gibbs sampling needs tens of sweeps however long the text is. So it finds the topics from a sample,
and a few passes then share out every token among them.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from wordvane.common.progress import Progress
from wordvane.corpus import Corpus
from wordvane.engine.examples.vocabulary import keep_probs
from wordvane.engine.runtime.tasks import even_cuts
from wordvane.models.model import Model
from wordvane.models.topics.bags import bags, training_bounds
from wordvane.models.topics.inference import Bags, Mixer
from wordvane.models.topics.model import announce_topics
from wordvane.models.topics.sampler import Sampler
from wordvane.models.topics.settings import LDA
from wordvane.models.training.data import TrainingData
from wordvane.models.training.epochs import EpochLoop, History
from wordvane.models.training.results import identity, make_model
from wordvane.models.training.run import Run
from wordvane.system.memory import check_memory

_FROM_A_DOCUMENT = 1000  # tokens in a sample, unless there are too few documents to fill it so
_COMMON, _NEVER_THINNED = 1e-3, 20  # a share of the tokens, and a count
_PASSES, _TOKENS_AT_ONCE, _ROUGHLY = 3, 2_000_000, 1e-3


def fit(corpus: Corpus, settings: LDA, run: Run) -> Model:
    text = replace(TrainingData.of(corpus), bounds=training_bounds(corpus))
    settings = settings.for_corpus(len(text.ids))
    chosen, sizes = choose_sample(np.diff(text.bounds), settings.sample_tokens or 0, run.seed)
    tokens, words = int(sizes.sum()), len(text.words)
    chain = 24 * tokens + (4 * settings.dim + 500) * len(chosen)
    chains = min(settings.starts or 1, 2)  # the best so far, and the one on trial
    check_memory(
        chains * chain + 8 * tokens + 44 * settings.dim * words,
        f"{settings.dim:,} topics of {len(chosen):,} documents and {words:,} words",
        "lower --dim or --sample-tokens, or raise --min-count",
    )
    run.announce(settings)
    # At their full counts, function words take topics for themselves, and half of the time.
    keep = keep_probs(text.counts, max(_COMMON, _NEVER_THINNED / len(text.ids), 0.5 / words))
    sampler = Sampler(_documents(text, chosen, sizes, keep, run.seed), words, settings, run.seed)

    def snapshot(history: History, shown: bool = False) -> Model:
        counts = sampler.topic_counts()
        if tokens < len(text.ids) or keep.min() < 1:
            counts /= keep[:, None]
            counts = _share_out(text, counts, settings, run.threads, shown)
        counts = counts.take(np.argsort(-counts.sum(axis=0, dtype=float), kind="stable"), axis=1)
        shares = counts + np.float32(settings.beta)
        shares /= shares.sum(axis=1, keepdims=True)
        return make_model(corpus, settings, run, text, shares, {"topic_counts": counts}, history)

    loop = EpochLoop(
        trainer=sampler,
        epochs=settings.epochs or 0,
        words=tokens,
        worst_loss=math.inf,  # a sampler has no step that could be too long
        identify=lambda: identity(settings, run, text),
        snapshot=snapshot,
    )
    return announce_topics(snapshot(loop.run(run), run.progress), run)


def choose_sample(lengths: np.ndarray, tokens: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Documents, and how many tokens to take of each. Parts of many beat the whole of a few."""
    most = _FROM_A_DOCUMENT
    while most < lengths.max() and np.minimum(lengths, most).sum() < tokens:
        most += most // 8
    sizes, order = np.minimum(lengths, most), np.random.default_rng(seed).permutation(len(lengths))
    chosen = np.sort(order[: np.searchsorted(sizes[order].cumsum(), tokens) + 1])
    return chosen, sizes[chosen]


def _documents(
    text: TrainingData, chosen: np.ndarray, sizes: np.ndarray, keep: np.ndarray, seed: int
) -> Iterator[np.ndarray]:
    random = np.random.default_rng([seed, 1])
    for document, size in zip(chosen.tolist(), sizes.tolist(), strict=True):
        ids = text.ids[text.bounds[document] : text.bounds[document + 1]]
        if size < len(ids):
            ids = random.choice(ids, size, replace=False)
        yield ids[random.random(size) < keep[ids]]


def _share_out(
    text: TrainingData, sampled: np.ndarray, settings: LDA, threads: int, shown: bool
) -> np.ndarray:
    """Each word's expected tokens in each topic.

    A stretch of text meets the counts of those before it in its pass, added to what was known
    before the pass, which weighs as much as the sample did.
    """
    counts, weight, tokens = sampled, sampled.sum(dtype=float), len(text.ids)
    cuts = np.unique(even_cuts(text.bounds, 1 + tokens // _TOKENS_AT_ONCE))
    with Progress("Sharing out", _PASSES * tokens, "words", shown) as bar:
        for done in range(_PASSES):
            known = counts * np.float32(weight / counts.sum(dtype=float)) + settings.beta
            counts = np.zeros_like(sampled)
            for first, end in pairwise(cuts):
                bounds, mixer = text.bounds[first : end + 1], Mixer(known + counts, settings.alpha)
                cells = bags(text.ids[bounds[0] : bounds[-1]], bounds - bounds[0], len(counts))
                found = mixer.mix(Bags(cells.indptr, cells.indices, cells.data), _ROUGHLY, threads)
                shares, cells.data = found
                counts += mixer.chances * (cells.T.tocsr() @ shares)
                bar.update(done * tokens + bounds[-1])
    return counts
