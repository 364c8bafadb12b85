"""From a corpus and the neural language model's settings to a model."""

import math
from typing import Any

import numpy as np

from wordvane.corpus import Corpus
from wordvane.engine.examples.vocabulary import Vocabulary
from wordvane.engine.runtime.simd import padded
from wordvane.engine.trainers.nnlm import NNLMJob, NNLMTrainer
from wordvane.models.model import Model
from wordvane.models.nnlm.model import NNLMModel
from wordvane.models.nnlm.settings import NNLM
from wordvane.models.training.data import TrainingData
from wordvane.models.training.epochs import EpochLoop, History, check_tables, diverged
from wordvane.models.training.results import identity, make_model
from wordvane.models.training.run import Run
from wordvane.system.memory import check_memory
from wordvane.system.parallel import one_blas_thread

_CHECKED_TOKENS = 300


def fit(corpus: Corpus, settings: NNLM, run: Run) -> Model:
    text, held_out = TrainingData.of(corpus).holding_out(run.held_out)
    text = text.with_words(text.trainable())
    sample = held_out and held_out.with_words(text.words)
    words, dim, hidden = len(text.words), padded(settings.dim), padded(settings.hidden)
    settings = settings.for_corpus(len(text.ids), words, len(text.bounds) - 1)
    check_memory(
        8 * (words * (dim + hidden) + settings.window * dim * (3 * hidden + 1024) + len(text.ids)),
        f"The tables for {words:,} words",
        "lower --dim, --hidden or --window, or raise --min-count",
    )
    job = make_job(text, settings, run.seed)
    trainer = NNLMTrainer(job, run.threads)
    run.announce(settings)

    def snapshot(history: History) -> Any:
        inputs, arrays = read_out(trainer)
        return make_model(corpus, settings, run, text, inputs, arrays, history)

    def held_out_loss() -> float:
        assert sample
        return snapshot(History([], [])).cross_entropy(sample.ids, sample.bounds)

    loop = EpochLoop(
        trainer=trainer,
        epochs=job.epochs,
        words=len(text.ids),
        worst_loss=1.25 * trainer.loss.untrained_loss(len(job.vocab), job.negative),
        identify=lambda: identity(settings, run, text),
        snapshot=snapshot,
        held_out_loss=held_out_loss if sample else None,
    )
    with one_blas_thread:
        history = loop.run(run)
    if sample:
        unigram = len(text.ids) / math.exp(np.log(text.counts[sample.ids]).mean())
        own = math.exp(history.held_out_losses[-1])
        run.say(f"Held-out perplexity: {own:,.1f}; by the words' counts alone: {unigram:,.1f}.")
    model = snapshot(history)
    _check_predictions(model, text)
    return model


def _check_predictions(model: NNLMModel, text: TrainingData) -> None:
    """Training's softmax saturates, so its loss can hide scores that have run away."""
    ids = np.asarray(text.ids[:_CHECKED_TOKENS])
    by_counts = math.log(len(text.ids)) - np.log(text.counts[ids]).mean()
    loss = model.cross_entropy(ids, text.bounds[: _CHECKED_TOKENS + 1])
    if not loss < max(by_counts + 1, 1.25 * by_counts):
        raise diverged()


def make_job(text: TrainingData, settings: NNLM, seed: int) -> NNLMJob:
    """The text becomes one stream, with one more word as the sentences' boundary."""
    counts = np.append(text.counts, len(text.bounds) - 1)
    return NNLMJob(
        ids=np.insert(text.ids, text.bounds, len(text.words)),
        vocab=Vocabulary(counts, settings.sample, settings.noise_exponent),
        dim=settings.dim,
        window=settings.window,
        hidden=settings.hidden,
        loss=settings.loss,
        negative=settings.negative or 0,
        lr=settings.lr or 0,
        epochs=settings.epochs or 0,
        seed=seed,
    )


def read_out(trainer: NNLMTrainer) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Copies of the words' vectors and of the other tables, without padding."""
    job, model, loss = trainer.job, trainer.model, trainer.loss
    inputs, weights = (
        model.inputs[job.vocab.blocks.row_of, : job.dim],
        model.weights[:, : job.hidden],
    )
    by_slot = weights[:-1].reshape(job.window, -1, job.hidden)
    arrays = {
        "boundary": inputs[-1],
        "hidden": np.concatenate(by_slot[:, : job.dim]),
        "hidden_bias": weights[-1].copy(),
        "output": loss.outputs[loss.row_of, : job.hidden],
    }
    check_tables(inputs, *arrays.values())
    return inputs[:-1], arrays | {"trained_counts": job.vocab.counts} | loss.saved_arrays()
