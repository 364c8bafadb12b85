"""An epoch of block SGD against word2vec's objective, in expectation over the noise.

They must agree although noise comes from one block at a time, and common words' pairs share it.
"""

import dataclasses

import numpy as np
import pytest
from corpora import job_for, topics

from wordvane import SkipGram
from wordvane.engine.examples.windows import list_windows
from wordvane.engine.trainers.skipgram import SkipGramTrainer
from wordvane.engine.trainers.word2vec import Word2VecTables

RATE = 1e-8


@pytest.fixture(scope="module")
def text():
    """The job, and how often each (input, output) is a pair."""
    job, _ = job_for(topics(lines=40_000), SkipGram(dim=4, sample=0, epochs=10**6))
    words, left, right = list_windows(job)
    pairs = np.zeros((len(job.vocab), len(job.vocab)))
    for distance in range(1, 6):
        for reach, offset in ((left, -distance), (right, distance)):
            t = np.flatnonzero(reach >= distance)
            np.add.at(pairs, (words[t + offset], words[t]), 1)
    return dataclasses.replace(job, lr=RATE), pairs


@pytest.mark.parametrize("negative", [2, 5, 15])
@pytest.mark.parametrize("watched", ["inputs", "outputs", "loss"])
def test_an_epoch_follows_word2vecs_objective(text, watched, negative):
    job, pairs = dataclasses.replace(text[0], negative=negative), text[1]
    trainer, random, rows = (
        SkipGramTrainer(Word2VecTables(job), 2),
        np.random.default_rng(0),
        job.vocab.blocks.row_of,
    )
    assert len(job.vocab.blocks.first) > 2
    assert trainer.groups[:, 1].max() > 1
    trainer.tables.inputs[:, :4], trainer.tables.loss.outputs[:, :4] = random.normal(
        0, 0.7, (2, len(rows), 4)
    )
    trainer.tables.loss.outputs[:, 0] += (
        job.vocab.blocks.block_of * 0.3
    )  # so that a wrong block's noise would show
    if watched != "loss":
        trainer.state()[watched][:] = 0  # where float32 can hold such small steps
    inputs, outputs = (
        table[rows].astype(float) for table in (trainer.tables.inputs, trainer.tables.loss.outputs)
    )
    trainer.run(0, 0, trainer.rounds, lambda _: None)

    noise = negative * np.outer(
        pairs.sum(axis=1), job.vocab.counts**0.75 / (job.vocab.counts**0.75).sum()
    )
    chances = 1 / (1 + np.exp(-inputs @ outputs.T))
    loss = -(pairs * np.log(chances) + noise * np.log(1 - chances)).sum() / pairs.sum()
    assert trainer.take_loss() == pytest.approx(loss, rel=0.01)
    if watched != "loss":
        slope = pairs * (1 - chances) - noise * chances
        expected = {
            "inputs": trainer.tables.lr_scale[rows, None] * (slope @ outputs),
            "outputs": slope.T @ inputs,
        }
        moved, expected = trainer.state()[watched][rows] / RATE, expected[watched]
        assert np.linalg.norm(moved - expected) < 0.15 * np.linalg.norm(expected)
        assert (moved * expected).sum() / (expected**2).sum() == pytest.approx(1, abs=0.03)
