"""Sending each kind of source to its reader."""

import os
from collections.abc import Iterable, Iterator, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.common.messages import counted, shortened
from wordvane.common.progress import Progress
from wordvane.corpus.encoding.draft import Draft, Origins
from wordvane.corpus.encoding.merging import name_all
from wordvane.corpus.options import FOR_FILES, FOR_TABLES, FOR_TOKENIZING, Options
from wordvane.corpus.report import Place, Report
from wordvane.corpus.sources import token_lists
from wordvane.corpus.sources.cluster import Sharing
from wordvane.corpus.sources.decoding import BadBytesError
from wordvane.corpus.sources.files import HEAD_BYTES, Entry, Source, find_entries, open_sources
from wordvane.corpus.sources.prose import PIECE_BYTES, Prose
from wordvane.corpus.sources.sniffing import TABLE_SUFFIXES, Kind, sniff
from wordvane.corpus.sources.text_files import TextFiles
from wordvane.errors import InputError
from wordvane.system.files import PathLike

if TYPE_CHECKING:
    from wordvane.corpus.sources.tables.events import Events
    from wordvane.corpus.sources.tables.texts import TextRows

_NEVER_READ = {
    "vectors": "Left out files of vectors",
    "binary": "Left out binary files (text in UTF-16 needs --encoding)",
    "encoded": "Left out encoded corpora, which open only alone, local and unpacked",
}


@dataclass
class Texts:
    """Marks strings as text, where they would otherwise be paths."""

    strings: Iterable[Any]


def as_paths(source: Any) -> list[PathLike] | None:
    """The paths that `source` is, if that can be told without using it up."""
    if isinstance(source, str | os.PathLike):
        return [source]
    several = isinstance(source, list | tuple | Set) and source
    if several and all(isinstance(item, str | os.PathLike) for item in source):
        return sorted(source, key=os.fspath) if isinstance(source, Set) else list(source)
    return None


def files_to_read(
    paths: Sequence[PathLike], options: Options, output: PathLike | None = None
) -> list[Path]:
    """The local files that reading would take text or settings from.

    Given an `output`, files that are not it may be left out, which spares opening them.
    """
    target = None if output is None else os.path.expanduser(output)
    if target is not None and not os.path.exists(target):
        return []
    found = options.list_files()
    for entry in find_entries(paths, Report()):
        if not entry.path or (target and not os.path.samefile(entry.path, target)):
            continue
        if entry.named or _kind(entry, options) not in ("vectors", "encoded"):
            found.append(entry.path)
    return list(map(Path, found))


def _kind(entry: Entry, options: Options) -> Kind:
    with ExitStack() as stack:
        return sniff(Source(entry, stack), options)


