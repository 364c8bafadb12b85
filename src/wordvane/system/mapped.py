"""Arrays as long as the corpus, which move to a temporary file once they are large.

A mapped page counts as the process's memory from its first use until it is released. So a pass over
such an array goes through `pieces` or its like, which release what they leave behind. All of this
takes plain arrays too.
"""

import errno
import mmap
import os
import tempfile
import warnings
import weakref
from array import array
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np

from wordvane.errors import OutputError, WordvaneWarning

# Kernels take this many items at a call, so that Ctrl-C is seen soon.
SLICE = 1 << 22
# The most bytes of an array that stay in memory. A corpus has several for its lines, but only one
# for its tokens, which gets four times as much.
IN_MEMORY = 1 << 25

_PIECE = 1 << 20
_MAPPED_AT_ONCE = 1 << 21  # bytes, the most that the system maps when one is touched
_ON_DISK = ("/var/tmp", "~/.cache")


class Mapped(mmap.mmap):
    """A whole file. `folder` is where it lies, if it is a temporary one."""

    descriptor: int
    address: int
    folder: str | None


def map_file(file: IO[bytes], folder: str | None = None) -> np.ndarray:
    """A file's bytes, which outlive `file`. Only those of a temporary one can be changed."""
    mapped = Mapped(file.fileno(), 0, access=mmap.ACCESS_WRITE if folder else mmap.ACCESS_READ)
    content: np.ndarray = np.ndarray(len(mapped), np.uint8, mapped)
    mapped.address, mapped.folder = content.ctypes.data, folder
    mapped.descriptor = os.dup(file.fileno())
    weakref.finalize(mapped, os.close, mapped.descriptor)
    return content


def mapping_of(values: Any) -> Mapped | None:
    """The file that an array is a view of."""
    while isinstance(values, np.ndarray):
        values = values.base
    return values if isinstance(values, Mapped) else None


def _is_short(values: np.ndarray) -> bool:
    """Whether an array needs neither pieces nor releasing."""
    return values.size <= _PIECE and fits(values.nbytes) and mapping_of(values) is None


def release(*arrays: np.ndarray) -> None:
    """Leave the pages of contiguous arrays to the system's cache. They can still be used."""
    for values in arrays:
        if values.size and (mapped := mapping_of(values)) and hasattr(mmap, "MADV_DONTNEED"):
            at = values.ctypes.data - mapped.address
            start = max(0, at - at % _MAPPED_AT_ONCE - _MAPPED_AT_ONCE)
            length = at - start + values.nbytes + _MAPPED_AT_ONCE
            mapped.madvise(mmap.MADV_DONTNEED, start, length)


def fits(size: int, *, tokens: bool = False) -> bool:
    """Whether an array of so many bytes stays in memory."""
    return size <= IN_MEMORY * (4 if tokens else 1)


def temporary_folder() -> str:
    """The system's, unless that is itself in memory and the user did not choose it."""
    try:
        usual = tempfile.gettempdir()
    except FileNotFoundError as error:
        raise OutputError(
            "Every temporary folder is full or read-only; set TMPDIR to a folder with room."
        ) from error
    if not in_memory(usual):
        return usual
    if not os.environ.get("TMPDIR"):
        for folder in map(os.path.expanduser, _ON_DISK):
            if os.access(folder, os.W_OK | os.X_OK) and not in_memory(folder):
                return folder
    warnings.warn(
        f"The temporary folder {usual} is in memory, which a large corpus may use up; "
        "set TMPDIR to a folder on a disk.",
        WordvaneWarning,
        stacklevel=1,
    )
    return usual


@cache
def in_memory(folder: str) -> bool:
    """Whether a folder's files take memory in place of disk, as /tmp's do on many Linux systems."""
    import psutil

    path = Path(folder).resolve()
    above = [m for m in psutil.disk_partitions(all=True) if path.is_relative_to(m.mountpoint)]
    above.sort(key=lambda mount: len(mount.mountpoint))
    return bool(above) and above[-1].fstype in ("tmpfs", "ramfs", "devtmpfs")


def whereabouts(tokens: np.ndarray) -> list[str]:
    """A line for a person, if the tokens are in a temporary file."""
    if not ((mapped := mapping_of(tokens)) and mapped.folder):
        return []
    line = f"The tokens take {len(mapped) / 1e9:,.1f} GB in a temporary file in {mapped.folder}"
    if in_memory(mapped.folder):
        line += ", which is itself in memory; set TMPDIR to a folder on a disk"
    return [f"{line}."]


def temporary_file(folder: str) -> IO[bytes]:
    """It has no name, or on Windows is marked for deletion, so it goes even if we are killed."""
    return tempfile.TemporaryFile(buffering=0, prefix="wordvane-", dir=folder)


