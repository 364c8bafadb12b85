import sys

import numpy as np
import pytest
from numba import njit
from reference import logistic

from wordvane.engine.losses.skipgram_gradient import (
    Input,
    Output,
    make_noise_scratch,
    negative_step,
    positive_step,
)
from wordvane.engine.losses.tile import BATCH, NOISE
from wordvane.engine.runtime.simd import LANES, padded, row

RATE = np.float32(0.1)


@njit
def step(inputs, output, pairs, weight, count, noise, coefs, loss_sums):
    batch = row(pairs, 0), row(weight, 0), count
    if len(noise):
        loss_sums[0] = negative_step(
            inputs, output, batch, row(noise, 0), RATE, row(coefs, 0), True
        )
    else:
        positive_step(inputs, output, batch, RATE, row(coefs, 0), row(loss_sums, 0), True)


def take_step(inputs, outputs, pairs, weights, noise=(), lr_scales=None):
    in_scale, out_scale = lr_scales or (np.ones(len(t), np.float32) for t in (inputs, outputs))
    output = Output(outputs, 1, out_scale, np.zeros(0), np.zeros(0), 1, np.zeros(0))
    listed, weight = np.zeros((3 * BATCH, 2), np.uint32), np.zeros(2 * BATCH, np.float32)
    listed[: len(pairs)], weight[: len(pairs)], loss_sums = pairs, weights, np.zeros(4)
    arguments = (
        Input(inputs, in_scale, inputs),
        output,
        listed,
        weight,
    )
    step(*arguments, len(pairs), np.array(noise * 2, int), make_noise_scratch().coefs, loss_sums)
    return loss_sums[0]


@pytest.mark.parametrize("term", ["target", "noise"])
@pytest.mark.parametrize(("dim", "count"), [(1, 1), (100, BATCH), (37, 7), (300, 2)])
def test_a_step_follows_the_reference_gradient(term, dim, count):
    random = np.random.default_rng(dim)
    inputs, outputs = np.zeros((2, 40, padded(dim)), np.float32)
    inputs[:, :dim], outputs[:, :dim] = random.normal(0, dim**-0.25, (2, 40, dim))
    lr_scales = tuple(random.uniform(0.2, 1, (2, 40)).astype(np.float32))
    pairs = np.stack([random.permutation(40)[:count] for _ in range(2)], axis=1)
    weights = random.integers(1, 4, count)
    noise = [3, 9, 3, 20, 39] if term == "noise" else []  # one is drawn twice

    expected_in, expected_out, expected_loss = inputs.astype(float), outputs.astype(float), 0
    for (word, target), weight in zip(pairs, weights, strict=True):
        rows, labels = (noise, np.zeros(NOISE)) if noise else ([target], np.ones(1))
        loss, to_hidden, to_rows = logistic(inputs[word].astype(float), outputs[rows], labels)
        expected_loss += weight * loss
        expected_in[word] -= RATE * weight * lr_scales[0][word] * to_hidden
        np.subtract.at(expected_out, rows, RATE * weight * lr_scales[1][rows, None] * to_rows)

    loss = take_step(inputs, outputs, pairs, weights, noise, lr_scales)
    assert loss == pytest.approx(expected_loss, rel=1e-5)
    np.testing.assert_allclose(inputs, expected_in, atol=2e-4)
    np.testing.assert_allclose(outputs, expected_out, atol=2e-4)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows would commit the untouched pages")
def test_rows_past_two_to_the_31_numbers_are_reached(tmp_path):
    last = 2**31 // (8 * LANES) + 5
    table = np.asarray(
        np.memmap(tmp_path / "sparse", np.float32, "w+", shape=(last + 1, 8 * LANES))
    )
    table[last], table[last - 1] = 0.0, 0.5
    take_step(table, table, [(last, last - 1)], [1])
    np.testing.assert_allclose(table[last], RATE * 0.5 * 0.5, rtol=1e-6)
    take_step(table, table, [(last - 1, 0)], [1], [last - 2] * NOISE)
    np.testing.assert_allclose(table[last - 2], -NOISE * RATE * 0.5 * 0.5, rtol=1e-6)
    assert not table[:10].any()
