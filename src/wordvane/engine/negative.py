"""The negative-sampling loss, -log σ(h·target) - Σ log σ(-h·noise), and its gradient steps.

`attract` is the first term and `repel` the second. Each scores a batch, then moves its rows,
and meanwhile prefetches those of the batch that follows it in `pairs`.
"""

from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.blocks import make_alias
from wordvane.engine.job import Job
from wordvane.engine.runtime.activations import sigmoid, softplus
from wordvane.engine.runtime.rng import draw, prefetch_draw
from wordvane.engine.runtime.simd import (
    IN_A_LINE,
    LANES,
    Pointer,
    aligned,
    fma,
    load,
    onward,
    prefetch,
    prefetch_to_write,
    row,
    shift,
    splat,
    store,
    store_sums,
)
from wordvane.engine.tile import BATCH, CELLS, NOISE, score_tile, step_tile
from wordvane.system.jit import inlined

# A noise row takes a whole batch's steps at once, which overshoots if their rates sum to more.
_BATCH_RATE = 0.8
# A row that crowds its block takes many stale steps at once, so its own rate is capped.
_CROWDED_RATE, _RATE_TIMES_CROWDING = 0.025, 0.0003

# The parts of a thread's `gain` array, after the scores.
_WEIGHTS, _PACES, _GAIN_SIZE = 96, 192, 224


class Input(NamedTuple):
    table: np.ndarray
    pace: np.ndarray  # by row: the part of the learning rate that it takes
    source: np.ndarray  # from which the next batch's rows are prefetched

    @classmethod
    def of(cls, table: np.ndarray, pace: np.ndarray) -> "Input":
        """For a table whose rows are moved where they are."""
        return cls(table, pace, table)


class Output(NamedTuple):
    """The output table, and the noise that is drawn from each of its blocks."""

    table: np.ndarray
    tables: int
    pace: np.ndarray
    first: np.ndarray
    alias: np.ndarray
    draws: int  # of NOISE words, for each example
    weight: np.ndarray  # by block: what a noise word counts for


class Scratch(NamedTuple):
    gain: np.ndarray
    noise: np.ndarray  # this draw's rows, then the next draw's


