"""Neighbours as a table, with a row for each."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from wordvane.results.table_file import Columns, write_table
from wordvane.system.files import PathLike
from wordvane.vectors.keys import Key
from wordvane.vectors.queries import Neighbors

Row = tuple[Key, int, Key, float]

_ROWS_AT_ONCE = 2**17


def table_rows(neighbors: Iterable[tuple[Key, Neighbors]]) -> Iterator[Row]:
    for word, found in neighbors:
        for rank, (neighbor, score) in enumerate(found, 1):
            yield word, rank, neighbor, score


def write_neighbors(path: PathLike, neighbors: Iterable[tuple[Key, Neighbors]]) -> None:
    """Write what `Vectors.all_neighbors` gives as CSV, TSV or Parquet, whole or not at all."""
    write_table(path, _parts(table_rows(neighbors)))


def _parts(rows: Iterator[Row]) -> Iterator[Columns]:
    yield _columns(list(islice(rows, _ROWS_AT_ONCE)))  # even if empty, for the names
    while part := list(islice(rows, _ROWS_AT_ONCE)):
        yield _columns(part)


def _columns(rows: list[Row]) -> Columns:
    return {
        "word": [str(row[0]) for row in rows],
        "rank": np.array([row[1] for row in rows], np.int32),
        "neighbor": [str(row[2]) for row in rows],
        "score": np.array([row[3] for row in rows], np.float32),
    }