class Reader:
    """Reads one source into a draft."""

    def __init__(
        self,
        options: Options,
        report: Report,
        pool: ThreadPoolExecutor | None,
        progress: bool,
        sharing: Sharing | None = None,
    ) -> None:
        self._sharing = sharing
        self._options, self._report, self._pool, self._progress = options, report, pool, progress
        self._listed: list[str] = []  # every file found so far
        # A corpus is of tables or of plain text; None until that is known.
        self._tables: bool | None = None
        if options.read_as or options.column:
            self._tables = options.read_as != "text"

    def read(self, source: Any) -> Draft:
        """A draft that has all its words."""
        name_all(draft := self.read_unmerged(source))
        return draft

    def read_unmerged(self, source: Any) -> Draft:
        """A draft that may have segments in place of words."""
        if isinstance(source, Iterator):
            first: Any = next(source, [])
            source = chain([first], source)
            if isinstance(first, os.PathLike):  # as from Path.glob, whose order is arbitrary
                source = sorted(source, key=lambda path: Path(path).parts)
        if paths := as_paths(source):
            return self._read_files(paths)
        self._options.refuse(FOR_FILES, "on data in memory")
        if hasattr(source, "__arrow_c_stream__") and _library(source) not in ("pandas", "pyarrow"):
            import pyarrow  # for Polars, DuckDB and their like

            source = pyarrow.table(source) if _is_table(source) else pyarrow.chunked_array(source)
        if _library(source) in ("pandas", "pyarrow") and _is_table(source):
            rows = self._table_reader()
            rows.add_frame(source)
            return rows.finish()
        self._options.refuse((*FOR_TABLES, "where"), "without a table")
        if isinstance(source, Texts):
            return self._read_texts(source.strings)
        if _library(source) in ("pandas", "pyarrow"):
            values = _column_values(source)
            if any(isinstance(value, str) for value in values):
                return self._read_texts(values)
            source = ([] if value is None else value for value in values)
        if isinstance(source, bytes) or not isinstance(source, Iterable):
            raise InputError(
                f"A corpus is a path, a table or lists of tokens, not {shortened(repr(source))}."
            )
        self._options.refuse(FOR_TOKENIZING, "on lists of tokens, which are never altered")
        if isinstance(source, np.ndarray) and source.dtype.kind in "iu":
            return token_lists.read_walks(source, self._report)
        return token_lists.read_token_lists(source)

    def _read_texts(self, strings: Any) -> Draft:
        if isinstance(strings, str):
            strings = [strings]
        elif _library(strings) in ("pandas", "pyarrow") and not _is_table(strings):
            strings = _column_values(strings)
        elif _is_table(strings) or not isinstance(strings, Iterable):
            raise InputError("from_texts takes strings; pass a table to Corpus(table, column=...).")
        prose, count = Prose(self._options, self._report, self._pool), 0
        for count, text in enumerate(sorted(strings) if isinstance(strings, Set) else strings, 1):
            if isinstance(text, str):
                prose.add_part(text)
            elif text is None or (isinstance(text, float) and text != text):
                prose.end_part()
            else:
                raise InputError(f"Text {count:,} is {shortened(repr(text))}, not a string.")
        return prose.finish(Origins.numbered(count), rows=True, lone_file=False)

    def _table_reader(self) -> "Events | TextRows":
        if self._options.group_by is not None:
            from wordvane.corpus.sources.tables.events import Events

            return Events(self._options, self._report, self._pool)
        from wordvane.corpus.sources.tables.texts import TextRows

        return TextRows(self._options, self._report, self._pool)

    def _read_files(self, paths: Sequence[PathLike]) -> Draft:
        options, report = self._options, self._report
        entries = self._choose(self._without_lists(find_entries(paths, report)))
        local = {entry.name: entry.path for entry in entries if entry.path}
        reader: TextFiles | Events | TextRows | None = None
        bad_bytes: list[Place] = []
        files = done = 0
        total = sum(entry.size for entry in entries)
        shown = self._progress and total > 50 * PIECE_BYTES
        bar = Progress("Reading", total, "bytes", shown)

        def drain() -> None:
            nonlocal done
            for size in self._sharing.drain(report, bad_bytes) if self._sharing else ():
                bar.update(min(total, done := done + size))

        with bar, closing(open_sources(entries, self._choose, report)) as sources:
            for source in sources:
                kind = sniff(source, options)
                if not self._admits(source, kind):
                    local.pop(source.name, None)
                    done += source.entry.size
                    continue
                if reader is None and self._tables:
                    reader = self._table_reader()
                reader = reader or TextFiles(options, report, self._pool, self._listed)
                files += 1
                if not isinstance(reader, TextFiles) or reader.admits(source):
                    if self._sharing and self._sharing.takes(source, kind, reader, total):
                        continue
                    drain()
                    try:
                        for _ in reader.add_file(source, kind):
                            if shown:
                                bar.update(min(total, done + source.position()))
                    except BadBytesError as error:
                        bad_bytes += error.places
                done += source.entry.size
            drain()
        report.paths += local.values()
        if bad_bytes:
            raise BadBytesError(bad_bytes, options.encoding)
        if reader is None:
            report.close()
            reasons = " ".join(report.notes + report.facts)
            place = shortened(", ".join(map(str, paths)), 200)
            raise InputError(f"There is no text to read in {place}. {reasons}".strip())
        report.facts.insert(0, f"Read {counted(files, 'table' if self._tables else 'file')}.")
        return reader.finish()

    def _without_lists(self, entries: list[Entry]) -> list[Entry]:
        """A folder may hold its own metadata table or stop words."""
        lists = self._options.list_files()
        self._report.paths += lists
        sizes = {os.path.getsize(path) for path in lists}
        return [
            entry
            for entry in entries
            if not (entry.path and entry.size in sizes and len(entries) > 1)
            or not any(os.path.samefile(entry.path, path) for path in lists)
        ]

    def _choose(self, entries: list[Entry]) -> list[Entry]:
        """Where tables lie among text files, take the kind that has more bytes."""
        self._listed += [entry.name for entry in entries]
        tables = sum(entry.size for entry in entries if entry.suffix in TABLE_SUFFIXES)
        if self._tables is None and tables and len(entries) > 1:
            others = (
                entry for entry in entries if entry.size and entry.suffix not in TABLE_SUFFIXES
            )
            texts = (entry.size for entry in others if _kind(entry, self._options) == "text")
            outweighed = any(total >= tables for total in accumulate(texts))
            self._tables = not outweighed and self._options.metadata is None
        return entries

    def _admits(self, source: Source, kind: Kind) -> bool:
        if kind in _NEVER_READ:
            warn = source.entry.named or kind == "binary"
            self._report.list_file(_NEVER_READ[kind], source.name, warn=warn)
            return False
        table = kind != "text"
        if len(source.head) < HEAD_BYTES and not source.head.strip():
            self._report.list_file("Left out empty files", source.name)
            return False
        if self._tables is None and (
            not table or source.entry.named or source.entry.suffix in TABLE_SUFFIXES
        ):
            self._tables = table
        if table == bool(self._tables):
            return True
        if source.entry.named:
            raise InputError(
                f"{source.name} is {'a table' if table else 'plain text'} and other files are "
                "not; read one kind at a time, or pass --read-as text or --read-as table."
            )
        heading = (
            "Left out tables, which need --column or --read-as text"
            if table
            else "Left out files that are not tables"
        )
        self._report.list_file(heading, source.name)
        return False


def _library(value: Any) -> str:
    return type(value).__module__.partition(".")[0]


def _is_table(value: Any) -> bool:
    return hasattr(type(value), "columns")


def _column_values(column: Any) -> list[Any]:
    """A pandas Series or an Arrow array as a list, with None for what is missing."""
    if _library(column) == "pyarrow":
        return column.to_pylist()
    return column.to_numpy(object, na_value=None).tolist()
