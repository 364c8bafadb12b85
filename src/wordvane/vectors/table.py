"""Neighbours written as a table: CSV, TSV or Parquet."""

import csv
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from wordvane.errors import OutputError, WordvaneWarning
from wordvane.files import PathLike, check_output, replacing
from wordvane.vectors.keys import Key, some
from wordvane.vectors.vectors import Neighbors

COLUMNS = ("word", "rank", "neighbor", "score")

_FORMULA = re.compile(r"(?!-\d+\Z)\s*[=+\-@]|[\t\r]")

Row = tuple[Key, int, Key, float]


def check_table(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before the search, a table that cannot be written."""
    if Path(path).suffix.lower() not in (".csv", ".tsv", ".parquet"):
        raise OutputError(f"Cannot write a table as {path}; end it in .csv, .tsv or .parquet.")
    check_output(path, inputs)


def table_rows(neighbors: Iterable[tuple[Key, Neighbors]]) -> Iterator[Row]:
    for word, found in neighbors:
        for rank, (neighbor, score) in enumerate(found, 1):
            yield word, rank, neighbor, score


def write_neighbors(path: PathLike, neighbors: Iterable[tuple[Key, Neighbors]]) -> None:
    """Write what `Vectors.all_neighbors` gives, a row for each neighbour, whole or not at all."""
    check_table(path)
    suffix = Path(path).suffix.lower()
    with replacing(path) as draft:
        if suffix == ".parquet":
            _write_parquet(draft, table_rows(neighbors))
            return
        quoted = _write_text(draft, table_rows(neighbors), "," if suffix == ".csv" else "\t")
    if quoted:
        warnings.warn(
            f"In {path}, a ' stands before keys that a spreadsheet would run as formulas "
            f"({some(quoted)}); a .parquet table keeps them as they are.",
            WordvaneWarning,
            stacklevel=2,
        )


class _Cells(dict[Key, str]):
    def __missing__(self, key: Key) -> str:
        self[key] = f"'{key}" if _FORMULA.match(str(key)) else str(key)
        return self[key]


def _write_text(path: Path, rows: Iterator[Row], separator: str) -> list[Key]:
    cells = _Cells()
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(COLUMNS)
        writer.writerows((cells[a], rank, cells[b], f"{score:.6f}") for a, rank, b, score in rows)
    return [key for key, cell in cells.items() if cell != str(key)]


def _write_parquet(path: Path, rows: Iterator[Row]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    types = (pa.string(), pa.int32(), pa.string(), pa.float32())
    schema = pa.schema(zip(COLUMNS, types, strict=True))
    with parquet.ParquetWriter(path, schema) as writer:
        while batch := list(islice(rows, 2**18)):
            words, ranks, neighbors, scores = zip(*batch, strict=True)
            columns = [list(map(str, words)), ranks, list(map(str, neighbors)), scores]
            writer.write_batch(pa.record_batch(columns, schema=schema))
