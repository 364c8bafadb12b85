"""The columns that say which group, unit of resampling and stratum a document is in."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordvane.common.messages import shown
from wordvane.corpus import Corpus
from wordvane.errors import InputError, SettingError

_PERIODS = re.compile(r"(.+?)\s*/\s*([1-9]\d*)")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?")
_ISO_DATE = re.compile(r"(\d{4})-\d\d(-\d\d.*)?")


class Column(NamedTuple):
    """The distinct values in order, each as it is first spelled, and each document's among them."""

    values: list[str]
    which: np.ndarray

    def cells(self) -> list[str]:
        return [self.values[number] for number in self.which.tolist()]

    def blank(self) -> np.ndarray:
        return np.array([not value for value in self.values])[self.which]

    def numbers(self) -> np.ndarray | None:
        """Each document's, or NaN if it is blank; None unless the column holds only numbers."""
        if not all(_NUMBER.fullmatch(value) for value in self.values if value):
            return None
        return np.array([float(value or "nan") for value in self.values])[self.which]


def read_column(corpora: Sequence[Corpus], name: str) -> Column:
    """Letter case does not count. "year/20" is the column year in periods of 20."""
    if not isinstance(name, str):
        raise SettingError(f"A column is given by its name, not as {shown(name)}.")
    periods = (
        None if folded(name) in map(folded, names_of(corpora[0])) else _PERIODS.fullmatch(name)
    )
    source = periods[1] if periods else name
    cells = [(cell or "").strip() for corpus in corpora for cell in corpus.column(source)]
    spellings: dict[str, str] = {}
    for cell in dict.fromkeys(cells):
        spellings.setdefault(folded(cell), cell)
    value_of = {cell: spellings[folded(cell)] for cell in set(cells)}
    if periods:
        value_of = {cell: cell and _period(cell, int(periods[2]), name) for cell in value_of}
    values = sorted(set(value_of.values()), key=_order)
    numbers = {value: number for number, value in enumerate(values)}
    return Column(values, np.array([numbers[value_of[cell]] for cell in cells]))


def names_of(corpus: Corpus) -> list[str]:
    table = corpus.origins.table
    return [] if table is None else table.column_names


def units(column: Column | None, documents: int) -> np.ndarray:
    """Each document's unit of resampling. One without a value is a unit by itself."""
    alone = np.arange(documents)
    if column is None:
        return alone
    return np.where(column.blank(), len(column.values) + alone, column.which)


def strata(columns: Sequence[Column], documents: int) -> np.ndarray:
    """A number for each combination of the columns' values."""
    stratum = np.zeros(documents, np.int64)
    for column in columns:
        stratum = np.unique(stratum * len(column.values) + column.which, return_inverse=True)[1]
    return stratum


def folded(value: str) -> str:
    return re.sub(r"^(-?\d+)\.0*$", r"\1", value).casefold()  # pandas may write 1850 as 1850.0


def _order(value: str) -> tuple[float, str]:
    """By the leading number, so that 9 comes before 10."""
    number = _NUMBER.match(value)
    return float(number[0]) if number else math.inf, folded(value)


def _period(cell: str, length: int, name: str) -> str:
    if date := _ISO_DATE.fullmatch(cell):
        cell = date[1]
    if not _NUMBER.fullmatch(cell):
        raise InputError(f"{name} needs numbers, or dates such as 1999-12-31, not {shown(cell)}.")
    first = math.floor(float(cell) / length) * length
    return f"{first}..{first + length - 1}" if length > 1 else str(first)
