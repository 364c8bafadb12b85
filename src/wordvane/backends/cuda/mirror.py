"""A trainer's state, which lives on the GPU and comes back only when it is read."""

import numpy as np
import torch

from wordvane.engine.schedule import take_mean_loss


class Mirror:
    """The host's arrays may be written until the first `advance`, and from then on only read."""

    def __init__(self) -> None:
        self._arrays: dict[str, np.ndarray] = {}
        self._tensors: dict[str, torch.Tensor] = {}
        self._uploaded = self._behind = False

    def pair(self, name: str, array: np.ndarray, tensor: torch.Tensor) -> None:
        self._arrays[name], self._tensors[name] = array, tensor

    def advance(self) -> None:
        """Call before kernels change the tensors."""
        if not self._uploaded:
            for name, tensor in self._tensors.items():
                tensor.copy_(torch.from_numpy(self._arrays[name]))
        self._uploaded = self._behind = True

    def fetch(self) -> None:
        """Bring the arrays up to date. It waits for the kernels that are queued."""
        if self._behind:
            for name, tensor in self._tensors.items():
                torch.from_numpy(self._arrays[name]).copy_(tensor)
        self._behind = False

    def state(self) -> dict[str, np.ndarray]:
        """By names of their own, so that no checkpoint from one device is read on the other."""
        self.fetch()
        return {f"cuda {name}": array for name, array in self._arrays.items()}

    def take_loss(self) -> float | None:
        """Empty the pair that is named "tally", and leave the tables where they are."""
        torch.from_numpy(self._arrays["tally"]).copy_(self._tensors["tally"])
        self._tensors["tally"].zero_()
        return take_mean_loss(self._arrays["tally"])

    def release(self) -> None:
        self.fetch()
        self._tensors.clear()
