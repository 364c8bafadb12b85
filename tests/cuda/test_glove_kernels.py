"""GloVe's kernels against plain NumPy."""

import numpy as np
import pytest

from wordvane import Corpus, GloVe
from wordvane.backends.cuda import glove_kernels
from wordvane.backends.cuda.glove import CudaGloVeTrainer
from wordvane.engine.losses.glove_weighting import (
    BIAS,
    BIAS_SUM,
    CONTEXTS,
    GROUP,
    GROWTH,
    LOGS,
    VECTOR_SUM,
    WEIGHTS,
)
from wordvane.engine.trainers.glove import GloVeJob, GloVeTrainer, make_tables
from wordvane.models.counts.glove import _examples
from wordvane.models.training.data import TrainingData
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
    return _examples(TrainingData.of(corpus), settings, run)[:2]


def job_of(cells, blocks, dim, lr, bias_lr):
    return GloVeJob(
        make_tables(len(blocks.row_of), dim, lr, bias_lr, 1), cells, blocks.first, dim, 1
    )


def tables(trainer, dim):
    trainer.sync()
    sides = trainer._job.tables[:2]
    vectors = np.array([side.vectors[:, :dim] for side in sides], float)
    return vectors, np.array([side.scalars for side in sides], float)


def expected_batch(rows, vectors, scalars):
    """Step on the cells of some groups, all against the old values."""
    sums, losses = np.zeros_like(vectors), []
    total_weight, coefs, squares, spread, curve = np.zeros((5, *vectors.shape[:2]))
    for group, numbers in zip(rows, rows.view(np.float32), strict=True):
        for k in np.flatnonzero(numbers[WEIGHTS : WEIGHTS + GROUP]):
            word, context, weight = (0, group[0]), (1, group[CONTEXTS + k]), numbers[WEIGHTS + k]
            fitted = vectors[word] @ vectors[context] + scalars[word][BIAS] + scalars[context][BIAS]
            error = numbers[LOGS + k] - fitted
            losses.append(0.5 * weight * error**2)
            for own, other in (word, context), (context, word):
                gradient = weight * error * vectors[other]
                sums[own] += gradient
                spread[own] += GROWTH * np.mean(gradient**2)
                coefs[own] += weight * error
                squares[own] += (weight * error) ** 2
                total_weight[own] += weight
                curve[own] += weight * vectors[other] @ vectors[other]
    scalars[..., BIAS_SUM] += squares
    scalars[..., VECTOR_SUM] += spread
    scalars[..., BIAS] += coefs / np.maximum(
        scalars[..., BIAS_SUM] ** 0.5, total_weight / glove_kernels.BIAS_LIMIT.value
    )
    vectors += (
        sums
        / np.maximum(scalars[..., VECTOR_SUM] ** 0.5, curve / glove_kernels.VECTOR_LIMIT.value)[
            ..., None
        ]
    )
    return losses


@pytest.mark.parametrize("dim", [1, 25, 100, 300])
def test_a_pass_takes_the_reference_steps(dim, batches):
    random = np.random.default_rng(0)
    cells, blocks = cells_of(random.zipf(1.2, (4, 30)) % 40)
    batches(2)
    trainer = CudaGloVeTrainer(job_of(cells, blocks, dim, 0.3, 0.7))
    for side in trainer._job.tables[:2]:
        side.vectors[:, :dim] = random.normal(0, dim**-0.4, (len(side.vectors), dim))
    vectors, scalars = tables(trainer, dim)
    trainer.run(0, 0, 0, print)
    trainer.run(0, 0, 1, lambda _: None)

    rows = cells.rows[: cells.starts[0, 1]]
    batch_of = np.arange(len(rows)) // glove_kernels.TILE.value % 2
    losses = [x for b in (0, 1) for x in expected_batch(rows[batch_of == b], vectors, scalars)]
    for found, expected in zip(tables(trainer, dim), (vectors, scalars), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)
    assert trainer.take_loss() == pytest.approx(np.mean(losses), rel=1e-4)
    assert not trainer._on_gpu.sums.any() and not trainer._on_gpu.totals.any()


def test_a_pass_meets_the_cells_that_the_cpu_meets_whether_kept_or_sent_again(batches):
    cells, blocks = cells_of(np.random.default_rng(0).permutation(420).reshape(-1, 2))
    batches(1)
    still = cells, blocks, 4, 1e-9, 1e-9
    cpu = GloVeTrainer(job_of(*still), 1)
    kept, sent = CudaGloVeTrainer(job_of(*still)), CudaGloVeTrainer(job_of(*still))
    sent._room = 0
    for trainer in cpu, kept, sent:
        trainer.run(0, 0, trainer.rounds, lambda _: None)
        trainer.run(1, 0, 1, lambda _: None)
    assert (cpu.rounds, len(kept._kept), len(sent._kept)) == (4, 4, 0)
    assert kept.take_loss() == sent.take_loss() == pytest.approx(cpu.take_loss(), rel=1e-4)
