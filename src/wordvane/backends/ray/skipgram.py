"""Skip-gram and structured skip-gram on a cluster.

Every worker has the text and sorts all of a round's pairs, which costs less than trading them. The
output blocks travel, unless there is an output table for each position; then the inputs do.
"""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wordvane.backends.ray.relay import Relay, Stage, Table
from wordvane.backends.ray.worker import Rows
from wordvane.engine.job import Job
from wordvane.engine.negative import Input, Output
from wordvane.engine.runtime.simd import placed
from wordvane.engine.runtime.thread_pool import run_team
from wordvane.engine.schedule import Span
from wordvane.engine.trainers.skipgram import Net, Part, Square, Workshop, round_key, square_text

_NO_TABLE = np.empty((0, 0), np.float32)


class Order(NamedTuple):
    epoch: int
    span: Span  # of one round
    step: int  # the stage's first


class SplitSquare(Relay, Square):
    def __init__(
        self, job: Job, cluster: str, cores: int | None, say: Callable[[str], None]
    ) -> None:
        Square.__init__(self, job, 1)
        self.release()
        first, by_position = job.blocks.first, job.by_position
        tables = {
            "inputs": Table(self.inputs, first, by_position),
            "outputs": Table(self.outputs, first * job.tables, not by_position),
            "tally": Table(self.tally, np.arange(len(first)), not by_position),
            "sharing": Table(self.extras["sharing"], first, by_position),
        }
        self._examples_in_a_square = job.traffic.sum() * job.mean_contexts / self.rounds
        self._split(tables, cluster, cores, say)

    def _share(self, worker: int, size: int) -> "SquareShare":
        job = copy.copy(self.job)  # with all that it has worked out
        vars(job).update(ids=None, bounds=None)
        return SquareShare(job, self.pace, self._output._replace(table=_NO_TABLE), worker, size)

    def _examples(self, workers: int) -> Iterator[tuple[str, np.ndarray, range]]:
        yield "ids", self.job.ids, range(workers)
        yield "bounds", self.job.bounds, range(workers)

    def _stages(self, epoch: int, first: int, end: int, size: int) -> Iterator[Stage]:
        key, blocks = self.text.for_epoch(self.job.seed, epoch).key, self._blocks
        for index in range(first, end):
            mask, span = round_key(key, index) % blocks, self._span(epoch, index, index + 1)
            for step in range(0, blocks, size):
                reached = index + (step + size) / blocks
                yield Stage((step ^ mask) // size, Order(epoch, span, step), reached)


@dataclass
class SquareShare:
    job: Job
    pace: np.ndarray
    output: Output
    worker: int
    size: int

    def open(self, examples: dict[str, np.ndarray], cores: int) -> None:
        vars(self.job).update(examples)
        self.output = self.output._replace(alias=placed(self.output.alias, np.uint32))
        self._text, self._cores = square_text(self.job), cores
        self._workshop = Workshop(self.job, self._text, cores, self.size)
        sharing, tally = np.empty((0, 0), np.uint8), np.empty((0, 0))
        net = Net(Input.of(_NO_TABLE, self.pace), self.output, sharing, tally)
        self._run(Order(0, Span(0, 0, 0.0, 0.0, 0), 0), 0, net)  # compiles

    def train(self, order: Order, tables: dict[str, Rows], group: int) -> None:
        self._workshop.rest_on(tables["inputs"].first, tables["outputs"].first)
        whole = {name: rows.in_place() for name, rows in tables.items()}
        output = self.output._replace(table=whole["outputs"])
        net = Net(Input.of(whole["inputs"], self.pace), output, whole["sharing"], whole["tally"])
        block = (self.worker if self.job.by_position else group) * self.size
        self._run(order, block, net)

    def _run(self, order: Order, block: int, net: Net) -> None:
        text = self._text.for_epoch(self.job.seed, order.epoch)
        part = Part(order.step == 0, block, order.step, self.size)
        members = self._cores if part.sort else min(self._cores, self.size)
        run_team(
            lambda board, k: self._workshop.work(board, (k, members), text, order.span, part, net),
            members,
        )
