"""Vector files. A file's content tells its format; an output's extension picks one."""

import os
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from wordvane.common.arguments import whole_number
from wordvane.errors import InputError, OutputError, SettingError, WordvaneWarning
from wordvane.system import tensor_file
from wordvane.system.compression import unpacked_name
from wordvane.system.files import PathLike, check_output
from wordvane.vectors.formats import binary, fasttext, projector, text, unread, wv
from wordvane.vectors.formats.rows import encode_keys, find_header
from wordvane.vectors.formats.streams import TRAIN_FIRST, Source, reading
from wordvane.vectors.keyed import KeyedMatrix
from wordvane.vectors.keys import Key
from wordvane.vectors.quantized import checked_precision

CLASSIFIER = "classifier"  # the name in a file that holds one of those in a model's place
WRITERS: dict[str, Callable[[PathLike, KeyedMatrix], None]] = {
    "wv": wv.write,
    "word2vec-binary": binary.write,
    "word2vec-text": text.write_word2vec,
    "glove": text.write_glove,
    "projector": projector.write,
}
EXTENSIONS = {
    ".wv": "wv",
    ".bin": "word2vec-binary",
    ".txt": "word2vec-text",
    ".vec": "word2vec-text",
    ".tsv": "projector",
}


def read(path: PathLike, limit: int | None = None) -> KeyedMatrix:
    """Read a file in whichever format its content shows."""
    limit = None if limit is None else whole_number("limit", limit)
    if isinstance(path, str | os.PathLike) and os.path.isdir(os.path.expanduser(path)):
        raise InputError(f"{path} is a folder, not a vector file; {TRAIN_FIRST}.")
    with reading(path) as source:
        return _read(source, limit)[0]


def describe(path: PathLike) -> dict[str, Any]:
    """Read and check a whole file, and give what it holds as JSON-safe facts."""
    with reading(path) as source:
        vectors, format = _read(source, None)
    if origin := vectors.origin:
        origin.verify()
    return {
        "format": format,
        "words": len(vectors),
        "dim": vectors.dim,
        "precision": vectors.precision,
        "first_words": vectors.words[:10],
        "tokens": None if vectors.counts is None else int(vectors.counts.sum()),
        "tokenizer": vectors.tokenizer and vectors.tokenizer.describe(),
        "subwords": vectors.subwords and vectors.subwords.describe(),
        "model": origin and origin.model,
    }


def _read(source: Source, limit: int | None) -> tuple[KeyedMatrix, str]:
    if tensor_file.recognises(source.head):
        return wv.read_vectors(source, limit), "wv"
    if fasttext.recognises(source.head):
        return fasttext.read(source, limit), "fasttext"
    if problem := unread.problem(source.head):
        raise source.error(problem)
    if header := find_header(source.head):
        if text.looks_like_text(source, header):
            return text.read(source, header, limit), "word2vec-text"
        return binary.read(source, header, limit), "word2vec-binary"
    if table := text.find_table(source):
        return text.read(source, None, limit, table), "table"
    return text.read(source, None, limit), "glove"


def check_destination(
    path: PathLike,
    inputs: Iterable[PathLike] = (),
    format: str | None = None,
    precision: str | None = None,
) -> str:
    """Refuse, before any long work, an output that cannot be written; give its format's name."""
    name = Path(unpacked_name(path))
    if format is None and name.suffix.lower() not in EXTENSIONS:
        raise OutputError(
            f"Cannot tell a format from the name {path}; end it in one of {', '.join(EXTENSIONS)}."
        )
    format = EXTENSIONS[name.suffix.lower()] if format is None else str(format).lower()
    if format not in WRITERS:
        raise OutputError(f"Cannot write the format {format!r}; choose from {', '.join(WRITERS)}.")
    if checked_precision(precision) not in (None, "float32") and format != "wv":
        raise SettingError(f"Only a .wv file holds vectors as {precision}; {format} has float32.")
    inputs = list(inputs)
    check_output(path, inputs)
    if format == "projector":
        check_output(projector.labels_path(path), inputs)
        projector.check_labels_are_ours(path)
    return format


def check_keys(words: list[Key], format: str) -> None:
    """Refuse, before any long work, keys that a file in `format` cannot hold."""
    if format == "projector":
        projector.encode_labels(words)
    elif format != "wv":
        encode_keys(words, format)


def left_behind(vectors: KeyedMatrix, format: str) -> list[str]:
    """What of these vectors a file in `format` would not hold."""
    parts = {
        "tokenizer": vectors.tokenizer is not None,
        "phrases": vectors.tokenizer is not None and vectors.tokenizer.phrases,
        "subwords": vectors.subwords,
        "counts": vectors.counts is not None,
        "model": vectors.origin and vectors.origin.model,
    }
    if format == "wv":
        return ["model"] if parts["model"] and vectors.origin and vectors.origin.cut else []
    return [name for name, present in parts.items() if present]


def save(
    path: PathLike,
    vectors: KeyedMatrix,
    format: str | None = None,
    tell_all: bool = False,
    precision: str | None = None,
    vectors_only: bool = False,
) -> None:
    """Write vectors. Warn if phrases or subwords are lost, or with `tell_all` if anything is."""
    format = check_destination(path, format=format, precision=precision)
    vectors.check_numbers()
    origin, lost = vectors.origin, left_behind(vectors, format)
    if format != "wv":
        WRITERS[format](path, vectors)
        warn_of_losses(str(path), lost, tell_all)
        return
    # A model's other arrays would outweigh narrow vectors. A classifier's are its purpose.
    narrowed = checked_precision(precision) not in (None, "float32")
    trained = bool(origin and origin.model and origin.model.get("name") != CLASSIFIER)
    if origin and not (vectors_only or origin.cut or (narrowed and trained)):
        wv.write(path, vectors, origin.model, origin.arrays, precision)
        return
    wv.write(path, vectors, precision=precision)
    if not vectors_only and (lost or (trained and tell_all)):
        held = "the first words" if lost else f"vectors, as {precision}"
        message = f"{path} holds only {held}, and so not the model that they came from."
        warnings.warn(message, WordvaneWarning, stacklevel=3)


def warn_of_losses(holder: str, lost: list[str], tell_all: bool = False) -> None:
    if {"phrases", "subwords"} & set(lost) or (lost and tell_all):
        warnings.warn(
            f"{holder} holds only keys and vectors; left behind: {', '.join(lost)}. "
            "A .wv file keeps everything.",
            WordvaneWarning,
            stacklevel=4,
        )
