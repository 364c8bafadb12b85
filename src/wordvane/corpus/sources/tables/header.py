"""Finding a delimited file's separator, and its header row below any titles."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from wordvane.corpus.sources.sniffing import SEPARATORS
from wordvane.corpus.sources.tables.columns import folded

_ONE_COLUMN = "\x1f"  # as a separator that never occurs
_ROWS_JUDGED, _MOST_TITLE_ROWS = 100, 30
_WORDS_IN_A_NAME = 3


class Row(NamedTuple):
    separator: str
    cells: list[str]
    start: int  # an offset into the text
    stop: int


@cache
def cell_pattern(separator: str) -> re.Pattern[str]:
    """A quoted cell's content, which may run on past the text, or a bare cell; then its end."""
    ends = re.escape(separator) + "\n"
    return re.compile(rf'(?: *+"([^"]*+(?:""[^"]*+)*+)(?:" *+|\Z)|([^{ends}]*+))([{ends}]|\Z)')


def is_name(cell: str) -> bool:
    return len(cell.split(None, _WORDS_IN_A_NAME)) <= _WORDS_IN_A_NAME


def find_header(text: str, known: set[str]) -> Row:
    """Try each separator and each of the first rows, and take the most table-like."""
    best = Row(",", [""], 0, len(text))
    best_rank: tuple[int, ...] = ()
    for separator in [*filter(text.__contains__, SEPARATORS), _ONE_COLUMN]:
        rows = list(filter(_has_content, islice(_rows(text, separator), _ROWS_JUDGED)))
        widths = [len(row.cells) for row in rows]
        filled = [sum(bool(cell.strip()) for cell in row.cells) for row in rows]
        for index, row in enumerate(rows[:_MOST_TITLE_ROWS]):
            width, below = widths[index], widths[index + 1 :]
            if width == 1 and separator != _ONE_COLUMN:
                continue
            regular = below.count(width) >= 0.8 * len(below) and (bool(below) or not index)
            # Rows may lack their last cells, but a row of short names above them is a header.
            roomy = max(below, default=0) == width
            names = all(map(is_name, row.cells))
            # A spreadsheet pads its title rows with empty cells.
            full = 2 * (filled[index] + (not row.cells[0])) > max(filled)
            # Right below rows like itself, a cell that reads "text" is data.
            amid = filled[:index][-2:] == [filled[index]] * 2 and rows[index - 1].stop == row.start
            rank = (
                0 if amid else len(known & {folded(cell[:1000]) for cell in row.cells}),
                width > 1 and full and (regular or (names and (roomy or not index))),
                regular,
                -row.start,
                separator == "\t",
                width,
            )
            if rank > best_rank:
                best, best_rank = row, rank
    return best


def _rows(text: str, separator: str) -> Iterator[Row]:
    cells, start = [], 0
    for cell in cell_pattern(separator).finditer(text):
        cells.append(cell[2] or (cell[1] or "").replace('""', '"'))
        if cell[3] != separator:
            yield Row(separator, cells, start, cell.end())
            cells, start = [], cell.end()


def _has_content(row: Row) -> bool:
    hint = row.cells[0][:4].lower() == "sep="  # which Excel reads
    return bool("".join(row.cells).strip(SEPARATORS + " ")) and not hint
