"""Input vectors that are means of pieces: a word's own row, and the rows of its character n-grams.

fastText composes a word and updates all its pieces for every example. Here the wrapped schedule
trains whole words for a short stretch. Then each piece takes the changes of the words that hold it.

Those words have each corrected the same error, so their sum can overshoot. That happens first
along the few directions in which the output vectors are longest, where the loss is steepest.
A piece is damped hard along those, and in all others only as far as their curvature demands.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordvane.engine.job import Hidden, Job
from wordvane.engine.runtime.rng import derive_key, fill_uniform
from wordvane.engine.runtime.rows import add_row, clear_row, dot_rows, prefetch_row
from wordvane.engine.runtime.simd import Pointer, aligned, row
from wordvane.engine.runtime.thread_pool import claim, run_team, stopped
from wordvane.engine.schedule import Schedule
from wordvane.engine.trainers.curvature import STEEP, Steepness
from wordvane.system.jit import inlined, kernel

_POSITIONS_FOR_A_WORD = 3  # in a stretch, whose end costs as much as training on a few
_SHORTEST_STRETCH = 10_000  # positions, which outweigh the calls from Python
# A piece takes the sum of its words' changes until this many of them have moved as far as they can.
_WORDS_IN_FULL = 4
# In skip-gram at the full rate, a word fits its own examples before its relatives have a say.
_CENTER_PACE = 0.35
_ROWS_IN_A_TASK, _AHEAD = 512, 8


class Lists(NamedTuple):
    """Row r lists members[starts[r]:starts[r + 1]]."""

    starts: np.ndarray
    members: np.ndarray


class Changes(NamedTuple):
    """What a stretch did to the words."""

    rows: np.ndarray
    steps: np.ndarray  # by word row: the sum of the rates of its examples
    directions: np.ndarray
    curvatures: tuple[float, float]  # the largest along the steep directions, and along all others


def stretch_length(job: Job) -> float:
    """The positions in a stretch, which a schedule's rounds should not exceed."""
    return max(_POSITIONS_FOR_A_WORD * len(job.counts), _SHORTEST_STRETCH)


