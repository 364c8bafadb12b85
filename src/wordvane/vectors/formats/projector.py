"""The two files that TensorBoard's embedding projector loads: numbers, and labels."""

from contextlib import ExitStack
from pathlib import Path

from wordvane.common.messages import some
from wordvane.errors import OutputError
from wordvane.system.compression import compression_suffix, writing
from wordvane.system.files import PathLike
from wordvane.vectors.formats import numerals
from wordvane.vectors.formats.rows import encode_keys
from wordvane.vectors.keyed import KeyedMatrix
from wordvane.vectors.keys import Key


def labels_path(path: PathLike) -> Path:
    """Where the labels go.

    >>> labels_path("speeches.tsv").name
    'speeches.metadata.tsv'
    """
    if compression_suffix(path):
        raise OutputError(f"The projector cannot open compressed files such as {path}.")
    return Path(path).expanduser().with_suffix(".metadata.tsv")


def check_labels_are_ours(path: PathLike) -> None:
    """The user did not name the labels' file, so it is replaced only if an export wrote it."""
    numbers, labels = Path(path).expanduser(), labels_path(path)
    if not labels.exists():
        return
    try:
        content = labels.read_bytes()
        with numbers.open("rb") as file:
            ours = b"\t" not in content and content.count(b"\n") == sum(1 for _ in file)
    except OSError:
        ours = False
    if not ours:
        raise OutputError(
            f"The labels would overwrite {labels}, which is not from an earlier export to {path}; "
            "move it, or choose another name."
        )


def encode_labels(words: list[Key]) -> list[bytes]:
    keys = encode_keys(words, "projector", refused=r"\x00-\x1f")
    # The projector skips blank lines, and every later label would then name the wrong point.
    if blank := [word for word in words if not str(word).replace("\ufeff", "").strip()]:
        raise OutputError(f"The projector format cannot hold the blank keys {some(blank)}.")
    return keys


def write(path: PathLike, vectors: KeyedMatrix) -> None:
    if vectors.dim < 2:
        raise OutputError("The projector needs vectors of two or more numbers.")
    content = b"\n".join(encode_labels(vectors.words)) + b"\n"  # one column must have no header
    labels = labels_path(path)
    before = labels.read_bytes() if labels.exists() else None
    with ExitStack() as undo:
        with writing(path) as numbers:
            numbers.writelines(numerals.lines(vectors.matrix, b"\t", b"\n"))
            numbers.flush()
            _put(labels, content)
            undo.callback(_put, labels, before)  # new labels must not stay beside old numbers
        undo.pop_all()


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink()
        return
    with writing(path) as file:
        file.write(content)
