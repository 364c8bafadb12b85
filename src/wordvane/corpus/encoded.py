"""The encoded corpus: one safetensors file. docs/corpora.md is its specification."""

import json
import os
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordvane.corpus.contents import Contents
from wordvane.corpus.encoding.draft import EdgeSplit, Origins
from wordvane.corpus.encoding.phrases import Phrase
from wordvane.corpus.invariants import is_sound
from wordvane.corpus.sources.files import HEAD_BYTES, reading
from wordvane.corpus.sources.sniffing import ENCODED_FORMAT, is_encoded
from wordvane.errors import InputError, OutputError, WordvaneError
from wordvane.system import tensor_file
from wordvane.system.files import PathLike, check_output, replacing
from wordvane.system.mapped import Growing, fits, map_file, pieces
from wordvane.text import Tokenizer

SUFFIX = ".wvc"
VERSION = 1

_ARRAYS: dict[str, Any] = {
    "ids": np.int32,
    "counts": np.int64,
    "sentence_bounds": np.int64,
    "document_bounds": np.int64,
}
_EDGES = ("kept_edges", "held_out_edges")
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
    origins = contents.origins
    description = {name: getattr(contents, name) for name in _DESCRIBED}
    description["tokenizer"] = contents.tokenizer and contents.tokenizer.to_dict()
    if contents.mean_degree:
        description["mean_degree"] = contents.mean_degree
    description["names"] = list(origins.names)
    given = {
        **{name: getattr(contents, name) for name in (*_ARRAYS, "held_out")},
        "description": np.frombuffer(json.dumps(description).encode(), np.uint8),
        "document_name": origins.name,
        "document_number": origins.number,
    }
    if contents.edges:
        given |= {name: pairs.ravel() for name, pairs in zip(_EDGES, contents.edges, strict=True)}
    if origins.table is not None and origins.table.num_columns:
        import pyarrow as pa

        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, origins.table.schema) as stream:
            stream.write_table(origins.table)
        given |= {"metadata": np.frombuffer(sink.getvalue(), np.uint8), "document_row": origins.row}
    tensors = {name: np.ascontiguousarray(v) for name, v in given.items() if v is not None}
    stamp = {ENCODED_FORMAT: json.dumps({"version": VERSION, "crc32": _checksum(tensors)})}
    with replacing(path) as draft, open(draft, "wb") as file:
        tensor_file.write(file, tensors, stamp)


def read(path: PathLike) -> Contents:
    """Map the large arrays, and check all that a kernel would trust."""
    with reading(os.fspath(path)), open(path, "rb") as file:
        content = map_file(file)
    try:
        stamp = json.loads(tensor_file.read_metadata(content)[ENCODED_FORMAT])
        if stamp["version"] > VERSION:
            raise InputError(f"{path} was encoded by a later wordvane; upgrade to open it.")
        tensors = tensor_file.read_tensors(content)
        for name, array in tensors.items():
            # What follows the vocabulary is always in memory.
            if fits(array.nbytes, tokens=name == "ids") or name in ("counts", "description"):
                tensors[name] = _loaded(array)
        if _checksum(tensors) != stamp["crc32"]:
            raise ValueError("wrong checksum")
        contents = _contents(tensors)
        if not is_sound(contents, contents.held_out):
            raise ValueError("the arrays do not fit together")
        return contents
    except WordvaneError:
        raise
    except tensor_file.ERRORS as error:
        raise InputError(f"{path} is cut short or damaged; encode the corpus again.") from error


def _loaded(array: NDArray) -> NDArray:
    result = Growing(array.dtype)
    for some in pieces(array):
        result.extend(some)
    return result.view()


def _checksum(tensors: dict[str, NDArray]) -> int:
    crc = 0
    for _, array in sorted(tensors.items()):
        for some in pieces(array):
            crc = zlib.crc32(some.data, crc)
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
    if _EDGES[0] in tensors:
        fields["edges"] = EdgeSplit(*(tensors[name].reshape(-1, 2) for name in _EDGES))
    return Contents(
        **fields,
        mean_degree=description.get("mean_degree"),
        held_out=tensors.get("held_out"),
        origins=Origins(description["names"], name, number, table, tensors.get("document_row")),
        tokenizer=description["tokenizer"] and Tokenizer.from_dict(description["tokenizer"]),
    )
