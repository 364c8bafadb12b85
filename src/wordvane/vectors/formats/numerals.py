"""float32 to decimal text and back, exactly, by Arrow's parser and printer.

Arrays cross over as buffers, because Arrow's own conversions would import pandas.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from wordvane.system.parallel import parallel_map, spans

NUMBER = re.compile(rb"[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?|nan|inf|infinity)", re.I)


def parse(
    text: bytes, dim: int, blank: bytes, trailing: bool = False
) -> tuple[list[bytes], np.ndarray] | None:
    """The keys and numbers of lines that each hold a key and `dim` numbers; None if any does not.

    Fields are parted by exactly one `blank`, and with `trailing` one more ends each line.
    """
    import pyarrow as pa
    from pyarrow import csv

    numbers = dict.fromkeys(map(str, range(dim)), pa.float32())
    types = {"key": pa.binary(), **numbers, **({"end": pa.binary(0)} if trailing else {})}
    if text.startswith(b"\xef\xbb\xbf"):  # Arrow would drop it from the first key
        return None
    try:
        table = csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(use_threads=False, block_size=len(text) + 1, column_names=list(types)),
            csv.ParseOptions(delimiter=blank.decode(), quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=types, null_values=[]),
        )
    except pa.ArrowInvalid:
        return None
    (batch,) = table.select(range(1, dim + 1)).combine_chunks().to_batches()
    return table["key"].to_pylist(), batch.to_tensor().to_numpy()


def lines(
    matrix: np.ndarray, blank: bytes, end: bytes, keys: list[bytes] | None = None
) -> Iterator[Any]:
    """Blocks of lines, each number in the fewest digits that give its bits back."""
    import pyarrow as pa
    from pyarrow import compute

    def binary(values: list[bytes]) -> Any:
        offsets = np.cumsum([0, *map(len, values)], dtype=np.int32)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(values))]
        return pa.Array.from_buffers(pa.binary(), len(values), buffers)

    between, last, nothing = binary([blank, end, b""])

    def render(span: slice) -> Any:
        block = np.asarray(matrix[span])
        numbers = pa.Array.from_buffers(pa.float32(), block.size, [None, pa.py_buffer(block)])
        bounds = np.arange(0, block.size + 1, block.shape[1], dtype=np.int32)
        digits = numbers.cast(pa.string()).view(pa.binary())
        rows = pa.Array.from_buffers(
            pa.list_(pa.binary()), len(block), [None, pa.py_buffer(bounds)], children=[digits]
        )
        start = [binary(keys[span]), between] if keys else []
        text = compute.binary_join_element_wise(
            *start, compute.binary_join(rows, between), last, nothing
        )
        _, offsets, data = text.buffers()
        return data[: int(np.frombuffer(offsets, np.int32)[len(text)])]

    return parallel_map(render, spans(len(matrix), min(2**17 // matrix.shape[1], 2**14)))