class NGrams:
    """Trains `schedule`, in whose layout word w has the n-grams buckets[offsets[w]:offsets[w + 1]].

    `pieces` has a row for each input row, and then one for each bucket in `used`.
    """

    def __init__(self, schedule: Schedule, buckets: np.ndarray, offsets: np.ndarray) -> None:
        self._inner, job = schedule, schedule.job
        words, row_of = len(job.counts), job.blocks.row_of
        self.used, ngrams = np.unique(buckets, return_inverse=True)
        holders = np.r_[np.arange(words), row_of.repeat(np.diff(offsets))].astype(np.int32)
        pieces = np.r_[np.arange(words), words + ngrams].astype(np.int32)
        self._of_word, self._of_piece = _lists(holders, pieces), _lists(pieces, holders)
        self._sizes = np.diff(self._of_word.starts)

        self.pieces = aligned(words + len(self.used), job.width)
        reach = np.full(len(self.pieces), 1 / job.dim)
        fill_uniform(self.pieces, job.dim, reach, derive_key(job.seed, "pieces"))
        self._free = np.ones(len(self.pieces), np.bool_)
        self._before = aligned(words, job.width)

        schedule.pace *= _CENTER_PACE if job.hidden == Hidden.CENTER else 1
        stretches = np.ceil(job.traffic.sum() / stretch_length(job))
        self.rounds = int(min(schedule.rounds, max(stretches, 8)))
        examples = job.blocks.by_row(job.traffic) * job.mean_contexts / self.rounds
        self._examples = (examples * schedule.pace).astype(np.float32)
        self._steepness = Steepness(job, schedule.outputs, schedule.output_row_of)
        self._compose()

    def adopt(self, rows: np.ndarray, values: np.ndarray, frozen: bool) -> None:
        """Set the own pieces of the input `rows` so that their means are `values`."""
        self._compose()
        missing = values - self._inner.inputs[rows, : values.shape[1]]
        self.pieces[rows, : values.shape[1]] += missing * self._sizes[rows, None]
        if frozen:
            held = np.isin(np.arange(len(self._sizes)), rows).repeat(self._sizes)
            self._free[self._of_word.members[:-_AHEAD][held]] = False
        self._compose()

    def state(self) -> dict[str, np.ndarray]:
        return {**self._inner.state(), "pieces": self.pieces}

    def take_loss(self) -> float | None:
        return self._inner.take_loss()

    def run(self, epoch: int, first: int, end: int, watch: Callable[[float], object]) -> None:
        inner, inputs, job = self._inner, self._inner.inputs, self._inner.job
        for stretch in range(first, end):
            self._before[:] = inputs
            begin, stop = (inner.rounds * k // self.rounds for k in (stretch, stretch + 1))
            inner.run(epoch, begin, stop, lambda at: watch(at * self.rounds / inner.rounds))
            np.subtract(inputs, self._before, out=self._before)
            rate = job.lr * (1 - (epoch + stretch / self.rounds) / job.epochs)
            self._spread(Changes(self._before, self._examples * rate, *self._steepness.measure()))
            self._compose()

    def _spread(self, changes: Changes) -> None:
        def work(board: np.ndarray, _: int) -> None:
            scratch = aligned(2, max(self.pieces.shape[1], STEEP)), np.arange(STEEP)
            _spread(board, self.pieces, self._free, self._of_piece, changes, scratch)

        run_team(work, self._inner.members)

    def _compose(self) -> None:
        arguments = self._inner.inputs, self.pieces, self._of_word
        run_team(lambda board, _: _compose(board, *arguments), self._inner.members)


def _lists(owners: np.ndarray, members: np.ndarray) -> Lists:
    starts = np.cumsum(np.r_[0, np.bincount(owners)])
    ordered = members[np.argsort(owners, kind="stable")]
    return Lists(starts, np.r_[ordered, members[:1].repeat(_AHEAD)])


@inlined
def _next_rows(board: np.ndarray, rows: int) -> tuple[int, int]:
    """A task's rows, which are none once the work is done or stopped."""
    first = claim(board) * _ROWS_IN_A_TASK
    return first, first if stopped(board) else min(first + _ROWS_IN_A_TASK, rows)


@inlined
def _add_listed(to: Pointer, scale: float, source: np.ndarray, lists: Lists, at: int) -> None:
    starts, members, width = row(lists.starts, at), row(lists.members, 0), source.shape[1]
    for i in range(starts[0], starts[1]):
        prefetch_row(row(source, members[i + _AHEAD]), width)
        add_row(to, scale, row(source, members[i]), width)


@kernel
def _compose(board: np.ndarray, words: np.ndarray, pieces: np.ndarray, lists: Lists) -> None:
    first, end = _next_rows(board, len(words))
    while first < end:
        for at in range(first, end):
            clear_row(row(words, at), words.shape[1])
            share = 1 / (lists.starts[at + 1] - lists.starts[at])
            _add_listed(row(words, at), share, pieces, lists, at)
        first, end = _next_rows(board, len(words))


@kernel
def _spread(
    board: np.ndarray,
    pieces: np.ndarray,
    free: np.ndarray,
    lists: Lists,
    changes: Changes,
    scratch: tuple[np.ndarray, np.ndarray],
) -> None:
    total, along, width = row(scratch[0], 0), row(scratch[0], 1), pieces.shape[1]
    first, end = _next_rows(board, len(pieces))
    while first < end:
        for at in range(first, end):
            if not free[at]:
                continue
            steep = gentle = 0.0  # the number of words that have moved as far as they can
            for i in range(lists.starts[at], lists.starts[at + 1]):
                steps = row(changes.steps, row(lists.members, i)[0])[0]
                steep += min(1.0, steps * changes.curvatures[0])
                gentle += min(1.0, steps * changes.curvatures[1])
            if steep <= _WORDS_IN_FULL:
                _add_listed(row(pieces, at), 1.0, changes.rows, lists, at)
                continue
            clear_row(total, width)
            _add_listed(total, 1.0, changes.rows, lists, at)
            damping = _WORDS_IN_FULL / max(gentle, _WORDS_IN_FULL)
            add_row(row(pieces, at), damping, total, width)
            dot_rows(total, changes.directions, row(scratch[1], 0), STEEP, along)
            for k in range(STEEP):
                excess = (damping - _WORDS_IN_FULL / steep) * along[k]
                add_row(row(pieces, at), -excess, row(changes.directions, k), width)
        first, end = _next_rows(board, len(pieces))
