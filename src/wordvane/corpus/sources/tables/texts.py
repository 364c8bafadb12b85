"""Tables with a column of text or of token lists. Their other columns describe the documents."""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordvane.corpus.encoding.draft import Draft, Origins, counting, zeros
from wordvane.corpus.options import FOR_TOKENIZING, Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.files import Source
from wordvane.corpus.sources.prose import Prose
from wordvane.corpus.sources.sniffing import TEXT_COLUMNS, Kind
from wordvane.corpus.sources.tables import columns
from wordvane.corpus.sources.tables.formats import is_pandas, leaves, read_frame, read_table
from wordvane.corpus.sources.tables.where import Where
from wordvane.corpus.sources.token_lists import KeyLists, sequences
from wordvane.errors import InputError
from wordvane.system.mapped import Spilling, pieces, release
from wordvane.text.tokenizer import Tokenizer

_SENTENCE = re.compile(r"\s\S*[.!?][\"'\u201d\u2019)]*\s*$")


class _Exported(NamedTuple):
    are_tokens: bool | None
    cells: Any
    parts: Origins
    descriptions: np.ndarray
    batches: list[tuple[int, int]]
    where: Where


class TextRows:
    """Reads one table after another into a draft."""

    def __init__(self, options: Options, report: Report, pool: ThreadPoolExecutor | None) -> None:
        options.refuse(("metadata", "name_pattern"), "on a table, whose columns describe its rows")
        self._options, self._report = options, report
        self._prose, self._lists = Prose(options, report, pool), KeyLists()
        # None until a cell is not empty. So far, rows go to both `_prose` and `_lists`.
        self._are_tokens: bool | None = None
        self._where, self._column = Where(options), options.column
        self._names: list[str] = []
        self._name, self._number = Spilling(np.int32), Spilling(np.int64)
        self._labels: list[str] = []  # of a frame's rows
        self._descriptions = Spilling(np.uint8)  # an Arrow stream for each batch
        self._batches: list[tuple[int, int]] = []  # the bytes and the rows of each

    @property
    def options(self) -> Options:
        """With the column, once that is known."""
        return replace(self._options, column=self._column)

    def add_file(self, source: Source, kind: Kind) -> Iterator[None]:
        """Read a file, and yield after each batch."""
        known = [*([self._column] if self._column else TEXT_COLUMNS), *self._where.columns]
        batches = read_table(source, kind, self._options, self._report, known)
        return self._add(batches, source.name, skip_blank=kind == "delimited")

    def add_frame(self, frame: Any) -> None:
        """Read a frame, whose rows are named by its index or else by their positions."""
        for _ in self._add(read_frame(frame), "", skip_blank=False):
            pass
        labels = frame.index if is_pandas(frame) else range(len(frame))
        self._labels = [*map(str, labels), ""]  # the empty name shows that these are no paths

    def export(self) -> _Exported:
        """In place of `finish`, where another machine will `absorb` the rows."""
        cells = (self._lists if self._are_tokens else self._prose).export()
        parts = Origins(self._names, self._name.view(), self._number.view())
        descriptions = self._descriptions.view()
        return _Exported(self._are_tokens, cells, parts, descriptions, self._batches, self._where)

    def absorb(self, exported: _Exported) -> None:
        if exported.are_tokens is None:
            self._add_cells([None] * len(exported.parts.name))
        else:
            self._set_kind(exported.are_tokens)
            (self._lists if self._are_tokens else self._prose).absorb(exported.cells)
        for some in pieces(exported.parts.name):
            self._name.extend(some + len(self._names))
        self._names += exported.parts.names
        self._number.extend(exported.parts.number)
        self._descriptions.extend(exported.descriptions)
        self._batches += exported.batches
        self._where.absorb(exported.where)

    def finish(self) -> Draft:
        self._where.finish("row", self._report)
        rows = counting(len(self._name))
        parts = Origins(self._names, self._name.view(), self._number.view(), self._table(), rows)
        if self._are_tokens:
            words, segments = self._lists.finish()
            draft = sequences(words, self._lists.ids.view(), self._lists.bounds.view())
            draft = replace(draft, origins=parts, unit="row", document="row", segments=segments)
        else:
            draft = self._prose.finish(parts, rows=True, lone_file=False)
        if self._column:
            content = "The lists of tokens are" if self._are_tokens else "The text is"
            self._report.facts.append(f"{content} in the column {self._column!r}.")
        if self._labels and draft.document != "file":
            row = (draft.origins.number - 1).astype(np.int32)
            whole = zeros(len(row), np.int64)
            draft.origins = replace(draft.origins, names=self._labels, name=row, number=whole)
        return draft

    def _add(self, batches: Iterable[pa.Table], name: str, skip_blank: bool) -> Iterator[None]:
        self._names.append(name)
        name, seen = name or "The table", 0
        for batch in batches:
            rows = columns.filled_rows(batch) if skip_blank else np.ones(batch.num_rows, np.bool_)
            first, seen = seen + 1, seen + batch.num_rows
            if self._column is None and not rows.any():
                continue
            self._column = self._column or _obvious_column(batch, name, self._report)
            index = columns.find_column(batch.column_names, self._column, name)
            passing = np.flatnonzero(rows & self._where.passes(batch, name))
            self._where.count_rows(int(rows.sum()), len(passing))
            self._name.extend(np.full(len(passing), len(self._names) - 1))
            self._number.extend(first + passing)
            cells, descriptions = batch.column(index), columns.descriptions(batch, without=index)
            if not columns.is_list(cells) or pa.types.is_struct(cells.type.value_type):
                cells = columns.as_strings(cells, f"The column {self._column!r} of {name}")
            values = cells.to_pylist()
            if len(passing) < batch.num_rows:
                values = [values[row] for row in passing.tolist()]
                descriptions = descriptions.take(passing) if descriptions else descriptions
            self._add_cells(values)
            self._store(descriptions, len(passing))
            yield

    def _add_cells(self, values: list[Any]) -> None:
        """Add strings or lists."""
        lists = isinstance(next(filter(None, values), ""), list)
        if lists:
            values = list(map(_tokens, values))
        if any(values) and not (lists and self._are_tokens is not None):
            self._set_kind(lists and not _need_splitting(values, self._options))
        if self._are_tokens is not False:
            for keys in values:
                self._lists.add(keys or [])
        if not self._are_tokens:
            for text in values:
                self._prose.add_part("\n".join(map(str, text)) if lists else text or "")

    def _set_kind(self, are_tokens: bool) -> None:
        if self._are_tokens == (not are_tokens):
            raise InputError(
                f"The column {self._column!r} has lists of tokens in some rows and text in others; "
                "to split them all as text, pass --tokenizer words."
            )
        if are_tokens:
            unused = set(FOR_TOKENIZING) - {"tokenizer"}
            self._options.refuse(unused, "on lists of tokens without --tokenizer")
        self._are_tokens = are_tokens

    def _store(self, descriptions: pa.Table, rows: int) -> None:
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, descriptions.schema) as stream:
            stream.write_table(descriptions)
        self._descriptions.extend(data := np.frombuffer(sink.getvalue(), np.uint8))
        self._batches.append((len(data), rows))

    def _table(self) -> pa.Table:
        """All that was stored, and not copied. Files may differ in their columns."""
        stored, tables = self._descriptions.view(), []
        for start, stop in pairwise(np.cumsum([0, *(size for size, _ in self._batches)])):
            tables.append(pa.ipc.open_stream(pa.py_buffer(stored[start:stop])).read_all())
            release(stored[start:stop])
        rows = [count for _, count in self._batches]
        blank = pa.repeat(pa.scalar("", pa.large_string()), max(rows, default=0))
        merged = {}
        for name in dict.fromkeys(name for table in tables for name in table.column_names):
            chunks = (
                table[name].chunks if name in table.column_names else [blank[:count]]
                for table, count in zip(tables, rows, strict=True)
            )
            merged[name] = pa.chunked_array(chain.from_iterable(chunks), blank.type)
        return pa.table(merged)


