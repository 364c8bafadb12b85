"""Reading a supervised fastText model: a header, a dictionary, and two matrices."""

import struct
from typing import Any

import numpy as np

from wordvane.analysis.documents.classifiers.fasttext import FastTextModel, Header
from wordvane.analysis.documents.reading import LABEL_PREFIX
from wordvane.system.memory import check_memory
from wordvane.vectors.formats.fasttext import ENTRY, MAGIC, SUPERVISED
from wordvane.vectors.formats.streams import Source
from wordvane.vectors.subwords import MAX_N

_HEADER = struct.Struct("<4x2i16x6i12x3i8xq")
_CENTROIDS = 256


def is_supervised(source: Source) -> bool:
    """Whether a file begins as a supervised model of 2017 or later does."""
    if len(source.head) < _HEADER.size or not source.head.startswith(MAGIC):
        return False
    return Header(*_HEADER.unpack_from(source.head)).model == SUPERVISED


def read_supervised(source: Source) -> tuple[FastTextModel, list[str]]:
    """The model, and its labels without their prefix."""
    try:
        return _read(_Cursor(source.whole()))
    except (struct.error, ValueError) as error:
        raise source.error(
            "is a fastText model that is cut short or damaged; copy it again"
        ) from error


def _read(file: "_Cursor") -> tuple[FastTextModel, list[str]]:
    header = Header(*file.unpack(_HEADER.format))
    if header.version == 11:  # which used no character n-grams, whatever its settings say
        header = header._replace(max_n=0)
    _require(header.version in (11, 12) and 1 <= header.loss <= 4 and min(header[:-1]) >= 0)
    _require(header.entries == header.words + header.labels and header.max_n <= MAX_N)
    _require(header.labels > 0 and header.dim > 0 and header.kept_buckets >= -1)
    keys, counts = [], []
    for _ in range(header.entries):
        entry: Any = ENTRY.match(file.data, file.at)
        _require(entry)
        keys.append(entry[1])
        counts.append(int.from_bytes(entry[2], "little"))
        file.at = entry.end()
    buckets, bucket_rows = header.buckets, None
    if header.kept_buckets >= 0:
        buckets, pairs = header.kept_buckets, file.array("<i4", header.kept_buckets, 2)
        _require(((pairs[:, 1] >= 0) & (pairs[:, 1] < buckets)).all())
        # A last bucket, beyond all others, ends every search.
        bucket_rows = np.vstack([pairs[pairs[:, 0].argsort()], [2**31, 0]]).T.copy()
    (quantized,) = file.unpack("?")
    inputs = file.matrix(header.words + buckets, header.dim, quantized)
    (output_too,) = file.unpack("?")
    outputs = np.array(file.matrix(header.labels, header.dim, quantized and output_too))
    _require(file.at == len(file.data) and np.isfinite(outputs).all())
    word_rows = {word: row for row, word in enumerate(keys[: header.words])}
    tree = _huffman_tree(counts[header.words :])
    labels = [
        key.decode(errors="replace").removeprefix(LABEL_PREFIX) for key in keys[header.words :]
    ]
    return FastTextModel(header, word_rows, bucket_rows, inputs, outputs, tree), labels


def _huffman_tree(counts: list[int]) -> list[tuple[int, int]]:
    """Each inner node's children. The leaves come first, commonest first; a tie takes a node."""
    counts, leaf, node, tree = [*counts], len(counts) - 1, len(counts), []
    for _ in range(leaf):
        children = []
        for _ in range(2):
            if leaf >= 0 and (node == len(counts) or counts[leaf] < counts[node]):
                children.append(leaf)
                leaf -= 1
            else:
                children.append(node)
                node += 1
        tree.append((children[0], children[1]))
        counts.append(counts[children[0]] + counts[children[1]])
    return tree


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError("The file's parts do not fit each other.")


class _Cursor:
    """Raises `ValueError` or `struct.error` rather than read past the end."""

    def __init__(self, content: np.ndarray) -> None:
        self.data, self.at = content.data, 0

    def unpack(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(layout, self.data, self.at)
        self.at += struct.calcsize(layout)
        return values

    def array(self, dtype: str, rows: int, columns: int) -> np.ndarray:
        _require(0 <= rows * columns <= len(self.data))
        values = np.frombuffer(self.data, dtype, rows * columns, self.at)
        self.at += values.nbytes
        return values.reshape(rows, columns)

    def matrix(self, rows: int, dim: int, quantized: bool) -> np.ndarray:
        has_norms = quantized and self.unpack("?")[0]
        _require(self.unpack("<2q") == (rows, dim))
        if not quantized:
            return self.array("<f4", rows, dim)
        (code_bytes,) = self.unpack("<i")
        matrix = self._decoded(self.array("u1", code_bytes, 1), rows, dim)
        if has_norms:
            matrix *= self._decoded(self.array("u1", rows, 1), rows, 1)
        return matrix

    def _decoded(self, codes: np.ndarray, rows: int, dim: int) -> np.ndarray:
        """Reads a product quantizer, whose centroids are in one table for each run of columns."""
        total, parts, width, last_width = self.unpack("<4i")
        _require(total == dim == (parts - 1) * width + last_width and min(parts, width) > 0)
        widths, codes = [width] * (parts - 1) + [last_width], codes.reshape(rows, parts)
        tables = [self.array("<f4", _CENTROIDS, width) for width in widths]
        check_memory(8 * rows * dim, "This model's rows", "use a larger machine")
        return np.hstack([table[codes[:, part]] for part, table in enumerate(tables)])
