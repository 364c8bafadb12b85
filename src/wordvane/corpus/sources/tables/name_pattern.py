"""Metadata in files' names, found by a pattern such as `{author}_{title}_{year}`."""

import os
import re
import unicodedata
from collections.abc import Sequence

import pyarrow as pa

from wordvane.common.messages import counted, listed
from wordvane.corpus.report import Report
from wordvane.corpus.sources.files import unpacked_name
from wordvane.corpus.sources.tables.columns import folded
from wordvane.errors import InputError, SettingError

_FIELD = re.compile(r"\{(\w[\w ]*\*?)\}")


class NamePattern:
    """A field stops at the text beside it in the pattern, unless it is `{title}` or has a `*`.

    >>> NamePattern("{author}_{title}_{year}").fields("novels/Eliot_Adam_Bede_1859.txt")
    ('Eliot', 'Adam_Bede', '1859')
    """

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        parts = _FIELD.split(pattern.replace("\\", "/"))
        fields, between = parts[1::2], parts[::2]
        self._names = [folded(field.rstrip("*")) for field in fields]
        wide = [field for field in fields if field.endswith("*")]
        wide = wide or [field for field in fields if folded(field) == "title"]
        distinct = len(set(self._names)) == len(fields) > 0 and len(wide) < 2
        if not (distinct and all(between[1:-1])) or re.search("[{}]", "".join(between)):
            raise SettingError(
                f"--name-pattern {pattern!r} needs fields of different names with something "
                "between them, and one * at most, as in '{author}_{book*}_{year}'."
            )
        expression = "/" + re.escape(between[0].lstrip("/"))
        for index, field in enumerate(fields):
            # The pattern's own start and end separate nothing.
            stops = [] if field in wide else between[1:-1][max(0, index - 1) : index + 1]
            guard = "".join(f"(?!{re.escape(stop)})" for stop in stops)
            expression += f"((?:{guard}[^/])+){re.escape(between[index + 1])}"
        self._expression = re.compile(expression + r"\Z", re.IGNORECASE)
        self._matched = 0
        self._unmatched: list[str] = []

    def fields(self, file: str) -> tuple[str, ...] | None:
        """The pattern may leave out the extension, and folders above its own."""
        path = "/" + unicodedata.normalize("NFC", os.path.abspath(file)).replace("\\", "/")
        unpacked = unpacked_name(path)
        for name in (re.sub(r"\.[A-Za-z]\w{0,7}$", "", unpacked), unpacked, path):
            if match := self._expression.search(name):
                return tuple(map(str.strip, match.groups()))
        return None

    def columns_for(self, files: Sequence[str]) -> dict[str, pa.Array]:
        rows = [self.fields(file) or ("",) * len(self._names) for file in files]
        return {
            name: pa.array([row[index] for row in rows], pa.large_string())
            for index, name in enumerate(self._names)
        }

    def check(self, file: str) -> None:
        """Count a file that would be read."""
        if self.fields(file):
            self._matched += 1
        else:
            self._unmatched.append(file)

    def finish(self, report: Report) -> None:
        if not self._unmatched:
            return
        files = f"{counted(len(self._unmatched), 'file')} ({listed(self._unmatched)})"
        problem = f"--name-pattern {self._pattern!r} does not match {files}"
        remedy = "a field that may hold the separator needs a *, as in {name*}"
        if not self._matched:
            raise InputError(f"{problem}; {remedy}.")
        report.notes.append(f"{problem}, whose columns are empty; {remedy}.")
