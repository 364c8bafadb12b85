"""What every schedule has: the tables, a running loss, and rounds to run on threads."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from wordvane.engine.examples.windows import Text
from wordvane.engine.job import Job
from wordvane.engine.runtime.rng import derive_key, fill_uniform
from wordvane.engine.runtime.simd import aligned
from wordvane.engine.runtime.thread_pool import make_board, run_team

_LOSS_SAMPLE = 100_000  # examples an epoch, or up to twice as many
_BRIEF = 5e7  # multiply-adds in scoring an epoch that takes some milliseconds


class Span(NamedTuple):
    """The rounds [first, end) of an epoch, whose rate falls from `rate` by `fall` in each round."""

    first: int
    end: int
    rate: float
    fall: float
    unmeasured: int  # the loss is taken on one batch in unmeasured + 1, a power of two


def unmeasured_in(examples: float) -> int:
    """`Span.unmeasured` for an epoch of so many examples."""
    return (1 << max(0, int(examples / _LOSS_SAMPLE).bit_length() - 1)) - 1


def take_mean_loss(tally: np.ndarray) -> float | None:
    """The mean loss of an example, or None if there was no example. Empties the tally."""
    targets, examples, noise, met = tally.sum(axis=0)[:4].tolist()
    tally[:] = 0
    return targets / examples + noise / (met or 1) if examples else None


class Schedule(ABC):
    """Trains a job's tables round by round. Its `state` is all that a later round depends on."""

    outputs: np.ndarray
    output_row_of: np.ndarray  # word, or node of the tree -> its row in one output table

    def __init__(self, job: Job, text: Text, owners: int, examples: float) -> None:
        self.job, self.text, self.rounds = job, text, text.rounds
        self.inputs = aligned(len(job.counts), job.width)
        # word2vec starts within ±1 / dim. A wider start gets going sooner, but stays in a vector as
        # noise unless the word is common and the vocabulary is large enough to use every direction.
        widest = np.clip(len(job.counts) / 1000, 1, 16)
        reach = np.clip(np.sqrt(job.traffic * job.epochs / 5), 1, widest) / job.dim
        fill_uniform(self.inputs, job.dim, job.blocks.by_row(reach), derive_key(job.seed, "start"))
        # By input row: the part of the learning rate that it takes. Zero freezes it.
        self.pace = np.ones(len(job.counts), np.float32)
        self.extras: dict[str, np.ndarray] = {}
        # For each owner: the loss of targets and their number, then the same for noise.
        self.tally = np.zeros((owners, 16))
        self._unmeasured = unmeasured_in(examples)
        scores = len(job.ids) * job.mean_contexts * (job.negative or len(job.counts))
        self._brief = scores * job.hidden_width < _BRIEF

    def state(self) -> dict[str, np.ndarray]:
        return {"inputs": self.inputs, "outputs": self.outputs, "tally": self.tally, **self.extras}

    def run(self, epoch: int, first: int, end: int, watch: Callable[[float], object]) -> None:
        """Train on the rounds [first, end) of an epoch, and tell `watch` the round reached."""
        text, span = self.text.for_epoch(self.job.seed, epoch), self._span(epoch, first, end)
        if self._brief:  # starting threads would take longer
            self._work(make_board(), 0, text, span)
            return
        run_team(
            lambda board, member: self._work(board, member, text, span),
            self.members,
            lambda finished: watch(first + finished / self.tasks),
        )

    def _span(self, epoch: int, first: int, end: int) -> Span:
        job = self.job
        fall = job.lr / job.epochs / self.rounds
        return Span(first, end, job.lr * (1 - epoch / job.epochs), fall, self._unmeasured)

    def release(self) -> None:
        """Give back the working memory, before the tables are copied. No round can follow."""
        self._working = None

    def take_loss(self) -> float | None:
        return take_mean_loss(self.tally)

    _working: Any
    members: int  # threads that can be kept busy
    tasks: int  # in a round

    @abstractmethod
    def _work(self, board: np.ndarray, member: int, text: Text, span: Span) -> None: ...
