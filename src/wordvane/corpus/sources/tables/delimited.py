"""CSV and its relatives, as spreadsheets and programs save them."""

import re
from collections.abc import Collection, Iterable, Iterator
from csv import reader
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from wordvane.common.messages import counted, shortened
from wordvane.corpus.report import Report
from wordvane.corpus.sources.decoding import count_lines
from wordvane.corpus.sources.tables.columns import folded
from wordvane.corpus.sources.tables.header import cell_pattern, find_header, is_name
from wordvane.errors import InputError

MAX_ROW_CHARACTERS = 20_000_000

_NO_TITLE = re.compile(r'(?:[\s,;|"]+|sep=.|```\w*)*+', re.IGNORECASE)
_UNCLOSED = (
    "A quotation mark at {} is not closed where its cell ends, or within {:,} characters; "
    'inside a quoted cell, each " must be written "".'
)


class Delimited:
    """A file's rows, in batches of strings.

    Arrow parses them. It refuses a row of another width and takes any quotation mark at its word,
    so rows that are not plain are checked and mended first.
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
        self._name, self._report = name, report
        lines = whole_lines(pieces, name)
        text = "".join(islice(lines, 2))
        wanted = set() if no_header else set(map(folded, known))
        self._separator, cells, start, stop = find_header(text, wanted)
        recognised = not wanted.isdisjoint(map(folded, cells))
        # One column that starts with a whole sentence has no header to lose.
        if no_header or (len(cells) == 1 and not recognised and not is_name(cells[0])):
            cells, stop = [""] * len(cells), start
        self._header, self.has_header = cells, any(cells)
        self._names = [cell.strip() or str(number) for number, cell in enumerate(cells, 1)]
        self._line = text.count("\n", 0, stop) + 1
        self._counted = 0  # the offset of that line in the text at hand
        self._batch = self._line, ""  # the first line and the text of the latest batch
        self._pieces = chain([text[stop:]], lines, [None])
        self._report_title(text[:start], recognised)

        separator = re.escape(self._separator)
        cell = rf'(?:"[^"\n]*(?:""[^"\n]*)*"| *(?:[^" \n{separator}][^\n{separator}]*)?)'
        self._plain_cells = rf"^(?:{cell}[\n{separator}])*$"  # for Arrow's RE2
        cell = cell.replace("*", "*+")  # Python would otherwise backtrack
        self._plain_rows = re.compile(rf"(?:(?:{cell}{separator}){{{len(cells) - 1}}}{cell}\n)*+")

    def __iter__(self) -> Iterator[pa.Table]:
        held, repeats = "", 0
        for piece in self._pieces:
            text = held + (piece or "")
            self._batch = self._line, text
            table, used = self._read(text, last=piece is None)
            held = text[used:]
            self._line += count_lines(text[self._counted : used])
            self._counted = 0
            repeated = self._repeats_header(table)
            repeats += int(repeated.sum())
            yield table.filter(~repeated) if repeated.any() else table
        if repeats:
            rows = counted(repeats, "row")
            self._report.facts.append(f"Skipped {rows} equal to the header of {self._name}.")

    def place_of(self, batch: pa.Table, row: int) -> str:
        """The file and line of the first row that equals this one of the latest batch."""
        first, text = self._batch
        wanted = "".join(cells[row].as_py() for cells in batch.columns).split()
        rows = reader(text.split("\n"), delimiter=self._separator)
        lines = (rows.line_num for cells in rows if "".join(cells).split() == wanted)
        return f"{self._name} line {first - 1 + next(lines, row + 1):,}"

    def _report_title(self, title: str, recognised: bool) -> None:
        if _NO_TITLE.fullmatch(title):
            return
        lines = title.strip().split("\n")
        last_cells = [cell for cell in lines[-1].split(self._separator) if cell.strip()]
        sure = recognised and (len(last_cells) < len(self._names) or title.endswith("\n\n"))
        (self._report.facts if sure else self._report.notes).append(
            f"Skipped {counted(len(lines), 'line')} above the table in {self._name} as a title: "
            f"{shortened(lines[0])!r}."
        )

    def _read(self, text: str, last: bool) -> tuple[pa.Table, int]:
        """The whole rows of `text`, and how much of it they take."""
        data = text.encode(errors="replace")
        if '"' not in text or pc.match_substring_regex(data, self._plain_cells).as_py():
            try:
                return self._parse(data), len(text)
            except pa.ArrowInvalid:
                pass  # a row has another width
        rows, at = [], 0
        while at < len(text):
            plain = self._plain_rows.match(text, at)
            if plain and plain.end() > at:
                row, at = plain[0], plain.end()
            elif mended := self._mended(text, at, last):
                row, at = mended
            else:
                break
            rows.append(row)
        return self._parse("".join(rows).encode(errors="replace")), at

    def _parse(self, data: bytes) -> pa.Table:
        """All in one block, so that Arrow need not look for line feeds inside cells first."""
        numbers = list(map(str, range(len(self._names))))
        table = csv.read_csv(
            pa.BufferReader(data or b"\n"),
            csv.ReadOptions(column_names=numbers, use_threads=False, block_size=len(data) + 2),
            csv.ParseOptions(delimiter=self._separator),
            csv.ConvertOptions(
                column_types=dict.fromkeys(numbers, pa.large_string()), check_utf8=False
            ),
        )
        return table.rename_columns(self._names)

    def _mended(self, text: str, start: int, last: bool) -> tuple[str, int] | None:
        """The row at `start` as Arrow takes it, and its end; None if it goes on past `text`."""
        separator, width = self._separator, len(self._names)
        cells, stray = [], False
        for cell in cell_pattern(separator).finditer(text, start):
            cells.append(cell[1] if cell[2] is None else cell[2].replace('"', '""'))
            stray |= not cell[3] or (cell[2] or "").lstrip().startswith('"')
            if cell[3] != separator:
                break
        stop, line_end = cell.end(), text.index("\n", start)
        if not (cell[3] or last or stop - start > MAX_ROW_CHARACTERS):
            return None
        if not stray and stop > line_end + 1 and self._are_rows(text[start:stop]):
            stray = True
            heading = "Took as text a quotation mark that would join rows into one cell"
            self._report.list_file(heading, self._place(text, start))
        elif stray and separator != "\t" and text.count('"', start, line_end) % 2:
            raise InputError(_UNCLOSED.format(self._place(text, start), MAX_ROW_CHARACTERS))
        if stray:  # many programs write tab-separated text with no regard for quotation marks
            cells, stop = text[start:line_end].replace('"', '""').split(separator), line_end + 1
            if len(cells) != width:
                raise InputError(_UNCLOSED.format(self._place(text, start), MAX_ROW_CHARACTERS))

        if len(cells) < width and "".join(cells).strip() in ("", "```"):
            return "", stop
        if len(cells) < width:
            heading = "Took the missing cells of short rows as empty"
            self._report.list_file(heading, self._place(text, start))
        elif "".join(cells[width:]).strip():
            raise InputError(
                f"{self._place(text, start)} has {len(cells)} cells where the table has {width}; "
                f"put quotation marks around any cell that holds {separator!r}."
            )
        return '"' + f'"{separator}"'.join((cells + [""] * width)[:width]) + '"\n', stop

    def _are_rows(self, text: str) -> bool:
        """Whether each of the lines that a quoted cell spans is a row by itself."""
        separator, width = self._separator, len(self._names)
        lines = list(filter(None, text.split("\n")))
        if width == 1 or any(line.count(separator) != width - 1 for line in lines):
            return False
        # Prose has commas too, but one to each line only by accident, and with a space after it.
        prose = separator != "\t" and (len(lines) < 3 or f"{separator} " in text)
        firsts = [line.partition(separator)[0] for line in lines]
        alike = all(firsts) and len(set(map(str.isdigit, firsts))) == 1
        return alike and not prose and '""' not in text

    def _repeats_header(self, table: pa.Table) -> np.ndarray:
        """As where files were concatenated. In a lone column, such a row may well be data."""
        same = np.full(table.num_rows, sum(map(bool, self._header)) > 1)
        for cells, name in zip(table.columns, self._header, strict=True):
            if same.any():
                same &= pc.equal(cells, pa.scalar(name, cells.type)).to_numpy()
        return same

    def _place(self, text: str, at: int) -> str:
        self._line += text.count("\n", self._counted, at)
        self._counted = at
        return f"{self._name} line {self._line:,}"


def whole_lines(pieces: Iterable[str], name: str) -> Iterator[str]:
    """Join pieces so that each ends with a line feed."""
    held = ""
    for piece in pieces:
        held += piece.replace("\ufeff", "")  # concatenated files have a byte order mark each
        if held.endswith("\n"):
            yield held
            held = ""
        elif len(held) > MAX_ROW_CHARACTERS:
            raise InputError(
                f"{name} has a line of over {MAX_ROW_CHARACTERS:,} characters; split it."
            )
    if held:
        yield held + "\n"
