"""Safetensors files: the size of a JSON header in 8 bytes, the header, then the arrays' bytes.

The safetensors library copies each array that it reads or writes, and ours may exceed memory.
Reading a damaged file raises one of `ERRORS`, which the caller turns into its own message.
"""

import json
from typing import IO, Any

import numpy as np

from wordvane.system.mapped import pieces

ERRORS = (ValueError, LookupError, TypeError, AttributeError, RecursionError)

_METADATA = "__metadata__"
_MAX_HEADER_BYTES = 10**8  # the format's own limit
# In the order in which the library stores arrays: the widest first, so that all are aligned.
_TYPES = {
    "U64": "<u8",
    "I64": "<i8",
    "F64": "<f8",
    "F32": "<f4",
    "U32": "<u4",
    "I32": "<i4",
    "F16": "<f2",
    "U16": "<u2",
    "I16": "<i2",
    "I8": "i1",
    "U8": "u1",
    "BOOL": "?",
}
_CODES = {np.dtype(kind): code for code, kind in _TYPES.items()}


class WrongSizeError(ValueError):
    """The file is longer or shorter than its header says. The message continues a file's name."""


def recognises(head: bytes) -> bool:
    """Whether a file that begins so is a safetensors file, ours or not."""
    return head[4:10] == b'\0\0\0\0{"'


def read_metadata(content: np.ndarray) -> dict[str, str]:
    """The header's own strings. `content` is all the file's bytes, mapped or in memory."""
    header, _ = _header(content)
    return header.get(_METADATA, {})


def read_tensors(content: np.ndarray) -> dict[str, np.ndarray]:
    """The arrays, as views of `content`."""
    header, start = _header(content)
    header.pop(_METADATA, None)
    size = start + max(entry["data_offsets"][1] for entry in header.values())
    if size != len(content):
        raise WrongSizeError(f"has {len(content):,} bytes where its header promises {size:,}")
    tensors = {}
    for name, entry in header.items():
        data = content[start:][slice(*entry["data_offsets"])]
        tensors[name] = data.view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
    return tensors


def write(file: IO[bytes], tensors: dict[str, np.ndarray], metadata: dict[str, str]) -> None:
    """Write the bytes that the library would, a piece at a time."""
    types = list(_CODES)
    names = sorted(tensors, key=lambda name: (types.index(tensors[name].dtype), name))
    header: dict[str, Any] = {_METADATA: metadata}
    start = 0
    for name in names:
        array = tensors[name]
        offsets = [start, start + array.nbytes]
        header[name] = {"dtype": _CODES[array.dtype], "shape": array.shape, "data_offsets": offsets}
        start += array.nbytes
    text = json.dumps(header, ensure_ascii=False, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    file.write(len(text).to_bytes(8, "little") + text)
    for name in names:
        for piece in pieces(tensors[name].ravel()):
            file.write(piece.view(np.uint8).data)


def _header(content: np.ndarray) -> tuple[dict[str, Any], int]:
    """The header, and where the arrays begin."""
    size = int.from_bytes(content[:8].tobytes(), "little")
    return json.loads(content[8 : 8 + min(size, _MAX_HEADER_BYTES)].tobytes()), 8 + size
