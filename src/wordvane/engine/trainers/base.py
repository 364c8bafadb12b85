"""What the epoch loop asks of a trainer, on any back end."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from wordvane.engine.sgd.loss_sums import take_mean_loss

Watch = Callable[[float], object]


class Trainer(ABC):
    """An epoch is a number of rounds: minibatches, or whatever else can be followed by a pause."""

    rounds: int
    loss_sums: np.ndarray

    @abstractmethod
    def run(self, epoch: int, first: int, end: int, watch: Watch) -> None:
        """Train on the rounds [first, end), and tell `watch` the round that has been reached.

        How an epoch is cut into calls changes no bit. A call with no rounds compiles the kernels.
        """

    def take_loss(self) -> float | None:
        """The mean loss of an example since the last call; None if there was no example."""
        return take_mean_loss(self.loss_sums)

    def state(self) -> dict[str, np.ndarray]:
        """For a checkpoint: all that later rounds depend on, as the arrays themselves."""
        return {}

    def sync(self) -> None:  # noqa: B027
        """Bring this process's tables up to date, if they are trained elsewhere."""

    def close(self) -> None:  # noqa: B027
        """Free all but the tables. No round can follow."""
