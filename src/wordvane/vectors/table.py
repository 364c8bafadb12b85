"""Neighbours as a table, with a row for each."""

from collections.abc import Iterable, Iterator, Mapping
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


def write_neighbors(
    path: PathLike,
    neighbors: Iterable[tuple[Key, Neighbors]],
    counts: Mapping[Key, int] | None = None,
) -> None:
    """Write what `Vectors.all_neighbors` gives as CSV, TSV or Parquet, whole or not at all.

    With `counts`, a last column has each neighbour's.
    """
    write_table(path, (_columns(part, counts) for part in _parts(table_rows(neighbors))))


def _parts(rows: Iterator[Row]) -> Iterator[list[Row]]:
    yield list(islice(rows, _ROWS_AT_ONCE))  # even if empty, for the names
    while part := list(islice(rows, _ROWS_AT_ONCE)):
        yield part


def _columns(rows: list[Row], counts: Mapping[Key, int] | None) -> Columns:
    columns: dict[str, np.ndarray | list[str]] = {
        "word": [str(row[0]) for row in rows],
        "rank": np.array([row[1] for row in rows], np.int32),
        "neighbor": [str(row[2]) for row in rows],
        "score": np.array([row[3] for row in rows], np.float32),
    }
    if counts:
        columns["count"] = np.array([counts[row[2]] for row in rows], np.int64)
    return columns
