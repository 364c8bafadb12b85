"""fastText's own model file: settings, a dictionary, then the input and output matrices."""

import re
import struct
from typing import NamedTuple

import numpy as np

from wordvane.common.messages import shown
from wordvane.system.parallel import spans
from wordvane.vectors.formats.rows import MAX_DIM, MAX_KEY_BYTES, assemble, first_not_finite
from wordvane.vectors.formats.streams import Source
from wordvane.vectors.keyed import KeyedMatrix
from wordvane.vectors.subwords import MAX_N, Subwords

MAGIC = struct.pack("<i", 793712314)
_NEWEST_VERSION = 12
SUPERVISED = 3
_END_OF_LINE = b"</s>"
_SETTINGS = struct.Struct("<i24x4i12x3i8x")
ENTRY = re.compile(rb"([^\x00]{0,%d}+)\x00(.{8})[\x00\x01]" % MAX_KEY_BYTES, re.DOTALL)


class _Settings(NamedTuple):
    dim: int
    model: int
    buckets: int
    min_n: int
    max_n: int
    entries: int
    words: int
    labels: int

    def possible(self) -> bool:
        sizes = 1 <= self.dim <= MAX_DIM and self.entries == self.words + self.labels
        return sizes and 1 <= self.model <= 3 and min(self) >= 0 and self.max_n <= MAX_N


def recognises(head: bytes) -> bool:
    """Files from before 2017 have no magic number, and begin with the settings."""
    old = len(head) >= _SETTINGS.size and _Settings(*_SETTINGS.unpack_from(head)).possible()
    return old or head.startswith(MAGIC)


def read(source: Source, limit: int | None) -> KeyedMatrix:
    try:
        return _read(source, source.whole(), limit)
    except struct.error:
        raise source.error("is a fastText model that is cut short; copy it again") from None


def _read(source: Source, content: np.ndarray, limit: int | None) -> KeyedMatrix:
    data, modern = content.data, source.head.startswith(MAGIC)
    version = struct.unpack_from("<i", data, 4)[0] if modern else 0
    if version > _NEWEST_VERSION:
        raise source.error(f"has fastText's format version {version}, which is unknown here")
    settings = _Settings(*_SETTINGS.unpack_from(data, 8 * modern))
    if not settings.possible():
        raise source.error("these are not fastText's settings; the file is damaged", "byte 8")
    at = _SETTINGS.size + 16 * modern
    pruned = modern and struct.unpack_from("<q", data, at - 8)[0] >= 0
    keys, counts = [], []
    for number in range(settings.entries):
        if not (entry := ENTRY.match(data, at)):
            raise source.error("the file is cut short or damaged", f"word {number + 1:,}")
        keys.append(entry[1])
        counts.append(entry[2])
        at = entry.end()
    if pruned or (modern and struct.unpack_from("<?", data, at)[0]):
        raise source.error("is a quantized fastText model (.ftz); load the .bin that it came from")

    inputs, at = _matrix(source, content, at + modern, settings.dim)
    _, at = _matrix(source, content, at + modern, settings.dim)
    if len(inputs) != settings.words + settings.buckets or at != len(content):
        raise source.error("is a damaged fastText model: its matrices do not fit its dictionary")
    size = min(settings.words, limit or settings.words)
    keys, own = keys[:size], inputs[:size]
    subwords = _subwords(settings, version, inputs[settings.words :])
    matrix = subwords.compose(keys, own) if subwords else np.array(own)
    if modern and _END_OF_LINE in keys:  # since 2017, the one word that has no n-grams
        matrix[keys.index(_END_OF_LINE)] = own[keys.index(_END_OF_LINE)]
    for span in spans(size, 4096):
        if (bad := first_not_finite(matrix[span])) is not None:
            place = f"word {span.start + bad + 1:,} ({shown(keys[span][bad])})"
            raise source.error("its vector holds NaN or infinity", place)
    return assemble(source, keys, matrix, np.frombuffer(b"".join(counts[:size]), "<i8"), subwords)


def _matrix(source: Source, content: np.ndarray, at: int, dim: int) -> tuple[np.ndarray, int]:
    rows, columns = struct.unpack_from("<2q", content.data, at)
    end = at + 16 + 4 * rows * columns
    if rows < 0 or columns != dim or end > len(content):
        raise source.error(
            f"a matrix of {rows:,} by {columns:,} does not fit; the file is cut short or damaged",
            f"byte {at:,}",
        )
    return np.asarray(content[at + 16 : end]).view("<f4").reshape(rows, dim), end


def _subwords(settings: _Settings, version: int, table: np.ndarray) -> Subwords | None:
    unused = version <= 11 and settings.model == SUPERVISED  # whatever their settings say
    if unused or not settings.buckets or settings.max_n < max(settings.min_n, 1):
        return None
    return Subwords(table, max(settings.min_n, 1), settings.max_n)
