"""What the foreign formats share: the header's promise, keys as bytes, and a growing matrix."""

import re
import warnings
from typing import NamedTuple

import numpy as np

from wordvane.common.messages import shown, some
from wordvane.errors import OutputError, WordvaneWarning
from wordvane.system.memory import available_memory
from wordvane.system.parallel import spans
from wordvane.vectors.formats.streams import Source
from wordvane.vectors.keyed import KeyedMatrix
from wordvane.vectors.keys import Key, Keys
from wordvane.vectors.subwords import Subwords

MAX_DIM = 1_000_000
MAX_KEY_BYTES = 65_536
BOM = b"\xef\xbb\xbf"

_WORTH_CHECKING = 2**26  # bytes
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n|\n|\r|\Z)")


class Header(NamedTuple):
    """word2vec's first line, and the byte at which the rows begin."""

    rows: int
    dim: int
    end: int


def find_header(head: bytes) -> Header | None:
    match = _HEADER.match(head)
    return match and Header(int(match[1]), int(match[2]), match.end())


def note(source: Source, message: str) -> None:
    warnings.warn(f"{source.name}: {message}.", WordvaneWarning, stacklevel=6)


class Rows:
    """Keys and numbers as they are read. Memory follows the file, never its header alone."""

    def __init__(self, source: Source, dim: int, promised: int = 0, number_bytes: int = 0) -> None:
        if not 1 <= dim <= MAX_DIM:
            raise source.error(f"vectors need 1 to {MAX_DIM:,} numbers, not {dim:,}", "line 1")
        self.source, self.promised = source, promised
        self.keys: list[bytes] = []
        self._check_promise(dim, number_bytes)
        self.matrix = np.empty((0 if source.size is None else promised, dim), np.float32)

    def _check_promise(self, dim: int, number_bytes: int) -> None:
        size, needed = self.source.size, self.promised * dim * 4
        promise = f"the header promises {self.promised:,} vectors of {dim:,} numbers"
        # A small file is read all the same, so that the error can name the row at fault.
        if size is not None and needed > 2**20 and self.promised * dim * number_bytes > size:
            raise self.source.error(
                f"{promise}, which {size:,} bytes cannot hold; the file is cut short or damaged",
                "line 1",
            )
        if needed > _WORTH_CHECKING and needed > (free := available_memory()):
            raise self.source.error(
                f"{promise} ({needed / 1e9:,.1f} GB), but {free / 1e9:,.1f} GB of memory is free; "
                "if the header is right, load the first of them with a limit",
                "line 1",
            )

    def add_keys(self, keys: list[bytes]) -> int:
        """Make room in the matrix for these keys' numbers, and give the first of their rows."""
        first = len(self.keys)
        self.keys += keys
        if len(self.keys) > len(self.matrix):
            self._resize(max(len(self.keys), first + first // 4))
        return first

    def _resize(self, rows: int) -> None:
        self.matrix.resize((rows, self.matrix.shape[1]), refcheck=False)

    def finish(self) -> KeyedMatrix:
        self._resize(len(self.keys))
        return assemble(self.source, self.keys, self.matrix)


def assemble(
    source: Source,
    raw_keys: list[bytes],
    matrix: np.ndarray,
    counts: np.ndarray | None = None,
    subwords: Subwords | None = None,
) -> KeyedMatrix:
    """Vectors from a file's rows, with bad and repeated keys mended and reported."""
    if not raw_keys:
        raise source.error("holds no vectors")
    try:
        words = list(map(bytes.decode, raw_keys))
    except UnicodeDecodeError:
        # Escapes, unlike a replacement mark, keep two such keys apart.
        words = [key.decode(errors="backslashreplace") for key in raw_keys]
        bad = [word for word, key in zip(words, raw_keys, strict=True) if word.encode() != key]
        note(source, f"keys that are not UTF-8 have their bad bytes written as \\xNN: {some(bad)}")
    keys = Keys(words, None)
    if repeated := keys.repeated():
        note(source, f"of keys that are repeated, the first vector is kept: {some(repeated)}")
        firsts = dict(zip(reversed(words), reversed(range(len(words))), strict=True))
        kept = np.sort(np.fromiter(firsts.values(), np.intp))
        for span in spans(len(kept), 4096):  # in place: rows only move up
            matrix[span] = matrix[kept[span]]
        keys, matrix = Keys(dict.fromkeys(words), None), matrix[: len(kept)]
        counts = None if counts is None else counts[kept]
    return KeyedMatrix(keys, matrix, counts, subwords)


def first_not_finite(numbers: np.ndarray) -> int | None:
    """The first row that holds NaN or infinity."""
    finite = np.isfinite(numbers)
    return None if finite.all() else int(finite.all(axis=1).argmin())


def encode_keys(words: list[Key], format: str, refused: str = r"\x00-\x20") -> list[bytes]:
    """Keys as UTF-8, unless one is empty, too long or has a character in the class `refused`."""
    texts = list(map(str, words))
    pattern, longest = re.compile(rf"[{refused}\ud800-\udfff]"), MAX_KEY_BYTES // 4
    if pattern.search("".join(texts)) or not all(texts) or max(map(len, texts)) > longest:
        bad = [text for text in texts if pattern.search(text) or not 0 < len(text) <= longest]
        raise OutputError(
            f"The {format} format cannot hold {some(bad)} (blanks or control characters, empty or "
            f"over {longest:,} characters); save as .wv, which holds any key, or rename them."
        )
    if texts != words and len(set(texts)) < len(texts):
        twin = Keys(texts, None).repeated()[0]
        raise OutputError(
            f"The {format} format cannot tell the key {twin} from {shown(twin)}; save as .wv."
        )
    return list(map(str.encode, texts))
