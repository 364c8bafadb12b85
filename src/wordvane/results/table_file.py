"""Writing a table as CSV, TSV or Parquet."""

import codecs
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from wordvane.errors import OutputError
from wordvane.results.spreadsheet import SafeCells
from wordvane.system.files import PathLike, check_output, replacing

SUFFIXES = (".csv", ".tsv", ".parquet")

Columns = Mapping[str, Any]  # each is an array or a list; None or NaN is an empty cell


def check_table(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any long work, a table that cannot be written."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise OutputError(f"Cannot write a table as {path}; end it in .csv, .tsv or .parquet.")
    check_output(path, inputs)


def is_missing(cell: Any) -> bool:
    return cell is None or bool(cell != cell)


def write_table(path: PathLike, columns: Columns | Iterator[Columns]) -> None:
    """Write whole or not at all. A table too long for memory comes as an iterator of its parts.

    There must be a first part, and it decides the columns' types.
    """
    import pyarrow as pa
    from pyarrow import parquet

    check_table(path)
    suffix, cells = Path(path).suffix.lower(), SafeCells()

    def text(value: Any) -> bytes | None:
        if is_missing(value):
            return None
        cell = str(value) if suffix == ".parquet" else cells[str(value)]
        return cell.encode(errors="backslashreplace")  # a file's name need not be UTF-8

    def array(values: Any) -> Any:
        numeric = isinstance(values, np.ndarray) and values.dtype.kind in "biuf"
        if numeric or not any(isinstance(value, str) for value in values):
            with suppress(OverflowError):  # a key may be a whole number of any size
                return pa.array(values, from_pandas=True)
        return pa.array(map(text, values), pa.large_string())

    parts = (
        pa.table([array(values) for values in part.values()], [*map(text, part)])
        for part in ([columns] if isinstance(columns, Mapping) else columns)
    )
    first = next(parts)
    with replacing(path) as draft, draft.open("wb") as file:
        if suffix == ".parquet":
            writer = parquet.ParquetWriter(file, first.schema)
        else:
            if suffix == ".csv" and not all(map(str.isascii, cells.values())):
                file.write(codecs.BOM_UTF8)  # without which Excel assumes a legacy code page
            writer = _csv_writer(file, first.schema, "," if suffix == ".csv" else "\t")
        with writer:
            for part in chain([first], parts):
                writer.write_table(part.cast(first.schema))
    cells.warn_of_changes(path)


def _csv_writer(file: BinaryIO, schema: Any, separator: str) -> Any:
    from pyarrow import csv

    plain = all(name.isidentifier() for name in schema.names)
    if plain:  # Arrow would quote them all
        file.write(f"{separator.join(schema.names)}\n".encode())
    options = csv.WriteOptions(include_header=not plain, delimiter=separator)
    return csv.CSVWriter(file, schema, write_options=options)
