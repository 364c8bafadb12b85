"""word2vec's binary format: a header line, then for each row a key, a space and float32 numbers.

The C tool ends each row with a line end, and so do we; gensim does not.
"""

import re
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wordvane.common.messages import shown
from wordvane.system.compression import writing
from wordvane.system.files import PathLike
from wordvane.system.parallel import parallel_map, spans
from wordvane.vectors.formats.rows import (
    MAX_KEY_BYTES,
    Header,
    Rows,
    encode_keys,
    first_not_finite,
)
from wordvane.vectors.formats.streams import Source
from wordvane.vectors.keyed import KeyedMatrix

_BLOCK_BYTES = 2**20
_GARBLED = re.compile(r"[\x00-\x08\ufffd].")  # a key that is merely cut is bad at its end only
_OUT_OF_STEP = "the rows are out of step: the file is damaged, or a key holds a space"


def read(source: Source, header: Header, limit: int | None) -> KeyedMatrix:
    rows = Rows(source, header.dim, min(header.rows, limit or header.rows), 4)

    def store(block: tuple[int, np.ndarray]) -> None:
        first, numbers = block
        if (bad := first_not_finite(numbers)) is not None:
            place = f"vector {first + bad + 1:,} ({shown(rows.keys[first + bad])})"
            raise source.error("it holds NaN or infinity, or the file is damaged", place)
        rows.matrix[first : first + len(numbers)] = numbers

    # Most of the time goes on touching new memory, which other threads can do unless it moves.
    list((map if source.size is None else parallel_map)(store, _blocks(rows, header)))
    first_end = source.head.find(b" ", header.end) + 1 + 4 * header.dim
    if source.head[first_end : first_end + 1] != b"\n":
        _check_step(rows)
    return rows.finish()


def _blocks(rows: Rows, header: Header) -> Iterator[tuple[int, np.ndarray]]:
    """Add the keys to `rows`, and give the numbers a block at a time, with their first row."""
    source, wanted, width = rows.source, rows.promised, 4 * header.dim
    # The pattern steps over the numbers without looking at them. A part of a row matches as b"".
    record = re.compile(rb"([^ ]*+ ).{%d}|.+" % width, re.DOTALL)
    buffer = np.empty(_BLOCK_BYTES + width + MAX_KEY_BYTES, np.uint8)
    windows = sliding_window_view(buffer, width)
    source.stream.seek(header.end)
    held = line_ends = 0
    while len(rows.keys) < wanted:
        got = source.stream.readinto(buffer[held:].data)
        held += got
        fields = record.findall(buffer[:held].data)
        fields = fields[: min(len(fields) - (fields[-1:] == [b""]), wanted - len(rows.keys))]
        if not fields:
            if got:
                continue
            raise source.error(
                f"the file ends here or is damaged, though its header promises {header.rows:,}",
                f"vector {len(rows.keys) + 1:,}",
            )
        ends = np.cumsum(np.fromiter(map(len, fields), np.intp, len(fields)) + width)
        numbers = windows[ends - width].view("<f4")
        joined = b" " + b"".join(fields)
        keys = joined.replace(b" \n", b" ").split(b" ")[1:-1]
        line_ends += joined.count(b" \n")
        yield rows.add_keys(keys), numbers
        held -= ends[-1]
        buffer[:held] = buffer[ends[-1] : ends[-1] + held]
    if wanted == header.rows and (bytes(buffer[:held]) + source.stream.read(_BLOCK_BYTES)).strip():
        raise source.error(
            f"goes on after the {wanted:,} vectors that its header promises: "
            "the count is wrong, or a key holds a space"
        )
    if 0 < line_ends < wanted - 1:
        raise source.error(f"has a line end after some vectors only, so {_OUT_OF_STEP}")


def _check_step(rows: Rows) -> None:
    """Without line ends, only the numbers and keys can show that the reader lost its place."""
    # After a key with a space, the rest of the key is read as numbers, which are then mostly
    # absurd, and the last of the numbers as the start of the next key.
    matrix = rows.matrix[: len(rows.keys)]
    heads = np.ascontiguousarray(matrix.view(np.uint8)[:, :32])
    stops = (heads <= 32).argmax(axis=1)
    worded = np.flatnonzero((stops > 0) & (heads[np.arange(len(heads)), stops] == 32))
    for span in spans(len(worded), 1024):
        absurd = (abs(matrix[worded[span]]).max(axis=1) > 1e15).tolist()
        for row, is_absurd in zip(worded[span].tolist(), absurd, strict=True):
            key = b"".join(rows.keys[row + 1 : row + 2]).decode(errors="replace")
            if is_absurd or _GARBLED.search(key):
                raise rows.source.error(_OUT_OF_STEP, f"vector {row + 1:,}")


def write(path: PathLike, vectors: KeyedMatrix) -> None:
    keys, width = encode_keys(vectors.words, "word2vec"), 4 * vectors.dim
    with writing(path) as file:
        file.write(b"%d %d\n" % vectors.matrix.shape)
        for span in spans(len(keys), _BLOCK_BYTES // width):
            block = np.asarray(vectors.matrix[span], "<f4").view(f"V{width}").ravel().tolist()
            file.write(b"".join(map(b"%b %b\n".__mod__, zip(keys[span], block, strict=True))))
