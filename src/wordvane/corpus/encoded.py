"""The encoded corpus: one safetensors file. docs/corpora.md is its specification."""

import json
import os
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvane.corpus.contents import NOT_HELD_OUT, Contents
from wordvane.corpus.draft import Origins, slices
from wordvane.corpus.phrases import Phrase
from wordvane.corpus.sniffing import ENCODED_FORMAT, is_encoded
from wordvane.corpus.sources import HEAD_BYTES, reading
from wordvane.errors import InputError, OutputError, WordvaneError
from wordvane.files import PathLike, check_output, replacing
from wordvane.text import Tokenizer

SUFFIX = ".wvc"
VERSION = 1

_ARRAYS: dict[str, Any] = {
    "ids": np.int32,
    "counts": np.int64,
    "sentence_bounds": np.int64,
    "document_bounds": np.int64,
}
_DESCRIBED = ("words", "phrases", "unit", "document", "settings", "facts", "notes", "seen")


def recognises(path: PathLike) -> bool:
    if not os.path.isfile(path):
        return False
    with reading(os.fspath(path)), open(path, "rb") as file:
        return is_encoded(file.read(HEAD_BYTES))


def check_name(path: PathLike, inputs: list[Any]) -> None:
    """Refuse, before any long work, a path that `write` cannot use."""
    if not os.fspath(path).lower().endswith(SUFFIX):
        raise OutputError(f"The name of an encoded corpus must end in {SUFFIX}, unlike {path}.")
    check_output(path, inputs)


def write(path: PathLike, contents: Contents) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    origins = contents.origins
    description = {name: getattr(contents, name) for name in _DESCRIBED}
    description["tokenizer"] = contents.tokenizer and contents.tokenizer.to_dict()
    description["names"] = list(origins.names)
    given = {
        **{name: getattr(contents, name) for name in (*_ARRAYS, "held_out")},
        "description": np.frombuffer(json.dumps(description).encode(), np.uint8),
        "document_name": origins.name,
        "document_number": origins.number,
    }
    if origins.table is not None and origins.table.num_columns:
        import pyarrow as pa

        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, origins.table.schema) as stream:
            stream.write_table(origins.table)
        given |= {"metadata": np.frombuffer(sink.getvalue(), np.uint8), "document_row": origins.row}
    tensors = {name: np.ascontiguousarray(v) for name, v in given.items() if v is not None}
    stamp = {ENCODED_FORMAT: json.dumps({"version": VERSION, "crc32": _checksum(tensors)})}
    try:
        with replacing(path) as draft:
            save_file(tensors, draft, stamp)
    except SafetensorError as error:
        raise OutputError(f"Cannot write {path}: {error}.") from error


def read(path: PathLike) -> Contents:
    """Map the ids, and check all that a kernel would trust."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:
            stamp = json.loads(file.metadata()[ENCODED_FORMAT])
            if stamp["version"] > VERSION:
                raise InputError(f"{path} was encoded by a later wordvane; upgrade to open it.")
            tensors = {name: file.get_tensor(name) for name in file.keys() if name != "ids"}  # noqa: SIM118
        tensors["ids"] = _mapped_ids(path)
        if _checksum(tensors) != stamp["crc32"]:
            raise ValueError("wrong checksum")
        return _checked(_contents(tensors))
    except WordvaneError:
        raise
    except (SafetensorError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} is cut short or damaged; encode the corpus again.") from error


def _mapped_ids(path: PathLike) -> NDArray[np.int32]:
    # The library's own reader would copy them. Changes to this map never reach the file.
    content = np.asarray(np.memmap(path, np.uint8, "c"))
    start = 8 + int(content[:8].view("<u8")[0])
    offsets = json.loads(content[8:start].tobytes())["ids"]["data_offsets"]
    return content[start:][slice(*offsets)].view("<i4")


def _checksum(tensors: dict[str, NDArray]) -> int:
    crc = 0
    for _, array in sorted(tensors.items()):
        for part in slices(len(array)):
            crc = zlib.crc32(array[part].data, crc)
    return crc


def _contents(tensors: dict[str, NDArray]) -> Contents:
    description = json.loads(tensors["description"].tobytes())
    table = None
    if "metadata" in tensors:
        import pyarrow as pa

        table = pa.ipc.open_stream(pa.py_buffer(tensors["metadata"])).read_all()
        table.validate(full=True)
    name, number = tensors["document_name"], tensors["document_number"]
    description["phrases"] = [Phrase(*phrase) for phrase in description["phrases"]]
    fields = {name: description[name] for name in _DESCRIBED}
    fields |= {name: tensors[name].astype(kind, copy=False) for name, kind in _ARRAYS.items()}
    return Contents(
        **fields,
        held_out=tensors.get("held_out"),
        origins=Origins(description["names"], name, number, table, tensors.get("document_row")),
        tokenizer=description["tokenizer"] and Tokenizer.from_dict(description["tokenizer"]),
    )


def _checked(contents: Contents) -> Contents:
    ids, size, held_out = contents.ids, len(contents.words), contents.held_out
    sound = (
        contents.counts.shape == (size,)
        and contents.counts.min() > 0
        and contents.counts.sum() == len(ids)
        and ids.view(np.uint32).max() < size
        and (held_out is None or NOT_HELD_OUT <= held_out.min() <= held_out.max() < size)
    )
    for bounds, least in ((contents.sentence_bounds, 1), (contents.document_bounds, 0)):
        sound &= bounds[0] == 0 and bounds[-1] == len(ids) and np.diff(bounds).min() >= least
    if not sound:
        raise ValueError("the arrays do not fit together")
    return contents
