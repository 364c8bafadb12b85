"""GloVe in minibatches, on the CPU's buckets. A round is one step of block SGD, as there."""

from typing import NamedTuple

import numpy as np
import torch
import triton

from wordvane.backends.cuda import glove_kernels, gpu
from wordvane.backends.cuda.fixed_point import OPTIONS, ROWS, make_sums
from wordvane.backends.cuda.trainer import CudaTrainer
from wordvane.engine.sgd.block import partner
from wordvane.engine.trainers.base import Watch
from wordvane.engine.trainers.glove import GloVeJob

# A common word moves only so far in a batch, so a pass needs this many however small it is.
LEAST_BATCHES = 256
_USUAL_BATCH = 65_536  # groups, or one for each word of a larger vocabulary
_TILE = glove_kernels.TILE.value


class DeviceSides(NamedTuple):
    """On the GPU. Each has the words' rows, and after them the contexts'."""

    table: torch.Tensor
    scalars: torch.Tensor
    sums: torch.Tensor
    totals: torch.Tensor


class CudaGloVeTrainer(CudaTrainer):
    """Rounds stay on the GPU while it has room, and the rest are sent again in each pass."""

    def __init__(self, job: GloVeJob) -> None:
        super().__init__()
        self._job, self.rounds, device = job, len(job.cells.starts), self.device
        (words, width), scalars = job.tables.words.vectors.shape, job.tables.words.scalars.shape[1]
        sizes = [sum(map(len, self._buckets(step))) for step in range(self.rounds)]
        self.batch = min(-(-sum(sizes) // LEAST_BATCHES), max(_USUAL_BATCH, words))
        for_a_row = 4 * (width + scalars) + 8 * (job.dim + glove_kernels.TOTALS.value)
        needed = 2 * words * for_a_row + max(sizes) * (job.cells.rows.strides[0] + 2)
        self._room = gpu.check_room(device, needed, words) // 2
        self._kept: dict[int, torch.Tensor] = {}
        with gpu.within_memory():
            self._on_gpu = ours = DeviceSides(
                table=torch.empty((2 * words, width), dtype=torch.float32, device=device),
                scalars=torch.empty((2 * words, scalars), dtype=torch.float32, device=device),
                sums=make_sums(2 * words, job.dim, device),
                totals=make_sums(2 * words, glove_kernels.TOTALS.value, device),
            )
        for name, side, first in (
            ("word", job.tables.words, 0),
            ("context", job.tables.contexts, words),
        ):
            self._mirror(f"{name}s", side.vectors, ours.table[first : first + words])
            self._mirror(f"{name} scalars", side.scalars, ours.scalars[first : first + words])

    def _queue(self, epoch: int, first: int, end: int, watch: Watch) -> None:
        if first == end:  # compile, on a group that has no weight and so moves nothing
            self.train(self._empty(1).zero_())
        for step in range(first, end):
            self.train(self._round(partner(0, step, self._job.epoch_key(epoch), self.rounds)))
            watch(step)

    def close(self) -> None:
        del self._kept, self._on_gpu
        super().close()

    def train(self, cells: torch.Tensor) -> None:
        """Queue a round's batches, each of which takes tiles from all over it."""
        ours, count = self._on_gpu, triton.cdiv(len(cells), _TILE)
        rows, width = ours.table.shape
        batches = min(triton.cdiv(len(cells), self.batch), count)
        losses, growth = ours.table.new_empty((count, 2)), float(self._job.tables.growth)
        apply_sums = glove_kernels.apply_sums[(triton.cdiv(rows, ROWS.value),)]
        for batch in range(batches):
            glove_kernels.accumulate[(triton.cdiv(count - batch, batches),)](
                *(*ours, cells, losses),
                *(rows // 2, len(cells), batch, batches, self._job.dim, width),
                **OPTIONS,
            )
            apply_sums(*ours, rows, growth, self._job.dim, width, **OPTIONS)
        self._add_losses(losses)

    def _buckets(self, step: int) -> list[np.ndarray]:
        """Those that the CPU trains at a step, under a mask of 0."""
        rows, starts = self._job.cells.rows, self._job.cells.starts
        partners = partner(np.arange(self.rounds), step, 0, self.rounds)
        return [rows[starts[b, p] : starts[b, p + 1]] for b, p in enumerate(partners)]

    def _empty(self, count: int) -> torch.Tensor:
        return self._on_gpu.table.new_empty(
            (count, self._job.cells.rows.shape[1]), dtype=torch.int32
        )

    def _round(self, step: int) -> torch.Tensor:
        if step in self._kept:
            return self._kept[step]
        buckets = self._buckets(step)
        sizes = [len(bucket) for bucket in buckets]
        cells = self._empty(sum(sizes))
        for part, bucket in zip(cells.split(sizes), buckets, strict=True):
            part.copy_(torch.from_numpy(bucket))
        if cells.nbytes <= self._room:
            self._kept[step], self._room = cells, self._room - cells.nbytes
        return cells
