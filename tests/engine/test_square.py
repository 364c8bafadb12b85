import numpy as np
import pytest
from corpora import job_for, topics

from wordvane import SkipGram
from wordvane.engine.square import Square
from wordvane.engine.windows import list_windows


@pytest.mark.parametrize("negative", [2, 5, 15])
def test_an_epoch_follows_the_gradient_of_word2vecs_objective(negative):
    """Although noise comes from one block at a time, and common words' pairs share it."""
    rate, settings = 1e-6, {"dim": 4, "sample": 0, "epochs": 10**6, "negative": negative}
    job, _ = job_for(topics(lines=100_000), SkipGram(lr=rate, **settings))
    square, random, rows = Square(job, 2), np.random.default_rng(0), job.blocks.row_of
    assert len(job.blocks.first) > 2
    assert square.extras["sharing"][:, 1].max() > 1
    square.inputs[:, :4], square.outputs[:, :4] = random.normal(0, 0.02, (2, len(rows), 4))
    square.outputs[:, 0] += job.blocks.block_of * 0.05  # so that a wrong block's noise would show
    inputs, outputs = (table[rows].astype(float) for table in (square.inputs, square.outputs))
    square.run(0, 0, square.rounds, lambda _: None)

    words, left, right = list_windows(job)
    pairs = np.zeros((len(rows), len(rows)))
    for distance in range(1, 6):
        for t, sign in (
            (np.flatnonzero(left >= distance), -1),
            (np.flatnonzero(right >= distance), 1),
        ):
            np.add.at(pairs, (words[t + sign * distance], words[t]), 1)
    noise = negative * np.outer(pairs.sum(axis=1), job.counts**0.75 / (job.counts**0.75).sum())
    chances = 1 / (1 + np.exp(-inputs @ outputs.T))
    slope = pairs * (1 - chances) - noise * chances
    loss = -(pairs * np.log(chances) + noise * np.log(1 - chances)).sum() / pairs.sum()

    assert square.take_loss() == pytest.approx(loss, rel=0.01)
    expected_in, expected_out = square.pace[rows, None] * (slope @ outputs), slope.T @ inputs
    for table, before, expected, noisy in (
        (square.inputs, inputs, expected_in, 0.15),
        (square.outputs, outputs, expected_out, 0.4),
    ):
        moved = (table[rows] - before) / rate
        assert np.linalg.norm(moved - expected) < noisy * np.linalg.norm(expected)
        assert (moved * expected).sum() / (expected**2).sum() == pytest.approx(1, abs=0.07)
