"""Conditions such as `year<1850 and party=Whig`. They are parsed, never run as code."""

import operator
import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wordvane.common.messages import listed
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.tables.columns import column, trimmed
from wordvane.corpus.sources.tables.ordinals import Ordinals, present
from wordvane.errors import InputError, SettingError

_TERM = r"""("[^"]*"|'[^']*'|[^\s"'<>=!&|()][^<>=!&|()]*?)"""
_COMPARISON = re.compile(
    rf"\s*{_TERM}\s*(<=|>=|==|!=|=|<|>)\s*{_TERM}(?:\s+(and|or)\s+(?=\S)|\s*$)", re.IGNORECASE
)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_MAX_CHARACTERS = 10_000


class _Comparison(NamedTuple):
    column: str
    sign: str
    value: str


class Where:
    """Comparisons joined by `and`, which binds first, and `or`. No condition passes every row."""

    def __init__(self, options: Options) -> None:
        self._text, self._date_format = options.where, options.date_format
        self._any_of: list[list[_Comparison]] = [[]]
        self._seen = self._passed = 0
        self._examples: list[str] = []
        at = 0
        while self._text is not None and (at < len(self._text) or not at):
            match = len(self._text) <= _MAX_CHARACTERS and _COMPARISON.match(self._text, at)
            if not match:
                raise SettingError(
                    f"--where {self._text[:200]!r} is not a condition; write comparisons such as "
                    "year<1850 or party=Whig, joined by 'and' or 'or'."
                )
            name, value = (t[1:-1] if t[0] in "'\"" else t for t in (match[1], match[3]))
            self._any_of[-1].append(_Comparison(name, match[2], value))
            if (match[4] or "").lower() == "or":
                self._any_of.append([])
            at = match.end()

    @property
    def columns(self) -> list[str]:
        return [comparison.column for all_of in self._any_of for comparison in all_of]

    def passes(self, table: pa.Table, name: str) -> NDArray[np.bool_]:
        """Which rows pass. An empty cell is neither less nor greater than anything."""
        result = np.zeros(table.num_rows, np.bool_)
        for all_of in self._any_of:
            passing = np.ones(table.num_rows, np.bool_)
            for comparison in all_of:
                passing &= self._compare(column(table, comparison.column, name), comparison)
            result |= passing
        if self._text and not self._examples:
            cells = column(table, self.columns[0], name)
            self._examples = pc.unique(trimmed(cells, name))[:10].to_pylist()
        return result

    def count_rows(self, seen: int, passed: int) -> None:
        self._seen += seen
        self._passed += passed

    def absorb(self, other: "Where") -> None:
        """Add what a worker saw."""
        self.count_rows(other._seen, other._passed)
        self._examples = self._examples or other._examples

    def finish(self, noun: str, report: Report) -> None:
        """Say how many passed, and refuse an empty result."""
        if self._text is None or not self._seen:
            return
        if not self._passed:
            raise InputError(
                f"No {noun} passes --where {self._text!r}; "
                f"values of {self.columns[0]!r} include {listed(self._examples, 10)}."
            )
        report.facts.append(f"{self._passed:,} of {self._seen:,} {noun}s pass {self._text!r}.")

    def _compare(self, cells: pa.Array, comparison: _Comparison) -> NDArray[np.bool_]:
        name, sign, value = comparison
        what = f"The column {name!r}"
        if sign not in _ORDERS:
            wanted = re.escape(value)
            if re.fullmatch(r"-?\d+(\.0*)?", value):  # 1850 is 1850.0, as pandas may write it
                wanted = value.partition(".")[0] + r"(\.0*)?"
            same = pc.match_substring_regex(trimmed(cells, what), f"^{wanted}$", ignore_case=True)
            return same.to_numpy(zero_copy_only=False) != (sign == "!=")

        cells, known = present(cells, what)
        date_format = self._date_format
        if date_format and _NUMBER.fullmatch(value) and re.search(r"[^%\w]", date_format):
            date_format = None  # which is for another column
        values, limit = Ordinals(what, date_format), Ordinals("--where", date_format)
        values.add(cells.filter(known))
        limit.add(pa.array([value], pa.large_string()))
        if known.any() and values.are_numbers != limit.are_numbers:
            example = "a number" if values.are_numbers else "a date such as 1850-01-01"
            raise SettingError(f"{what} cannot be compared with {value}; give {example}.")
        known[known] = _ORDERS[sign](values.finish(), limit.finish()[0])
        return known
