"""gzip, bzip2 and xz: told by the first bytes of an input, and by the name of an output."""

import bz2
import gzip
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

from wordvane.system.files import PathLike, replacing

# What reading a cut or damaged stream raises.
ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)


class _Codec(NamedTuple):
    magic: bytes  # a pattern for the first bytes
    open: Callable[[Any, str], Any]


def _open_gzip(file: Any, mode: str) -> Any:
    # With no name or time in the header, equal content gives equal bytes.
    return gzip.GzipFile("", mode, 6, file, mtime=0)


_CODECS = {
    ".gz": _Codec(rb"\x1f\x8b", _open_gzip),
    ".bz2": _Codec(rb"BZh[1-9](1AY|\x17rE)", bz2.open),
    ".xz": _Codec(rb"\xfd7zXZ", lzma.open),
}


def compression_suffix(path: PathLike) -> str:
    """The ending of a name that asks for compression, in lower case, or ''."""
    suffix = os.path.splitext(path)[1].lower()
    return suffix if suffix in _CODECS else ""


def unpacked_name(path: PathLike) -> str:
    """
    >>> unpacked_name("news.txt.GZ"), unpacked_name("news.txt")
    ('news.txt', 'news.txt')
    """
    name = os.fspath(path)
    return name[: len(name) - len(compression_suffix(name))]


def decompressed(file: Any) -> Any:
    """A stream of a buffered binary file's content: `file` itself, if it is not compressed."""
    start = file.peek(8)
    for codec in _CODECS.values():
        if re.match(codec.magic, start):
            return codec.open(file, "rb")
    return file


@contextmanager
def writing(path: PathLike) -> Iterator[Any]:
    """A binary file that takes `path`'s place when the block ends, compressed as its name asks."""
    codec = _CODECS.get(compression_suffix(path))
    with (
        replacing(path) as draft,
        draft.open("wb") as file,
        codec.open(file, "wb") if codec else nullcontext(file) as stream,
    ):
        yield stream
