"""A trainer whose state lives on the GPU, and comes back only when it is asked for."""

from abc import abstractmethod

import numpy as np
import torch

from wordvane.backends.cuda import gpu
from wordvane.engine.sgd.loss_sums import make_loss_sums
from wordvane.engine.trainers.base import Trainer, Watch


class CudaTrainer(Trainer):
    """The host's arrays may be written until the first `run`, and from then on only read."""

    def __init__(self) -> None:
        self.device, self.loss_sums = gpu.find_gpu(), make_loss_sums(1)
        self._arrays: dict[str, np.ndarray] = {}
        self._tensors: dict[str, torch.Tensor] = {}
        self._uploaded = self._host_is_behind = False
        self._mirror("loss_sums", self.loss_sums, torch.tensor(self.loss_sums, device=self.device))

    def _mirror(self, name: str, array: np.ndarray, tensor: torch.Tensor) -> None:
        self._arrays[name], self._tensors[name] = array, tensor

    @abstractmethod
    def _queue(self, epoch: int, first: int, end: int, watch: Watch) -> None:
        """Launch the kernels of the rounds [first, end)."""

    def _add_losses(self, losses: torch.Tensor) -> None:
        """`losses` has a loss and a number of examples for each program."""
        self._tensors["loss_sums"][0, :2] += losses.view(-1, 2).sum(dim=0, dtype=torch.float64)

    def run(self, epoch: int, first: int, end: int, watch: Watch) -> None:
        if not self._uploaded:
            for name, tensor in self._tensors.items():
                tensor.copy_(torch.from_numpy(self._arrays[name]))
        self._uploaded = self._host_is_behind = True
        with gpu.within_memory():
            self._queue(epoch, first, end, watch)

    def take_loss(self) -> float | None:
        torch.from_numpy(self.loss_sums).copy_(self._tensors["loss_sums"])
        self._tensors["loss_sums"].zero_()
        return super().take_loss()

    def sync(self) -> None:
        """It waits for the kernels that are queued."""
        if self._host_is_behind:
            for name, tensor in self._tensors.items():
                torch.from_numpy(self._arrays[name]).copy_(tensor)
        self._host_is_behind = False

    def state(self) -> dict[str, np.ndarray]:
        self.sync()
        return self._arrays

    def close(self) -> None:
        self._tensors.clear()
        torch.cuda.empty_cache()
