"""fastText's subwords (Bojanowski et al. 2017): a word is the mean of its row and its n-grams'.

fastText takes that mean, and updates all those rows, for every example. Here an inner trainer
moves whole words for a short stretch of text. Then each row takes the changes of the words that
hold it, and the means are taken again.

Those words have each corrected the same error, so their sum can overshoot. That happens first
along the few directions in which the loss curves most. A row's step is clipped hard along those,
and in all others only as far as their curvature demands.
"""

from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.job import Hidden, Job
from wordvane.engine.runtime.rng import derive_key, fill_uniform
from wordvane.engine.runtime.rows import add_row, clear_row, dot_rows, prefetch_row
from wordvane.engine.runtime.simd import Pointer, aligned_zeros, row
from wordvane.engine.runtime.thread_pool import next_ticket, run_threads, stopped
from wordvane.engine.sgd.learning_rate import (
    SUBWORD_LIMIT,
    SUBWORD_SKIPGRAM_LR_SCALE,
    clip_factor,
    linear_decay,
)
from wordvane.engine.trainers.base import Trainer, Watch
from wordvane.engine.trainers.curvature import STEEP, Curvature
from wordvane.engine.trainers.word2vec import Word2VecTables
from wordvane.system.jit import inlined, kernel

_POSITIONS_FOR_A_WORD = 3  # in a stretch, whose end costs as much as training on a few
_SHORTEST_STRETCH = 10_000  # positions, which outweigh the calls from Python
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
    """The positions in a stretch, which the inner trainer's rounds should not exceed."""
    return max(_POSITIONS_FOR_A_WORD * len(job.vocab), _SHORTEST_STRETCH)


