"""Skip-gram and structured skip-gram on a cluster.

Every worker has the text and sorts all of a round's pairs, which costs less than trading them. The
output blocks move, unless there is an output table for each position; then the inputs do.
"""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordvane.backends.ray.split_trainer import SplitTrainer, Stage, Table
from wordvane.backends.ray.worker import Rows
from wordvane.engine.examples.job import Job
from wordvane.engine.losses.skipgram_gradient import Input, Output
from wordvane.engine.runtime.simd import aligned_copy
from wordvane.engine.sgd.block import Range, partner
from wordvane.engine.sgd.loss_sums import make_loss_sums
from wordvane.engine.trainers.skipgram import SkipGramRunner, SkipGramTrainer, round_key, round_text
from wordvane.engine.trainers.word2vec import Word2VecTables

_NO_TABLE = np.empty((0, 0), np.float32)


class Order(NamedTuple):
    epoch: int
    round: int
    step: int  # the stage's first


class SplitSkipGram(SplitTrainer):
    def __init__(
        self, tables: Word2VecTables, cores: int | None, say: Callable[[str], None]
    ) -> None:
        self._local, self._job = SkipGramTrainer(tables, 1), tables.job
        self._local.close()  # it only sets up the state
        job, self.rounds = tables.job, self._local.rounds
        first, inputs_move = job.vocab.blocks.first, job.by_position
        state = {
            "inputs": Table(tables.inputs, first, inputs_move),
            "outputs": Table(tables.loss.outputs, first * job.tables, not inputs_move),
            "groups": Table(self._local.groups, first, inputs_move),
            "loss_sums": Table(self._local.loss_sums, np.arange(len(first)), not inputs_move),
        }
        super().__init__(state, job.examples / self.rounds, cores, say)

    def _share(self, worker: int, size: int) -> "SkipGramShare":
        job = copy.copy(self._job)  # with its cached properties
        vars(job).update(ids=None, bounds=None)
        output = self._local.output._replace(table=_NO_TABLE)
        return SkipGramShare(job, self._local.tables.lr_scale, output, worker, size)

    def _examples(self, workers: int) -> Iterator[tuple[str, np.ndarray, range]]:
        yield "ids", self._job.ids, range(workers)
        yield "bounds", self._job.bounds, range(workers)

    def _stages(self, epoch: int, first: int, end: int, size: int) -> Iterator[Stage]:
        key, side = self._local.text.for_epoch(self._job.seed, epoch).key, self._blocks
        for index in range(first, end):
            for step in range(0, side, size):
                shift = partner(0, step, round_key(key, index), side) // size
                yield Stage(shift, Order(epoch, index, step), index + (step + size) / side)


@dataclass
class SkipGramShare:
    job: Job
    lr_scale: np.ndarray
    output: Output
    worker: int
    size: int

    def open(self, examples: dict[str, np.ndarray], cores: int) -> None:
        vars(self.job).update(examples)
        self.output = self.output._replace(alias=aligned_copy(self.output.alias, np.uint32))
        self._runner = SkipGramRunner(self.job, round_text(self.job), cores, self.size)
        inputs, groups = Input(_NO_TABLE, self.lr_scale, _NO_TABLE), np.empty((0, 0), np.uint8)
        model = self._runner.model(0, inputs, self.output, groups, make_loss_sums(0))
        self._runner.run(model, Range(0, 0))  # compiles

    def train(self, order: Order, tables: dict[str, Rows], group: int) -> None:
        # Kernels read a few pairs past a batch's end, so those must name rows that are here.
        here = tables["inputs"].first, tables["outputs"].first
        for scratch in self._runner.sgd.scratches:
            scratch.positives.pairs[:] = scratch.negatives.pairs[:] = here
        whole = {name: rows.in_place() for name, rows in tables.items()}
        inputs = Input(whole["inputs"], self.lr_scale, whole["inputs"])
        output = self.output._replace(table=whole["outputs"])
        model = self._runner.model(order.epoch, inputs, output, whole["groups"], whole["loss_sums"])
        block = (self.worker if self.job.by_position else group) * self.size
        self._runner.run(model, Range(order.round, 1), order.step, block)
