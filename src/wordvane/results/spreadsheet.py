"""Keeping users' text from running as formulas when a table is opened in a spreadsheet."""

import re
import warnings

from wordvane.common.messages import some
from wordvane.errors import WordvaneWarning
from wordvane.system.files import PathLike

_FORMULA = re.compile(r"(?!-\d+\Z)\s*[=+\-@]|[\t\r]")


class SafeCells(dict[str | int, str]):
    """Gives the cell to write for any key, and remembers it.

    >>> cells = SafeCells()
    >>> cells["=1+1"], cells["war"], cells[-3]
    ("'=1+1", 'war', '-3')
    """

    def __missing__(self, key: str | int) -> str:
        self[key] = f"'{key}" if _FORMULA.match(str(key)) else str(key)
        return self[key]

    def warn_of_changes(self, path: PathLike) -> None:
        if quoted := [key for key, cell in self.items() if cell != str(key)]:
            warnings.warn(
                f"In {path}, a ' stands before cells that a spreadsheet would run as formulas "
                f"({some(quoted)}); a .parquet table keeps them as they are.",
                WordvaneWarning,
                stacklevel=3,
            )
