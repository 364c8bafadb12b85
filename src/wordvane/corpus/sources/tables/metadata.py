"""Joining the rows of a table to files, by the files' names."""

import os
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.files import open_one, unpacked_name
from wordvane.corpus.sources.sniffing import sniff
from wordvane.corpus.sources.tables import columns
from wordvane.corpus.sources.tables.formats import read_table
from wordvane.corpus.sources.tables.where import Where
from wordvane.errors import InputError

_USUAL_NAMES = ("file", "filename", "file_name", "path", "name", "id", "document")


class Metadata:
    """The names are in the column that matches most files, with or without folder or extension."""

    def __init__(self, options: Options, report: Report, files: Sequence[str]) -> None:
        self._report, self._where = report, Where(options)
        self._filters = options.where is not None
        with open_one(options.metadata or "") as source:
            self._name = source.name
            kind = sniff(source, replace(options, read_as="table"))
            if kind not in ("delimited", "json", "parquet"):
                raise InputError(f"{self._name} is not a table; save it as CSV.")
            known = [*_USUAL_NAMES, *self._where.columns]
            reading = Options() if kind == "parquet" else options
            batches = map(columns.descriptions, read_table(source, kind, reading, report, known))
            table = pa.concat_tables([pa.table({}), *batches], promote_options="default")
        # The last row is empty, and stands for the files that have none.
        blank = pa.table({name: [""] for name in table.column_names}, table.schema)
        self._table = columns.descriptions(pa.concat_tables([table, blank]))
        self._passes = self._where.passes(self._table, self._name)
        self._join(files)
        self._rows: list[int] = []
        self._taken: dict[int, str] = {}

    def admits(self, file: str) -> bool:
        """Whether to read a file; if so, it is the next document."""
        keys = [key for key in _endings(file, self._key) if key in self._index]
        rows = self._index[keys[0]] if keys else []
        if any(self._table.slice(row, 1) != self._table.slice(rows[0], 1) for row in rows[1:]):
            raise InputError(f"{self._name} has {len(rows)} different rows for {file}; keep one.")
        for row in rows:
            if (other := self._taken.setdefault(row, file)) != file:
                raise InputError(
                    f"One row of {self._name} matches both {other} and {file}; "
                    "give the files' folders and extensions there too."
                )
        if not rows:
            done = "Left out files" if self._filters else "Files"
            self._report.list_file(f"{done} with no row in {self._name}", file)
        admitted = bool(self._passes[rows[0]]) if rows else not self._filters
        self._where.tally(1, admitted)
        if admitted:
            self._rows.append(rows[0] if rows else len(self._cells))
        return admitted

    def finish(self) -> tuple[pa.Table, NDArray[np.int64]]:
        """The table, and the row of each file that was admitted."""
        for row, cell in enumerate(self._cells):
            if cell and row not in self._taken:
                self._report.list_file(f"Rows of {self._name} that match no file", cell)
        self._where.finish("file", self._report)
        return self._table, np.array(self._rows, np.int64)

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
                f"No column of {self._name} ({columns.column_list(names)}) holds the name of a "
                f"file, such as {files[0]}; add one."
            )
        name = max(matches)[-1]
        self._report.facts.append(f"Joined {self._name} to the files by its column {name!r}.")
        self._cells: list[str] = self._table[name].to_pylist()[:-1]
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
