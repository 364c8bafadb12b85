"""Our own format: one safetensors file, mapped on load. docs/wv-format.md is its specification."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.system import tensor_file
from wordvane.system.compression import writing
from wordvane.system.files import PathLike
from wordvane.vectors.formats.streams import Source, reading
from wordvane.vectors.keyed import KeyedMatrix
from wordvane.vectors.keys import Keys
from wordvane.vectors.origin import MODEL_PREFIX, PART_SEPARATOR, Origin, checksum
from wordvane.vectors.quantized import Matrix, Quantized, first_rows, quantize
from wordvane.vectors.subwords import Subwords

VERSION = 2  # only of files that hold a quantized matrix; all others are of version 1

_CHECKED_ON_OPENING = 2**26  # bytes; a larger array is checked when all of it is first needed


class Stored(NamedTuple):
    """All that a .wv file holds. `model` is None and `arrays` empty for vectors alone."""

    vectors: KeyedMatrix
    model: dict[str, Any] | None
    arrays: dict[str, Any]  # NumPy arrays, and any that were written as `Quantized`


def write(
    path: PathLike,
    vectors: KeyedMatrix,
    model: dict[str, Any] | None = None,
    arrays: Mapping[str, Matrix] | None = None,
    precision: str | None = None,
) -> None:
    """Store vectors, a JSON-safe description of their model and its further arrays.

    `precision` is that of the vectors and the n-gram table; to narrow one of `arrays`, `quantize`
    it. The file is written whole or not at all, and equal content gives equal bytes.
    """
    if vectors.origin:  # damage must not be sealed under new checksums
        vectors.origin.verify()
    tokenizer, subwords = vectors.tokenizer, vectors.subwords
    description = {
        "tokenizer": None if tokenizer is None else tokenizer.to_dict(),
        "subwords": subwords and {"min_n": int(subwords.min_n), "max_n": int(subwords.max_n)},
        "model": model,
    }
    given: dict[str, Any] = {
        "description": _to_json(description),
        "words": _to_json(vectors.words),
        "vectors": quantize(vectors.stored, precision, commonest_first=True),
        "counts": vectors.counts,
        "subwords": subwords and quantize(subwords.table, precision),
        **{MODEL_PREFIX + name: array for name, array in (arrays or {}).items()},
    }
    quantized = [name for name, array in given.items() if isinstance(array, Quantized)]
    for name in quantized:
        parts = given.pop(name).tensors()
        given |= {name + PART_SEPARATOR + part: array for part, array in parts.items()}
    if quantized and vectors.counts is not None and np.abs(vectors.counts).max() < 2**31:
        given["counts"] = vectors.counts.astype(np.int32)
    tensors = {k: np.asarray(v, order="C") for k, v in given.items() if v is not None}
    sums = {name: checksum(tensors[name]) for name in sorted(tensors)}
    metadata = {"wordvane": json.dumps({"version": VERSION if quantized else 1, "checksums": sums})}
    with writing(path) as file:
        tensor_file.write(file, tensors, metadata)


def _to_json(value: Any) -> np.ndarray:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)


def read(path: PathLike) -> Stored:
    """Open a .wv file and check all of it. Its arrays are mapped read-only."""
    with reading(path) as source:
        if not tensor_file.recognises(source.head):
            raise source.error("is not a .wv file, the only kind that holds a whole model")
        vectors, origin = _open(source, None)
    origin.verify()
    return Stored(vectors, origin.model, origin.arrays)


def read_vectors(source: Source, limit: int | None) -> KeyedMatrix:
    """The vectors, which remember their model so that saving them again does not lose it."""
    vectors, origin = _open(source, limit)
    vectors.origin = origin
    return vectors


def _open(source: Source, limit: int | None) -> tuple[KeyedMatrix, Origin]:
    try:
        tensors, sums = _tensors(source)
        origin = Origin(source.name, tensors, sums)
        small = [name for name in sums if tensors[name].nbytes <= _CHECKED_ON_OPENING]
        origin.verify("description", "words", *(n for n in small if not n.startswith(MODEL_PREFIX)))
        description, words = (json.loads(tensors[n].tobytes()) for n in ("description", "words"))
        arrays = _joined(tensors)
        origin.arrays = {
            name.removeprefix(MODEL_PREFIX): array
            for name, array in arrays.items()
            if name.startswith(MODEL_PREFIX)
        }
        tokenizer = subwords = None
        if description["tokenizer"] is not None:
            from wordvane.text import Tokenizer

            tokenizer = Tokenizer.from_dict(description["tokenizer"])
        if sizes := description["subwords"]:
            subwords = Subwords(arrays["subwords"], sizes["min_n"], sizes["max_n"])
        matrix, counts = arrays["vectors"], tensors.get("counts")
        if matrix.dtype != np.float32:
            raise TypeError(matrix.dtype)
        origin.model, origin.cut = description["model"], bool(limit and limit < len(words))
        if limit and origin.cut:
            words, matrix = words[:limit], first_rows(matrix, limit)
            counts = None if counts is None else counts[:limit]
        return KeyedMatrix(Keys(words, tokenizer), matrix, counts, subwords), origin
    except WordvaneError:
        raise
    except tensor_file.WrongSizeError as error:
        raise source.error(f"{error}, so it is cut short or damaged; copy it again") from error
    except tensor_file.ERRORS as error:
        raise source.error("is cut short or has a damaged header; copy it again") from error


def _joined(tensors: dict[str, np.ndarray]) -> dict[str, Matrix]:
    """The tensors, with each quantized matrix in the place of its parts."""
    arrays: dict[str, Matrix] = dict(tensors)
    ending = PART_SEPARATOR + "scales"
    for name in [key.removesuffix(ending) for key in tensors if key.endswith(ending)]:
        prefix = name + PART_SEPARATOR
        parts = {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
        arrays = {k: v for k, v in arrays.items() if not k.startswith(prefix)}
        arrays[name] = Quantized.from_tensors(parts)
    return arrays


def _tensors(source: Source) -> tuple[dict[str, np.ndarray], dict[str, int]]:
    content = source.whole()
    if "wordvane" not in (metadata := tensor_file.read_metadata(content)):
        if "wordvane-corpus" in metadata:
            raise source.error("is an encoded corpus; learn vectors from it with wordvane train")
        if "wordvane-index" in metadata:
            raise source.error("is an approximate index; open it with its vectors' load_index")
        raise source.error(
            "is a safetensors file but not a .wv; pass its matrix to Vectors(words, matrix)"
        )
    ours = json.loads(metadata["wordvane"])
    if ours["version"] > VERSION:
        raise source.error(
            f"has format version {ours['version']}, but this wordvane reads up to version "
            f"{VERSION}; upgrade wordvane"
        )
    return tensor_file.read_tensors(content), ours["checksums"]
