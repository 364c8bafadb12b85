"""From a corpus and word2vec settings to a model."""

import warnings
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.engine.examples.job import Hidden, Job
from wordvane.engine.examples.vocabulary import Vocabulary
from wordvane.engine.examples.windows import list_windows
from wordvane.engine.losses import loss_class
from wordvane.errors import SettingError, WordvaneWarning
from wordvane.models.model import Model
from wordvane.models.training.checkpoint import digest
from wordvane.models.training.data import TrainingData
from wordvane.models.training.epochs import EpochLoop, History
from wordvane.models.training.long_groups import bounded, counts_in
from wordvane.models.training.results import identity
from wordvane.models.training.run import Run
from wordvane.models.training.warm_start import respelled
from wordvane.models.word2vec.model import Word2VecModel
from wordvane.models.word2vec.network import Network
from wordvane.models.word2vec.pooling import pool
from wordvane.models.word2vec.prediction import cross_entropy
from wordvane.models.word2vec.settings import CBOW, Word2Vec
from wordvane.vectors import Vectors

if TYPE_CHECKING:
    from wordvane.corpus import Corpus

BASKET_WINDOW = 32  # an item of a larger basket meets a new random choice of the others each epoch


def fit(corpus: "Corpus", settings: Word2Vec, run: Run) -> Model:
    old, tokenizer = run.start_vectors, corpus.tokenizer
    # A warm start has learned from more than this text, so it takes neither its name nor its size.
    reading = corpus.facts() if old is None else corpus.settings()
    if old is not None:
        corpus, tokenizer = respelled(corpus, old)
    whole = corpus
    if settings.baskets:
        corpus = bounded(corpus)
    text, held_out = TrainingData.of(corpus).holding_out(run.held_out)
    words = text.trainable()
    if old is not None:
        settings, known = _going_on(old, corpus, settings, run), set(old.words)
        words = [*old.words, *(word for word in words if word not in known)]
    text = text.with_words(words)
    settings = settings.for_corpus(len(text.ids), len(words))
    job = make_job(text, settings, run.seed)
    network = Network(job, settings, words, run)
    run.announce(settings)
    seen = text.counts if corpus is whole else counts_in(whole, words)
    counts = seen if old is None else _all_counts(old, seen)

    def snapshot(history: History, last: bool = False) -> Word2VecModel:
        learned = network.read_out(last)
        if run.start is not None and run.start_weight:
            pool(learned, words, settings, run.start, run.start_weight)
        matrix, arrays = learned.inputs, learned.arrays
        if getattr(settings, "add_output", False):
            matrix, arrays["input"] = matrix + arrays["output"], matrix
        if old is not None and run.freeze:  # a mean of n-grams comes back only to rounding error
            matrix[: len(old)] = old.matrix
        vectors = Vectors(
            words, matrix, counts=counts, tokenizer=tokenizer, subwords=learned.subwords
        )
        return Word2VecModel(
            settings=settings,
            vectors=vectors,
            arrays=arrays,
            seed=run.seed,
            corpus=reading,
            **asdict(history),
        )

    def identify() -> dict[str, Any]:
        start = None if old is None else digest(old.matrix)
        return identity(settings, run, text) | {"start": start, "freeze": run.freeze}

    held_out_loss = None
    if held_out:
        windows = held_out_windows(held_out.with_words(words), settings)

        def held_out_loss() -> float:
            return cross_entropy(snapshot(History([], [])), windows)

    loop = EpochLoop(
        trainer=network.trainer,
        epochs=job.epochs,
        words=len(text.ids),
        worst_loss=worst_loss(job),
        identify=identify,
        snapshot=snapshot,
        held_out_loss=held_out_loss,
    )
    return snapshot(loop.run(run), last=True)


def make_job(text: TrainingData, settings: Any, seed: int) -> Job:
    """`settings` has no open value."""
    if settings.predicts_context:
        hidden = Hidden.CENTER
    elif isinstance(settings, CBOW):
        hidden = Hidden[settings.context.upper()]
    else:
        hidden = Hidden.JOINED
    return Job(
        ids=text.ids,
        bounds=text.bounds,
        vocab=Vocabulary(text.counts, settings.sample, settings.noise_exponent or 0),
        dim=settings.dim,
        window=BASKET_WINDOW if settings.baskets else settings.window,
        fixed=settings.reach != "drawn",
        baskets=settings.baskets,
        hidden=hidden,
        by_position=settings.ordered and settings.predicts_context,
        position_weights=getattr(settings, "position_weights", False),
        loss=settings.loss,
        negative=settings.negative or 0,
        lr=settings.lr,
        epochs=settings.epochs,
        seed=seed,
    )


def held_out_windows(held_out: TrainingData, settings: Word2Vec) -> tuple[np.ndarray, ...]:
    return list_windows(make_job(held_out, replace(settings, sample=0), seed=0))


def worst_loss(job: Job) -> float:
    """A run that ends above it has diverged."""
    return 1.25 * loss_class(job.loss).untrained_loss(len(job.vocab), job.negative)


def _all_counts(old: Vectors, counts: np.ndarray) -> np.ndarray | None:
    """In both texts. Those of the new one alone would pass for all that the vectors have seen."""
    return None if old.counts is None else counts + np.pad(old.counts, (0, len(counts) - len(old)))


def _going_on(old: Vectors, corpus: "Corpus", settings: Any, run: Run) -> Word2Vec:
    """Check that `old` suits the corpus and settings, and take over its n-grams' sizes."""
    if not set(old.words).intersection(corpus.words):
        raise SettingError(
            "The corpus shares no word with the vectors to start from; check its tokenizer."
        )
    if run.freeze and getattr(settings, "add_output", False):
        raise SettingError("add_output would change frozen vectors; leave out one of the two.")
    if not old.subwords:
        return settings
    if not getattr(settings, "subwords", False):
        message = "Without subwords, the n-grams of the vectors to start from are left behind."
        warnings.warn(message, WordvaneWarning, stacklevel=2)
        return settings
    ngrams = old.subwords
    sizes = {"min_n": ngrams.min_n, "max_n": ngrams.max_n, "buckets": len(ngrams.table)}
    for name, size in sizes.items():
        if getattr(settings, name) not in (None, size):
            raise SettingError(f"The vectors to start from have {name} {size}; leave it out.")
    return replace(settings, **sizes)
