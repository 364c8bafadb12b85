"""Negative sampling for contexts that predict a word.

A block's owner trains on the positions whose word is in the block, with noise from the same block,
so it moves its rows at once and needs no damping. Hidden vectors and their errors travel between
cores as float16.
"""

from typing import NamedTuple

import numpy as np

from wordvane.engine import negative
from wordvane.engine.hidden import Layer, lend, take_back
from wordvane.engine.job import Job
from wordvane.engine.losses.base import Errors, Turn
from wordvane.engine.negative import (
    Input,
    Output,
    advance_noise,
    attract,
    batch_size,
    repel_all,
)
from wordvane.engine.runtime.simd import SHORT, aligned, row
from wordvane.engine.sgd.sparse_gradients import Entries, Ledger, collect, make_entries
from wordvane.engine.tile import BATCH, NOISE

# Longer rounds are a little faster, but staler. That costs accuracy once a round's positions, their
# contexts and the rate multiply to more than this.
_ROUND_STEP, _SHORT_ROUND, _LONG_ROUND = 2500, 8192, 16384


class Scratch(NamedTuple):
    entries: Entries
    copies: np.ndarray  # of a batch's hidden vectors, which the steps move
    pairs: np.ndarray  # (copy, target) for a batch, then (position, target) for the next
    ones: np.ndarray
    steps: negative.Scratch


class Negative(NamedTuple):
    output: Output

    def score(self, layer: Layer, begin: int, end: int, turn: Turn, scratch: Scratch) -> None:
        pass

    def learn(self, layer: Layer, ledger: Ledger, turn: Turn, scratch: Scratch) -> None:
        pairs, ones, count = row(scratch.entries.places, 0), scratch.ones, 0
        left, right = row(layer.windows.left, 0), row(layer.windows.right, 0)
        for i in range(collect(ledger, turn.task, turn.chunks, scratch.entries)):
            target, t = pairs[2 * i], pairs[2 * i + 1]
            pairs[2 * count], pairs[2 * count + 1] = t, target
            count += left[t] + right[t] > 0
        inputs, output = Input(scratch.copies, ones, layer.hidden), self.output
        gain, stride = row(scratch.steps.gain, 0), batch_size(turn.rate)
        advance_noise(output, turn.task, 0, turn.key - NOISE, row(scratch.steps.noise, 0))
        for at in range(0, count, stride):
            size = min(stride, count - at)
            for i in range(size):
                this, ahead = row(scratch.entries.places, at + i), row(scratch.pairs, BATCH + i)
                lend(layer, this[0], this[4], row(scratch.copies, i))
                row(scratch.pairs, i)[1] = this[1]
                ahead[0], ahead[1] = this[2 * stride], this[2 * stride + 1]
            batch = row(scratch.pairs, 0), row(ones, 0), size
            measured = (turn.key + at // stride) & turn.unmeasured == 0
            attract(inputs, output, batch, np.float32(turn.rate), gain, turn.tally, measured)
            place = turn.task, 0, turn.key + at // stride * NOISE * output.draws
            repel_all(inputs, output, batch, place, turn.rate, scratch.steps, turn.tally, measured)
            for i in range(size):
                take_back(layer, pairs[2 * (at + i)], row(scratch.copies, i))

    def close(self, layer: Layer, turn: Turn) -> None:
        pass


class NegativeMaker:
    bytes_for_a_position = 0.0
    errors, numbers = Errors.IN_PLACE, SHORT

    def __init__(self, job: Job) -> None:
        self._job, fitting = job, int(_ROUND_STEP / (job.mean_contexts * job.lr))
        self.most_positions = min(max(fitting, _SHORT_ROUND), _LONG_ROUND)
        self._output = negative.make_output(job, job.blocks.shares(job.traffic))
        self.outputs, self.row_of = self._output.table, job.blocks.row_of
        self.extras: dict[str, np.ndarray] = {}
        self.blocks = len(job.blocks.first) - 1

    def make(self, chunks: int, room: int) -> Negative:
        self._positions = chunks * room
        return Negative(self._output)

    def scratch(self) -> Scratch:
        return Scratch(
            make_entries(self._positions),
            aligned(BATCH, self._job.hidden_width),
            np.c_[np.arange(2 * BATCH) % BATCH, np.zeros(2 * BATCH)].astype(np.uint32),
            np.ones(BATCH, np.float32),
            negative.make_scratch(),
        )
