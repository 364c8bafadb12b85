"""word2vec's binary format: a header line, then for each row a key, a space and float32 numbers.

The C tool ends each row with a line end, and so do we; gensim does not.
"""

import re

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wordvane.files import PathLike
from wordvane.vectors.formats.rows import (
    MAX_KEY_BYTES,
    Header,
    Rows,
    encode_keys,
    first_not_finite,
)
from wordvane.vectors.formats.streams import Source, writing
from wordvane.vectors.keys import shown
from wordvane.vectors.parallel import spans
from wordvane.vectors.vectors import Vectors

_BLOCK_BYTES = 2**20
_OUT_OF_STEP = "the rows are out of step: the file is damaged, or a key holds a space"


def read(source: Source, header: Header, limit: int | None) -> Vectors:
    wanted, width = min(header.rows, limit or header.rows), 4 * header.dim
    rows = Rows(source, header.dim, wanted, 4)
    # The pattern steps over the numbers without looking at them. A part of a row matches as b"".
    record = re.compile(rb"([^ ]*+ ).{%d}|.+" % width, re.DOTALL)
    buffer = np.empty(_BLOCK_BYTES + width + MAX_KEY_BYTES, np.uint8)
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
        numbers = sliding_window_view(buffer, width)[ends - width].view("<f4")
        joined = b"".join(fields)
        keys = (b" " + joined).replace(b" \n", b" ").split(b" ")[1:-1]
        line_ends += (b" " + joined).count(b" \n")
        if (bad := first_not_finite(numbers)) is not None:
            place = f"vector {len(rows.keys) + bad + 1:,} ({shown(keys[bad])[1:]})"
            raise source.error("it holds NaN or infinity, or the file is damaged", place)
        rows.add(keys, numbers)
        held -= ends[-1]
        buffer[:held] = buffer[ends[-1] : ends[-1] + held]
    if wanted == header.rows and (bytes(buffer[:held]) + source.stream.read(_BLOCK_BYTES)).strip():
        raise source.error(
            f"goes on after the {wanted:,} vectors that its header promises: "
            "the count is wrong, or a key holds a space"
        )
    _check_step(rows, line_ends)
    return rows.finish()


def _check_step(rows: Rows, line_ends: int) -> None:
    """The format has no checksum, but a reader that lost its place leaves traces."""
    if line_ends and line_ends >= len(rows.keys) - 1:
        return
    if line_ends:
        raise rows.source.error(f"has a line end after some vectors only, so {_OUT_OF_STEP}")
    # The end of one row's numbers has then been taken for the start of the next row's key.
    joined = b" ".join(rows.keys) + b" "
    if control := re.search(rb"[\x00-\x08]", joined):
        raise rows.source.error(_OUT_OF_STEP, f"vector {joined.count(b' ', 0, control.start()):,}")
    heads = rows.matrix[: len(rows.keys)].view(np.uint8)[:, :32]
    for row in np.flatnonzero((heads[:, 0] > 32) & (heads == 32).any(axis=1)):
        if re.match(rb"[^\x00-\x20]+ ", heads[row].tobytes()):
            key = rows.keys[row + 1] if row + 1 < len(rows.keys) else b""
            garbled = "\ufffd" in key.decode(errors="replace")[:-1]
            if garbled or abs(rows.matrix[row]).max() > 1e15:
                raise rows.source.error(_OUT_OF_STEP, f"vector {row + 1:,}")


def write(path: PathLike, vectors: Vectors) -> None:
    keys, width = encode_keys(vectors.words, "word2vec"), 4 * vectors.dim
    with writing(path) as file:
        file.write(b"%d %d\n" % vectors.matrix.shape)
        for span in spans(len(keys), _BLOCK_BYTES // width):
            block = np.asarray(vectors.matrix[span], "<f4").view(f"V{width}").ravel().tolist()
            file.write(b"".join(map(b"%b %b\n".__mod__, zip(keys[span], block, strict=True))))
