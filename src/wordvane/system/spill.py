"""Large arrays that stay within a budget of memory by living in temporary files."""

import math
import os
import shutil
from typing import Any

import numpy as np

from wordvane.errors import OutputError
from wordvane.system.mapped import temporary_file, temporary_folder
from wordvane.system.memory import available_memory

_ALWAYS_FREE = 2**27  # bytes that are taken without asking the system


class Budget:
    """Hands out `gigabytes` of memory (by default half of what is free), and after that disk."""

    def __init__(self, gigabytes: float | None) -> None:
        self._limit = None if gigabytes is None else gigabytes * 1e9
        self._taken = 0

    def empty(self, shape: tuple[int, ...], dtype: Any, brief: bool = False) -> np.ndarray:
        """An array of unset numbers. A `brief` one is soon dropped, and not charged for."""
        size = math.prod(map(int, shape)) * np.dtype(dtype).itemsize
        if self._limit is None and self._taken + size > _ALWAYS_FREE:
            self._limit = self._taken + available_memory() / 2
        if size and self._limit is not None and self._taken + size > self._limit:
            return _on_disk(shape, dtype, size)
        if not brief:
            self._taken += size
        return np.empty(shape, dtype)


def _on_disk(shape: tuple[int, ...], dtype: Any, size: int) -> np.ndarray:
    folder = temporary_folder()
    try:
        # A mapped file that finds the disk full kills the process, so the room is taken first.
        if size > shutil.disk_usage(folder).free:
            raise OSError("it has too little room")
        with temporary_file(folder) as file:
            if hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), 0, size)
            return np.asarray(np.memmap(file, dtype, "r+", shape=tuple(map(int, shape))))
    except OSError as error:
        raise OutputError(
            f"Cannot keep {size / 1e9:,.1f} GB of counts in the temporary folder {folder} "
            f"({error.strerror or error}); set TMPDIR to another, or raise --memory or --min-count."
        ) from error
