"""GloVe in minibatches, on the CPU's cells. A round is one step of their square, as there."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
import triton

from wordvane.backends.cuda import card, groups
from wordvane.backends.cuda.mirror import Mirror
from wordvane.backends.cuda.sums import OPTIONS, ROWS, make_sums
from wordvane.engine.examples.blocks import Blocks
from wordvane.engine.examples.glove_cells import Cells
from wordvane.engine.trainers.glove import GloVeTrainer, Net

# A common word moves only so far in a batch, so a pass needs this many however small it is.
LEAST_BATCHES = 256
_USUAL_BATCH = 65_536  # groups, or one for each word of a larger vocabulary
_TILE = groups.TILE.value


class Tables(NamedTuple):
    """On the GPU. The first four have the words' rows, and after them the contexts'."""

    table: torch.Tensor
    extras: torch.Tensor
    sums: torch.Tensor
    totals: torch.Tensor
    tally: torch.Tensor


class GloVeBatches(GloVeTrainer):
    """Rounds stay on the GPU while it has room, and the rest are sent again in each pass."""

    def __init__(
        self,
        cells: Cells,
        blocks: Blocks,
        dim: int,
        rates: tuple[float, float],
        seed: int,
        threads: int,
    ) -> None:
        device, words, self._mirror = card.find_gpu(), len(blocks.row_of), Mirror()
        super().__init__(cells, blocks, dim, rates, seed, threads)
        net, self._dim = self._net, dim
        width, extras = net.words.vectors.shape[1], net.words.extras.shape[1]
        sizes = [sum(map(len, self._buckets(step))) for step in range(self.rounds)]
        self.batch = min(-(-sum(sizes) // LEAST_BATCHES), max(_USUAL_BATCH, words))
        for_a_row = 4 * (width + extras) + 8 * (dim + groups.TOTALS.value)
        needed = 2 * words * for_a_row + max(sizes) * (cells.rows.strides[0] + 2)
        self._room = card.check_room(device, needed, words) // 2
        self._kept: dict[int, torch.Tensor] = {}
        with card.within_memory():
            self._tables = ours = Tables(
                table=torch.empty((2 * words, width), dtype=torch.float32, device=device),
                extras=torch.empty((2 * words, extras), dtype=torch.float32, device=device),
                sums=make_sums(2 * words, dim, device),
                totals=make_sums(2 * words, groups.TOTALS.value, device),
                tally=torch.empty(net.tally.shape, dtype=torch.float64, device=device),
            )
        for name, side, first in (("word", net.words, 0), ("context", net.contexts, words)):
            self._mirror.pair(f"{name}s", side.vectors, ours.table[first : first + words])
            self._mirror.pair(f"{name} extras", side.extras, ours.extras[first : first + words])
        self._mirror.pair("tally", net.tally, ours.tally)

    @property
    def net(self) -> Net:
        self._mirror.fetch()
        return self._net

    @net.setter
    def net(self, net: Net) -> None:
        self._net = net

    def state(self) -> dict[str, np.ndarray]:
        return self._mirror.state()

    def take_loss(self) -> float | None:
        return self._mirror.take_loss()

    def run(self, epoch: int, first: int, end: int, watch: Callable[[float], object]) -> None:
        self._mirror.advance()
        with card.within_memory():
            if first == end:  # compile, on a group that has no weight and so moves nothing
                self.train(self._empty(1).zero_())
            for index, step in enumerate(self.steps(epoch, first, end).tolist(), first):
                self.train(self._round(step))
                watch(index)

    def train(self, cells: torch.Tensor) -> None:
        """Queue a round's batches, each of which takes tiles from all over it."""
        ours, count = self._tables, triton.cdiv(len(cells), _TILE)
        rows, width = ours.table.shape
        batches = min(triton.cdiv(len(cells), self.batch), count)
        losses, growth = ours.table.new_empty((count, 2)), float(self._net.growth)
        settle = groups.settle[(triton.cdiv(rows, ROWS.value),)]
        for batch in range(batches):
            groups.learn[(triton.cdiv(count - batch, batches),)](
                *(*ours[:4], cells, losses),
                *(rows // 2, len(cells), batch, batches, self._dim, width),
                **OPTIONS,
            )
            settle(*ours[:4], rows, growth, self._dim, width, **OPTIONS)
        ours.tally[0, :2] += losses.sum(dim=0, dtype=torch.float64)

    def _buckets(self, step: int) -> list[np.ndarray]:
        rows, starts = self._cells.rows, self._cells.starts
        return [rows[starts[b, b ^ step] : starts[b, (b ^ step) + 1]] for b in range(self.rounds)]

    def _empty(self, count: int) -> torch.Tensor:
        return self._tables.table.new_empty((count, self._cells.rows.shape[1]), dtype=torch.int32)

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