def _tokens(cell: list[Any] | None) -> list[Any]:
    return cell if cell and set(map(type, cell)) <= {str, int} else leaves(cell)


def _need_splitting(lists: list[list[Any]], options: Options) -> bool:
    """Whether lists are of sentences, or the user chose a tokenizer.

    A `Tokenizer` object comes with vectors, for whatever text there may be.
    """
    if options.tokenizer is not None and not isinstance(options.tokenizer, Tokenizer):
        return True
    items = list(islice(chain.from_iterable(lists), 100))
    return 2 * sum(bool(_SENTENCE.search(str(item)[-200:])) for item in items) > len(items)


def _obvious_column(table: pa.Table, name: str, report: Report) -> str:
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
        report.notes.append(
            f"Took the column {names[wordiest]!r} for the text, as it has the most words; "
            "--column names the one to read."
        )
        return names[wordiest]
    raise InputError(
        f"{name} is a table with the columns {columns.column_list(names)}; name the one that holds "
        "the text with --column (if that row is data, add --no-header and give a number; if this "
        "is no table of texts, pass --read-as text, --read-as baskets or --read-as graph)."
    )


def _mean_spaces(cells: Any) -> float:
    if not columns.holds_strings(cells):
        return 0
    cells = columns.as_strings(cells, "A column")
    return pc.mean(pc.count_substring(cells.filter(pc.not_equal(cells, "")), " ")).as_py() or 0
