"""Input vectors that are means of pieces: a word's own row, and the rows of its character n-grams.

fastText composes a word and updates all its pieces for every example. Here the wrapped schedule
trains whole words for a short stretch. Then each piece takes the changes of the words that hold it.
"""

from collections.abc import Callable

import numpy as np

from wordvane.engine.chance import derive_key, fill_uniform
from wordvane.engine.rowmath import add_row, clear_row, prefetch_row
from wordvane.engine.schedule import Schedule
from wordvane.engine.simd import aligned, row
from wordvane.engine.team import claim, run_team, stopped
from wordvane.jit import kernel

_POSITIONS_FOR_A_WORD = 8  # in a stretch, whose end costs as much as training on a few
# A piece takes the sum of its words' changes until this many of them have moved as far as they can.
_WORDS_IN_FULL = 2
_ROWS_IN_A_TASK, _AHEAD = 512, 8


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
        self._sizes = np.diff(self._of_word[0]).astype(np.float32)

        self.pieces = aligned(words + len(self.used), job.width)
        reach = np.full(len(self.pieces), 1 / job.dim)
        fill_uniform(self.pieces, job.dim, reach, derive_key(job.seed, "pieces"))
        self._before = aligned(words, job.width)

        stretches = np.ceil(job.traffic.sum() / (_POSITIONS_FOR_A_WORD * words))
        self.rounds = int(min(schedule.rounds, max(stretches, 8)))
        examples = job.blocks.by_row(job.traffic) * job.mean_contexts / self.rounds
        moved = np.minimum(1, job.lr * examples)
        crowd = np.bincount(pieces, moved[holders]) / _WORDS_IN_FULL
        self._damping = (1 / np.maximum(1, crowd)).astype(np.float32)
        self._compose()

    def adopt(self, rows: np.ndarray, values: np.ndarray, frozen: bool) -> None:
        """Set the own pieces of the input `rows` so that their means are `values`."""
        self._compose()
        missing = values - self._inner.inputs[rows, : values.shape[1]]
        self.pieces[rows, : values.shape[1]] += missing * self._sizes[rows, None]
        if frozen:
            held = np.isin(np.arange(len(self._sizes)), rows).repeat(np.diff(self._of_word[0]))
            self._damping[self._of_word[1][:-_AHEAD][held]] = 0
        self._compose()

    def state(self) -> dict[str, np.ndarray]:
        return {**self._inner.state(), "pieces": self.pieces}

    def take_loss(self) -> float | None:
        return self._inner.take_loss()

    def run(self, epoch: int, first: int, end: int, watch: Callable[[float], object]) -> None:
        inner, inputs = self._inner, self._inner.inputs
        for stretch in range(first, end):
            self._before[:] = inputs
            begin, stop = (inner.rounds * k // self.rounds for k in (stretch, stretch + 1))
            inner.run(epoch, begin, stop, lambda at: watch(at * self.rounds / inner.rounds))
            np.subtract(inputs, self._before, out=self._before)
            self._add(self.pieces, True, self._damping, self._before, self._of_piece)
            self._compose()

    def _compose(self) -> None:
        self._add(self._inner.inputs, False, 1 / self._sizes, self.pieces, self._of_word)

    def _add(self, *arguments: object) -> None:
        run_team(lambda board, _: _add_listed(board, *arguments), self._inner.members)


def _lists(owners: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts = np.cumsum(np.r_[0, np.bincount(owners)])
    return starts, np.r_[members[np.argsort(owners, kind="stable")], members[:1].repeat(_AHEAD)]


@kernel
def _add_listed(
    board: np.ndarray,
    table: np.ndarray,
    keep: bool,
    scale: np.ndarray,
    source: np.ndarray,
    lists: tuple[np.ndarray, np.ndarray],
) -> None:
    """table[r] = keep * table[r] + scale[r] * the sum of the rows of `source` that r lists."""
    starts, members, width = row(lists[0], 0), row(lists[1], 0), table.shape[1]
    while not stopped(board):
        first = claim(board) * _ROWS_IN_A_TASK
        if first >= len(table):
            return
        for at in range(first, min(first + _ROWS_IN_A_TASK, len(table))):
            if not keep:
                clear_row(row(table, at), width)
            for i in range(starts[at], starts[at + 1]):
                prefetch_row(row(source, members[i + _AHEAD]), width)
                add_row(row(table, at), scale[at], row(source, members[i]), width)
