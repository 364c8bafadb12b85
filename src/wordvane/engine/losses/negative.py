"""Negative sampling for contexts that predict a word.

A block's owner trains on the positions whose word is in the block, with noise from the same block,
so it moves its rows at once and needs no damping.
"""

from typing import NamedTuple

import numpy as np

from wordvane.engine import negative
from wordvane.engine.hidden import Layer
from wordvane.engine.job import Job
from wordvane.engine.ledger import Entries, Ledger, collect, make_entries
from wordvane.engine.losses.base import Turn
from wordvane.engine.negative import (
    BATCH,
    NOISE,
    Input,
    Output,
    advance_noise,
    attract,
    batch_size,
    repel_all,
)
from wordvane.engine.rowmath import copy_row
from wordvane.engine.simd import aligned, load, onward, prefetch_to_write, row, store


class Scratch(NamedTuple):
    entries: Entries
    moved: np.ndarray  # a batch's hidden vectors, which the steps move
    pairs: np.ndarray  # (row of `moved`, target) for this batch and the next
    ones: np.ndarray
    steps: negative.Scratch


class Negative(NamedTuple):
    output: Output

    def score(self, layer: Layer, begin: int, end: int, turn: Turn, scratch: Scratch) -> None:
        pass

    def learn(self, layer: Layer, ledger: Ledger, turn: Turn, scratch: Scratch) -> None:
        places, pairs, count = row(scratch.entries.places, 0), row(scratch.pairs, 0), 0
        left, right = row(layer.windows.left, 0), row(layer.windows.right, 0)
        for i in range(collect(ledger, turn.task, turn.chunks, scratch.entries)):
            t = places[2 * i + 1]
            places[2 * count], places[2 * count + 1] = places[2 * i], t
            count += left[t] + right[t] > 0
        output, moved, width = self.output, scratch.moved, scratch.moved.shape[1]
        inputs, gain = Input(moved, scratch.ones), row(scratch.steps.gain, 0)
        advance_noise(output, turn.task, 0, turn.key - NOISE, row(scratch.steps.noise, 0))
        stride = batch_size(turn.rate)
        for at in range(0, count, stride):
            size = min(stride, count - at)
            for i in range(2 * BATCH):
                pairs[2 * i + 1] = places[2 * (at + i)]
            for i in range(size):
                copy_row(row(moved, i), row(layer.hidden, places[2 * (at + i) + 1]), width)
            batch = pairs, row(scratch.ones, 0), size
            measured = (turn.key + at // stride) & turn.unmeasured == 0
            attract(inputs, output, batch, np.float32(turn.rate), gain, turn.tally, measured)
            place = turn.task, 0, turn.key + at // stride * NOISE * output.draws
            repel_all(inputs, output, batch, place, turn.rate, scratch.steps, turn.tally, measured)
            for i in range(size):
                after, hidden = row(moved, i), row(layer.hidden, places[2 * (at + i) + 1])
                ahead = row(layer.hidden, places[2 * (at + BATCH + i) + 1])
                j = 0
                while j < width:
                    prefetch_to_write(ahead, j)
                    store(hidden, j, load(after, j) - load(hidden, j))
                    j = onward(j)


class NegativeMaker:
    bytes_for_a_position, errors_in_place = 0.0, True

    def __init__(self, job: Job) -> None:
        self._job = job
        self._output = negative.make_output(job, job.blocks.shares(job.traffic))
        self.outputs, self.row_of = self._output.table, job.blocks.row_of
        self.extras: dict[str, np.ndarray] = {}
        self.blocks = len(job.blocks.first) - 1

    def make(self, chunks: int, room: int) -> Negative:
        self._positions = chunks * room
        return Negative(self._output)

    def scratch(self) -> Scratch:
        pairs = np.zeros((2 * BATCH + 4, 2), np.uint32)
        pairs[:, 0] = np.arange(len(pairs)) % BATCH
        return Scratch(
            make_entries(self._positions),
            aligned(BATCH, self._job.hidden_width),
            pairs,
            np.ones(32, np.float32),
            negative.make_scratch(),
        )
