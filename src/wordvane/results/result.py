"""The type under the result of every analysis."""

import html
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np

from wordvane.common.progress import printable
from wordvane.errors import SettingError
from wordvane.results.table_file import Columns, is_missing, write_table
from wordvane.system.files import PathLike

_ROWS_IN_A_NOTEBOOK = 20


class Result(ABC):
    """A finding, which reads as text, as JSON and as a tidy table.

    `str(result)` is what the command prints, `to_dict()` what `--json` prints, and `save` writes
    what `-o` does. A dataclass among its subclasses needs `repr=False`.
    """

    @abstractmethod
    def headline(self) -> str:
        """The finding in a few words, for `repr`."""

    @abstractmethod
    def columns(self) -> Columns:
        """The table by columns, with one number, string or None to a cell."""

    @abstractmethod
    def to_dict(self) -> Any:
        """Plain values for JSON. An object holds the seed and settings that decided the result."""

    @abstractmethod
    def __str__(self) -> str: ...

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {printable(self.headline())}>"

    def to_pandas(self) -> Any:
        """The table as a data frame."""
        try:
            import pandas
        except ImportError as error:
            raise SettingError("A data frame needs pandas: pip install pandas.") from error
        return pandas.DataFrame(dict(self.columns()))

    def save(self, path: PathLike) -> None:
        """Write the table as .csv, .tsv or .parquet, whole or not at all."""
        write_table(path, self.columns())

    def _repr_html_(self) -> str:
        columns = self.columns()
        rows = islice(zip(*columns.values(), strict=True), _ROWS_IN_A_NOTEBOOK)
        lines = [_html_row("th", columns), *(_html_row("td", row) for row in rows)]
        more = max(map(len, columns.values()), default=0) - _ROWS_IN_A_NOTEBOOK
        rest = f"<p>{more:,} more rows are in <code>to_pandas()</code>.</p>" if more > 0 else ""
        return f"<p>{_escaped(self.headline())}</p><table>{''.join(lines)}</table>{rest}"


def by_columns(rows: Iterable[Mapping[str, Any]]) -> Columns:
    """A table from its rows. A row that lacks a column has an empty cell there.

    >>> by_columns([{"word": "tea", "rank": 1}, {"word": "ink"}])
    {'word': ['tea', 'ink'], 'rank': [1, None]}
    """
    rows = list(rows)
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def with_interval(name: str, value: float | None, interval: Any) -> dict[str, float | None]:
    """The cells of an estimate.

    >>> with_interval("score", 0.5, (0.4, 0.6))
    {'score': 0.5, 'score_low': 0.4, 'score_high': 0.6}
    """
    low, high = interval or (None, None)
    return {name: value, f"{name}_low": low, f"{name}_high": high}


def _html_row(tag: str, cells: Iterable[Any]) -> str:
    return f"<tr>{''.join(f'<{tag}>{_escaped(cell)}</{tag}>' for cell in cells)}</tr>"


def _escaped(cell: Any) -> str:
    if is_missing(cell):
        return ""
    return f"{cell:.4g}" if isinstance(cell, float | np.floating) else html.escape(printable(cell))
