"""What a model of the word2vec family trains on, for teaching and for checking."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.common.arguments import DEFAULT_SEED, checked_seed, whole_number
from wordvane.corpus.sources.strings import as_source
from wordvane.engine.losses import loss_class
from wordvane.errors import SettingError
from wordvane.models.example_table import Example as Example
from wordvane.models.example_table import Examples
from wordvane.models.naming import settings_of
from wordvane.models.settings import Settings
from wordvane.models.word2vec.settings import Word2Vec
from wordvane.vectors.keys import Key

if TYPE_CHECKING:
    from wordvane.engine.examples.job import Job

MAX_LISTED = 20_000_000  # words in all the examples


def examples(
    text: Any, settings: Settings | str = "skipgram", *, seed: int = DEFAULT_SEED, epoch: int = 1
) -> Examples:
    """List one epoch's examples, in the order of the text.

    `text` is the text itself, a list of texts or of token lists, or a `Corpus`. Unless `settings`
    give `reach` or `sample`, windows are fixed and no word is thinned out. The inputs, targets and
    positions are exactly those that `train` uses with the same settings and seed. The noise comes
    from its sampler, but is drawn for each example, where training shares a draw among a batch.

    >>> from wordvane import CBOW, SkipGram
    >>> [(*e.inputs, e.target) for e in examples("the dog barked", SkipGram(window=1))]
    [('the', 'dog'), ('dog', 'the'), ('dog', 'barked'), ('barked', 'dog')]
    >>> examples("the dog barked", CBOW(window=1))[1][:3]
    (('the', 'barked'), 'dog', (-1, 1))
    """
    settings = for_listing(settings)
    seed = checked_seed(seed)
    epoch = whole_number("epoch", epoch, 1, settings.epochs or 1_000_000)

    from wordvane.corpus import Corpus
    from wordvane.models.training.data import TrainingData
    from wordvane.models.word2vec.fit import make_job

    if isinstance(text, str):
        text = Corpus.from_texts([text], min_count=1, progress=False)
    elif not isinstance(text, Corpus):
        text = Corpus(as_source(text), min_count=1, progress=False)
    data = TrainingData.of(text)
    data = data.with_words(data.trainable())
    job = make_job(data, settings.for_corpus(len(data.ids), len(data.words)), seed)
    each = 2 + job.negative if settings.predicts_context else 1 + job.negative / job.mean_contexts
    if (size := max(job.vocab.traffic.sum() * job.mean_contexts * each, len(job.ids))) > MAX_LISTED:
        raise SettingError(
            f"These examples would hold about {size:,.0f} words, and the most is {MAX_LISTED:,}; "
            "give a shorter text."
        )
    job = replace(job, ids=np.array(job.ids))  # or the engine would go to a mapped corpus's file
    found = _list(job, data.words, settings.predicts_context, epoch - 1)
    return Examples(found, settings.predicts_context)


def for_listing(settings: Settings | str) -> Word2Vec:
    """The settings with fixed windows and no subsampling, unless they say otherwise."""
    settings = settings_of(settings)
    if not isinstance(settings, Word2Vec):
        raise SettingError(
            f"Examples are listed for skipgram, cbow, structured-skipgram and cwindow, "
            f"not for {settings.name}."
        )
    reach = None if settings.baskets else settings.reach or "fixed"
    return replace(settings, reach=reach, sample=settings.sample or 0)


@contextmanager
def _uncollected() -> Iterator[None]:
    """Searching many new tuples for cycles, again and again, takes longer than making them."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_uncollected()
def _list(job: "Job", words: list[Key], pairs: bool, epoch: int) -> list[Example]:
    from wordvane.engine.examples.listing import draw_noise, list_pairs

    loss = loss_class(job.loss)
    center, context, offset = list_pairs(job, epoch)
    if pairs and loss.targets_center:
        # As in word2vec, the window's words are then the inputs, and its center is the target.
        order = np.lexsort((center, context))
        center, context, offset = context[order], center[order], -offset[order]
    inputs, targets = (center, context) if pairs else (context, center)
    firsts = np.arange(len(center)) if pairs else np.flatnonzero(np.diff(center, prepend=-1))
    bounds = [*firsts.tolist(), len(center)]
    keys, codes = np.array(words, object), loss.codes(job.vocab)
    given, positions = keys[job.ids[inputs]].tolist(), [] if job.baskets else offset.tolist()
    noise = keys[draw_noise(job, epoch, len(firsts))].tolist()
    return [
        Example(
            tuple(given[a:b]), words[target], tuple(positions[a:b]), tuple(drawn), codes[target]
        )
        for a, b, target, drawn in zip(
            bounds, bounds[1:], job.ids[targets[firsts]].tolist(), noise, strict=False
        )
    ]
