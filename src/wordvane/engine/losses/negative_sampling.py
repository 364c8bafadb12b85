"""Negative sampling as an output layer. Its gradient is in `skipgram_gradient.py`.

The thread that owns a block trains on the examples whose target is in it, with noise from the same
block, weighted back to the whole distribution. So it moves output rows at once, with no clipping.
"""

import math
from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.blocks import Blocks, make_alias
from wordvane.engine.examples.vocabulary import noise_probs
from wordvane.engine.losses.base import Loss, OutputLayer
from wordvane.engine.losses.hidden_layer import HiddenLayer, copy_hidden, store_error
from wordvane.engine.losses.skipgram_gradient import (
    Input,
    NoiseScratch,
    Output,
    advance_noise,
    make_noise_scratch,
    negative_steps,
    positive_step,
)
from wordvane.engine.losses.tile import BATCH, NOISE
from wordvane.engine.runtime.simd import HALF, aligned_zeros, row
from wordvane.engine.sgd.learning_rate import crowded_output_scale, noise_batch_size
from wordvane.engine.sgd.minibatch import Task
from wordvane.engine.sgd.sparse_gradients import (
    Entries,
    SparseGradients,
    gather_block,
    make_entries,
)

# Larger minibatches are a little faster, but staler. That costs accuracy once their positions,
# a position's contexts and the learning rate multiply to more than _STALENESS.
_STALENESS, _SMALL_BATCH, _LARGE_BATCH = 2500, 8192, 16384


class NegativeSampling(Loss):
    default_negative, max_default_lr, is_cheap = 5, math.inf, True
    buffer_dtype = HALF  # which halves the traffic between cores

    def __init__(self, layer: OutputLayer) -> None:
        super().__init__(layer)
        self.outputs = aligned_zeros(len(layer.vocab) * layer.tables, layer.width)
        fitting = int(_STALENESS / (layer.mean_contexts * layer.lr))
        self.max_batch_size = min(max(fitting, _SMALL_BATCH), _LARGE_BATCH)

    def kernels(self, chunks: int, room: int) -> "NegativeKernels":
        vocab = self.layer.vocab
        shares = vocab.blocks.shares(vocab.traffic)
        return NegativeKernels(make_output(self.layer, self.outputs, vocab.blocks, shares))

    def scratch(self, chunks: int, room: int) -> "NegativeScratch":
        return NegativeScratch(
            entries=make_entries(chunks * room),
            copies=aligned_zeros(BATCH, self.layer.width),
            pairs=np.c_[np.arange(2 * BATCH) % BATCH, np.zeros(2 * BATCH)].astype(np.uint32),
            ones=np.ones(BATCH, np.float32),
            steps=make_noise_scratch(),
        )

    @classmethod
    def untrained_loss(cls, words: int, negative: int) -> float:
        return (1 + negative) * math.log(2)

    @classmethod
    def prior(cls, counts: np.ndarray, noise_exponent: float) -> np.ndarray:
        """A score estimates log(p(word | h) / noise(word)), up to a constant."""
        return noise_probs(np.maximum(counts, 1), noise_exponent)


def make_output(
    layer: OutputLayer, table: np.ndarray, blocks: Blocks, example_shares: np.ndarray | float
) -> Output:
    """`example_shares[b]` is the part of all examples that get their noise from block b."""
    noise, draws = layer.vocab.noise_probs, -(-layer.negative // NOISE)
    crowding = np.maximum(blocks.crowding(layer.vocab.traffic), blocks.crowding(noise))
    lr_scale = crowded_output_scale(crowding, layer.lr, NOISE)
    return Output(
        table=table,
        tables=layer.tables,
        lr_scale=lr_scale.astype(np.float32).repeat(layer.tables),
        first=blocks.first,
        alias=make_alias(blocks.by_row(noise), blocks.first),
        draws=draws,
        weight=blocks.shares(noise) / example_shares * layer.negative / (draws * NOISE),
    )


class NegativeScratch(NamedTuple):
    entries: Entries
    copies: np.ndarray  # of a batch's hidden vectors, which the steps move
    pairs: np.ndarray  # (copy, target) for a batch, then (position, target) for the next
    ones: np.ndarray
    steps: NoiseScratch


class NegativeKernels(NamedTuple):
    output: Output

    def score(
        self, layer: HiddenLayer, begin: int, end: int, task: Task, scratch: NegativeScratch
    ) -> None:
        pass

    def learn(
        self, layer: HiddenLayer, targets: SparseGradients, task: Task, scratch: NegativeScratch
    ) -> None:
        pairs, ones, count = row(scratch.entries.places, 0), scratch.ones, 0
        left, right = row(layer.windows.left, 0), row(layer.windows.right, 0)
        for i in range(gather_block(targets, task.number, task.chunks, scratch.entries)):
            target, t = pairs[2 * i], pairs[2 * i + 1]
            pairs[2 * count], pairs[2 * count + 1] = t, target
            count += left[t] + right[t] > 0
        inputs, output = Input(scratch.copies, ones, layer.hidden), self.output
        coefs, stride = row(scratch.steps.coefs, 0), noise_batch_size(task.lr, BATCH)
        lr, sums = task.lr, task.loss_sums
        advance_noise(output, task.number, 0, task.key - NOISE, row(scratch.steps.noise, 0))
        for at in range(0, count, stride):
            size = min(stride, count - at)
            for i in range(size):
                this, ahead = row(scratch.entries.places, at + i), row(scratch.pairs, BATCH + i)
                copy_hidden(layer, this[0], this[4], row(scratch.copies, i))
                row(scratch.pairs, i)[1] = this[1]
                ahead[0], ahead[1] = this[2 * stride], this[2 * stride + 1]
            batch = row(scratch.pairs, 0), row(ones, 0), size
            measured = (task.key + at // stride) & task.loss_mask == 0
            positive_step(inputs, output, batch, np.float32(lr), coefs, sums, measured)
            place = task.number, 0, task.key + at // stride * NOISE * output.draws
            negative_steps(inputs, output, batch, place, lr, scratch.steps, sums, measured)
            for i in range(size):
                store_error(layer, pairs[2 * (at + i)], row(scratch.copies, i))

    def close(self, layer: HiddenLayer, task: Task) -> None:
        pass
