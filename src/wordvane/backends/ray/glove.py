"""GloVe on a cluster. A worker keeps some word blocks with their cells, and the contexts travel."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from wordvane.backends.ray.relay import Relay, Stage, Table
from wordvane.backends.ray.worker import Rows
from wordvane.engine.examples.blocks import Blocks
from wordvane.engine.examples.glove_cells import GROUP, Cells
from wordvane.engine.trainers.glove import GloVeTrainer, Net, Side, run_steps


class SplitGloVe(Relay, GloVeTrainer):
    def __init__(
        self,
        cells: Cells,
        blocks: Blocks,
        *more: object,
        cluster: str,
        cores: int | None,
        say: Callable[[str], None],
    ) -> None:
        GloVeTrainer.__init__(self, cells, blocks, *more)  # type: ignore[arg-type]
        by_block = np.arange(len(blocks.first))
        tables = {
            name: Table(values, by_block if name == "tally" else blocks.first, "context" in name)
            for name, values in GloVeTrainer.state(self).items()
        }
        self._examples_in_a_square = GROUP * len(cells.rows)
        self._split(tables, cluster, cores, say)

    def _share(self, worker: int, size: int) -> "GloVeShare":
        starts = self._cells.starts - self._cells.starts[worker * size, 0]
        return GloVeShare(starts, self._cells.rows.shape[1], self.net.growth, (worker * size, size))

    def _examples(self, workers: int) -> Iterator[tuple[str, np.ndarray, range]]:
        for worker, starts in enumerate(np.split(self._cells.starts, workers)):
            groups = self._cells.rows[starts[0, 0] : starts[-1, -1]]
            yield "cells", groups, range(worker, worker + 1)

    def _stages(self, epoch: int, first: int, end: int, size: int) -> Iterator[Stage]:
        for shift, together in groupby(self.steps(epoch, first, end), lambda step: step // size):
            steps = [int(step) for step in together]
            first += len(steps)
            yield Stage(int(shift), steps, first)


@dataclass
class GloVeShare:
    starts: np.ndarray
    fields: int
    growth: np.float32
    part: tuple[int, int]

    def open(self, examples: dict[str, np.ndarray], cores: int) -> None:
        groups = examples.get("cells", np.empty(0, np.int32)).reshape(-1, self.fields)
        self._cells = Cells(groups, groups.view(np.float32), self.starts)
        self._members = min(cores, self.part[1])
        empty = Side(*np.empty((2, 0, 0), np.float32))
        self._run([], Net(empty, empty, self.growth, np.empty((0, 0))))  # compiles

    def train(self, order: list[int], tables: dict[str, Rows], group: int) -> None:
        whole = {name: rows.in_place() for name, rows in tables.items()}
        words = Side(whole["words"], whole["word extras"])
        contexts = Side(whole["contexts"], whole["context extras"])
        self._run(order, Net(words, contexts, self.growth, whole["tally"]))

    def _run(self, steps: list[int], net: Net) -> None:
        run_steps(self._cells, np.array(steps, np.int64), self.part, net, self._members)
