"""Outputs that are written whole or not at all."""

import errno
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from wordvane.errors import OutputError
from wordvane.system.signals import clean_termination, unfinished

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or is one of `inputs`."""
    with _writing(path):
        target = _resolve(path)
        if target.exists():
            if not target.is_file():
                raise OutputError(f"Cannot write {path}: it is a folder or a device; name a file.")
            if not os.access(target, os.W_OK):
                raise OutputError(f"Cannot write {path}: the file is read-only.")
            if any(os.path.exists(source) and target.samefile(source) for source in inputs):
                raise OutputError(
                    f"{path} is also an input, and would be lost; choose another name."
                )
        if not target.parent.exists():
            raise OutputError(f"Cannot write {path}: its folder does not exist.")
        # Not by `tempfile`, which on Windows tries name after name in a folder that is locked.
        with _draft(path):
            pass


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a hidden path, with the same ending, that takes `path`'s place if the block succeeds.

    If the finished file cannot be put in place, it is kept under a name that the error gives.
    """
    check_output(path)
    target = _resolve(path)
    with _writing(path), _draft(path) as draft:
        mode = (target if target.exists() else draft).stat().st_mode
        _set_mode(draft, mode)
        yield draft
        _set_mode(draft, mode)  # again, since some libraries put a file of their own in its place
        try:
            _flush(draft)
            os.replace(draft, target)
        except OSError as error:
            if not draft.exists():
                raise
            cause = error.strerror or str(error)
            if isinstance(error, PermissionError):  # as Windows says of an open or mapped file
                cause = "it is protected or in use, perhaps by vectors loaded from it"
            raise OutputError(
                f"Cannot write {path} ({cause}), so the new file is left as {_keep(draft)}."
            ) from error


def _resolve(path: PathLike) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


@contextmanager
def _writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def _draft(path: PathLike) -> Iterator[Path]:
    """An empty hidden file beside `path`, which goes with the block unless it is kept."""
    draft = _resolve(path).with_name(f".{os.urandom(4).hex()}-{Path(path).name[-50:]}")
    with clean_termination():
        unfinished.add(draft)
        try:
            draft.touch(exist_ok=False)
            yield draft
        finally:
            if draft in unfinished:
                with suppress(OSError):
                    draft.unlink()
                unfinished.remove(draft)


def _keep(draft: Path) -> Path:
    """Spare a draft from removal, under a visible name if it can be renamed at all."""
    unfinished.remove(draft)
    try:
        return draft.rename(draft.with_name(draft.name.lstrip(".")))
    except OSError:
        return draft


def _set_mode(file: Path, mode: int) -> None:
    with suppress(OSError):  # SMB shares and FAT have no modes
        file.chmod(mode)


def _flush(file: Path) -> None:
    try:
        with file.open("rb+") as stream:
            os.fsync(stream.fileno())
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS):  # no such call there
            raise
