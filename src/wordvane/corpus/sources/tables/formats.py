"""Every kind of table as a stream of Arrow batches."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.decoding import decode
from wordvane.corpus.sources.files import Source
from wordvane.corpus.sources.sniffing import Kind
from wordvane.corpus.sources.tables.columns import find_column, folded
from wordvane.corpus.sources.tables.delimited import Delimited, whole_lines
from wordvane.errors import InputError

_BATCH_ROWS = 1 << 16
_BETWEEN = re.compile(r"(?:[\s,]+|(?:#|//|```).*)++")  # what people leave between records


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


def read_frame(frame: Any, only: Collection[str] | None = None) -> Iterator[pa.Table]:
    """A pandas frame or an Arrow table, or `only` some of its columns."""
    arrow = isinstance(frame, pa.Table | pa.RecordBatch)
    names = frame.schema.names if arrow else list(map(str, frame.columns))
    chosen = _chosen(names, only, "The table")
    columns = [frame.column(i) if arrow else _from_pandas(frame.iloc[:, i]) for i in chosen]
    table = pa.table(columns, [names[i] for i in chosen])
    for start in range(0, max(1, table.num_rows), _BATCH_ROWS):
        yield table.slice(start, _BATCH_ROWS)


def _chosen(names: list[str], only: Collection[str] | None, table: str) -> list[int]:
    if only is None:
        return list(range(len(names)))
    return sorted({find_column(names, name, table) for name in only})


def _from_pandas(series: Any) -> Any:
    try:
        return pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):  # cells of several types
        return pa.array(map(_cell, series.to_numpy(object, na_value=None)), pa.large_string())


def _parquet_batches(source: Source, only: Collection[str] | None) -> Iterator[pa.Table]:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(source.whole())
        names = file.schema_arrow.names
        columns = [names[i] for i in _chosen(names, only, source.name)]
        for batch in file.iter_batches(_BATCH_ROWS, columns=columns, use_threads=False):
            yield pa.Table.from_batches([batch])
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{source.name} is not a whole Parquet file; save it again.") from error


def _records(pieces: Iterator[str], name: str) -> Iterator[list[Any]]:
    """The objects of JSON Lines, of indented objects one after another, or of one array."""
    decode_one = json.JSONDecoder(strict=False, parse_float=str, parse_int=str).raw_decode
    held: list[str] = []
    line = size = needed = 0
    for piece in chain(whole_lines(pieces), [""]):
        held.append(piece.replace("\ufeff", ""))
        size += len(piece)
        if piece and size < needed:
            continue
        text, records = "".join(held), []
        at = _next_value(text, 0)
        while at < len(text):
            try:
                value, end = decode_one(text, at)
            except (json.JSONDecodeError, RecursionError) as error:
                where = getattr(error, "pos", at)
                if piece and (where >= len(text) - 1 or "Unterminated" in str(error)):
                    break  # it goes on in the next piece
                number = line + text.count("\n", 0, where if text[at] == "[" else at)
                raise InputError(
                    f"{name} line {number + 1:,} is not valid JSON; mend it."
                ) from None
            values = value if isinstance(value, list) else [value]
            if not all(isinstance(record, dict) for record in values):
                number = line + text.count("\n", 0, at)
                raise InputError(
                    f'{name} line {number + 1:,} is not an object such as {{"text": "..."}}; '
                    "to read the file as plain text, pass --read-as text."
                )
            records += values
            at = _next_value(text, end)
        line += text.count("\n", 0, at)
        held, size = [text[at:]], len(text) - at
        needed = 4 * size  # so that a huge value is not parsed again for each piece
        yield records


def _next_value(text: str, at: int) -> int:
    between = _BETWEEN.match(text, at)
    return between.end() if between else at


def _json_batches(batches: Iterator[list[Any]]) -> Iterator[pa.Table]:
    names: dict[str, str] = {}  # keys that differ only in letter case are one column
    for records in batches:
        cells: dict[str, list[str | None]] = {
            name: [None] * len(records) for name in names.values()
        }
        spellings: dict[str, list[str | None]] = {}
        for row, record in enumerate(records):
            for key, value in _flattened(record):
                if key not in spellings:
                    name = names.setdefault(folded(key), key)
                    if name not in cells:
                        cells[name] = [None] * len(records)
                    spellings[key] = cells[name]
                spellings[key][row] = _cell(value)
        if records:
            yield pa.table({_cell(n): pa.array(c, pa.large_string()) for n, c in cells.items()})


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _cell(value: Any) -> str | None:
    if isinstance(value, list):
        return " ".join(filter(None, map(_cell, value)))
    if isinstance(value, dict):
        return _cell(list(value.values()))
    if value is None or value != value:
        return None
    text = str(value)
    # Tweets that were cut short end in half a surrogate pair, which UTF-8 cannot hold.
    return text if text.isascii() else text.encode(errors="replace").decode()
