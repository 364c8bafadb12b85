"""Finding and opening files: folders, globs, archives, standard input and remote paths."""

import codecs
import glob
import io
import os
import re
import stat
import sys
import tarfile
import zipfile
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple

from wordvane.common.messages import shortened
from wordvane.corpus.report import Report
from wordvane.errors import InputError, OutputError, SettingError
from wordvane.system import compression
from wordvane.system.compression import decompressed, unpacked_name
from wordvane.system.files import PathLike
from wordvane.system.mapped import temporary_file, temporary_folder

HEAD_BYTES = 1 << 16

_MAX_NESTING = 4
_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+]+://")
_SECRET = re.compile(r"(?<=://)[^/]*@|\?\S*")  # in an address, which is shown and saved
_ABOUT = re.compile(r"(readme|licen[cs]e)(\.(txt|md|rst))?", re.IGNORECASE)
_DAMAGE = (*compression.ERRORS, zipfile.BadZipFile, tarfile.TarError)


class Entry(NamedTuple):
    """A file that may be read."""

    name: str
    open: Callable[[], Any]
    size: int = 0
    named: bool = True  # by the user, rather than found in a folder
    path: str | None = None  # if it is local
    portable: bool = False  # another machine could open it

    @property
    def suffix(self) -> str:
        """The extension, under that of any compression."""
        return os.path.splitext(unpacked_name(self.name))[1].lower()


