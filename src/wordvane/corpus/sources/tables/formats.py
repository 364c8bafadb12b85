"""Every kind of table as a stream of Arrow batches."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.decoding import decode
from wordvane.corpus.sources.files import Source
from wordvane.corpus.sources.sniffing import Kind
from wordvane.corpus.sources.tables.columns import find_column, folded
from wordvane.corpus.sources.tables.delimited import MAX_ROW_CHARACTERS, Delimited
from wordvane.errors import InputError

_BATCH_ROWS, _BATCH_BYTES = 1 << 16, 1 << 22
# An array's punctuation, and what people leave between records.
_BETWEEN = re.compile(r"(?:[\s,\[\]\ufeff]+|(?:#|//|```).*\n)*+")
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_table(
    source: Source,
    kind: Kind,
    options: Options,
    report: Report,
    known: Collection[str],
    only_known: bool = False,
) -> Iterable[pa.Table]:
    """`known` are the columns that are looked for; with `only_known`, others may be skipped."""
    if kind == "delimited":
        pieces = decode(source, options, report)
        return Delimited(source.name, pieces, known, options.no_header, report)
    options.refuse(("no_header",), f"on {source.name}, whose columns have names")
    if kind == "json":
        return _json_batches(_records(decode(source, options, report), source.name))
    options.refuse(("encoding", "encoding_errors"), "on Parquet, which is always UTF-8")
    return _parquet_batches(source, known if only_known else None)


def is_pandas(frame: Any) -> bool:
    return hasattr(type(frame), "iloc")


def read_frame(frame: Any, only: Collection[str] | None = None) -> Iterator[pa.Table]:
    """A pandas, Polars or Arrow table, or `only` some of its columns."""
    if is_pandas(frame):
        names = list(map(str, frame.columns))
        chosen = _chosen(names, only, "The table")
        columns = [_from_pandas(frame.iloc[:, i]) for i in chosen]
        table = pa.table(columns, [names[i] for i in chosen])
    else:
        table = pa.table(frame)
        table = table.select(_chosen(table.column_names, only, "The table"))
    size = _batch_rows(table.get_total_buffer_size(), table.num_rows)
    for start in range(0, max(1, table.num_rows), size):
        yield _plain(table.slice(start, size))


def leaves(value: Any) -> list[Any]:
    """All that lists and objects hold at any depth, less what is missing.

    >>> leaves([["a", None], {"key": "b"}])
    ['a', 'b']
    """
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return list(chain.from_iterable(map(leaves, items)))
    return [] if value is None or value != value else [value]


def _chosen(names: list[str], only: Collection[str] | None, table: str) -> list[int]:
    if only is None:
        return list(range(len(names)))
    return sorted({find_column(names, name, table) for name in only})


def _batch_rows(size: int, rows: int) -> int:
    """How many rows make a batch, where so many `rows` take `size` bytes."""
    return min(_BATCH_ROWS, 1 + _BATCH_BYTES * rows // (size + 1))


def _plain(table: pa.Table) -> pa.Table:
    """Without categories, or the views that Polars makes, for which Arrow has few functions."""
    columns = []
    for cells in table.columns:
        kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
        if pa.types.is_string_view(kind):
            kind = pa.large_string()
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(pa.dictionary(cells.type.index_type, kind))
        columns.append(cells.cast(kind))
    return pa.table(columns, table.column_names)


def _from_pandas(series: Any) -> Any:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):
        values = series.to_numpy(object, na_value=None)
        return _strings([list(v) if isinstance(v, np.ndarray | tuple) else v for v in values])


def _strings(values: list[Any]) -> pa.Array:
    """Values of any types as a column of strings or, if they are all lists, of lists of strings."""
    filled = [value for value in filter(None, values) if value == value]
    # Lists of objects, such as a chat's messages, hold text and not tokens.
    lists = filled and all(type(value) is list and type(value[0]) is not dict for value in filled)
    kind = pa.large_list(pa.large_string()) if lists else pa.large_string()
    try:
        return pa.array(values, kind)
    except (pa.ArrowException, UnicodeError):
        # Tweets that were cut short end in half a surrogate pair, which UTF-8 cannot hold.
        cells = [[_SURROGATE.sub("?", str(leaf)) for leaf in leaves(value)] for value in values]
        return pa.array(cells if lists else map(" ".join, cells), kind)


def _parquet_batches(source: Source, only: Collection[str] | None) -> Iterator[pa.Table]:
    from pyarrow.parquet import ParquetFile

    try:
        # Without a buffer size, Arrow loads a whole row group, which may be the whole file.
        file = ParquetFile(source.whole(), pre_buffer=False, buffer_size=1 << 20)
        names = file.schema_arrow.names
        columns = [names[i] for i in _chosen(names, only, source.name)]
        for group in range(file.num_row_groups):
            # The stored size counts a repeated text only once, so some rows are measured too.
            stored = file.metadata.row_group(group)
            size = _batch_rows(stored.total_byte_size, stored.num_rows)
            for first in islice(file.iter_batches(16, [group], columns, use_threads=False), 1):
                size = min(size, _batch_rows(first.nbytes, first.num_rows))
            for batch in file.iter_batches(size, [group], columns, use_threads=False):
                yield _plain(pa.table(batch))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source.name} is not a whole Parquet file; save it again.") from error


def _records(pieces: Iterator[str], name: str) -> Iterator[list[Any]]:
    """The objects of JSON Lines, of indented objects one after another, or of an array.

    Arrow's own reader takes no array, and refuses a key whose values change type.
    """
    decode_one = json.JSONDecoder(strict=False, parse_float=str, parse_int=str).raw_decode
    text, line, open_arrays = "", 1, 0
    for piece in chain(pieces, [None]):
        text += piece or "\n"
        records, at = [], 0
        while between := _BETWEEN.match(text, at):
            at = between.end()
            if "[" in between[0] or "]" in between[0]:
                open_arrays += between[0].count("[") - between[0].count("]")
            try:
                record, end = decode_one(text, at)
            except (json.JSONDecodeError, RecursionError) as error:
                # A record may go on in the next piece, which a fault on an earlier line rules out.
                cut = "Unterminated" in str(error) or "\n" not in text[getattr(error, "pos", at) :]
                if (piece and cut and len(text) - at <= MAX_ROW_CHARACTERS) or at == len(text):
                    break
                line += text.count("\n", 0, at)
                raise InputError(
                    f"{name} line {line:,} is not valid JSON, or starts a record of over "
                    f"{MAX_ROW_CHARACTERS:,} characters; mend it."
                ) from None
            if not isinstance(record, dict):
                line += text.count("\n", 0, at)
                raise InputError(
                    f'{name} line {line:,} is not an object such as {{"text": "..."}}; '
                    "to read the file as plain text, pass --read-as text."
                )
            records.append(record)
            at = end
        line += text.count("\n", 0, at)
        text = text[at:]
        yield records
    if open_arrays > 0:
        raise InputError(f"{name} ends inside its JSON array; it may have been cut short.")


def _json_batches(batches: Iterator[list[Any]]) -> Iterator[pa.Table]:
    names: dict[str, str] = {}  # keys that differ only in letter case are one column
    name_of = cache(lambda key: names.setdefault(folded(key), _SURROGATE.sub("?", key)))
    for records in filter(None, batches):
        rows = [{name_of(key): value for key, value in _flattened(record)} for record in records]
        yield pa.table({name: _strings([row.get(name) for row in rows]) for name in names.values()})


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
