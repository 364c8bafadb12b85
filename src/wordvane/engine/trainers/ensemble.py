"""Several models that go through their epochs side by side, as one run."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from wordvane.engine.trainers.base import Trainer, Watch


class Ensemble(Trainer):
    """Each round takes every member the same share of the way through its own epoch."""

    def __init__(self, members: Sequence[Trainer]) -> None:
        self._members = members
        self.rounds = max(member.rounds for member in members)

    def run(self, epoch: int, first: int, end: int, watch: Watch) -> None:
        share = (end - first) / len(self._members)
        for number, member in enumerate(self._members):
            begin, stop = (at * member.rounds // self.rounds for at in (first, end))
            start, scale = first + number * share, share / max(stop - begin, 1)
            member.run(epoch, begin, stop, lambda at: watch(start + (at - begin) * scale))  # noqa: B023

    def take_loss(self) -> float | None:
        losses = [loss for member in self._members if (loss := member.take_loss()) is not None]
        return fmean(losses) if losses else None

    def state(self) -> dict[str, np.ndarray]:
        return {
            f"{number}/{name}": array
            for number, member in enumerate(self._members)
            for name, array in member.state().items()
        }

    def sync(self) -> None:
        for member in self._members:
            member.sync()

    def close(self) -> None:
        for member in self._members:
            member.close()
