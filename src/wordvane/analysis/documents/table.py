"""Results with a row for each document, written as CSV, TSV or Parquet."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from wordvane.files import PathLike, replacing
from wordvane.vectors.spreadsheet import SafeCells
from wordvane.vectors.table import check_table


def write_table(path: PathLike, columns: Mapping[str, Any]) -> None:
    """Write whole or not at all. A column is an array of numbers, or a list of texts and None."""
    import pyarrow as pa
    from pyarrow import csv, parquet

    check_table(path)
    suffix, cells = Path(path).suffix.lower(), SafeCells()

    def text(value: Any) -> bytes | None:
        if value is None:
            return None
        cell = str(value) if suffix == ".parquet" else cells[str(value)]
        return cell.encode(errors="backslashreplace")  # a file's name need not be UTF-8

    table = pa.table(
        {
            name: pa.array(values, from_pandas=True)
            if isinstance(values, np.ndarray)
            else pa.array(map(text, values), pa.large_string())
            for name, values in columns.items()
        }
    )
    with replacing(path) as draft, draft.open("wb") as file:
        if suffix == ".parquet":
            parquet.write_table(table, file)
        else:
            separator = "," if suffix == ".csv" else "\t"
            file.write(f"{separator.join(columns)}\n".encode())
            csv.write_csv(table, file, csv.WriteOptions(include_header=False, delimiter=separator))
    cells.warn_of_changes(path)
