"""Neighbours written as a table: CSV, TSV or Parquet."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from wordvane.results.spreadsheet import SafeCells
from wordvane.results.table_file import check_table
from wordvane.system.files import PathLike, replacing
from wordvane.vectors.keys import Key
from wordvane.vectors.vectors import Neighbors

COLUMNS = ("word", "rank", "neighbor", "score")

Row = tuple[Key, int, Key, float]


def table_rows(neighbors: Iterable[tuple[Key, Neighbors]]) -> Iterator[Row]:
    for word, found in neighbors:
        for rank, (neighbor, score) in enumerate(found, 1):
            yield word, rank, neighbor, score


def write_neighbors(path: PathLike, neighbors: Iterable[tuple[Key, Neighbors]]) -> None:
    """Write what `Vectors.all_neighbors` gives, a row for each neighbour, whole or not at all."""
    check_table(path)
    suffix, cells = Path(path).suffix.lower(), SafeCells()
    with replacing(path) as draft:
        if suffix == ".parquet":
            _write_parquet(draft, table_rows(neighbors))
        else:
            _write_text(draft, table_rows(neighbors), "," if suffix == ".csv" else "\t", cells)
    cells.warn_of_changes(path)


def _write_text(path: Path, rows: Iterator[Row], separator: str, cells: SafeCells) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(COLUMNS)
        writer.writerows((cells[a], rank, cells[b], f"{score:.6f}") for a, rank, b, score in rows)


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
