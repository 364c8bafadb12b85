"""One run on the square of blocks, split between workers.

The blocks of each side form as many groups as there are workers. Worker w keeps group w of one
side. The square's steps fall into stages, in each of which it meets the other side's group
w ^ shift. So that side's groups change hands between stages, and no two workers hold the same row.

This process keeps the tables as they were at a recent round. If a worker is lost, a new team starts
from those. It may be smaller, which changes no bit.
"""

import math
import pickle
import time
import warnings
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import ray

from wordvane.backends.ray.worker import Rows, Share, Worker
from wordvane.distributed.machines import LOSSES, fetch, find_places, lost_too_often
from wordvane.distributed.session import connection
from wordvane.errors import WordvaneWarning
from wordvane.system.mapped import pieces

SECONDS_BETWEEN_COPIES = 15.0
_WORK_FOR_A_COPY = 30  # copying takes a thirtieth of the time at most
_MOST_LOSSES = 5  # in a row, with no copy between them
_STAGES_AHEAD = 4  # that the workers know of, so that none waits for orders
# W workers take the square in W² tasks, each of which costs Ray a millisecond or two. So beyond a
# few workers, there are only as many as leave each task this many examples.
_FEW_WORKERS, _EXAMPLES_IN_A_TASK = 4, 200_000


class Table(NamedTuple):
    values: np.ndarray
    first: np.ndarray  # block b is the rows [first[b], first[b + 1])
    travels: bool


class Stage(NamedTuple):
    shift: int
    order: Any  # for `Share.train`
    reached: float  # the round, once the stage is done