@contextmanager
def keeping(what: str, folder: str, advice: str) -> Iterator[None]:
    """Blame the temporary folder for the block's failure to write. `advice` ends the sentence."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENOMEM:  # a map counts against `ulimit -v`
            raise MemoryError from error
        raise OutputError(
            f"Cannot keep {what} in the temporary folder {folder} ({error.strerror or error}); "
            f"set TMPDIR to a folder with more room, {advice}."
        ) from error


class Growing:
    """An array that is filled in pieces and never held twice."""

    def __init__(self, kind: Any, *first: int) -> None:
        self._kind: np.dtype = np.dtype(kind)
        self.items = array(self._kind.char, first)

    def __len__(self) -> int:
        return len(self.items)

    def extend(self, values: np.ndarray) -> None:
        self.items.frombytes(self._bytes(values))

    def view(self) -> np.ndarray:
        """The values so far; nothing can be added while this view lives."""
        return np.frombuffer(self.items, self._kind)

    def _bytes(self, values: np.ndarray) -> memoryview:
        return np.ascontiguousarray(values, self._kind).ravel().view(np.uint8).data


class Spilling(Growing):
    """One that moves to a temporary file when it no longer `fits`.

    It is written, not mapped, while it grows, since a map that meets a full disk kills the process.
    Whoever adds to `items` directly calls `spill_if_full` now and then.
    """

    def __init__(self, kind: Any, *first: int, tokens: bool = False) -> None:
        super().__init__(kind, *first)
        self._tokens, self.written = tokens, 0
        self._file: IO[bytes] | None = None

    def __len__(self) -> int:
        return self.written + len(self.items)

    def extend(self, values: np.ndarray) -> None:
        for some in [values] if _is_short(values) else pieces(values):
            if self._fits(some.size):
                super().extend(some)
            else:
                self._write(some)

    def spill_if_full(self) -> None:
        if not self._fits(0):
            self._write(np.empty(0))

    def view(self) -> np.ndarray:
        self.spill_if_full()
        if self._file is None:
            return super().view()
        with self._writing():
            return map_file(self._file, self._folder).view(self._kind)

    def _fits(self, more: int) -> bool:
        return fits((len(self) + more) * self._kind.itemsize, tokens=self._tokens)

    def _write(self, values: np.ndarray) -> None:
        if self._file is None:
            self._folder = temporary_folder()
        with self._writing():
            if self._file is None:
                self._file = temporary_file(self._folder)
                weakref.finalize(self, self._file.close)
            self._file.seek(0, os.SEEK_END)  # on Windows, mapping a file rewinds it
            for data in (memoryview(self.items).cast("B"), self._bytes(values)):
                while data:
                    data = data[self._file.write(data) :]
        self.written += len(self.items) + values.size
        self.items = array(self._kind.char)

    def _writing(self) -> AbstractContextManager[None]:
        return keeping("the corpus", self._folder, "about twice the unpacked text")


def joined(parts: Iterable[np.ndarray], kind: Any, *, tokens: bool = False) -> np.ndarray:
    """`np.concatenate`, for a result of any size."""
    result = Spilling(kind, tokens=tokens)
    for part in parts:
        result.extend(part)
    return result.view()


def slices(count: int, size: int = SLICE) -> Iterator[slice]:
    size = min(size, SLICE)
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def pieces(values: np.ndarray, overlap: int = 0) -> Iterator[np.ndarray]:
    """Views of an array, each of which ends with the first `overlap` items of the next.

    >>> [np.diff(bounds).tolist() for bounds in pieces(np.array([0, 2, 5]), overlap=1)]
    [[2, 3]]
    """
    for part in slices(len(values) - overlap, _PIECE):
        yield (piece := values[part.start : part.stop + overlap])
        release(piece)


def nearby(values: np.ndarray, places: np.ndarray) -> Iterator[np.ndarray]:
    """Cut ascending indices into runs that each touch only a short stretch of `values`."""
    for some in pieces(places):
        while len(some):
            run, some = np.split(some, [np.searchsorted(some, some[0] + SLICE)])
            yield run
            release(values[run[0] : run[-1] + 1])


def picked(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """`values[places]`, where `places` ascend."""
    if _is_short(values) and _is_short(places):
        return values[places]
    return joined((values[run] for run in nearby(values, places)), values.dtype)


def located(bounds: np.ndarray, positions: Iterable[np.ndarray]) -> np.ndarray:
    """For each of the ascending positions, the index of the last bound that is not after it.

    >>> located(np.array([0, 2, 5]), [np.array([0, 1]), np.array([2, 5])]).tolist()
    [0, 0, 1, 2]
    """
    result, first = Spilling(np.int64), 0
    for some in positions:
        while len(some):
            near = bounds[first : first + SLICE + 1]
            last = first + len(near) == len(bounds)
            run, some = np.split(some, [len(some) if last else np.searchsorted(some, near[-1])])
            result.extend(first - 1 + np.searchsorted(near, run, "right"))
            release(near)
            first += SLICE if len(some) else 0
    return result.view()
