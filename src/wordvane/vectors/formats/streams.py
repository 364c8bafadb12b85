"""Opening vector files, plain or compressed."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordvane.common.messages import some
from wordvane.errors import InputError
from wordvane.system.files import PathLike, replacing

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_MAGIC = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh[1-9]1AY&SY", "lzma": rb"\xfd7zXZ\x00"}
TRAIN_FIRST = "if it is a corpus, learn vectors from it first with wordvane train"

_HEAD_BYTES = 2**16
_MAX_LIST_BYTES = 2**28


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
        unpacking = type(error).__module__ in ("zlib", "_lzma", "zipfile")
        if unpacking or isinstance(error, OSError | EOFError):
            raise InputError(f"{name} is cut short or damaged ({error}); copy it again.") from error
        raise


def _unpacked(file: Any, name: str) -> Any:
    magic = file.peek(10)
    for module, pattern in _MAGIC.items():
        if re.match(pattern, magic):
            return import_module(module).open(file)
    if not magic.startswith(b"PK\x03\x04"):
        return file
    from zipfile import ZipFile

    try:
        archive = ZipFile(file)
        files = [n for n in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX)", n)]
        # PyTorch saves a zip around a pickle, which is then recognised as any other is.
        files = [n for n in files if n.endswith("/data.pkl")] or files
        if len(files) == 1:
            return archive.open(files[0])
    except (RuntimeError, ValueError) as error:  # a password, an unknown method, a bad name
        raise InputError(f"{name} cannot be unpacked ({error}); unpack it first.") from error
    raise InputError(f"{name} holds {len(files)} files ({some(files)}); unpack the one you want.")


def compression(path: PathLike) -> str | None:
    """The module that packs a file of this name, if any."""
    return COMPRESSIONS.get(Path(path).suffix.lower())


@contextmanager
def writing(path: PathLike) -> Iterator[Any]:
    """A binary file that takes `path`'s place when the block ends, packed as its name asks."""
    module = compression(path)
    with replacing(path) as draft, draft.open("wb") as file:
        if module is None:
            yield file
        elif module == "gzip":  # with no name or time, so that equal vectors give equal bytes
            with import_module(module).GzipFile("", "wb", 6, file, mtime=0) as packed:
                yield packed
        else:
            with import_module(module).open(file, "wb") as packed:
                yield packed
