"""Opening vector files, plain or compressed."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from wordvane.common.messages import some
from wordvane.errors import InputError
from wordvane.system import compression
from wordvane.system.files import PathLike

TRAIN_FIRST = "if it is a corpus, learn vectors from it first with wordvane train"

_HEAD_BYTES = 2**16
_MAX_LIST_BYTES = 2**28
# Windows will not replace a mapped file, so there one that is quick to read is not mapped.
_MIN_MAPPED_BYTES = 2**28 if os.name == "nt" else 0
_NOT_DATA = re.compile(
    r"/$|(^|/)(\.|__MACOSX|(readme|licen[cs]e|copying|citation)[^/]*$)|\.(md|json|pdf)$", re.I
)


class Source(NamedTuple):
    """An open file's content, unpacked. Its size is known only if it was not compressed."""

    name: str
    stream: Any
    head: bytes
    size: int | None

    def error(self, problem: str, place: str = "") -> InputError:
        return InputError(
            f"{self.name}, {place}: {problem}." if place else f"{self.name} {problem}."
        )

    def lines(self) -> list[str]:
        """The lines of a list of words or questions."""
        content = self.stream.read(min(self.size or _MAX_LIST_BYTES, _MAX_LIST_BYTES) + 1)
        if len(content) > _MAX_LIST_BYTES:
            raise self.error(f"is over {_MAX_LIST_BYTES >> 20} MB, too large for a list of words")
        try:
            return re.split(r"\r\n|\r|\n", content.decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise self.error(
                "this is not UTF-8; save the file as UTF-8", f"line {line:,}"
            ) from None

    def whole(self) -> np.ndarray:
        """All the bytes, read-only: mapped if the file is plain."""
        if self.size is not None and self.size < _MIN_MAPPED_BYTES:
            self.stream.seek(0)
            return np.frombuffer(self.stream.read(), np.uint8)
        if self.size is not None:
            return np.memmap(self.stream, np.uint8, "r")
        content = bytearray()
        while block := self.stream.read(2**24):
            content += block
        return np.frombuffer(memoryview(content).toreadonly(), np.uint8)


@contextmanager
def reading(path: PathLike) -> Iterator[Source]:
    """Open a file, and turn the failures of reading and unpacking it into our error."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file, not a {type(path).__name__}.")
    name, file = os.fspath(path), Path(os.path.expanduser(path))
    if not os.path.isfile(file):
        problem = "is not a regular file" if os.path.exists(file) else "does not exist"
        raise InputError(f"{name} {problem}.")
    try:
        with ExitStack() as stack:
            plain = stack.enter_context(file.open("rb"))
            stream = stack.enter_context(_unpacked(plain, name))
            head = stream.read(_HEAD_BYTES)
            stream.seek(0)
            size = os.fstat(plain.fileno()).st_size if stream is plain else None
            yield Source(name, stream, head, size)
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from error
        if isinstance(error, compression.ERRORS) or type(error).__module__ == "zipfile":
            raise InputError(f"{name} is cut short or damaged ({error}); copy it again.") from error
        raise


def _unpacked(file: Any, name: str) -> Any:
    if not file.peek(4).startswith(b"PK\x03\x04"):
        return compression.decompressed(file)
    from zipfile import ZipFile

    try:
        archive = ZipFile(file)
        files = _data_files(archive.namelist())
        if len(files) == 1:
            return archive.open(files[0])
    except (RuntimeError, ValueError) as error:  # a password, an unknown method, a bad name
        raise InputError(f"{name} cannot be unpacked ({error}); unpack it first.") from error
    if "xl/workbook.xml" in files:
        raise InputError(f"{name} is an Excel workbook, which is not read; save it as CSV.")
    raise InputError(f"{name} holds {len(files)} files ({some(files)}); unpack the one you want.")


def _data_files(names: list[str]) -> list[str]:
    """The files of a zip that could be the one meant.

    >>> _data_files(["README", "meta.json", "model.txt", "model.bin"])
    ['model.bin']
    """
    files = [name for name in names if not _NOT_DATA.search(name)] or names
    # PyTorch saves a zip around a pickle, which is then recognised as any other is.
    if pickles := [name for name in files if name.endswith("/data.pkl")]:
        return pickles
    # NLPL and fastText ship one model in several formats, of which the binary keeps the most.
    if len({PurePosixPath(name).with_suffix("") for name in files}) == 1:
        return [name for name in files if name.endswith(".bin")] or files
    return files
