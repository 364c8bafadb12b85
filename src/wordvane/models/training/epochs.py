"""The loop over epochs that trained models share: progress, losses, checkpoints, the callback."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from wordvane.common.progress import Progress
from wordvane.engine.trainers.base import Trainer
from wordvane.errors import TrainingError
from wordvane.models.model import Model
from wordvane.models.training.checkpoint import Checkpoint
from wordvane.models.training.run import Run

_SPAN_SECONDS = 1.0  # checkpoints fall between spans, which grow until they take this long
_EPOCHS_SHOWN = 10
_LARGEST_NUMBER = 1e4  # in a table that has not diverged


@dataclass
class History:
    losses: list[float]
    held_out_losses: list[float]


@dataclass(frozen=True, kw_only=True)
class EpochLoop:
    """Runs one model's trainer.

    Attributes:
        words: In an epoch, for the rate that is shown.
        worst_loss: A run that ends above it has diverged.
        identify: All that decides the result, by names that a user knows.
        snapshot: The model as it is now, sharing no memory with the trainer.
        held_out_loss: Measures that now.
    """

    trainer: Trainer
    epochs: int
    words: int
    worst_loss: float
    identify: Callable[[], dict[str, Any]]
    snapshot: Callable[[History], Model]
    held_out_loss: Callable[[], float] | None = None

    def run(self, run: Run) -> History:
        with closing(self.trainer):
            history = self._run(run)
            self.trainer.sync()
        return history

    def _run(self, run: Run) -> History:
        trainer, history, at = self.trainer, History([], []), 0
        checkpoint = run.checkpoint and Checkpoint(run.checkpoint, self.identify)
        if checkpoint and (saved := checkpoint.restore(trainer.state(), run.resume)):
            history, at = History(**saved["history"]), saved["round"]
            run.say(f"Going on from {checkpoint.path}, in epoch {len(history.losses) + 1}.")
        elif run.resume:
            run.say("No checkpoint was written yet, so training starts from the beginning.")
        trainer.run(0, 0, 0, lambda _: None)  # compiles, before the clock starts

        def done(rounds: float) -> float:
            return (len(history.losses) + rounds / trainer.rounds) * self.words

        span, note = 1, ""
        with Progress("Training", self.epochs * self.words, "words", run.progress, done(at)) as bar:
            while len(history.losses) < self.epochs:
                began, end = time.monotonic(), min(at + span, trainer.rounds)
                trainer.run(len(history.losses), at, end, lambda r: bar.update(done(r), note))  # noqa: B023
                if time.monotonic() - began < _SPAN_SECONDS:
                    span = min(2 * span, trainer.rounds)
                if (at := end % trainer.rounds) == 0:
                    if run.callback or self.held_out_loss:
                        trainer.sync()
                    note, epoch = self._end_epoch(history), len(history.losses)
                    if epoch == self.epochs or epoch % math.ceil(self.epochs / _EPOCHS_SHOWN) == 0:
                        bar.say(f"Epoch {epoch}/{self.epochs}  {note}  {bar.status(done(0))}")
                    answer = run.callback(self.snapshot(history)) if run.callback else None
                    if answer is False or answer is np.False_:
                        break
                if checkpoint:
                    checkpoint.save_if_due(trainer.state, {"history": vars(history), "round": at})
        self._check(history.losses[-1], self.worst_loss)
        return history

    def _end_epoch(self, history: History) -> str:
        loss = self.trainer.take_loss()
        if loss is None:
            raise TrainingError(
                f"Epoch {len(history.losses) + 1} had no example to learn from, since subsampling "
                "left no two words together; raise --sample, or set it to 0."
            )
        self._check(loss, 10 * self.worst_loss)
        history.losses.append(loss)
        if not self.held_out_loss:
            return f"loss {loss:.4f}"
        history.held_out_losses.append(self.held_out_loss())
        return f"loss {loss:.4f}  held out {history.held_out_losses[-1]:.4f}"

    @staticmethod
    def _check(loss: float, worst: float) -> None:
        if not loss <= worst:
            raise diverged()


def diverged() -> TrainingError:
    return TrainingError("Training diverged, so there are no vectors; lower --lr.")


def check_tables(*tables: np.ndarray) -> None:
    """A sampled loss can miss a few rows that have run away."""
    if not all(max(table.max(), -table.min()) < _LARGEST_NUMBER for table in tables):
        raise diverged()