class Source:
    """An open, unpacked file. `head` has been read from it already."""

    def __init__(self, entry: Entry, stack: ExitStack) -> None:
        self.entry, self.name, self._stack = entry, entry.name, stack
        self.start = 0
        self.stop: int | None = None
        with reading(self.name):
            self._file = stack.enter_context(entry.open())
            self._stream = decompressed(self._file)
            if self.packed:
                stack.enter_context(self._stream)
            self.head: bytes = self._stream.read(HEAD_BYTES)
        self.has_utf16_mark = self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        self._ended = len(self.head) < HEAD_BYTES

    @property
    def packed(self) -> bool:
        return self._stream is not self._file

    def size(self) -> int:
        """That of a local file, as it is now; otherwise 0."""
        return os.fstat(self._file.fileno()).st_size if self.entry.path else 0

    def narrow(self, start: int, stop: int | None, block: int) -> None:
        """Keep to a stretch of a plain file. Reads of `block` end where they would have ended."""
        self.start, self.stop = start, stop
        if start:
            with reading(self.name):
                self._file.seek(start)
            self.head = self.read(block + (len(self.head) - start) % block)

    def read(self, size: int) -> bytes:
        if self._ended:  # asking for a megabyte more would cost as much as all of a small file
            return b""
        with reading(self.name):
            if self.stop is not None:
                size = min(size, self.stop - self._file.tell())
            return self._stream.read(size)

    def position(self) -> int:
        """How many of the entry's own bytes have been read, if that is known."""
        return self._file.tell() if self.entry.size else 0

    def whole(self) -> Any:
        """The file from its start, for formats that need to seek."""
        if self.entry.path and self.entry.size and not self.packed:
            self._file.seek(0)
            return self._file
        try:  # a failure to read is an InputError already
            descriptor = self._stack.enter_context(temporary_file(temporary_folder())).fileno()
            with open(descriptor, "wb", closefd=False) as copy:
                copy.write(self.head)
                copy.writelines(iter(partial(self.read, 1 << 20), b""))
        except OSError as error:
            raise OutputError(
                f"Cannot keep a copy of {self.name} in the temporary folder "
                f"({error.strerror or error}); set TMPDIR to a folder with room for it, unpacked."
            ) from error
        os.lseek(descriptor, 0, os.SEEK_SET)
        return self._stack.enter_context(open(descriptor, "rb", closefd=False))

    def members(self, report: Report) -> list[Entry] | None:
        """An archive's files, in the order that a folder would give them."""
        found: list[tuple[str, Callable[[], Any], int]]
        if self.head.startswith((b"PK\3\4", b"PK\5\6")) and self.entry.suffix in (".zip", ""):
            with reading(self.name):
                zipped = self._stack.enter_context(zipfile.ZipFile(self.whole()))
            found = [
                (info.filename, partial(_open_zipped, zipped, info), info.file_size)
                for info in zipped.infolist()
                if not info.is_dir()
            ]
        elif self.head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in self.head[:257]:
            with reading(self.name):
                tar = self._stack.enter_context(tarfile.TarFile(fileobj=self.whole()))
                found = [(m.name, partial(tar.extractfile, m), m.size) for m in tar if m.isfile()]
        else:
            return None
        members = []
        for name, opener, size in sorted(found, key=lambda member: member[0].split("/")):
            steps = [step for step in name.split("/") if step not in ("", ".")]
            full = "/".join([self.name, *steps])
            if not any(_passed_over(step, full, report) for step in steps):
                members.append(Entry(full, opener, size, named=False))
        return members


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn the system's and the unpackers' errors into one of ours."""
    try:
        yield
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or _SECRET.sub("", str(error))
        raise InputError(f"Cannot read {name}: {cause.rstrip('.')}.") from error


def find_entries(sources: Sequence[PathLike], report: Report) -> list[Entry]:
    """The files that `sources` stand for: in the given order, and sorted within each."""
    entries: list[Entry] = []
    seen: set[tuple[int, int]] = set()
    for source in (os.fspath(source) for source in sources):
        path = os.path.expanduser(source)
        if source == "-":
            entries.append(Entry("standard input", lambda: nullcontext(sys.stdin.buffer)))
        elif _URL.match(source):
            opener = partial(_open_remote, source)
            entries.append(Entry(_SECRET.sub("", source), opener, portable=True))
        elif os.path.exists(path):
            entries += _walk(path, seen, report, named=True)
        elif matches := _expand(path, report):
            for match in matches:
                entries += _walk(match, seen, report, named=False)
        else:
            hint = "; for text itself, use Corpus.from_texts" if " " in source else ""
            raise InputError(f"There is no file or folder {shortened(source, 200)}{hint}.")
    return entries


def open_sources(
    entries: Iterable[Entry], choose: Callable[[list[Entry]], list[Entry]], report: Report
) -> Generator[Source, None, None]:
    """Open each entry in turn; in place of an archive, those of its files that `choose` keeps."""

    def descend(entries: Iterable[Entry], depth: int) -> Generator[Source, None, None]:
        for entry in entries:
            with ExitStack() as stack:
                source = Source(entry, stack)
                members = source.members(report)
                if members is None:
                    yield source
                elif depth == _MAX_NESTING:
                    raise InputError(f"Archives are nested too deep in {entry.name}; unpack it.")
                else:
                    yield from descend(choose(members), depth + 1)

    return descend(entries, 0)


@contextmanager
def open_one(path: PathLike) -> Iterator[Source]:
    """Open a file that an option names."""
    entries = find_entries([path], Report())
    if len(entries) != 1 or not entries[0].named:
        raise InputError(f"{os.fspath(path)} must be one file.")
    with ExitStack() as stack:
        yield Source(entries[0], stack)


def standard_input_file(candidates: Iterable[str] | None = None) -> list[str]:
    """The regular file behind standard input, if any, among `candidates` or else all open files."""
    try:
        status = os.fstat(sys.stdin.fileno())
    except (OSError, ValueError, AttributeError):  # it is closed, or is no file of the system's
        return []
    if not stat.S_ISREG(status.st_mode):
        return []
    if candidates is None:
        import psutil

        candidates = (file.path for file in psutil.Process().open_files())
    return [p for p in candidates if os.path.exists(p) and os.path.samestat(os.stat(p), status)][:1]


def _expand(pattern: str, report: Report) -> list[str]:
    """On every system an extension matches in either case, and * skips what a folder would."""
    if len(pattern) > 4096 or "\0" in pattern or not glob.has_magic(pattern):
        return []
    stem, suffix = os.path.splitext(pattern)
    if suffix[1:].isalnum():
        suffix = re.sub("[a-zA-Z]", lambda letter: f"[{letter[0]}{letter[0].swapcase()}]", suffix)
    matches = glob.glob(stem + suffix, recursive=True)
    if os.path.basename(pattern).startswith("*"):
        matches = [m for m in sorted(matches) if not _passed_over(os.path.basename(m), m, report)]
    return sorted(matches, key=lambda match: match.split(os.sep))


def _walk(path: str, seen: set[tuple[int, int]], report: Report, *, named: bool) -> Iterator[Entry]:
    with reading(path):
        try:
            status = os.stat(path)
        except OSError:
            if named or not os.path.islink(path):
                raise
            report.list_file("Left out broken links", path)
            return
        folder = stat.S_ISDIR(status.st_mode)
        children = sorted(os.listdir(path)) if folder else []
    identity = status.st_dev, status.st_ino
    if status.st_ino and identity in seen:
        report.list_file("Read only once, though found again", path, warn=named)
        return
    seen.add(identity)
    for child in children:
        full = os.path.join(path, child)
        if not _passed_over(child, full, report):
            yield from _walk(full, seen, report, named=False)
    if stat.S_ISREG(status.st_mode):
        name = path.replace(os.sep, "/")  # so that documents have the same names on Windows
        yield Entry(name, partial(open, path, "rb"), status.st_size, named, path, portable=True)
    elif named and not folder:  # a pipe
        yield Entry(path, partial(open, path, "rb"))


def _passed_over(name: str, full: str, report: Report) -> bool:
    if name.startswith((".", "~$")) or name.lower() in ("__macosx", "thumbs.db", "desktop.ini"):
        report.list_file("Left out hidden files", full, warn=False)
    elif _ABOUT.fullmatch(name):
        report.list_file("Left out notes about the files", full, warn=False)
    else:
        return False
    return True


def _open_zipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Any:
    try:
        return archive.open(member)
    except RuntimeError as error:  # a password, or a method that Python lacks
        raise OSError("it is encrypted or packed in a rare way; unpack it first") from error


def _open_remote(address: str) -> Any:
    import smart_open

    try:
        stream = smart_open.open(address, "rb", compression="disable")
    except (ImportError, NotImplementedError) as error:
        raise SettingError(f"This kind of address cannot be opened: {error}") from error
    return io.BufferedReader(_Download(stream))


class _Download(io.RawIOBase):
    """Each scheme's library has errors of its own. These become OSError, which `reading` knows."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._stream.readinto(buffer)
        except Exception as error:
            raise OSError("the download broke off; try again, or download it first") from error

    def close(self) -> None:
        self._stream.close()
        super().close()
