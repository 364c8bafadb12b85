"""Outputs that are written whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from wordvane.errors import OutputError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or is one of `inputs`."""
    target = _resolve(path)
    if target.exists():
        if not target.is_file():
            raise OutputError(f"Cannot write {path}: it is a folder or a device; name a file.")
        if not os.access(target, os.W_OK):
            raise OutputError(f"Cannot write {path}: the file is read-only.")
        if any(os.path.exists(source) and target.samefile(source) for source in inputs):
            raise OutputError(f"{path} is also an input, and would be lost; choose another name.")
    try:
        tempfile.TemporaryFile(dir=target.parent).close()
    except FileNotFoundError:
        raise OutputError(f"Cannot write {path}: its folder does not exist.") from None
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a hidden path, with the same ending, that takes `path`'s place if the block succeeds."""
    check_output(path)
    target = _resolve(path)
    draft = target.with_name(f".{os.urandom(4).hex()}-{Path(path).name[-50:]}")
    try:
        draft.touch(exist_ok=False)
        mode = (target if target.exists() else draft).stat().st_mode
        draft.chmod(mode)
        yield draft
        draft.chmod(mode)  # again, since some libraries put a file of their own in its place
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        _swap(draft, target, path)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def _resolve(path: PathLike) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def _swap(draft: Path, target: Path, path: PathLike) -> None:
    try:
        os.replace(draft, target)
    except PermissionError as error:
        # Windows will not replace a file that is open or mapped. The work must not be lost.
        spare = target.with_name(draft.name.lstrip("."))
        shutil.move(draft, spare)
        raise OutputError(
            f"Cannot replace {path}, which is in use (perhaps by vectors loaded from it), "
            f"so the new file is saved as {spare}."
        ) from error
