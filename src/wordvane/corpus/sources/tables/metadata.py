"""Columns for files: from their names, and from the rows of a table that name them."""

import os
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.files import open_one, unpacked_name
from wordvane.corpus.sources.sniffing import sniff
from wordvane.corpus.sources.tables import columns
from wordvane.corpus.sources.tables.formats import is_pandas, read_frame, read_table
from wordvane.corpus.sources.tables.name_pattern import NamePattern
from wordvane.corpus.sources.tables.where import Where
from wordvane.errors import InputError, SettingError

_USUAL_NAMES = ("file", "filename", "file_name", "path", "name", "id", "document")


class Metadata:
    """Describes one file after another, and admits those that pass --where."""

    def __init__(self, options: Options, report: Report, files: Sequence[str]) -> None:
        """`files` are all that were found so far; an archive's may be added later."""
        self._report, self._where, self._files = report, Where(options), files
        self._pattern = NamePattern(options.name_pattern) if options.name_pattern else None
        self._joined = None
        if options.metadata is not None:
            self._joined = _JoinedTable(options, report, files, self._where.columns)
        self._tables: list[pa.Table] = []
        self._known: dict[str, tuple[int, bool]] = {}  # a file's row in those, and if it passes
        self._rows: list[int] = []
        self._describe(files)

    def admits(self, file: str) -> bool:
        """Whether to read a file; if so, it is the next document."""
        if file not in self._known:
            self._describe([name for name in (*self._files, file) if name not in self._known])
        row, admitted = self._known[file]
        if self._pattern:
            self._pattern.check(file)
        if self._joined and not self._joined.claim(file):
            done = "Left out files" if self._where.columns else "Files"
            self._report.list_file(f"{done} with no row in {self._joined.name}", file)
            admitted = not self._where.columns
        self._where.count_rows(1, admitted)
        if admitted:
            self._rows.append(row)
        return admitted

    def finish(self) -> tuple[pa.Table, NDArray[np.int64]]:
        """The table, and the row of each file that was admitted."""
        if self._pattern:
            self._pattern.finish(self._report)
        if self._joined:
            self._joined.finish()
        self._where.finish("file", self._report)
        return pa.concat_tables(self._tables), np.array(self._rows, np.int64)

    def _describe(self, files: Sequence[str]) -> None:
        files = list(dict.fromkeys(files))
        cells = self._joined.columns_for(files) if self._joined else {}
        named = self._pattern.columns_for(files) if self._pattern else {}
        if both := cells.keys() & named.keys():
            raise SettingError(
                f"Both --metadata and --name-pattern give the column {min(both)!r}; rename one."
            )
        self._tables.append(table := pa.table(named | cells))
        for file, passes in zip(files, self._where.passes(table, "The metadata"), strict=True):
            self._known[file] = len(self._known), bool(passes)


class _JoinedTable:
    """The names are in the column that matches most files, with or without folder or extension."""

    def __init__(
        self, options: Options, report: Report, files: Sequence[str], wanted: list[str]
    ) -> None:
        self._report = report
        metadata: Any = options.metadata
        if isinstance(metadata, str | os.PathLike):
            with open_one(metadata) as source:
                self.name = source.name
                kind = sniff(source, replace(options, read_as="table"))
                if kind not in ("delimited", "json", "parquet"):
                    raise InputError(f"{self.name} is not a table; save it as CSV.")
                reading = Options() if kind == "parquet" else options
                batches = list(read_table(source, kind, reading, report, [*_USUAL_NAMES, *wanted]))
        else:
            self.name = "the metadata"
            # An index that is more than positions often holds the files' names.
            if is_pandas(metadata) and (metadata.index.name or metadata.index.dtype.kind != "i"):
                metadata = metadata.reset_index(allow_duplicates=True)
            batches = list(read_frame(metadata))
        described = [pa.table({}), *map(columns.descriptions, batches)]
        self._table = pa.concat_tables(described, promote_options="default")
        self._table = columns.descriptions(self._table)  # fills the columns that some batches lack
        self._join(files)
        self._claimed: dict[int, str] = {}

    def columns_for(self, files: Sequence[str]) -> dict[str, Any]:
        rows = pa.array([min(self._rows(file), default=None) for file in files], pa.int64())
        names = self._table.column_names
        return {name: self._table[name].take(rows).fill_null("") for name in names}

    def claim(self, file: str) -> bool:
        """Whether a file has a row, which must be its only one and no other file's."""
        rows = self._rows(file)
        if any(self._table.slice(row, 1) != self._table.slice(rows[0], 1) for row in rows[1:]):
            raise InputError(
                f"There are {len(rows)} different rows for {file} in {self.name}; keep one."
            )
        for row in rows:
            if (other := self._claimed.setdefault(row, file)) != file:
                raise InputError(
                    f"One row of {self.name} matches both {other} and {file}; "
                    "give the files' folders and extensions there too."
                )
        return bool(rows)

    def finish(self) -> None:
        for row, cell in enumerate(self._cells):
            if cell and row not in self._claimed:
                self._report.list_file(f"Rows of {self.name} that match no file", cell)

    def _rows(self, file: str) -> list[int]:
        keys = [key for key in _endings(file, self._key) if key in self._index]
        return self._index[keys[0]] if keys else []

    def _join(self, files: Sequence[str]) -> None:
        names = self._table.column_names
        for self._key in (_exact, _loose):
            endings = [_endings(file, self._key) for file in files]
            matches: list[tuple[int, bool, int, str]] = []
            for name in names:
                keys = set(map(self._key, self._table[name].to_pylist())) - {""}
                matched = sum(not keys.isdisjoint(some) for some in endings)
                matches.append((matched, name in _USUAL_NAMES, -len(matches), name))
            if matches and max(matches)[0]:
                break
        else:
            raise InputError(
                f"No column of {self.name} ({columns.column_list(names)}) holds the name of a "
                f"file, such as {files[0]}; add one."
            )
        name = max(matches)[-1]
        self._report.facts.append(f"Joined {self.name} to the files by its column {name!r}.")
        self._cells: list[str] = self._table[name].to_pylist()
        self._index: dict[str, list[int]] = {}
        for row, cell in enumerate(self._cells):
            if cell:
                self._index.setdefault(self._key(cell), []).append(row)


def _exact(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/").lstrip("./")


def _loose(name: str) -> str:
    """For tables made on another computer, or by a spreadsheet that turned 007 into 7."""
    return os.path.splitext(_exact(name).rpartition("/")[2])[0].lstrip("0")


def _endings(file: str, key: Callable[[str], str]) -> list[str]:
    """The ways in which a table may name a file, the fullest first."""
    steps = _exact(os.path.abspath(file)).split("/")
    paths = ["/".join(steps[start:]) for start in range(len(steps))]
    plain = [unpacked_name(path) for path in paths]
    return [
        key(ending)
        for path, name in zip(paths, plain, strict=True)
        for ending in (path, name, os.path.splitext(name)[0])
    ]