class SubwordTrainer(Trainer):
    """Wraps an `inner` trainer. Word w has the n-grams buckets[offsets[w]:offsets[w + 1]].

    `pieces` has a row for each input row, and then one for each bucket in `used`.
    """

    def __init__(
        self,
        inner: Trainer,
        tables: Word2VecTables,
        buckets: np.ndarray,
        offsets: np.ndarray,
        threads: int,
    ) -> None:
        self._inner, self._tables, self._threads, job = inner, tables, threads, tables.job
        self.loss_sums = inner.loss_sums
        words, row_of = len(job.vocab), job.vocab.blocks.row_of
        self.used, ngrams = np.unique(buckets, return_inverse=True)
        word_rows = np.r_[np.arange(words), row_of.repeat(np.diff(offsets))].astype(np.int32)
        pieces = np.r_[np.arange(words), words + ngrams].astype(np.int32)
        self._of_word, self._of_piece = _lists(word_rows, pieces), _lists(pieces, word_rows)
        self._sizes = np.diff(self._of_word.starts)

        self.pieces = aligned_zeros(words + len(self.used), job.width)
        reach = np.full(len(self.pieces), 1 / job.dim)
        fill_uniform(self.pieces, job.dim, reach, derive_key(job.seed, "pieces"))
        self._free = np.ones(len(self.pieces), np.bool_)
        self._before = aligned_zeros(words, job.width)

        tables.lr_scale *= SUBWORD_SKIPGRAM_LR_SCALE if job.hidden == Hidden.CENTER else 1
        stretches = np.ceil(job.vocab.traffic.sum() / stretch_length(job))
        self.rounds = int(min(inner.rounds, max(stretches, 8)))
        examples = job.vocab.blocks.by_row(job.vocab.traffic) * job.mean_contexts / self.rounds
        self._examples = (examples * tables.lr_scale).astype(np.float32)
        self._curvature = Curvature(job, tables.loss)
        self._take_means()

    def start_from(self, rows: np.ndarray, values: np.ndarray, frozen: bool) -> None:
        """Set the own pieces of the input `rows` so that their means are `values`."""
        self._take_means()
        missing = values - self._tables.inputs[rows, : values.shape[1]]
        self.pieces[rows, : values.shape[1]] += missing * self._sizes[rows, None]
        if frozen:
            held = np.isin(np.arange(len(self._sizes)), rows).repeat(self._sizes)
            self._free[self._of_word.members[:-_AHEAD][held]] = False
        self._take_means()

    def state(self) -> dict[str, np.ndarray]:
        return {**self._inner.state(), "pieces": self.pieces}

    def close(self) -> None:
        self._inner.close()

    def run(self, epoch: int, first: int, end: int, watch: Watch) -> None:
        inner, inputs, job = self._inner, self._tables.inputs, self._tables.job
        for stretch in range(first, end):
            self._before[:] = inputs
            begin, stop = (inner.rounds * k // self.rounds for k in (stretch, stretch + 1))
            inner.run(epoch, begin, stop, lambda at: watch(at * self.rounds / inner.rounds))
            np.subtract(inputs, self._before, out=self._before)
            lr = linear_decay(job.lr, job.epochs, self.rounds, epoch).at(stretch)
            self._update_pieces(
                Changes(self._before, self._examples * lr, *self._curvature.measure())
            )
            self._take_means()

    def _update_pieces(self, changes: Changes) -> None:
        def work(counters: np.ndarray, _: int) -> None:
            scratch = aligned_zeros(2, max(self.pieces.shape[1], STEEP)), np.arange(STEEP)
            _update_pieces(counters, self.pieces, self._free, self._of_piece, changes, scratch)

        run_threads(work, self._threads)

    def _take_means(self) -> None:
        arguments = self._tables.inputs, self.pieces, self._of_word
        run_threads(lambda counters, _: _take_means(counters, *arguments), self._threads)


def _lists(owners: np.ndarray, members: np.ndarray) -> Lists:
    starts = np.cumsum(np.r_[0, np.bincount(owners)])
    ordered = members[np.argsort(owners, kind="stable")]
    return Lists(starts, np.r_[ordered, members[:1].repeat(_AHEAD)])


@inlined
def _next_rows(counters: np.ndarray, rows: int) -> tuple[int, int]:
    """A task's rows, which are none once the work is done or stopped."""
    first = next_ticket(counters) * _ROWS_IN_A_TASK
    return first, first if stopped(counters) else min(first + _ROWS_IN_A_TASK, rows)


@inlined
def _add_listed(to: Pointer, scale: float, source: np.ndarray, lists: Lists, at: int) -> None:
    starts, members, width = row(lists.starts, at), row(lists.members, 0), source.shape[1]
    for i in range(starts[0], starts[1]):
        prefetch_row(row(source, members[i + _AHEAD]), width)
        add_row(to, scale, row(source, members[i]), width)


@kernel
def _take_means(counters: np.ndarray, words: np.ndarray, pieces: np.ndarray, lists: Lists) -> None:
    first, end = _next_rows(counters, len(words))
    while first < end:
        for at in range(first, end):
            clear_row(row(words, at), words.shape[1])
            share = 1 / (lists.starts[at + 1] - lists.starts[at])
            _add_listed(row(words, at), share, pieces, lists, at)
        first, end = _next_rows(counters, len(words))


@kernel
def _update_pieces(
    counters: np.ndarray,
    pieces: np.ndarray,
    free: np.ndarray,
    lists: Lists,
    changes: Changes,
    scratch: tuple[np.ndarray, np.ndarray],
) -> None:
    total, along, width = row(scratch[0], 0), row(scratch[0], 1), pieces.shape[1]
    first, end = _next_rows(counters, len(pieces))
    while first < end:
        for at in range(first, end):
            if not free[at]:
                continue
            steep = gentle = 0.0  # the number of words that have moved as far as they can
            for i in range(lists.starts[at], lists.starts[at + 1]):
                steps = row(changes.steps, row(lists.members, i)[0])[0]
                steep += min(1.0, steps * changes.curvatures[0])
                gentle += min(1.0, steps * changes.curvatures[1])
            if steep <= SUBWORD_LIMIT:
                _add_listed(row(pieces, at), 1.0, changes.rows, lists, at)
                continue
            clear_row(total, width)
            _add_listed(total, 1.0, changes.rows, lists, at)
            factor = clip_factor(gentle, SUBWORD_LIMIT)
            add_row(row(pieces, at), factor, total, width)
            dot_rows(total, changes.directions, row(scratch[1], 0), STEEP, along)
            for k in range(STEEP):
                excess = (factor - SUBWORD_LIMIT / steep) * along[k]
                add_row(row(pieces, at), -excess, row(changes.directions, k), width)
        first, end = _next_rows(counters, len(pieces))
