"""A trainer that hands its blocks to workers on a cluster.

The blocks of each table form as many groups as there are workers. Worker w keeps group w of one
table. The steps of block SGD fall into stages, in each of which it meets the other table's group
w ^ shift. So that table's groups move between stages, and no two workers hold the same row.

This process keeps the tables as they were at a recent round. If a worker is lost, new workers
start from those. They may be fewer, which changes no bit.
"""

import math
import pickle
import time
import warnings
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import ray

from wordvane.backends.ray.worker import Rows, Share, Worker
from wordvane.distributed.machines import WORKER_FAILURES, fetch, find_places, lost_too_often
from wordvane.engine.trainers.base import Trainer, Watch
from wordvane.errors import WordvaneWarning
from wordvane.system.mapped import pieces

SECONDS_BETWEEN_COPIES = 15.0
_WORK_FOR_A_COPY = 30  # copying takes a thirtieth of the time at most
_MOST_FAILURES = 5  # in a row, with no copy between them
_STAGES_AHEAD = 4  # that the workers know of, so that none waits for orders
# W workers visit the buckets in W² tasks, each of which costs Ray a millisecond or two. So beyond a
# few workers, there are only as many as leave each task this many examples.
_FEW_WORKERS, _EXAMPLES_IN_A_TASK = 4, 200_000


class Table(NamedTuple):
    values: np.ndarray
    first: np.ndarray  # block b is the rows [first[b], first[b + 1])
    moves: bool


class Stage(NamedTuple):
    shift: int
    order: Any  # for `Share.train`
    reached: float  # the round, once the stage is done


class SplitTrainer(Trainer):
    """Runs within a connection to the cluster.

    Args:
        tables: The whole state, with the losses in "loss_sums".
        examples: About how many there are in all the buckets at once.
        cores: The most for each worker.
    """

    def __init__(
        self,
        tables: dict[str, Table],
        examples: float,
        cores: int | None,
        say: Callable[[str], None],
    ) -> None:
        self._tables, self._examples_in_buckets, self._cores, self._say = (
            tables,
            examples,
            cores,
            say,
        )
        self.loss_sums, self._blocks = tables["loss_sums"].values, len(tables["loss_sums"].values)
        self._workers: list[Any] = []
        self._epoch = self._copied = self._reached = self._failures = 0
        self._copy_due = time.monotonic() + SECONDS_BETWEEN_COPIES

    @abstractmethod
    def _share(self, worker: int, size: int) -> Share:
        """For a worker whose group has `size` blocks."""

    @abstractmethod
    def _examples(self, workers: int) -> Iterator[tuple[str, np.ndarray, range]]:
        """What is trained on: each array with its name, and the workers that need it."""

    @abstractmethod
    def _stages(self, epoch: int, first: int, end: int, size: int) -> Iterator[Stage]: ...

    def run(self, epoch: int, first: int, end: int, watch: Watch) -> None:
        if self._copied == self._reached:
            self._epoch, self._copied, self._reached = epoch, first, first
        self._reach(end, end == self.rounds or time.monotonic() > self._copy_due, watch)

    def sync(self) -> None:
        if self._copied != self._reached:
            self._reach(self._reached, True, lambda _: None)

    def state(self) -> dict[str, np.ndarray]:
        self.sync()
        return {name: table.values for name, table in self._tables.items()}

    def _reach(self, end: int, copy: bool, watch: Watch) -> None:
        while True:
            try:
                if not self._workers:
                    self._start_workers()
                elif self._reached == 0:
                    self._scatter(["loss_sums"])  # it was emptied here
                self._run_stages(end, watch)
                return self._gather() if copy else None
            except WORKER_FAILURES as error:
                self.close()
                self._reached, self._failures = self._copied, self._failures + 1
                if self._failures == _MOST_FAILURES:
                    raise lost_too_often(error) from error
                done = self._copied / self.rounds
                message = f"A worker was lost; going on from {done:.0%} of epoch {self._epoch + 1}."
                warnings.warn(message, WordvaneWarning, stacklevel=1)

    def _start_workers(self) -> None:
        places = find_places(self._cores)
        most = max(_FEW_WORKERS, math.isqrt(int(self._examples_in_buckets / _EXAMPLES_IN_A_TASK)))
        count = 1 << min(len(places), self._blocks, most).bit_length() - 1
        places, self._size, self._shift = places[:count], self._blocks // count, 0
        cores = min(places[-1].cores, self._blocks)  # all wait for the slowest
        self._say(f"Workers: {count}, with {cores} {'core' if cores == 1 else 'cores'} each.")
        self._workers = [Worker.options(**p.options(cores)).remote() for p in places]  # type: ignore[attr-defined]
        for name, values, receivers in self._examples(count):
            self._send(name, values, [self._workers[receiver] for receiver in receivers])
        opened = [
            worker.open.remote(pickle.dumps(self._share(w, self._size), protocol=4), cores)
            for w, worker in enumerate(self._workers)
        ]
        self._scatter(list(self._tables))
        fetch(opened)

    def close(self) -> None:
        workers, self._workers = self._workers, []
        for worker in workers if ray.is_initialized() else ():
            ray.kill(worker)

    @staticmethod
    def _send(name: str, values: np.ndarray, workers: list[Any]) -> None:
        for piece in pieces(values.reshape(-1)):
            sent = ray.put(piece)
            fetch([worker.append.remote(name, sent) for worker in workers])

    def _scatter(self, names: list[str]) -> None:
        def rows(table: Table, worker: int) -> Rows:
            group = worker ^ self._shift if table.moves else worker
            first, end = table.first[group * self._size :: self._size][:2].tolist()
            return Rows(first, table.values[first:end])

        fetch(
            [
                worker.take.remote({name: rows(self._tables[name], w) for name in names})
                for w, worker in enumerate(self._workers)
            ]
        )

    def _run_stages(self, end: int, watch: Watch) -> None:
        """A worker does its tasks in order, and Ray brings it the rows that one needs."""
        names = [name for name, table in self._tables.items() if table.moves]
        stages = self._stages(self._epoch, self._reached, end, self._size)
        ordered: deque[tuple[list[Any], float]] = deque()
        given: list[Any] = []
        for stage, following in pairwise(chain(stages, [None])):
            assert stage
            if not given and stage.shift != self._shift:
                given = [worker.give.remote(names) for worker in self._workers]
            leaving = names if following and following.shift != stage.shift else []
            given, done = self._submit(stage, given, leaving)
            ordered.append((done, stage.reached))
            while len(ordered) > (_STAGES_AHEAD if following else 0):
                done, reached = ordered.popleft()
                fetch(done)
                watch(reached)
        self._reached = end

    def _submit(self, stage: Stage, given: list[Any], leaving: list[str]) -> tuple[list[Any], ...]:
        """What each worker will give up after the stage, and its word that it is done."""
        swap, self._shift = stage.shift ^ self._shift, stage.shift
        results = [
            worker.train.remote(
                stage.order, w ^ stage.shift, given[w ^ swap] if swap else {}, leaving
            )
            for w, worker in enumerate(self._workers)
        ]
        return tuple(map(list, zip(*results, strict=True)))

    def _gather(self) -> None:
        began = time.monotonic()
        # All are fetched before any is used, since a worker may die meanwhile.
        for part in fetch([worker.give.remote(list(self._tables)) for worker in self._workers]):
            for name, (first, values) in part.items():
                self._tables[name].values[first : first + len(values)] = values
        self._copied, self._failures, now = self._reached, 0, time.monotonic()
        self._copy_due = now + max(SECONDS_BETWEEN_COPIES, _WORK_FOR_A_COPY * (now - began))
