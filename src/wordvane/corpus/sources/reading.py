"""Sending each kind of source to its reader."""

import os
from collections.abc import Iterable, Iterator, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.common.messages import counted, shortened
from wordvane.common.progress import Progress
from wordvane.corpus.encoding.draft import Draft, Origins
from wordvane.corpus.encoding.merging import name_all
from wordvane.corpus.invariants import check_draft
from wordvane.corpus.options import FOR_FILES, FOR_TABLES, Options, is_frame
from wordvane.corpus.report import Place, Report
from wordvane.corpus.sources import token_lists
from wordvane.corpus.sources.baskets import Baskets
from wordvane.corpus.sources.choosing import Chooser, kind_of
from wordvane.corpus.sources.cluster import Sharing
from wordvane.corpus.sources.decoding import BadBytesError
from wordvane.corpus.sources.files import Entry, find_entries, open_sources, standard_input_file
from wordvane.corpus.sources.prose import PIECE_BYTES, Prose
from wordvane.corpus.sources.sniffing import sniff
from wordvane.corpus.sources.text_files import TextFiles
from wordvane.errors import InputError
from wordvane.system.files import PathLike

if TYPE_CHECKING:
    from wordvane.corpus.sources.graph.edge_table import EdgeTables
    from wordvane.corpus.sources.tables.events import Events
    from wordvane.corpus.sources.tables.texts import TextRows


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
    if any(os.fspath(path) == "-" for path in paths):
        found += standard_input_file([target] if target else None)
    for entry in find_entries(paths, Report()):
        if not entry.path or (target and not os.path.samefile(entry.path, target)):
            continue
        if entry.named or kind_of(entry, options) not in ("vectors", "encoded", "report"):
            found.append(entry.path)
    return list(map(Path, found))


class Reader:
    """Reads one source into a draft."""

    def __init__(
        self,
        options: Options,
        report: Report,
        pool: ThreadPoolExecutor | None,
        progress: bool,
        sharing: Sharing | None = None,
        threads: int | None = None,
    ) -> None:
        self._sharing, self._threads = sharing, threads
        self._options, self._report, self._pool, self._progress = options, report, pool, progress
        self._chooser = Chooser(options, report)

    def read(self, source: Any) -> Draft:
        """A draft that has all its words."""
        name_all(draft := self.read_unmerged(source))
        return draft

    def read_unmerged(self, source: Any) -> Draft:
        """A draft that may have segments in place of words."""
        check_draft(draft := self._read(source))
        return draft

    def _read(self, source: Any) -> Draft:
        if isinstance(source, Iterator):
            first: Any = next(source, [])
            source = chain([first], source)
            if isinstance(first, os.PathLike):  # as from Path.glob, whose order is arbitrary
                source = sorted(source, key=lambda path: Path(path).parts)
        if paths := as_paths(source):
            return self._read_files(paths)
        is_graph = self._options.read_as == "graph"
        self._options.refuse(
            set(FOR_FILES) - {"read_as"} if is_graph else FOR_FILES, "on data in memory"
        )
        if hasattr(source, "__arrow_c_stream__") and _library(source) not in ("pandas", "pyarrow"):
            import pyarrow  # for Polars, DuckDB and their like

            source = pyarrow.table(source) if is_frame(source) else pyarrow.chunked_array(source)
        if _library(source) in ("pandas", "pyarrow") and is_frame(source):
            rows = self._table_reader()
            rows.add_frame(source)
            return rows.finish()
        self._options.refuse((*FOR_TABLES, "where", "edge_columns"), "without a table")
        if is_graph:
            from wordvane.corpus.sources.graph.adjacency import walk_graph
            from wordvane.corpus.sources.graph.objects import as_graph

            graph = as_graph(source, self._options.directed)
            return walk_graph(graph, self._options, self._report, self._threads)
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
        self._options.refuse_tokenizing("on lists of tokens, which are never altered")
        if isinstance(source, np.ndarray) and source.dtype.kind in "iu":
            return token_lists.read_walks(source, self._report)
        return token_lists.read_token_lists(source)

    def _read_texts(self, strings: Any) -> Draft:
        if isinstance(strings, str):
            strings = [strings]
        elif _library(strings) in ("pandas", "pyarrow") and not is_frame(strings):
            strings = _column_values(strings)
        elif is_frame(strings) or not isinstance(strings, Iterable):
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

    def _file_reader(self) -> "TextFiles | Baskets | EdgeTables | Events | TextRows":
        if self._chooser.family == "text":
            return TextFiles(self._options, self._report, self._pool, self._chooser.listed)
        if self._chooser.family == "baskets":
            return Baskets(self._options, self._report)
        return self._table_reader()

    def _table_reader(self) -> "EdgeTables | Events | TextRows":
        self._options.refuse(("keep_gutenberg",), "on a table")
        if self._options.read_as == "graph":
            from wordvane.corpus.sources.graph.edge_table import EdgeTables

            return EdgeTables(self._options, self._report, self._threads)
        if self._options.group_by is not None:
            from wordvane.corpus.sources.tables.events import Events

            return Events(self._options, self._report, self._pool)
        from wordvane.corpus.sources.tables.texts import TextRows

        return TextRows(self._options, self._report, self._pool)

    def _read_files(self, paths: Sequence[PathLike]) -> Draft:
        options, report, chooser = self._options, self._report, self._chooser
        entries = chooser.choose(self._without_lists(find_entries(paths, report)))
        local = {entry.name: entry.path for entry in entries if entry.path}
        reader: TextFiles | Baskets | EdgeTables | Events | TextRows | None = None
        bad_bytes: list[Place] = []
        has_mark: dict[str, bool] = {}
        files = done = 0
        total = sum(entry.size for entry in entries)
        shown = self._progress and total > 50 * PIECE_BYTES
        bar = Progress("Reading", total, "bytes", shown)

        def drain() -> None:
            nonlocal done
            for size in self._sharing.drain(report, bad_bytes) if self._sharing else ():
                bar.update(min(total, done := done + size))

        with bar, closing(open_sources(entries, chooser.choose, report)) as sources:
            for source in sources:
                kind = sniff(source, options)
                if not chooser.admits(source, kind):
                    local.pop(source.name, None)
                    done += source.entry.size
                    continue
                reader = reader or self._file_reader()
                files += 1
                if not isinstance(reader, TextFiles) or reader.admits(source, kind):
                    has_mark[source.name] = source.has_utf16_mark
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
            raise BadBytesError(bad_bytes, options.encoding, has_mark)
        if reader is None:
            report.close()
            reasons = " ".join(report.notes + report.facts)
            place = shortened(", ".join(map(str, paths)), 200)
            raise InputError(f"There is no text to read in {place}. {reasons}".strip())
        noun = "table" if chooser.family == "table" else "file"
        report.facts.insert(0, f"Read {counted(files, noun)}.")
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


def _library(value: Any) -> str:
    return type(value).__module__.partition(".")[0]


def _column_values(column: Any) -> list[Any]:
    """A pandas Series or an Arrow array as a list, with None for what is missing."""
    if _library(column) == "pyarrow":
        return column.to_pylist()
    return column.to_numpy(object, na_value=None).tolist()
