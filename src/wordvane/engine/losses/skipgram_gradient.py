"""The gradient of negative sampling (Mikolov et al. 2013), which skip-gram and CBOW both take.

    loss = -log σ(h · u) - Σ log σ(-h · n)

h is a hidden vector, u its target's output vector, and n those of the noise words. `positive_step`
descends the first term and `negative_step` the second. A batch of examples shares its noise.
"""

from typing import NamedTuple

import numpy as np

from wordvane.engine.losses.tile import BATCH, NOISE, TILE_SIZE, score_tile, step_tile
from wordvane.engine.runtime.activations import sigmoid, softplus
from wordvane.engine.runtime.rng import draw, prefetch_draw
from wordvane.engine.runtime.simd import (
    LANES,
    REGISTERS_IN_A_LINE,
    Pointer,
    aligned_zeros,
    fma,
    load,
    next_column,
    prefetch,
    prefetch_to_write,
    row,
    shift,
    splat,
    store,
    store_sums,
)
from wordvane.engine.sgd.loss_sums import EXAMPLES, LOSS, NOISE_EXAMPLES, NOISE_LOSS
from wordvane.system.jit import inlined

Batch = tuple[Pointer, Pointer, int]  # pairs (h's row, u's row), their weights, and their number

# The parts of a thread's `coefs`, after a tile's scores.
_WEIGHTS, _SCALES, _COEFS_SIZE = 96, 192, 224


class Input(NamedTuple):
    table: np.ndarray
    lr_scale: np.ndarray  # by row
    source: np.ndarray  # from which the next batch is prefetched: `table`, unless that has copies


class Output(NamedTuple):
    """The output table, and the noise that is drawn from each of its blocks."""

    table: np.ndarray
    tables: int
    lr_scale: np.ndarray  # by row
    first: np.ndarray  # by block: its first row
    alias: np.ndarray
    draws: int  # of NOISE words, for each example
    weight: np.ndarray  # by block: the importance weight of a noise word


class NoiseScratch(NamedTuple):
    coefs: np.ndarray  # scores, and then what each is multiplied by
    noise: np.ndarray  # this draw's rows, then the next draw's


def make_noise_scratch() -> NoiseScratch:
    return NoiseScratch(aligned_zeros(_COEFS_SIZE), np.zeros(64, np.int64))


@inlined
def advance_noise(output: Output, block: int, table: int, counter: int, noise: Pointer) -> None:
    """Take up the draw that was made ahead, and make the next from counter..counter + NOISE."""
    first, size = output.first[block], output.first[block + 1] - output.first[block]
    for k in range(NOISE):
        noise[k] = noise[NOISE + k]
        noise[NOISE + k] = draw(output.alias, first, size, counter + k) * output.tables + table
        prefetch(row(output.lr_scale, noise[NOISE + k]), 0)
        prefetch_draw(output.alias, first, size, counter + NOISE + k)


