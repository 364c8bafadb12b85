"""Reading on a cluster: workers encode their shares of the files, and the results join in order.

This machine still opens each file and decides whether and as what it is read. So those rules, and
the corpus, are the same with a cluster as without.
"""

import codecs
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from wordvane.corpus.options import Options
from wordvane.corpus.report import Place, Report, go_on
from wordvane.corpus.sources import decoding
from wordvane.corpus.sources.decoding import BadBytesError
from wordvane.corpus.sources.files import Entry, Source, reading
from wordvane.corpus.sources.kinds import KINDS
from wordvane.corpus.sources.prose import Prose
from wordvane.corpus.sources.sniffing import Kind
from wordvane.corpus.sources.text_files import add_text
from wordvane.distributed.jobs import map_jobs
from wordvane.errors import InputError, WordvaneError

if TYPE_CHECKING:
    from wordvane.corpus.sources.tables.texts import TextRows

# Every share repeats the common words, so small ones cost time; a large one costs memory.
_SHARES, _LEAST_BYTES, _MOST_BYTES = 64, 1 << 24, 1 << 28
_OPENING_BYTES = 1 << 13  # as much as could be read while a file is opened


class _Stretch(NamedTuple):
    """A file, or whole lines of it."""

    entry: Entry
    kind: Kind
    mark: int  # by which a worker knows the file
    start: int = 0
    stop: int | None = None  # None at the file's end

    @property
    def size(self) -> int:
        return (self.stop or self.entry.size) - self.start


class _Result(NamedTuple):
    exported: Any
    report: Report
    bad_bytes: list[Place]
    lines: int


class Sharing:
    """Gathers files until `drain` has the workers read them."""

    def __init__(self, cluster: str, threads: int | None) -> None:
        self._cluster, self._threads = cluster, threads
        self._shares: list[list[_Stretch]] = []
        self._room = 0  # in the last share

    def takes(self, source: Source, kind: Kind, reader: Any, total: int) -> bool:
        """Whether workers will read a file for `reader`, of `total` bytes in all.

        They cannot reach a pipe or an archive's member, take events or baskets, choose a column,
        or number the documents that have headers.
        """
        shareable = source.entry.portable and hasattr(reader, "absorb")
        if KINDS[kind].family == "table":
            shareable = shareable and reader.options.column is not None
        if shareable := shareable and not KINDS[kind].has_headers:
            self._reader = reader
            self._size = min(max(total // _SHARES, _LEAST_BYTES), _MOST_BYTES)
            self._add(source, kind, reader.options)
        return shareable

    def _add(self, source: Source, kind: Kind, options: Options) -> None:
        entry = source.entry
        if entry.path:  # workers have other working folders
            entry = entry._replace(open=partial(open, Path(entry.path).absolute(), "rb"))
        whole = _Stretch(entry, kind, zlib.crc32(source.head))
        if kind == "text" and (cuts := self._cuts(source, options)):
            spans = zip([0, *cuts], [*cuts, None], strict=True)
            self._shares += [[whole._replace(start=start, stop=stop)] for start, stop in spans]
            self._room = 0
            return
        if self._room <= 0:
            self._shares.append([])
            self._room = self._size
        self._shares[-1].append(whole)
        self._room -= (whole.size or self._size) + _OPENING_BYTES

    def drain(self, report: Report, bad_bytes: list[Place]) -> Iterator[int]:
        """Add what was gathered to its reader, and yield the bytes of each share."""
        shares, self._shares, self._room, lines = self._shares, [], 0, 0
        if not shares:
            return
        reader = self._reader
        results = map_jobs(
            _read, reader.options, shares, threads=self._threads, cluster=self._cluster
        )
        for result, share in zip(results, shares, strict=True):
            if isinstance(result, WordvaneError):
                raise result
            lines = lines if share[0].start else 0
            report.absorb(result.report, lines)
            go_on(bad_bytes, result.bad_bytes, lines)
            if not bad_bytes:
                reader.absorb(result.exported)
            lines += result.lines
            yield sum(stretch.size for stretch in share)

    def _cuts(self, source: Source, options: Options) -> list[int]:
        """Where lines begin at which `decode` would begin a piece, about a share apart."""
        path, size = source.entry.path, source.entry.size
        if (
            not path
            or size < 2 * self._size
            or source.packed
            or b"GUTENBERG" in source.head.upper()
        ):
            return []
        if codecs.lookup(options.encoding or "utf-8").name != "utf-8":
            return []
        cuts, block = [], decoding.READ_BYTES
        step = -(-self._size // block) * block
        with reading(source.name), open(path, "rb") as file:
            for start in range(len(source.head) + step - block, size - step // 2 - block, step):
                file.seek(start)
                data = file.read(block + len(codecs.BOM_UTF8))
                cut = data.rfind(b"\n", 0, block) + 1
                if cut and not data.startswith(codecs.BOM_UTF8, cut):
                    cuts.append(start + cut)
        return cuts


def _read(options: Options, share: list[_Stretch], threads: int) -> _Result | WordvaneError:
    """A worker's task. A user's mistake is returned, so that it arrives as it is and in order."""
    report, bad_bytes, lines = Report(), [], 0
    try:
        with ThreadPoolExecutor(1) as pool:
            reader: Prose | TextRows
            if KINDS[share[0].kind].family == "text":
                reader = Prose(options, report, pool if threads > 1 else None)
            else:
                from wordvane.corpus.sources.tables import texts

                reader = texts.TextRows(options, report, pool if threads > 1 else None)
            for stretch in share:
                with ExitStack() as stack:
                    try:
                        source = _opened(stretch, stack)
                        for _ in (
                            add_text(reader, source, stretch.kind, options, report)
                            if isinstance(reader, Prose)
                            else reader.add_file(source, stretch.kind)
                        ):
                            pass
                    except BadBytesError as error:
                        bad_bytes += error.places
            exported = reader.export()
            lines = reader.lines if isinstance(reader, Prose) else 0
    except WordvaneError as error:
        return error
    return _Result(exported, report, bad_bytes, lines)


def _opened(stretch: _Stretch, stack: ExitStack) -> Source:
    entry = stretch.entry
    try:
        source = Source(entry, stack)
        same = zlib.crc32(source.head) == stretch.mark and source.size() == entry.size
    except InputError as error:
        problem = f"cannot open {entry.name} ({str(error).rpartition(': ')[2].rstrip('.')})"
    else:
        if same:
            if stretch.start or stretch.stop:
                source.narrow(stretch.start, stretch.stop, decoding.READ_BYTES)
            return source
        problem = f"sees another file than this machine does at {entry.name}"
    raise InputError(
        f"A worker of the cluster {problem}; put the corpus at one path on storage that all "
        "machines share, or run wordvane encode here and train on the .wvc file."
    )
