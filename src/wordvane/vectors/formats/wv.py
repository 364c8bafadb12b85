"""Our own format: one safetensors file, mapped on load. docs/wv-format.md is its specification."""

import json
import zlib
from typing import Any, NamedTuple

import numpy as np

from wordvane.errors import InputError, OutputError, WordvaneError
from wordvane.system.files import PathLike, replacing
from wordvane.system.parallel import parallel_map, spans
from wordvane.vectors.formats.streams import Source, compression, reading, writing
from wordvane.vectors.keys import Keys
from wordvane.vectors.subwords import Subwords
from wordvane.vectors.vectors import Vectors, unchecked

VERSION = 1

_MODEL = "model/"  # before the names of a model's own arrays
_CHECKED_ON_OPENING = 2**26  # bytes; a larger array is checked when all of it is first needed
_CHECKSUM_PAGE = 4096
_TYPES = {"BOOL": "?"} | {
    f"{kind.upper()}{8 * size}": f"<{kind}{size}"
    for kind, sizes in (("f", (2, 4, 8)), ("i", (1, 2, 4, 8)), ("u", (1, 2, 4, 8)))
    for size in sizes
}


class Stored(NamedTuple):
    """All that a .wv file holds. `model` is None and `arrays` empty for vectors alone."""

    vectors: Vectors
    model: dict[str, Any] | None
    arrays: dict[str, np.ndarray]


class Origin:
    """The file behind mapped vectors: what else it holds, and the checksums not yet compared."""

    def __init__(self, name: str, tensors: dict[str, np.ndarray], sums: dict[str, int]) -> None:
        self._name, self._tensors = name, tensors
        self._unchecked = {key: sums[key] for key in {*sums, *tensors}}
        self.model: dict[str, Any] | None = None
        self.cut = False  # to its first words, which the model's arrays then no longer fit
        self.arrays = {
            k.removeprefix(_MODEL): v for k, v in tensors.items() if k.startswith(_MODEL)
        }

    def verify(self, *names: str) -> None:
        """Check the arrays named, or all of them."""
        for name in names or sorted(self._unchecked):
            expected = self._unchecked.get(name)
            if expected is not None and checksum(self._tensors[name]) != expected:
                raise InputError(
                    f"{self._name} is damaged: the checksum of '{name}' is wrong; copy it again."
                )
            self._unchecked.pop(name, None)


def checksum(array: np.ndarray) -> int:
    """A CRC of sums over pages, which unlike a CRC of the bytes runs at memory speed."""
    data = np.asarray(array).reshape(-1).view(np.uint8)
    whole = len(data) - len(data) % _CHECKSUM_PAGE
    pages = data[:whole].view("<u8").reshape(-1, _CHECKSUM_PAGE // 8)
    crc = zlib.crc32(" ".join(map(str, [array.dtype.name, *array.shape])).encode())
    for sums in parallel_map(lambda span: pages[span].sum(axis=1), spans(len(pages), 2**13)):
        crc = zlib.crc32(sums, crc)
    return zlib.crc32(data[whole:].data, crc)


def write(
    path: PathLike,
    vectors: Vectors,
    model: dict[str, Any] | None = None,
    arrays: dict[str, np.ndarray] | None = None,
) -> None:
    """Store vectors, a JSON-safe description of their model and its further arrays.

    The file is written whole or not at all, and equal content gives equal bytes.
    """
    from safetensors import SafetensorError
    from safetensors.numpy import save, save_file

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
        "vectors": vectors.matrix,
        "counts": vectors.counts,
        "subwords": subwords and subwords.table,
        **{_MODEL + name: array for name, array in (arrays or {}).items()},
    }
    tensors = {k: np.asarray(v, order="C") for k, v in given.items() if v is not None}
    sums = {name: checksum(tensors[name]) for name in sorted(tensors)}
    # One entry only, because the library writes several in no fixed order.
    metadata = {"wordvane": json.dumps({"version": VERSION, "checksums": sums})}
    try:
        if compression(path):
            with writing(path) as file:
                file.write(save(tensors, metadata))
        else:
            with replacing(path) as draft:
                save_file(tensors, draft, metadata)
    except SafetensorError as error:
        raise OutputError(f"Cannot write {path}: {error}.") from error


def _to_json(value: Any) -> np.ndarray:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)


def recognises(head: bytes) -> bool:
    """Whether this is a safetensors file, ours or not."""
    return head[4:10] == b'\0\0\0\0{"'


def read(path: PathLike) -> Stored:
    """Open a .wv file and check all of it. Its arrays are mapped read-only."""
    with reading(path) as source:
        if not recognises(source.head):
            raise source.error("is not a .wv file, the only kind that holds a whole model")
        vectors, origin = _open(source, None)
    origin.verify()
    return Stored(vectors, origin.model, origin.arrays)


def read_vectors(source: Source, limit: int | None) -> Vectors:
    """The vectors, which remember their model so that saving them again does not lose it."""
    vectors, origin = _open(source, limit)
    vectors.origin = origin
    return vectors


def _open(source: Source, limit: int | None) -> tuple[Vectors, Origin]:
    try:
        tensors, sums = _tensors(source)
        origin = Origin(source.name, tensors, sums)
        small = [name for name in sums if tensors[name].nbytes <= _CHECKED_ON_OPENING]
        origin.verify("description", "words", *(n for n in small if not n.startswith(_MODEL)))
        description, words = (json.loads(tensors[n].tobytes()) for n in ("description", "words"))
        tokenizer = subwords = None
        if description["tokenizer"] is not None:
            from wordvane.text import Tokenizer

            tokenizer = Tokenizer.from_dict(description["tokenizer"])
        if sizes := description["subwords"]:
            subwords = Subwords(tensors["subwords"], sizes["min_n"], sizes["max_n"])
        matrix, counts = tensors["vectors"], tensors.get("counts")
        if matrix.dtype != np.float32:
            raise TypeError(matrix.dtype)
        origin.model, origin.cut = description["model"], bool(limit and limit < len(words))
        if origin.cut:
            words, matrix = words[:limit], matrix[:limit]
            counts = None if counts is None else counts[:limit]
        return unchecked(Keys(words, tokenizer), matrix, counts, subwords), origin
    except WordvaneError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise source.error("is cut short or has a damaged header; copy it again") from error


def _tensors(source: Source) -> tuple[dict[str, np.ndarray], dict[str, int]]:
    # The library's own NumPy reader would copy every array.
    content = source.whole()
    start = 8 + int.from_bytes(source.head[:8], "little")
    header = json.loads(content[8 : min(start, 10**8)].tobytes())
    if "wordvane" not in (metadata := header.pop("__metadata__", {})):
        if "wordvane-corpus" in metadata:
            raise source.error("is an encoded corpus; learn vectors from it with wordvane train")
        raise source.error(
            "is a safetensors file but not a .wv; pass its matrix to Vectors(words, matrix)"
        )
    ours = json.loads(metadata["wordvane"])
    if ours["version"] > VERSION:
        raise source.error(
            f"has format version {ours['version']}, but this wordvane reads up to version "
            f"{VERSION}; upgrade wordvane"
        )
    size = start + max(entry["data_offsets"][1] for entry in header.values())
    if size != len(content):
        raise source.error(
            f"has {len(content):,} bytes where its header promises {size:,}, "
            "so it is cut short or damaged; copy it again"
        )
    tensors = {}
    for name, entry in header.items():
        data = content[start:][slice(*entry["data_offsets"])]
        tensors[name] = data.view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
    return tensors, ours["checksums"]
