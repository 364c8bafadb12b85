"""Vector files. A file's content tells its format; an output's extension picks one."""

import os
import re
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from wordvane.common.arguments import whole_number
from wordvane.errors import InputError, OutputError, WordvaneWarning
from wordvane.system.files import PathLike, check_output
from wordvane.vectors.formats import binary, fasttext, projector, text, wv
from wordvane.vectors.formats.rows import encode_keys, find_header
from wordvane.vectors.formats.streams import TRAIN_FIRST, Source, compression, reading
from wordvane.vectors.keys import Key
from wordvane.vectors.vectors import Vectors


def _write_wv(path: PathLike, vectors: Vectors) -> None:
    if (origin := vectors.origin) and not origin.cut:
        wv.write(path, vectors, origin.model, origin.arrays)
    else:
        wv.write(path, vectors)


WRITERS: dict[str, Callable[[PathLike, Vectors], None]] = {
    "wv": _write_wv,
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

# How files begin that people take for vector files, and what to tell them.
_OTHER_FILES = {
    rb"\x80[\x02-\x05]|c[\w.]+\r?\n\w+\r?\n[pq(]|\([dl]p0\r?\n|[}\]]q\x00": (
        "is a pickle, which is never opened because it can run any code; if you trust it and "
        "gensim saved it, convert it with "
        "wordvane.Vectors.from_gensim(gensim.utils.SaveLoad.load(PATH)).save('vectors.wv')"
    ),
    rb"\x93NUMPY": "is a NumPy array without keys; use Vectors(words, numpy.load(PATH))",
    rb"\xff\xfe|\xfe\xff": "is UTF-16 text; save it as UTF-8",
    rb"(?s:.{257})ustar[ \0]|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a": "is an archive; unpack it",
    rb"version https://git-lfs": "is a Git LFS pointer; fetch the real file with 'git lfs pull'",
    rb"(?i:\s*<(!doctype html|html>|html [a-z]))": "is a web page; download the file itself",
}


def load(path: PathLike, limit: int | None = None) -> Vectors:
    """Open any vector file, plain or compressed; with `limit`, only that many first keys.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Vectors(["cat", "dog"], [[1, 0], [4, 3]]).save(f"{folder}/pets.txt.gz")
    ...     load(f"{folder}/pets.txt.gz", limit=1).words
    ['cat']
    """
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
        "first_words": vectors.words[:10],
        "tokens": None if vectors.counts is None else int(vectors.counts.sum()),
        "tokenizer": vectors.tokenizer and vectors.tokenizer.describe(),
        "subwords": vectors.subwords and vectors.subwords.describe(),
        "model": origin and origin.model,
    }


def _read(source: Source, limit: int | None) -> tuple[Vectors, str]:
    if wv.recognises(source.head):
        return wv.read_vectors(source, limit), "wv"
    if fasttext.recognises(source.head):
        return fasttext.read(source, limit), "fasttext"
    if header := find_header(source.head):
        if text.looks_like_text(source, header):
            return text.read(source, header, limit), "word2vec-text"
        return binary.read(source, header, limit), "word2vec-binary"
    for start, problem in _OTHER_FILES.items():
        if re.match(start, source.head):
            raise source.error(problem)
    return text.read(source, None, limit), "glove"


def check_destination(
    path: PathLike, inputs: Iterable[PathLike] = (), format: str | None = None
) -> str:
    """Refuse, before any long work, an output that cannot be written; give its format's name."""
    name = Path(Path(path).stem if compression(path) else path)
    if format is None and name.suffix.lower() not in EXTENSIONS:
        raise OutputError(
            f"Cannot tell a format from the name {path}; end it in one of {', '.join(EXTENSIONS)}."
        )
    format = EXTENSIONS[name.suffix.lower()] if format is None else str(format).lower()
    if format not in WRITERS:
        raise OutputError(f"Cannot write the format {format!r}; choose from {', '.join(WRITERS)}.")
    inputs = list(inputs)
    check_output(path, inputs)
    if format == "projector":
        check_output(projector.labels_path(path), inputs)
    return format


def check_keys(words: list[Key], format: str) -> None:
    """Refuse, before any long work, keys that a file in `format` cannot hold."""
    if format == "projector":
        projector.encode_labels(words)
    elif format != "wv":
        encode_keys(words, format)


def left_behind(vectors: Vectors, format: str) -> list[str]:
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
    path: PathLike, vectors: Vectors, format: str | None = None, tell_all: bool = False
) -> None:
    """Write vectors. Warn if phrases or subwords are lost, or with `tell_all` if anything is."""
    format = check_destination(path, format=format)
    vectors.check_numbers()
    WRITERS[format](path, vectors)
    lost = left_behind(vectors, format)
    if format != "wv":
        warn_of_losses(str(path), lost, tell_all)
    elif lost:
        message = f"{path} holds only the first words, and so not the model that they came from."
        warnings.warn(message, WordvaneWarning, stacklevel=3)


def warn_of_losses(holder: str, lost: list[str], tell_all: bool = False) -> None:
    if {"phrases", "subwords"} & set(lost) or (lost and tell_all):
        warnings.warn(
            f"{holder} holds only keys and vectors; left behind: {', '.join(lost)}. "
            "A .wv file keeps everything.",
            WordvaneWarning,
            stacklevel=4,
        )
