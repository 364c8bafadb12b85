"""Keeping users' text from running as formulas when a table is opened in a spreadsheet."""

import re
import warnings

from wordvane.errors import WordvaneWarning
from wordvane.files import PathLike
from wordvane.vectors.keys import Key, some

_FORMULA = re.compile(r"(?!-\d+\Z)\s*[=+\-@]|[\t\r]")


class SafeCells(dict[Key, str]):
    """Gives the cell to write for any key, and remembers it.

    >>> cells = SafeCells()
    >>> cells["=1+1"], cells["war"], cells[-3]
    ("'=1+1", 'war', '-3')
    """

    def __missing__(self, key: Key) -> str:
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
