"""word2vec's kernels against tests/reference.py."""

import numpy as np
import pytest
import torch
from corpora import job_for
from reference import logistic

from wordvane import CBOW, SkipGram
from wordvane.backends.cuda import word2vec, word2vec_kernels
from wordvane.backends.cuda.fixed_point import OPTIONS, UNIT, make_sums
from wordvane.engine.examples.blocks import make_alias
from wordvane.engine.examples.job import Hidden
from wordvane.engine.trainers.word2vec import Word2VecTables

KEY = 2**55 + 12345


def draw(alias, counter):
    bits = counter * 0x9E3779B97F4A7C15 % 2**64
    own = (bits >> 32) * len(alias) >> 32
    return own if bits % 2**32 < alias[own, 0] else alias[own, 1]


def expected_batch(trainer, windows, tile_numbers, net, lr):
    """Step `net`, the two tables, one example at a time but all against their old values."""
    job, shape, count = trainer.tables.job, trainer.shape, -(-len(windows) // 16)
    alias = make_alias(
        job.vocab.blocks.by_row(job.vocab.noise_probs), np.array([0, len(job.vocab)])
    )
    sums, curvatures, losses = np.zeros_like(net), np.zeros(net.shape[:2]), []
    for tile_number in tile_numbers:
        begin = tile_number * word2vec.golden_stride(count) % count * 16
        last = KEY + (tile_number + 1) * shape.parts * shape.others
        noise = [draw(alias, counter) for counter in range(last - shape.noise, last)]
        for t in range(begin, min(begin + 16, len(windows))):
            word, left, right = windows[t]
            context = [windows[c, 0] for c in range(t - left, t + right + 1) if c != t]
            if job.hidden == Hidden.CENTER:
                examples = [([word], target) for target in context]
            else:
                examples = [(context, word)] if context else []
            for sources, target in examples:
                share, loss = 1 / len(sources) if job.hidden == Hidden.MEAN else 1, 0
                hidden = net[0, sources].sum(axis=0) * share
                for rows, label, weight in ([target], 1, 1), (noise, 0, job.negative / len(noise)):
                    outputs = net[1, rows]
                    part, for_hidden, for_rows = logistic(hidden, outputs, label)
                    slopes = weight * abs(for_rows @ hidden) / (hidden @ hidden)
                    np.add.at(sums[0], sources, -weight * for_hidden)
                    np.add.at(sums[1], rows, -weight * for_rows)
                    np.add.at(
                        curvatures[0], sources, share * slopes @ (1 + (outputs**2).sum(axis=1))
                    )
                    np.add.at(curvatures[1], rows, slopes * (1 + hidden @ hidden))
                    loss += weight * part
                losses.append(loss)
    damping = np.maximum(1, lr * curvatures / word2vec_kernels.LIMIT.value)
    lr_scale = np.stack([trainer.tables.lr_scale, np.ones_like(trainer.tables.lr_scale)])
    net += (lr * lr_scale / damping)[..., None] * sums
    return losses, damping[curvatures > 0]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (SkipGram, {"dim": 25}),
        (SkipGram, {"dim": 100, "negative": 15, "noise_exponent": -0.5}),
        (SkipGram, {"dim": 1, "window": 1, "negative": 1}),
        (SkipGram, {"dim": 33, "window": 30, "reach": "fixed", "negative": 1}),
        (CBOW, {"dim": 100}),
        (CBOW, {"dim": 300, "context": "sum", "negative": 20}),
        (CBOW, {"dim": 7, "window": 30}),
    ],
)
def test_a_round_takes_the_reference_steps(kind, options, device, batches):
    random = np.random.default_rng(0)
    lines = [random.zipf(1.3, length) % 50 for length in (1, 45, 2, 1, 19, 3)]
    job, _ = job_for(lines, kind(sample=0, lr=0.1, epochs=2, **options))
    batches(4 if kind is SkipGram else 2)
    trainer, dim = word2vec.CudaWord2VecTrainer(Word2VecTables(job)), job.dim
    before = random.normal(0, dim**-0.5, (2, len(job.vocab), dim)).astype(np.float32)
    trainer.tables.inputs[:, :dim], trainer.tables.loss.outputs[:, :dim] = before
    trainer.tables.lr_scale[:2] = 0.5, 0
    trainer.run(0, 0, 0, print)
    text = trainer._stream.read(1, 0)
    trainer.train(text, 1, KEY)

    net, windows = before.astype(float), text.windows.cpu().numpy()
    first, damping = expected_batch(trainer, windows, [0, 1], net, 0.1 * (1 - 1.25 / 2))
    second, _ = expected_batch(trainer, windows, [2, 3, 4], net, 0.1 * (1 - 1.75 / 2))
    assert damping.min() == 1 and (damping.max() > 1 or job.window == 1 or kind is CBOW)
    tolerance = 1e-2 if device.type == "cuda" else 3e-3  # TF32 keeps ten bits
    trainer.sync()
    found = np.stack([trainer.tables.inputs, trainer.tables.loss.outputs])
    for side in range(2):
        error, step = found[side, :, :dim] - net[side], net[side] - before[side]
        assert np.linalg.norm(error) < tolerance * np.linalg.norm(step)
    assert not found[..., dim:].any() and np.array_equal(found[0, 1, :dim], before[0, 1])
    assert trainer.take_loss() == pytest.approx(np.mean(first + second), rel=tolerance)
    assert not trainer._on_gpu.sums.any() and not trainer._on_gpu.curvatures.any()


def test_the_stride_visits_every_tile():
    for count in [*range(1, 200), 2**18]:
        visited = np.arange(count) * word2vec.golden_stride(count) % count
        assert len(np.unique(visited)) == count


def test_rows_past_32_bit_offsets_are_reached(device):
    """Only pages that are touched take memory on a CPU."""
    if device.type == "cuda" and torch.cuda.mem_get_info()[0] < 30e9:
        pytest.skip("needs 30 GB on the GPU")
    words, dim, width = 9, 3, 2**27  # the last row begins at 17 * 2^27
    windows = torch.tensor([[8, 0, 1], [8, 1, 0]], dtype=torch.int32, device=device)
    alias = torch.tensor([[0, 7]] * words, device=device)
    table = torch.empty((2 * words, width), device=device)
    table[:, :32] = 0
    table[8, :dim] = 1
    sums, curvatures = make_sums(2 * words, dim, device), make_sums(2 * words, 1, device)
    arrays = table, sums, curvatures, alias, windows, table.new_empty(2)
    form = dim, width, 1, int(Hidden.CENTER), 64, 0.0
    word2vec_kernels.accumulate[(1, 1)](*arrays, words, 2, 0, 1, KEY, *form, **OPTIONS)
    assert sums[17].tolist() == [UNIT.value] * dim
    lr_scale = table.new_ones(2 * words)
    word2vec_kernels.apply_sums[(1,)](
        table, sums, curvatures, lr_scale, 2 * words, 0.25, dim, width, **OPTIONS
    )
    assert table[17, :4].tolist() == [0.25, 0.25, 0.25, 0]
