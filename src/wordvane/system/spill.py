"""Large arrays that stay within a budget of memory by living in temporary files."""

import math
import os
import shutil
from typing import Any

import numpy as np

from wordvane.system.mapped import keeping, temporary_file, temporary_folder
from wordvane.system.memory import ALWAYS_FREE, available_memory


class Budget:
    """Hands out `gigabytes` of memory (by default half of what is free), and after that disk."""

    def __init__(self, gigabytes: float | None) -> None:
        self._limit = None if gigabytes is None else gigabytes * 1e9
        self._taken = 0

    def empty(self, shape: tuple[int, ...], dtype: Any, brief: bool = False) -> np.ndarray:
        """An array of unset numbers. A `brief` one is soon dropped, and not charged for."""
        size = math.prod(map(int, shape)) * np.dtype(dtype).itemsize
        if self._limit is None and self._taken + size > ALWAYS_FREE:
            self._limit = self._taken + available_memory() / 2
        if size and self._limit is not None and self._taken + size > self._limit:
            return _on_disk(shape, dtype, size)
        if not brief:
            self._taken += size
        return np.empty(shape, dtype)


def _on_disk(shape: tuple[int, ...], dtype: Any, size: int) -> np.ndarray:
    folder = temporary_folder()
    with keeping(f"{size / 1e9:,.1f} GB of counts", folder, "or raise --memory or --min-count"):
        # A mapped file that finds the disk full kills the process, so the room is taken first.
        if size > shutil.disk_usage(folder).free:
            raise OSError("it has too little room")
        with temporary_file(folder) as file:
            if hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), 0, size)
            return np.asarray(np.memmap(file, dtype, "r+", shape=tuple(map(int, shape))))
