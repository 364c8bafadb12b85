"""Skip-gram and CBOW with negative sampling, in minibatches of tiles."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
import triton

from wordvane.backends.cuda import card, tiles
from wordvane.backends.cuda.mirror import Mirror
from wordvane.backends.cuda.stream import BYTES_FOR_A_TOKEN, Round, Stream
from wordvane.backends.cuda.sums import OPTIONS, ROWS, make_sums
from wordvane.engine.examples.blocks import make_alias
from wordvane.engine.job import Hidden, Job
from wordvane.engine.runtime.rng import derive_key
from wordvane.engine.runtime.simd import aligned
from wordvane.engine.schedule import Schedule

# A common word moves only so far in a batch, so a run needs this many of them however short it is.
LEAST_BATCHES = 4000
# A batch's positions: enough to hide its two launches, and the look at every row's mass.
_USUAL_BATCH, _WORDS_FOR_A_POSITION = 16_384, 8
_MOST_SCORES = 2**24  # in a batch, by weight, so that one row's sums could hold them all
_LEAST_NOISE, _MOST_NOISE = 16, 256  # words for a tile, before its last part is filled up
_TILE = tiles.TILE.value


class Shape(NamedTuple):
    """How the work is cut. It follows from the job alone, never from the GPU."""

    batch: int  # tiles
    others: int  # output rows that one program scores a tile against
    parts: int  # programs for a tile
    noise: int  # words for a tile


class Net(NamedTuple):
    """On the GPU. The first four have the input rows, and after them the output rows."""

    table: torch.Tensor
    sums: torch.Tensor
    masses: torch.Tensor
    pace: torch.Tensor
    alias: torch.Tensor
    tally: torch.Tensor


def shape_for(job: Job) -> Shape:
    if job.hidden == Hidden.CENTER:
        others, targets, examples, size = 64, _TILE + 2 * job.window, job.mean_contexts, 1.0
    else:  # CBOW's common words lose more by being damped, so its batches are smaller
        others, targets, examples, size = 32, _TILE, 1.0, 0.5
    noise = min(max(job.negative * examples, _LEAST_NOISE), _MOST_NOISE)
    parts = math.ceil((targets + noise) / others)
    positions = size * min(
        job.traffic.sum() * job.epochs / LEAST_BATCHES,
        max(_USUAL_BATCH, len(job.counts) / _WORDS_FOR_A_POSITION),
        _MOST_SCORES / (job.most_contexts * (1 + job.negative)),
    )
    return Shape(math.ceil(positions / _TILE), others, parts, parts * others - targets)


def golden_stride(count: int) -> int:
    """Its multiples visit all of [0, count), and any run of them is evenly spread."""
    stride = round(count * 2 / (1 + math.sqrt(5)))
    while math.gcd(stride, count) != 1:
        stride += 1
    return stride


class Batches(Schedule):
    def __init__(self, job: Job) -> None:
        device, words = card.find_gpu(), len(job.counts)
        self.shape, self._stream = shape_for(job), Stream(job, device)
        for_a_token = BYTES_FOR_A_TOKEN + self.shape.parts
        for_a_word = 2 * (4 * job.width + 8 * job.dim + 12) + 32
        card.check_room(device, words * for_a_word + self._stream.most_tokens * for_a_token, words)
        self._mirror = Mirror()
        super().__init__(job, self._stream.text, owners=1, examples=0)
        self.rounds = self._stream.rounds
        self.outputs, self.output_row_of = aligned(words, job.width), job.blocks.row_of
        alias = make_alias(job.blocks.by_row(job.noise), np.array([0, words]))
        with card.within_memory():
            self._working = net = Net(
                table=torch.empty((2 * words, job.width), dtype=torch.float32, device=device),
                sums=make_sums(2 * words, job.dim, device),
                masses=make_sums(2 * words, 1, device),
                pace=torch.ones(2 * words, dtype=torch.float32, device=device),
                alias=torch.from_numpy(alias.astype(np.int64)).to(device),
                tally=torch.empty(self.tally.shape, dtype=torch.float64, device=device),
            )
        self._mirror.pair("inputs", self._inputs, net.table[:words])
        self._mirror.pair("outputs", self._outputs, net.table[words:])
        self._mirror.pair("pace", self.pace, net.pace[:words])
        self._mirror.pair("tally", self.tally, net.tally)

    @property
    def inputs(self) -> np.ndarray:
        self._mirror.fetch()
        return self._inputs

    @inputs.setter
    def inputs(self, table: np.ndarray) -> None:
        self._inputs = table

    @property
    def outputs(self) -> np.ndarray:
        self._mirror.fetch()
        return self._outputs

    @outputs.setter
    def outputs(self, table: np.ndarray) -> None:
        self._outputs = table

    def state(self) -> dict[str, np.ndarray]:
        return self._mirror.state()

    def run(self, epoch: int, first: int, end: int, watch: Callable[[float], object]) -> None:
        self._mirror.advance()
        with card.within_memory():
            if first == end:  # compile, on a word that has no context and so moves nothing
                lone = self._working.table.new_zeros((1, 3), dtype=torch.int32)
                self.train(Round(lone, 0.0, 0.0), epoch, derive_key())
            for index in range(first, end):
                text = self._stream.read(epoch, index)
                watch(index)
                self.train(text, epoch, derive_key(self.job.seed, "noise", epoch, index))

    def train(self, text: Round, epoch: int, key: int) -> None:
        """Queue a round's batches. Nothing here waits for the GPU."""
        job, net, shape, positions = self.job, self._working, self.shape, len(text.windows)
        if not positions:
            return
        words, count = len(job.counts), triton.cdiv(positions, _TILE)
        batches, stride = triton.cdiv(count, shape.batch), golden_stride(count)
        losses = net.table.new_empty((count, shape.parts, 2))
        sizes = job.dim, job.width
        form = *sizes, job.window, int(job.hidden), shape.others, job.negative / shape.noise
        settle = tiles.settle[(triton.cdiv(2 * words, ROWS.value),)]
        for batch in range(batches):
            first, end = count * batch // batches, count * (batch + 1) // batches
            done = epoch + text.begin + (text.end - text.begin) * (batch + 0.5) / batches
            tiles.learn[(end - first, shape.parts)](
                *(net.table, net.sums, net.masses, net.alias, text.windows, losses),
                *(words, positions, first, stride, key, *form),
                **OPTIONS,
            )
            rate = job.lr * (1 - done / job.epochs)
            settle(net.table, net.sums, net.masses, net.pace, 2 * words, rate, *sizes, **OPTIONS)
        net.tally[0, :2] += losses.sum(dim=(0, 1), dtype=torch.float64)

    def take_loss(self) -> float | None:
        return self._mirror.take_loss()

    def release(self) -> None:
        self._mirror.release()
        del self._stream
        super().release()
        torch.cuda.empty_cache()

    def _work(self, *_: Any) -> None:
        raise TypeError("no thread of the host takes part")
