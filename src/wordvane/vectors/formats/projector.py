"""The two files that TensorBoard's embedding projector loads: numbers, and labels."""

from pathlib import Path

from wordvane.common.messages import some
from wordvane.errors import OutputError
from wordvane.system.files import PathLike
from wordvane.vectors.formats import numerals
from wordvane.vectors.formats.rows import encode_keys
from wordvane.vectors.formats.streams import compression, writing
from wordvane.vectors.keys import Key
from wordvane.vectors.vectors import Vectors


def labels_path(path: PathLike) -> Path:
    """Where the labels go.

    >>> labels_path("speeches.tsv").name
    'speeches.metadata.tsv'
    """
    if compression(path):
        raise OutputError(f"The projector cannot open compressed files such as {path}.")
    return Path(path).with_suffix(".metadata.tsv")


def encode_labels(words: list[Key]) -> list[bytes]:
    keys = encode_keys(words, "projector", refused=r"\x00-\x1f")
    # The projector skips blank lines, and every later label would then name the wrong point.
    if blank := [word for word in words if not str(word).replace("\ufeff", "").strip()]:
        raise OutputError(f"The projector format cannot hold the blank keys {some(blank)}.")
    return keys


def write(path: PathLike, vectors: Vectors) -> None:
    if vectors.dim < 2:
        raise OutputError("The projector needs vectors of two or more numbers.")
    keys = encode_labels(vectors.words)
    with writing(labels_path(path)) as labels, writing(path) as numbers:
        labels.write(b"\n".join(keys) + b"\n")  # a single column must have no header
        labels.flush()
        numbers.writelines(numerals.lines(vectors.matrix, b"\t", b"\n"))
