"""Tables with a column of text. Their other columns describe the documents."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordvane.corpus.encoding.draft import Draft, Origins, counting
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.files import Source
from wordvane.corpus.sources.prose import Exported, Prose
from wordvane.corpus.sources.sniffing import TEXT_COLUMNS, Kind
from wordvane.corpus.sources.tables import columns
from wordvane.corpus.sources.tables.formats import read_frame, read_table
from wordvane.corpus.sources.tables.where import Where
from wordvane.errors import InputError
from wordvane.system.mapped import Spilling, pieces


class _Exported(NamedTuple):
    prose: Exported
    parts: Origins
    descriptions: list[pa.Table]
    sizes: list[int]
    where: Where


class TextRows:
    """Reads one table after another into a draft."""

    def __init__(self, options: Options, report: Report, pool: ThreadPoolExecutor | None) -> None:
        options.refuse(("metadata",), "on a table, whose own columns describe its rows")
        self._options, self._report = options, report
        self._prose, self._where = Prose(options, report, pool), Where(options)
        self._column = options.column
        self._names: list[str] = []
        self._name, self._number = Spilling(np.int32), Spilling(np.int64)
        self._descriptions: list[pa.Table] = []
        self._sizes: list[int] = []  # a table with no columns forgets its length

    @property
    def options(self) -> Options:
        """With the column, once that is known."""
        return replace(self._options, column=self._column)

    def add_file(self, source: Source, kind: Kind) -> Iterator[None]:
        """Read a file, and yield after each batch."""
        known = [*([self._column] if self._column else TEXT_COLUMNS), *self._where.columns]
        batches = read_table(source, kind, self._options, self._report, known)
        return self._add(batches, source.name)

    def add_frame(self, frame: Any) -> None:
        for _ in self._add(read_frame(frame), ""):
            pass

    def export(self) -> _Exported:
        """In place of `finish`, where another machine will `absorb` the rows."""
        parts = Origins(self._names, self._name.view(), self._number.view())
        return _Exported(self._prose.export(), parts, self._descriptions, self._sizes, self._where)

    def absorb(self, exported: _Exported) -> None:
        self._prose.absorb(exported.prose)
        for some in pieces(exported.parts.name):
            self._name.extend(some + len(self._names))
        self._names += exported.parts.names
        self._number.extend(exported.parts.number)
        self._descriptions += exported.descriptions
        self._sizes += exported.sizes
        self._where.absorb(exported.where)

    def finish(self) -> Draft:
        self._where.finish("row", self._report)
        if self._column:
            self._report.facts.append(f"The text is in the column {self._column!r}.")
        names = dict.fromkeys(name for some in self._descriptions for name in some.column_names)
        table = {
            name: pa.chunked_array(
                some[name].combine_chunks()
                if name in some.column_names
                else pa.repeat(pa.scalar("", pa.large_string()), size)
                for some, size in zip(self._descriptions, self._sizes, strict=True)
            )
            for name in names
        }
        rows = counting(len(self._name))
        parts = Origins(self._names, self._name.view(), self._number.view(), pa.table(table), rows)
        return self._prose.finish(parts, rows=True, lone_file=False)

    def _add(self, batches: Iterable[pa.Table], name: str) -> Iterator[None]:
        self._names.append(name)
        name, seen = name or "The table", 0
        for batch in batches:
            if self._column is None and not batch.num_rows:
                continue
            self._column = self._column or _obvious_column(batch, name)
            index = columns.find_column(batch.column_names, self._column, name)
            passing = np.flatnonzero(self._where.passes(batch, name))
            self._where.tally(batch.num_rows, len(passing))
            self._name.extend(np.full(len(passing), len(self._names) - 1))
            self._number.extend(seen + passing + 1)
            seen += batch.num_rows
            if len(passing) < batch.num_rows:
                batch = batch.take(passing)
            self._descriptions.append(columns.descriptions(batch, without=index))
            self._sizes.append(batch.num_rows)
            what = f"The column {self._column!r} of {name}"
            for text in columns.as_strings(batch.column(index), what).to_pylist():
                self._prose.add_part(text)
            yield


def _obvious_column(table: pa.Table, name: str) -> str:
    """The only column, the only one with a name like 'text', or the only one with sentences."""
    names = table.column_names
    if len(names) == 1:
        return names[0]
    for usual in (TEXT_COLUMNS[:1], TEXT_COLUMNS):
        named = [column for column in names if columns.folded(column) in usual]
        if len(named) == 1 and (usual == ("text",) or _mean_spaces(table[named[0]]) >= 1):
            return named[0]
    spaces = [_mean_spaces(cells) for cells in table.columns]
    wordiest = int(np.argmax(spaces)) if names else 0
    # A long name may be the first row of a table that has no header.
    if names and spaces[wordiest] >= 4 and sorted(spaces)[-2] < 2 and " " not in names[wordiest]:
        return names[wordiest]
    raise InputError(
        f"{name} is a table with the columns {columns.column_list(names)}; name the one that holds "
        "the text with --column (if that row is data, add --no-header and give a number; if this "
        "is no table, pass --read-as text)."
    )


def _mean_spaces(cells: Any) -> float:
    if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
        return 0
    filled = cells.filter(pc.not_equal(cells, ""))
    return pc.mean(pc.count_substring(filled, " ")).as_py() or 0
