"""GloVe on a cluster. A worker keeps some word blocks with their cells, and the contexts move."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from wordvane.backends.ray.split_trainer import SplitTrainer, Stage, Table
from wordvane.backends.ray.worker import Rows
from wordvane.engine.losses.glove_weighting import FIELDS, GROUP, GloVeTables, Side
from wordvane.engine.sgd.block import Range, partner
from wordvane.engine.sgd.loss_sums import make_loss_sums
from wordvane.engine.trainers.glove import GloVeJob, GloVeKernels, run_steps
from wordvane.engine.trainers.glove_cells import Cells


class SplitGloVe(SplitTrainer):
    def __init__(self, job: GloVeJob, cores: int | None, say: Callable[[str], None]) -> None:
        self._job, self.rounds = job, len(job.cells.starts)
        tables = {
            name: Table(values, job.first, "context" in name)
            for name, values in job.state().items()
        }
        tables["loss_sums"] = Table(make_loss_sums(self.rounds), np.arange(self.rounds + 1), False)
        super().__init__(tables, GROUP * len(job.cells.rows), cores, say)

    def _share(self, worker: int, size: int) -> "GloVeShare":
        starts = self._job.cells.starts - self._job.cells.starts[worker * size, 0]
        return GloVeShare(starts, self._job.tables.growth, Range(worker * size, size))

    def _examples(self, workers: int) -> Iterator[tuple[str, np.ndarray, range]]:
        cells = self._job.cells
        for worker, starts in enumerate(np.split(cells.starts, workers)):
            yield "cells", cells.rows[starts[0, 0] : starts[-1, -1]], range(worker, worker + 1)

    def _stages(self, epoch: int, first: int, end: int, size: int) -> Iterator[Stage]:
        key = self._job.epoch_key(epoch)
        stages = groupby(range(first, end), lambda step: partner(0, step, key, self.rounds) // size)
        for shift, together in stages:
            steps = list(together)
            yield Stage(shift, (key, Range(steps[0], len(steps))), steps[-1] + 1)


@dataclass
class GloVeShare:
    starts: np.ndarray
    growth: np.float32
    blocks: Range

    def open(self, examples: dict[str, np.ndarray], cores: int) -> None:
        groups = examples.get("cells", np.empty(0, np.int32)).reshape(-1, FIELDS)
        self._cells, self._cores = Cells(groups, groups.view(np.float32), self.starts), cores
        empty = Side(*np.empty((2, 0, 0), np.float32))
        self._run((0, Range(0, 0)), empty, empty, make_loss_sums(0))  # compiles

    def train(self, order: tuple[int, Range], tables: dict[str, Rows], group: int) -> None:
        whole = {name: rows.in_place() for name, rows in tables.items()}
        words = Side(whole["words"], whole["word scalars"])
        contexts = Side(whole["contexts"], whole["context scalars"])
        self._run(order, words, contexts, whole["loss_sums"])

    def _run(self, order: tuple[int, Range], words: Side, contexts: Side, sums: np.ndarray) -> None:
        key, steps = order
        model = GloVeKernels(GloVeTables(words, contexts, self.growth), self._cells, key, sums)
        run_steps(model, steps, self.blocks, self._cores)