class Relay(ABC):
    """Goes before a trainer among the bases of a class, and moves its `run` to the workers.

    It runs within a `with` block. The trainer's own arrays are up to date at the end of an epoch,
    and after `state`.
    """

    rounds: int
    _examples_in_a_square: float

    def _split(
        self, tables: dict[str, Table], cluster: str, cores: int | None, say: Callable[[str], None]
    ) -> None:
        """`tables` is the trainer's state, with its losses in "tally"."""
        self._tables, self._cluster, self._cores, self._say = tables, cluster, cores, say
        self._blocks = len(tables["tally"].first) - 1
        self._workers: list[Any] = []
        self._epoch = self._copied = self._reached = self._losses = 0
        self._copy_due = time.monotonic() + SECONDS_BETWEEN_COPIES

    @abstractmethod
    def _share(self, worker: int, size: int) -> Share:
        """For a worker whose group has `size` blocks."""

    @abstractmethod
    def _examples(self, workers: int) -> Iterator[tuple[str, np.ndarray, range]]:
        """What is trained on: each array with its name, and the workers that need it."""

    @abstractmethod
    def _stages(self, epoch: int, first: int, end: int, size: int) -> Iterator[Stage]: ...

    def run(self, epoch: int, first: int, end: int, watch: Callable[[float], object]) -> None:
        if self._copied == self._reached:
            self._epoch, self._copied, self._reached = epoch, first, first
        self._reach(end, end == self.rounds or time.monotonic() > self._copy_due, watch)

    def state(self) -> dict[str, np.ndarray]:
        if self._copied != self._reached:
            self._reach(self._reached, True, lambda _: None)
        return {name: table.values for name, table in self._tables.items()}

    def __enter__(self) -> Self:
        self._undo = ExitStack()
        self._undo.enter_context(connection(self._cluster))
        self._undo.callback(self._dismiss)
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def _reach(self, end: int, copy: bool, watch: Callable[[float], object]) -> None:
        while True:
            try:
                if not self._workers:
                    self._hire()
                elif self._reached == 0:
                    self._deal(["tally"])  # it was emptied here
                self._play(end, watch)
                return self._copy() if copy else None
            except LOSSES as error:
                self._dismiss()
                self._reached, self._losses = self._copied, self._losses + 1
                if self._losses == _MOST_LOSSES:
                    raise lost_too_often(error) from error
                done = self._copied / self.rounds
                message = f"A worker was lost; going on from {done:.0%} of epoch {self._epoch + 1}."
                warnings.warn(message, WordvaneWarning, stacklevel=1)

    def _hire(self) -> None:
        places = find_places(self._cores)
        most = max(_FEW_WORKERS, math.isqrt(int(self._examples_in_a_square / _EXAMPLES_IN_A_TASK)))
        count = 1 << min(len(places), self._blocks, most).bit_length() - 1
        places, self._size, self._shift = places[:count], self._blocks // count, 0
        cores = min(places[-1].cores, self._blocks)  # the slowest sets the pace
        self._say(f"Workers: {count}, with {cores} {'core' if cores == 1 else 'cores'} each.")
        self._workers = [Worker.options(**p.options(cores)).remote() for p in places]  # type: ignore[attr-defined]
        for name, values, takers in self._examples(count):
            self._send(name, values, [self._workers[taker] for taker in takers])
        opened = [
            worker.open.remote(pickle.dumps(self._share(w, self._size), protocol=4), cores)
            for w, worker in enumerate(self._workers)
        ]
        self._deal(list(self._tables))
        fetch(opened)

    def _dismiss(self) -> None:
        workers, self._workers = self._workers, []
        for worker in workers if ray.is_initialized() else ():
            ray.kill(worker)

    @staticmethod
    def _send(name: str, values: np.ndarray, workers: list[Any]) -> None:
        for piece in pieces(values.reshape(-1)):
            sent = ray.put(piece)
            fetch([worker.append.remote(name, sent) for worker in workers])

    def _deal(self, names: list[str]) -> None:
        def rows(table: Table, worker: int) -> Rows:
            group = worker ^ self._shift if table.travels else worker
            first, end = table.first[group * self._size :: self._size][:2].tolist()
            return Rows(first, table.values[first:end])

        fetch(
            [
                worker.take.remote({name: rows(self._tables[name], w) for name in names})
                for w, worker in enumerate(self._workers)
            ]
        )

    def _play(self, end: int, watch: Callable[[float], object]) -> None:
        """A worker does its tasks in order, and Ray brings it the rows that one needs."""
        names = [name for name, table in self._tables.items() if table.travels]
        stages = self._stages(self._epoch, self._reached, end, self._size)
        ordered: deque[tuple[list[Any], float]] = deque()
        given: list[Any] = []
        for stage, following in pairwise(chain(stages, [None])):
            assert stage
            if not given and stage.shift != self._shift:
                given = [worker.give.remote(names) for worker in self._workers]
            leaving = names if following and following.shift != stage.shift else []
            given, done = self._order(stage, given, leaving)
            ordered.append((done, stage.reached))
            while len(ordered) > (_STAGES_AHEAD if following else 0):
                done, reached = ordered.popleft()
                fetch(done)
                watch(reached)
        self._reached = end

    def _order(self, stage: Stage, given: list[Any], leaving: list[str]) -> tuple[list[Any], ...]:
        """What each worker will give up after the stage, and its word that it is done."""
        swap, self._shift = stage.shift ^ self._shift, stage.shift
        results = [
            worker.train.remote(
                stage.order, w ^ stage.shift, given[w ^ swap] if swap else {}, leaving
            )
            for w, worker in enumerate(self._workers)
        ]
        return tuple(map(list, zip(*results, strict=True)))

    def _copy(self) -> None:
        began = time.monotonic()
        # All are fetched before any is used, since a worker may die meanwhile.
        for part in fetch([worker.give.remote(list(self._tables)) for worker in self._workers]):
            for name, (first, values) in part.items():
                self._tables[name].values[first : first + len(values)] = values
        self._copied, self._losses, now = self._reached, 0, time.monotonic()
        self._copy_due = now + max(SECONDS_BETWEEN_COPIES, _WORK_FOR_A_COPY * (now - began))
