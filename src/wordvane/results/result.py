"""The type under the result of every analysis."""

import html
from abc import ABC, abstractmethod
from itertools import islice
from typing import Any

from wordvane.errors import SettingError
from wordvane.results.table_file import Columns, write_table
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
        return f"<{type(self).__name__}: {self.headline()}>"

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
        return f"<p>{html.escape(self.headline())}</p><table>{''.join(lines)}</table>{rest}"


def _html_row(tag: str, cells: Any) -> str:
    return f"<tr>{''.join(f'<{tag}>{html.escape(_text(cell))}</{tag}>' for cell in cells)}</tr>"


def _text(cell: Any) -> str:
    if cell is None:
        return ""
    return str(cell) if isinstance(cell, str) or hasattr(cell, "__index__") else f"{cell:.4g}"
