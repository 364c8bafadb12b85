"""From a corpus and LDA's settings to a model.

Gibbs sampling needs tens of sweeps however long the text is. So it finds the topics from a sample,
and a few passes then share out every token among them.
"""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from wordvane.common.messages import counted, listed
from wordvane.common.progress import Progress
from wordvane.corpus import Corpus
from wordvane.engine.examples.vocabulary import keep_probs
from wordvane.engine.runtime.tasks import even_cuts
from wordvane.errors import SettingError
from wordvane.models.model import Model
from wordvane.models.topics.bags import bags, training_bounds, without
from wordvane.models.topics.common_words import find_common_words
from wordvane.models.topics.inference import Bags, Mixer
from wordvane.models.topics.model import announce_topics
from wordvane.models.topics.sampler import Sampler
from wordvane.models.topics.settings import LDA
from wordvane.models.training.data import TrainingData
from wordvane.models.training.epochs import EpochLoop, History
from wordvane.models.training.results import identity, make_model
from wordvane.models.training.run import Run
from wordvane.system.memory import check_memory

_PASSAGE_TOKENS = 150
_FROM_A_DOCUMENT = 1000  # tokens in a sample, unless there are too few documents to fill it so
_COMMON, _NEVER_THINNED = 1e-3, 20  # a share of the tokens, and a count
_PASSES, _TOKENS_AT_ONCE, _ROUGHLY = 3, 2_000_000, 1e-3


def fit(corpus: Corpus, settings: LDA, run: Run) -> Model:
    text = replace(TrainingData.of(corpus), bounds=training_bounds(corpus))
    settings = settings.for_corpus(len(text.ids))
    if settings.passage_tokens is None:
        settings = replace(settings, passage_tokens=_PASSAGE_TOKENS if _in_order(text) else 0)
    common = find_common_words(text, settings.common_words)
    text = replace(text, bounds=in_passages(text.bounds, settings.passage_tokens or 0))
    chosen, sizes = choose_sample(np.diff(text.bounds), settings.sample_tokens or 0, run.seed)
    tokens, words = int(sizes.sum()), len(text.words)
    check_memory(
        48 * tokens + (8 * settings.dim + 500) * len(chosen) + 44 * settings.dim * words,
        f"{settings.dim:,} topics of {len(chosen):,} documents and {words:,} words",
        "lower --dim or --sample-tokens, or raise --min-count",
    )
    ids, bounds = _draw_sample(text, chosen, sizes, run.seed)
    if common[ids].all():
        raise SettingError("No word would be left for the topics; lower --common-words.")
    settings = replace(settings, common_words=int(common.sum()))
    run.announce(settings)
    if names := [text.words[i] for i in np.flatnonzero(common)]:
        run.say(f"In no topic: {counted(len(names), 'common word')} ({listed(names, 8)}).")
    # At their full counts, the frequent words that are left would take topics for themselves.
    keep = keep_probs(text.counts, max(_COMMON, _NEVER_THINNED / len(text.ids), 0.5 / words))
    thinned = np.random.default_rng([run.seed, 2]).random(tokens) >= keep[ids]
    sampler = Sampler(*without(ids, bounds, common[ids] | thinned), words, settings, run.seed)

    def snapshot(history: History, shown: bool = False) -> Model:
        counts = sampler.topic_counts()
        if tokens < len(text.ids) or keep.min() < 1:
            counts /= keep[:, None]
            counts = _share_out(text, counts, common, settings, run.threads, shown)
        counts = counts.take(np.argsort(-counts.sum(axis=0, dtype=float), kind="stable"), axis=1)
        shares = counts + np.float32(settings.beta)
        shares[common] = shares.sum(axis=0)  # they say nothing, so p(topic | word) = p(topic)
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


def _in_order(text: TrainingData) -> bool:
    """Whether this may be running text. Bags that were written out from counts repeat words."""
    ids = text.ids[:100_000]
    return bool(np.mean(ids[1:] == ids[:-1]) < 0.1)


def in_passages(bounds: np.ndarray, tokens: int) -> np.ndarray:
    """The bounds with each document cut into equal parts, of as near `tokens` as can be.

    A long document touches on most themes, so whole ones differ mainly in style.
    """
    if not tokens:
        return bounds
    lengths = np.diff(bounds)
    parts = np.maximum((lengths + tokens // 2) // tokens, 1)
    document = np.arange(len(parts)).repeat(parts)
    part = np.arange(len(document)) - (parts.cumsum() - parts)[document]
    return np.append(bounds[document] + part * lengths[document] // parts[document], bounds[-1])


def choose_sample(lengths: np.ndarray, tokens: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Documents, and how many tokens to take of each. Parts of many beat the whole of a few."""
    most = _FROM_A_DOCUMENT
    while most < lengths.max() and np.minimum(lengths, most).sum() < tokens:
        most += most // 8
    sizes, order = np.minimum(lengths, most), np.random.default_rng(seed).permutation(len(lengths))
    chosen = np.sort(order[: np.searchsorted(sizes[order].cumsum(), tokens) + 1])
    return chosen, sizes[chosen]


def _draw_sample(
    text: TrainingData, chosen: np.ndarray, sizes: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    random, parts = np.random.default_rng([seed, 1]), []
    for document, size in zip(chosen.tolist(), sizes.tolist(), strict=True):
        ids = text.ids[text.bounds[document] : text.bounds[document + 1]]
        parts.append(random.choice(ids, size, replace=False) if size < len(ids) else ids)
    return np.concatenate(parts), np.append(0, sizes.cumsum())


def _share_out(
    text: TrainingData,
    sampled: np.ndarray,
    common: np.ndarray,
    settings: LDA,
    threads: int,
    shown: bool,
) -> np.ndarray:
    """Each word's expected tokens in each topic, which for the `common` words are none.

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
                ids = text.ids[bounds[0] : bounds[-1]]
                cells = bags(*without(ids, bounds - bounds[0], common[ids]), len(counts))
                found = mixer.mix(Bags(cells.indptr, cells.indices, cells.data), _ROUGHLY, threads)
                shares, cells.data = found
                counts += mixer.probs * (cells.T.tocsr() @ shares)
                bar.update(done * tokens + bounds[-1])
    return counts
