"""GloVe's kernels against plain NumPy."""

import numpy as np
import pytest

from wordvane import Corpus, GloVe
from wordvane.backends.cuda import groups
from wordvane.backends.cuda.glove import GloVeBatches
from wordvane.engine.examples.glove_cells import CONTEXTS, GROUP, LOGS, WEIGHTS
from wordvane.engine.trainers.glove import BIAS, BIAS_SUM, GROWTH, VECTOR_SUM, GloVeTrainer
from wordvane.models.counts.glove import _examples
from wordvane.models.training.data import Material
from wordvane.models.training.train import make_run


def cells_of(lines):
    settings, corpus = GloVe(window=2, x_max=3), Corpus(lines, min_count=1)
    run = make_run(
        settings,
        **dict.fromkeys(["cluster", "checkpoint", "callback", "start"]),
        **dict.fromkeys(["progress", "held_out", "resume", "freeze"], False),
        seed=1,
        threads=1,
        device="cpu",
    )
    return _examples(Material.of(corpus), settings, run)[:2]


def tables(trainer, dim):
    sides = trainer.net.words, trainer.net.contexts
    vectors = np.array([side.vectors[:, :dim] for side in sides], float)
    return vectors, np.array([side.extras for side in sides], float)


def expected_batch(rows, vectors, extras):
    """Step on the cells of some groups, all against the old values."""
    sums, losses = np.zeros_like(vectors), []
    mass, pulls, squares, spread, curve = np.zeros((5, *vectors.shape[:2]))
    for group, numbers in zip(rows, rows.view(np.float32), strict=True):
        for k in np.flatnonzero(numbers[WEIGHTS : WEIGHTS + GROUP]):
            word, context, weight = (0, group[0]), (1, group[CONTEXTS + k]), numbers[WEIGHTS + k]
            fitted = vectors[word] @ vectors[context] + extras[word][BIAS] + extras[context][BIAS]
            error = numbers[LOGS + k] - fitted
            losses.append(0.5 * weight * error**2)
            for own, other in (word, context), (context, word):
                gradient = weight * error * vectors[other]
                sums[own] += gradient
                spread[own] += GROWTH * np.mean(gradient**2)
                pulls[own] += weight * error
                squares[own] += (weight * error) ** 2
                mass[own] += weight
                curve[own] += weight * vectors[other] @ vectors[other]
    extras[..., BIAS_SUM] += squares
    extras[..., VECTOR_SUM] += spread
    extras[..., BIAS] += pulls / np.maximum(
        extras[..., BIAS_SUM] ** 0.5, mass / groups.BIAS_STEP.value
    )
    vectors += (
        sums
        / np.maximum(extras[..., VECTOR_SUM] ** 0.5, curve / groups.VECTOR_STEP.value)[..., None]
    )
    return losses


@pytest.mark.parametrize("dim", [1, 25, 100, 300])
def test_a_pass_takes_the_reference_steps(dim, batches):
    random = np.random.default_rng(0)
    cells, blocks = cells_of(random.zipf(1.2, (4, 30)) % 40)
    batches(2)
    trainer = GloVeBatches(cells, blocks, dim, (0.3, 0.7), seed=1, threads=1)
    for side in trainer.net.words, trainer.net.contexts:
        side.vectors[:, :dim] = random.normal(0, dim**-0.4, (len(side.vectors), dim))
    vectors, extras = tables(trainer, dim)
    trainer.run(0, 0, 0, print)
    trainer.run(0, 0, 1, lambda _: None)

    rows = cells.rows[: cells.starts[0, 1]]
    batch_of = np.arange(len(rows)) // groups.TILE.value % 2
    losses = [x for b in (0, 1) for x in expected_batch(rows[batch_of == b], vectors, extras)]
    for found, expected in zip(tables(trainer, dim), (vectors, extras), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)
    assert trainer.take_loss() == pytest.approx(np.mean(losses), rel=1e-4)
    assert not trainer._tables.sums.any() and not trainer._tables.totals.any()


def test_a_pass_meets_the_cells_that_the_cpu_meets_whether_kept_or_sent_again(batches):
    cells, blocks = cells_of(np.random.default_rng(0).permutation(420).reshape(-1, 2))
    batches(1)
    still = cells, blocks, 4, (1e-9, 1e-9), 1, 1
    cpu, kept, sent = GloVeTrainer(*still), GloVeBatches(*still), GloVeBatches(*still)
    sent._room = 0
    for trainer in cpu, kept, sent:
        trainer.run(0, 0, trainer.rounds, lambda _: None)
        trainer.run(1, 0, 1, lambda _: None)
    assert (cpu.rounds, len(kept._kept), len(sent._kept)) == (4, 4, 0)
    assert kept.take_loss() == sent.take_loss() == pytest.approx(cpu.take_loss(), rel=1e-4)