@inlined
def positive_step(
    inputs: Input,
    output: Output,
    batch: Batch,
    lr: float,
    coefs: Pointer,
    loss_sums: Pointer,
    measured: bool,
) -> None:
    """h += lr · weight · (1 - σ(h · u)) · u, and the same for u, for each pair of a batch.

    The caller owns the rows. Reads up to three pairs past the count, and prefetches for the batch
    that follows in `pairs`, so the buffer is padded.
    """
    pairs, weight, count = batch
    hidden, table, width = inputs.table, output.table, output.table.shape[1]
    for i in range(0, 2 * count, 8):
        h0, y0 = row(hidden, pairs[i]), row(table, pairs[i + 1])
        h1, y1 = row(hidden, pairs[i + 2]), row(table, pairs[i + 3])
        h2, y2 = row(hidden, pairs[i + 4]), row(table, pairs[i + 5])
        h3, y3 = row(hidden, pairs[i + 6]), row(table, pairs[i + 7])
        s0 = s1 = s2 = s3 = splat(0.0)
        j, later = 0, shift(pairs, 2 * BATCH + i)
        n0, n1 = row(table, later[1]), row(table, later[3])
        n2, n3 = row(table, later[5]), row(table, later[7])
        while j < width:
            prefetch_to_write(n0, j)
            prefetch_to_write(n1, j)
            prefetch_to_write(n2, j)
            prefetch_to_write(n3, j)
            for _ in range(REGISTERS_IN_A_LINE):
                if j < width:
                    s0, s1 = fma(load(h0, j), load(y0, j), s0), fma(load(h1, j), load(y1, j), s1)
                    s2, s3 = fma(load(h2, j), load(y2, j), s2), fma(load(h3, j), load(y3, j), s3)
                    j = next_column(j)
        store_sums(coefs, i >> 1, (s0, s1, s2, s3))
    if measured:
        for i in range(count):
            loss_sums[LOSS] += weight[i] * softplus(-coefs[i])
            loss_sums[EXAMPLES] += weight[i]
    for i in range(0, BATCH, LANES):
        store(coefs, i, (splat(1.0) - sigmoid(load(coefs, i))) * (splat(lr) * load(weight, i)))
    for i in range(count):
        h, y = row(hidden, pairs[2 * i]), row(table, pairs[2 * i + 1])
        next_h = row(inputs.source, pairs[2 * (BATCH + i)])
        prefetch(row(inputs.lr_scale, pairs[2 * (BATCH + i)]), 0)
        prefetch(row(output.lr_scale, pairs[2 * (BATCH + i) + 1]), 0)
        to_h = splat(coefs[i] * row(inputs.lr_scale, pairs[2 * i])[0])
        to_y = splat(coefs[i] * row(output.lr_scale, pairs[2 * i + 1])[0])
        j = 0
        while j < width:
            prefetch_to_write(next_h, j)
            for _ in range(REGISTERS_IN_A_LINE):
                if j < width:
                    old_h, old_y = load(h, j), load(y, j)
                    store(h, j, fma(to_h, old_y, old_h))
                    store(y, j, fma(to_y, old_h, old_y))
                    j = next_column(j)


@inlined
def negative_step(
    inputs: Input,
    output: Output,
    batch: Batch,
    noise: Pointer,
    lr: float,
    coefs: Pointer,
    measured: bool,
) -> float:
    """h -= lr · weight · σ(h · n) · n, and the same for n, for each h of a batch and n of a draw.

    Returns the loss if it is `measured`.
    """
    pairs, weight, count = batch
    sides = inputs.table, output.table, noise
    for i in range(count):
        store(coefs, _WEIGHTS + i * NOISE, splat(-lr * weight[i]))
        coefs[_SCALES + NOISE + i] = row(inputs.lr_scale, pairs[2 * i])[0]
        prefetch(row(inputs.lr_scale, pairs[2 * (BATCH + i)]), 0)
    for k in range(NOISE):
        coefs[_SCALES + k] = row(output.lr_scale, noise[k])[0]
    score_tile(pairs, count, sides, coefs, inputs.source, True)
    loss = 0.0
    if measured:
        for i in range(count * NOISE):
            loss += weight[i // NOISE] * softplus(coefs[i])
    for i in range(0, TILE_SIZE, LANES):
        store(coefs, i, sigmoid(load(coefs, i)) * load(coefs, _WEIGHTS + i))
    step_tile(pairs, count, sides, sides, coefs, shift(coefs, _SCALES))
    return loss


@inlined
def negative_steps(
    inputs: Input,
    output: Output,
    batch: Batch,
    place: tuple[int, int, int],
    lr: float,
    scratch: NoiseScratch,
    loss_sums: Pointer,
    measured: bool,
) -> None:
    """Every `negative_step` of a batch. `place` is the block, the table and a random key."""
    block, table, counter = place
    coefs, noise, weight = row(scratch.coefs, 0), row(scratch.noise, 0), output.weight[block]
    for k in range(output.draws):
        advance_noise(output, block, table, counter + k * NOISE, noise)
        loss = negative_step(inputs, output, batch, noise, np.float32(lr * weight), coefs, measured)
        loss_sums[NOISE_LOSS] += weight * loss
    if measured:
        for i in range(batch[2]):
            loss_sums[NOISE_EXAMPLES] += batch[1][i]
