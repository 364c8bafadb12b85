"""From a corpus and the neural language model's settings to a model."""

import math
from typing import Any

import numpy as np

from wordvane.corpus import Corpus
from wordvane.engine.job import Hidden, Job
from wordvane.engine.runtime.simd import padded
from wordvane.engine.trainers.nnlm import NNLMTrainer
from wordvane.models.model import Model
from wordvane.models.nnlm.settings import NNLM
from wordvane.models.training.data import Material
from wordvane.models.training.epochs import Descent, History, check_tables
from wordvane.models.training.results import identity, make_model
from wordvane.models.training.run import Run
from wordvane.system.memory import check_memory
from wordvane.system.parallel import one_blas_thread


def fit(corpus: Corpus, settings: NNLM, run: Run) -> Model:
    text, held_out = Material.of(corpus).split() if run.held_out else (Material.of(corpus), None)
    text = text.with_words(text.trainable())
    sample = held_out and held_out.with_words(text.words)
    words, dim, hidden = len(text.words), padded(settings.dim), padded(settings.hidden)
    settings = settings.for_corpus(len(text.ids), words)
    check_memory(
        8 * (words * (dim + hidden) + settings.window * dim * (3 * hidden + 1024) + len(text.ids)),
        f"The tables for {words:,} words",
        "lower --dim, --hidden or --window, or raise --min-count",
    )
    job = make_job(text, settings, run.seed)
    trainer = NNLMTrainer(job, settings.dim, settings.window, run.threads)
    run.announce(settings)

    def snapshot(history: History) -> Any:
        inputs, arrays = read_out(trainer, settings)
        return make_model(corpus, settings, run, text, inputs, arrays, history)

    def held_out_loss() -> float:
        assert sample
        return snapshot(History([], [])).cross_entropy(sample.ids, sample.bounds)

    descent = Descent(
        trainer=trainer,
        epochs=job.epochs,
        words=len(text.ids),
        worst_loss=1.25 * job.untrained_loss,
        identify=lambda: identity(settings, run, text),
        snapshot=snapshot,
        held_out_loss=held_out_loss if sample else None,
    )
    with one_blas_thread:
        history = descent.run(run)
    if sample:
        unigram = len(text.ids) / math.exp(np.log(text.counts[sample.ids]).mean())
        own = math.exp(history.held_out_losses[-1])
        run.say(f"Held-out perplexity: {own:,.1f}; by the words' counts alone: {unigram:,.1f}.")
    return snapshot(history)


def make_job(text: Material, settings: NNLM, seed: int) -> Job:
    """The output layer's job: one stream, with one more word as the sentences' boundary."""
    ids = np.insert(text.ids, text.bounds, len(text.words))
    return Job(
        ids=ids,
        bounds=np.array([0, len(ids)]),
        counts=np.append(text.counts, len(text.bounds) - 1),
        dim=settings.hidden,
        window=1,
        fixed=True,
        baskets=False,
        hidden=Hidden.MEAN,
        by_position=False,
        loss=settings.loss,
        negative=settings.negative or 0,
        noise_exponent=settings.noise_exponent,
        sample=settings.sample,
        lr=settings.lr,
        epochs=settings.epochs or 0,
        seed=seed,
    )


def read_out(trainer: NNLMTrainer, settings: NNLM) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Copies of the words' vectors and of the other tables, without padding."""
    net, maker, row_of = trainer.net, trainer.maker, trainer.job.blocks.row_of
    inputs, joined = net.inputs[row_of, : settings.dim], settings.window * net.inputs.shape[1]
    weights = net.weights[:, : settings.hidden]
    by_slot = weights[:joined].reshape(settings.window, -1, settings.hidden)
    arrays = {
        "boundary": inputs[-1],
        "hidden": np.concatenate(by_slot[:, : settings.dim]),
        "hidden_bias": weights[joined].copy(),
        "output": maker.outputs[maker.row_of, : settings.hidden],
    }
    check_tables(inputs, *arrays.values())
    arrays["trained_counts"] = trainer.job.counts
    if "bias" in maker.extras:
        arrays["bias"] = maker.extras["bias"][row_of, None]
    if "tree" in maker.extras:
        arrays["tree"] = maker.extras["tree"]
    return inputs[:-1], arrays
