"""CSV and its relatives, as spreadsheets and programs save them."""

import csv
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from wordvane.common.messages import counted
from wordvane.corpus.report import Report
from wordvane.corpus.sources.decoding import count_lines
from wordvane.corpus.sources.sniffing import SEPARATORS
from wordvane.corpus.sources.tables.columns import folded
from wordvane.errors import InputError

MAX_CELL_CHARACTERS = 500_000_000

_ONE_COLUMN = "\x1f"  # as a separator that never occurs
_ROWS_JUDGED, _MOST_TITLE_ROWS = 100, 30
_BATCH_CHARACTERS = 1 << 20
_WORDS_IN_A_NAME = 3


class _Header(NamedTuple):
    separator: str
    cells: list[str]
    first_line: int  # how many lines are above it
    last_line: int


class Delimited:
    """A file's rows, in batches of strings.

    The standard library reads whatever is irregular and can name its line. Arrow, which is many
    times faster, takes each piece of the file in which every line is a well-formed row.
    """

    def __init__(
        self,
        name: str,
        pieces: Iterator[str],
        known: Collection[str],
        no_header: bool,
        report: Report,
    ) -> None:
        """`known` are column names by which the header can be told from titles above it."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
        self._name, self._report = name, report
        self._pieces = whole_lines(pieces)
        text = "".join(islice(self._pieces, 2))
        *lines, rest = text.split("\n", -1 if '"' in text else _ROWS_JUDGED)
        header = _find_header(lines, {folded(name) for name in known if not no_header})
        self._separator, self._header = header.separator, header.cells
        # One column that starts with a whole sentence has no header to lose.
        lone_text = len(header.cells) == 1 and not _is_name(header.cells[0])
        if no_header or (lone_text and folded(header.cells[0]) not in map(folded, known)):
            self._header, self._line = [], header.first_line
        else:
            self._line = header.last_line
        if any(line.strip(SEPARATORS + ' "') for line in lines[: header.first_line]):
            report.facts.append(
                f"Skipped {counted(header.first_line, 'line')} above the table in {name}."
            )
        names = self._header or [""] * len(header.cells)
        self.names = [cell.strip() or str(number) for number, cell in enumerate(names, 1)]
        self._header_line = f"{lines[self._line - 1]}\n" if self._header and lines else None
        self._first = "".join(f"{line}\n" for line in lines[self._line :]) + rest

    def __iter__(self) -> Iterator[pa.Table]:
        yield self._table([])
        for piece in chain([self._first], self._pieces):
            if (table := self._regular(piece)) is None:
                yield from self._irregular(piece)
            else:
                self._line += table.num_rows
                yield table

    def _regular(self, piece: str) -> pa.Table | None:
        if len(piece) > 4 * _BATCH_CHARACTERS or (self._header_line and self._header_line in piece):
            return None
        data, numbers = piece.encode(errors="replace"), list(map(str, range(len(self.names))))
        if '"' in piece and not _plainly_quoted(data, self._separator.encode()):
            return None
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(data),
                arrow_csv.ReadOptions(
                    column_names=numbers, use_threads=False, block_size=len(data) + 1
                ),
                arrow_csv.ParseOptions(delimiter=self._separator),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(numbers, pa.large_string()), check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None
        return table.rename_columns(self.names) if table.num_rows == count_lines(piece) else None

    def _irregular(self, piece: str) -> Iterator[pa.Table]:
        waiting = deque(piece.split("\n")[:-1])
        taken: list[str] = []

        def lines() -> Iterator[str]:
            while True:
                if not waiting:  # a quoted cell runs on into the next piece
                    waiting.extend(next(self._pieces, "").split("\n")[:-1])
                if not waiting:
                    return
                taken.append(waiting.popleft())
                yield taken[-1] + "\n"

        reader, rows, size = _reader(lines(), self._separator, strict=True), [], 0
        while waiting:
            taken.clear()
            try:
                row = next(reader)
            except csv.Error as error:
                row = self._unquoted(taken, error)
                waiting.extendleft(reversed(taken[1:]))
                del taken[1:]
                reader = _reader(lines(), self._separator, strict=True)
            if any(map(str.strip, row)) and row not in (self._header, ["```"]):
                rows.append(row if len(row) == len(self.names) else self._fitted(row))
            self._line += len(taken)
            size += sum(map(len, taken))
            if size > _BATCH_CHARACTERS or not waiting:
                yield self._table(rows)
                rows, size = [], 0

    def _unquoted(self, lines: list[str], error: csv.Error) -> list[str]:
        """Many programs write tab-separated text with no regard for quotation marks."""
        place = f"{self._name} line {self._line + 1:,}"
        if "field limit" in str(error):
            raise InputError(f"A cell at {place} has over {MAX_CELL_CHARACTERS:,} characters.")
        row = lines[0].split(self._separator)
        closed = len(lines) == 1 and lines[0].count('"') % 2 == 0
        if len(row) != len(self.names) or not (closed or self._separator == "\t"):
            raise InputError(
                f"A quotation mark at {place} is not closed; "
                'inside a quoted cell, each " must be written "".'
            )
        return row

    def _fitted(self, row: list[str]) -> list[str]:
        width = len(self.names)
        if any(map(str.strip, row[width:])):
            raise InputError(
                f"{self._name} line {self._line + 1:,} has {len(row)} cells where the table has "
                f"{width}; put quotation marks around any cell that holds {self._separator!r}."
            )
        if len(row) < width:
            place = f"{self._name} line {self._line + 1:,}"
            self._report.list_file("Took the missing cells of short rows as empty", place)
        return row[:width] + [""] * (width - len(row))

    def _table(self, rows: list[list[str]]) -> pa.Table:
        columns = zip(*rows, strict=True) if rows else [()] * len(self.names)
        return pa.table([pa.array(cells, pa.large_string()) for cells in columns], self.names)


def whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    """Join pieces so that each ends with a line feed."""
    held = []
    for piece in pieces:
        held.append(piece)
        if piece.endswith("\n"):
            yield "".join(held)
            held.clear()
    if held:
        yield "".join([*held, "\n"])


def _plainly_quoted(data: bytes, separator: bytes) -> bool:
    """Whether quotation marks pair up, and none opens a cell after a space, which Arrow misreads.

    >>> [_plainly_quoted(row, b",") for row in (b'1,"Yes, ""no"" too"', b'1, "Yes"', b'1,"Yes')]
    [True, False, False]
    """
    octets = np.frombuffer(b"\n" + data, np.uint8)
    marks = np.flatnonzero(octets == ord('"'))
    if len(marks) % 2:
        return False
    opening = np.isin(octets[marks[::2] - 1], list(b'\n"' + separator)).all()
    return bool(opening) or separator + b' "' not in data


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _is_name(cell: str) -> bool:
    return len(cell.split(None, _WORDS_IN_A_NAME)) <= _WORDS_IN_A_NAME


def _find_header(lines: list[str], known: set[str]) -> _Header:
    """Try each separator and each of the first rows, and take the most table-like."""
    best = _Header(",", [""], 0, len(lines))
    best_rank: tuple[int, ...] = ()
    for separator in SEPARATORS + _ONE_COLUMN:
        reader, rows, above = _reader((f"{line}\n" for line in lines), separator), [], 0
        for cells in islice(reader, _ROWS_JUDGED):
            if "".join(cells).strip(SEPARATORS + " ") and not cells[0].lower().startswith("sep="):
                rows.append(_Header(separator, cells, above, reader.line_num))
            above = reader.line_num
        filled = [sum(bool(cell.strip()) for cell in row.cells) for row in rows]
        for index, row in enumerate(rows[:_MOST_TITLE_ROWS]):
            width, below = len(row.cells), rows[index + 1 :]
            if width == 1 and separator != _ONE_COLUMN:
                continue
            fitting = [len(other.cells) == width for other in below]
            regular = sum(fitting) >= 0.8 * len(below) and (bool(below) or not index)
            # Rows may lack their last cells, but a row of short names above them is a header.
            roomy = all(len(other.cells) <= width for other in below) and any(fitting)
            names = all(map(_is_name, row.cells))
            # A spreadsheet pads its title rows with empty cells.
            full = 2 * (filled[index] + (not row.cells[0])) > max(filled)
            rank = (
                len(known & {folded(cell) for cell in row.cells if len(cell) < 1000}),
                width > 1 and full and (regular or (names and (roomy or not index))),
                regular,
                -row.first_line,
                separator == "\t",
                width,
            )
            if rank > best_rank:
                best, best_rank = row, rank
    return best
