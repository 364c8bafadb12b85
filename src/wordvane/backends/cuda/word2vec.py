"""Skip-gram and CBOW with negative sampling, in minibatches of tiles."""

import math
from typing import NamedTuple

import numpy as np
import torch
import triton

from wordvane.backends.cuda import gpu, word2vec_kernels
from wordvane.backends.cuda.fixed_point import OPTIONS, ROWS, make_sums
from wordvane.backends.cuda.stream import BYTES_FOR_A_TOKEN, Round, Stream
from wordvane.backends.cuda.trainer import CudaTrainer
from wordvane.engine.examples.blocks import make_alias
from wordvane.engine.examples.job import Hidden, Job
from wordvane.engine.runtime.rng import derive_key
from wordvane.engine.sgd.learning_rate import linear_decay
from wordvane.engine.trainers.base import Watch
from wordvane.engine.trainers.word2vec import Word2VecTables

# A common word moves only so far in a batch, so a run needs this many of them however short it is.
LEAST_BATCHES = 4000
# A batch's positions: enough to hide its two launches, and the look at every row's curvature.
_USUAL_BATCH, _WORDS_FOR_A_POSITION = 16_384, 8
_MOST_SCORES = 2**24  # in a batch, by weight, so that one row's sums could hold them all
_LEAST_NOISE, _MOST_NOISE = 16, 256  # words for a tile, before its last part is filled up
_TILE = word2vec_kernels.TILE.value


class Shape(NamedTuple):
    """How the work is cut. It follows from the job alone, never from the GPU."""

    batch: int  # tiles
    others: int  # output rows that one program scores a tile against
    parts: int  # programs for a tile
    noise: int  # words for a tile


class DeviceTables(NamedTuple):
    """On the GPU. The first four have the input rows, and after them the output rows."""

    table: torch.Tensor
    sums: torch.Tensor
    curvatures: torch.Tensor
    lr_scale: torch.Tensor
    alias: torch.Tensor


def shape_for(job: Job) -> Shape:
    if job.hidden == Hidden.CENTER:
        others, targets, examples, size = 64, _TILE + 2 * job.window, job.mean_contexts, 1.0
    else:  # CBOW's common words lose more by being clipped, so its batches are smaller
        others, targets, examples, size = 32, _TILE, 1.0, 0.5
    noise = min(max(job.negative * examples, _LEAST_NOISE), _MOST_NOISE)
    parts = math.ceil((targets + noise) / others)
    positions = size * min(
        job.vocab.traffic.sum() * job.epochs / LEAST_BATCHES,
        max(_USUAL_BATCH, len(job.vocab) / _WORDS_FOR_A_POSITION),
        _MOST_SCORES / (job.most_contexts * (1 + job.negative)),
    )
    return Shape(math.ceil(positions / _TILE), others, parts, parts * others - targets)


def golden_stride(count: int) -> int:
    """Its multiples visit all of [0, count), and any run of them is evenly spread."""
    stride = round(count * 2 / (1 + math.sqrt(5)))
    while math.gcd(stride, count) != 1:
        stride += 1
    return stride


class CudaWord2VecTrainer(CudaTrainer):
    def __init__(self, tables: Word2VecTables) -> None:
        super().__init__()
        self.tables, job, device = tables, tables.job, self.device
        self.shape, self._stream = shape_for(job), Stream(job, device)
        self.rounds, words = self._stream.rounds, len(job.vocab)
        for_a_token = BYTES_FOR_A_TOKEN + self.shape.parts
        for_a_word = 2 * (4 * job.width + 8 * job.dim + 12) + 32
        gpu.check_room(device, words * for_a_word + self._stream.most_tokens * for_a_token, words)
        alias = make_alias(job.vocab.blocks.by_row(job.vocab.noise_probs), np.array([0, words]))
        with gpu.within_memory():
            self._on_gpu = ours = DeviceTables(
                table=torch.empty((2 * words, job.width), dtype=torch.float32, device=device),
                sums=make_sums(2 * words, job.dim, device),
                curvatures=make_sums(2 * words, 1, device),
                lr_scale=torch.ones(2 * words, dtype=torch.float32, device=device),
                alias=torch.from_numpy(alias.astype(np.int64)).to(device),
            )
        self._mirror("inputs", tables.inputs, ours.table[:words])
        self._mirror("outputs", tables.loss.outputs, ours.table[words:])
        self._mirror("lr_scale", tables.lr_scale, ours.lr_scale[:words])

    def _queue(self, epoch: int, first: int, end: int, watch: Watch) -> None:
        if first == end:  # compile, on a word that has no context and so moves nothing
            lone = self._on_gpu.table.new_zeros((1, 3), dtype=torch.int32)
            self.train(Round(lone, 0.0, 0.0), epoch, derive_key())
        for index in range(first, end):
            text = self._stream.read(epoch, index)
            watch(index)
            self.train(text, epoch, derive_key(self.tables.job.seed, "noise", epoch, index))

    def train(self, text: Round, epoch: int, key: int) -> None:
        """Queue a round's batches. Nothing here waits for the GPU."""
        job, shape, positions = self.tables.job, self.shape, len(text.windows)
        if not positions:
            return
        table, sums, curvatures, lr_scale, alias = self._on_gpu
        words, count = len(job.vocab), triton.cdiv(positions, _TILE)
        batches, stride = triton.cdiv(count, shape.batch), golden_stride(count)
        losses, decay = (
            table.new_empty((count, shape.parts, 2)),
            linear_decay(job.lr, job.epochs, 1, epoch),
        )
        sizes = job.dim, job.width
        form = *sizes, job.window, int(job.hidden), shape.others, job.negative / shape.noise
        apply_sums = word2vec_kernels.apply_sums[(triton.cdiv(2 * words, ROWS.value),)]
        for batch in range(batches):
            first, end = count * batch // batches, count * (batch + 1) // batches
            word2vec_kernels.accumulate[(end - first, shape.parts)](
                *(table, sums, curvatures, alias, text.windows, losses),
                *(words, positions, first, stride, key, *form),
                **OPTIONS,
            )
            lr = decay.at(text.begin + (text.end - text.begin) * (batch + 0.5) / batches)
            apply_sums(table, sums, curvatures, lr_scale, 2 * words, lr, *sizes, **OPTIONS)
        self._add_losses(losses)

    def close(self) -> None:
        del self._stream, self._on_gpu
        super().close()