def make_output(job: Job, example_shares: np.ndarray) -> Output:
    """`example_shares[b]` is the part of all examples that meet noise from block b."""
    blocks, draws = job.blocks, -(-job.negative // NOISE)
    crowding = np.maximum(blocks.crowding(job.traffic), blocks.crowding(job.noise))
    fastest = np.maximum(_RATE_TIMES_CROWDING / np.maximum(crowding, 1e-9), _CROWDED_RATE)
    fastest /= np.maximum(1, NOISE * crowding)  # it is in one draw that many times
    weight = blocks.shares(job.noise) / example_shares * job.negative / (draws * NOISE)
    return Output(
        table=aligned(len(job.counts) * job.tables, job.hidden_width),
        tables=job.tables,
        pace=np.minimum(1, fastest / job.lr).astype(np.float32).repeat(job.tables),
        first=blocks.first,
        alias=make_alias(blocks.by_row(job.noise), blocks.first),
        draws=draws,
        weight=weight,
    )


def make_scratch() -> Scratch:
    return Scratch(aligned(_GAIN_SIZE), np.zeros(64, np.int64))


@inlined
def batch_size(rate: float) -> int:
    """How many hidden vectors may share a draw, when each steps at this rate."""
    return max(1, 2 * int(min(BATCH, _BATCH_RATE / rate) / 2))


@inlined
def advance_noise(output: Output, block: int, table: int, counter: int, noise: Pointer) -> None:
    """Take up the draw that was made ahead, and make the next from counter..counter + NOISE."""
    first, size = output.first[block], output.first[block + 1] - output.first[block]
    for k in range(NOISE):
        noise[k] = noise[NOISE + k]
        noise[NOISE + k] = draw(output.alias, first, size, counter + k) * output.tables + table
        prefetch(row(output.pace, noise[NOISE + k]), 0)
        prefetch_draw(output.alias, first, size, counter + NOISE + k)


@inlined
def attract(
    inputs: Input,
    output: Output,
    batch: tuple[Pointer, Pointer, int],
    rate: float,
    gain: Pointer,
    tally: Pointer,
    measured: bool,
) -> None:
    """Step on -weight[i] log σ(hidden[pairs[2i]] · table[pairs[2i + 1]]) for i < count."""
    pairs, weight, count = batch
    hidden, table, width = inputs.table, output.table, output.table.shape[1]
    for i in range(0, 2 * count, 8):  # reads up to three pairs too many, and uses none of them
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
            for _ in range(IN_A_LINE):
                if j < width:
                    s0, s1 = fma(load(h0, j), load(y0, j), s0), fma(load(h1, j), load(y1, j), s1)
                    s2, s3 = fma(load(h2, j), load(y2, j), s2), fma(load(h3, j), load(y3, j), s3)
                    j = onward(j)
        store_sums(gain, i >> 1, (s0, s1, s2, s3))
    if measured:
        for i in range(count):
            tally[0] += weight[i] * softplus(-gain[i])
            tally[1] += weight[i]
    for i in range(0, BATCH, LANES):
        store(gain, i, (splat(1.0) - sigmoid(load(gain, i))) * (splat(rate) * load(weight, i)))
    for i in range(count):
        h, y = row(hidden, pairs[2 * i]), row(table, pairs[2 * i + 1])
        next_h = row(inputs.source, pairs[2 * (BATCH + i)])
        prefetch(row(inputs.pace, pairs[2 * (BATCH + i)]), 0)
        prefetch(row(output.pace, pairs[2 * (BATCH + i) + 1]), 0)
        to_h = splat(gain[i] * row(inputs.pace, pairs[2 * i])[0])
        to_y = splat(gain[i] * row(output.pace, pairs[2 * i + 1])[0])
        j = 0
        while j < width:
            prefetch_to_write(next_h, j)
            for _ in range(IN_A_LINE):
                if j < width:
                    old_h, old_y = load(h, j), load(y, j)
                    store(h, j, fma(to_h, old_y, old_h))
                    store(y, j, fma(to_y, old_h, old_y))
                    j = onward(j)


@inlined
def repel(
    inputs: Input,
    output: Output,
    batch: tuple[Pointer, Pointer, int],
    noise: Pointer,
    rate: float,
    gain: Pointer,
    measured: bool,
) -> float:
    """Step on -weight[i] log σ(-hidden[pairs[2i]] · table[noise[k]]) for i < count, k < NOISE.

    Gives that loss if it is `measured`.
    """
    pairs, weight, count = batch
    sides = inputs.table, output.table, noise
    for i in range(count):
        store(gain, _WEIGHTS + i * NOISE, splat(-rate * weight[i]))
        gain[_PACES + NOISE + i] = row(inputs.pace, pairs[2 * i])[0]
        prefetch(row(inputs.pace, pairs[2 * (BATCH + i)]), 0)
    for k in range(NOISE):
        gain[_PACES + k] = row(output.pace, noise[k])[0]
    score_tile(pairs, count, sides, gain, inputs.source, True)
    loss = 0.0
    if measured:
        for i in range(count * NOISE):
            loss += weight[i // NOISE] * softplus(gain[i])
    for i in range(0, CELLS, LANES):
        store(gain, i, sigmoid(load(gain, i)) * load(gain, _WEIGHTS + i))
    step_tile(pairs, count, sides, sides, gain, shift(gain, _PACES))
    return loss


@inlined
def repel_all(
    inputs: Input,
    output: Output,
    batch: tuple[Pointer, Pointer, int],
    place: tuple[int, int, int],
    rate: float,
    scratch: Scratch,
    tally: Pointer,
    measured: bool,
) -> None:
    """Meet all the noise of a batch. `place` is the block, the table and a counter to draw by."""
    block, table, counter = place
    gain, noise, weight = row(scratch.gain, 0), row(scratch.noise, 0), output.weight[block]
    for k in range(output.draws):
        advance_noise(output, block, table, counter + k * NOISE, noise)
        loss = repel(inputs, output, batch, noise, np.float32(rate * weight), gain, measured)
        tally[2] += weight * loss
    if measured:
        for i in range(batch[2]):
            tally[3] += batch[1][i]
