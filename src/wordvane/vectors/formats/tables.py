"""Vectors as R, pandas and spreadsheets write them: with column names, quotes or commas.

A table's lines are rewritten as plain text, which `text.py` then reads and checks.
"""

import csv
from collections import Counter
from typing import NamedTuple

from wordvane.common.messages import some
from wordvane.vectors.formats.numerals import NUMBER
from wordvane.vectors.formats.streams import Source

_SEPARATORS = (b"\t", b";", b",", b" ")
_KEY_NAMES = (b"", b"word", b"key", b"token")


class Table(NamedTuple):
    separator: bytes
    key_column: int  # 1 if the rows are numbered, and else 0
    dim: int = 0
    decimal_comma: bool = False
    heading: tuple[bytes, ...] = ()  # the lines above the first vector

    def cells(self, line: bytes) -> list[bytes]:
        """A line's cells without quotation marks, and without empty ones at the end."""
        cells = _unquoted(line, self.separator) if b'"' in line else None
        if cells is None:
            cells = line.split() if self.separator == b" " else line.rstrip().split(self.separator)
        while cells and not cells[-1].strip():
            cells.pop()
        return cells

    def count_numbers(self, line: bytes) -> int:
        """How many numbers follow a line's key; 0 if anything else does."""
        cells = self.cells(line)
        numbered = all(map(bytes.isdigit, cells[: self.key_column]))
        numbers = cells[self.key_column + 1 :]
        return len(numbers) if numbered and all(map(_is_number, numbers)) else 0

    def as_text(self, block: bytes) -> bytes:
        """The same lines, each as a key and numbers between tabs."""
        lines = []
        for line in block.splitlines():
            key, *numbers = self.cells(line)[self.key_column :] or [b""]
            joined = b"\t".join(numbers)
            if self.decimal_comma:
                joined = joined.replace(b",", b".")
            lines.append(key + b"\t" + joined)
        return b"\n".join(lines) + b"\n" * block[-1:].isspace()


def _unquoted(line: bytes, separator: bytes) -> list[bytes] | None:
    """None if the quotation marks enclose no cells, and so belong to a key."""
    if separator.isspace():  # R's write.table escapes a quotation mark, where CSV doubles it
        line = line.replace(b'\\"', b'""')
    text = line.rstrip().decode("latin-1")  # which keeps every byte
    try:
        (cells,) = csv.reader([text], delimiter=chr(*separator), skipinitialspace=True, strict=True)
    except csv.Error:
        return None
    return [cell.encode("latin-1") for cell in cells]


def find(source: Source, lines: list[bytes]) -> Table | None:
    """The layout that a file's first lines show; None for GloVe's plain text, or for no table."""
    layouts = [Table(separator, column) for column in (0, 1) for separator in _SEPARATORS]
    sizes = {table: list(map(table.count_numbers, lines)) for table in layouts}
    table = max(layouts, key=lambda table: sum(map(bool, sizes[table])))
    if not any(sizes[table]):
        return None
    dim = Counter(filter(None, sizes[table])).most_common(1)[0][0]
    if 3 * sizes[table].count(dim) < sum(bool(table.cells(line)) for line in lines):
        return None
    return _described(source, table._replace(dim=dim), lines, sizes[table])


def _is_number(cell: bytes) -> bool:
    return bool(NUMBER.fullmatch(cell.strip().replace(b",", b".")))


def _described(source: Source, table: Table, lines: list[bytes], sizes: list[int]) -> Table | None:
    rows, first = list(map(table.cells, lines)), sizes.index(table.dim)
    vectors = [cells for cells, size in zip(rows, sizes, strict=True) if size == table.dim]
    numbers = b" ".join(b" ".join(cells[-table.dim :]) for cells in vectors)
    table = table._replace(decimal_comma=b"," in numbers and b"." not in numbers)
    fractions = table.decimal_comma or b"." in numbers
    if named := [row for row in range(first + 1) if _are_names(rows[row], table, fractions)]:
        row = max(named, key=lambda row: len(rows[row]))
        # A title may stand above the names, but a vector that is at fault must not be skipped.
        if not any(len(cells) > table.dim and _is_number(cells[-1]) for cells in rows[:row]):
            _check_names(source, rows[row][-table.dim :])
            return table._replace(heading=tuple(lines[: row + 1]))
    starts = [line.split(table.separator)[0] for line in lines if line.strip()]
    quoted = len(starts) > 1 and all(key.startswith(b'"') and len(key) > 2 for key in starts)
    plain = table.separator.isspace() and not (quoted or table.decimal_comma)
    return None if plain or table.key_column else table


def _are_names(cells: list[bytes], table: Table, fractions: bool) -> bool:
    """Whether a row names the columns. R leaves out the name of the keys' column."""
    dim = table.dim
    names = [cell.strip() for cell in cells[-dim:]]
    if not dim <= len(cells) <= dim + 2:
        return False
    if not any(map(_is_number, names)):
        return len(set(names)) == dim  # unlike a row of missing values
    if names not in ([b"%d" % (i + start) for i in range(dim)] for start in (0, 1)):
        return False
    # pandas numbers the columns, but 0 1 2 could also be a vector, above all in GloVe's text.
    key_named = len(cells) == dim or cells[0].lower() in _KEY_NAMES
    stands_out = fractions and dim > 3
    return (key_named and stands_out) if table.separator == b" " else (key_named or stands_out)


def _check_names(source: Source, names: list[bytes]) -> None:
    """Among V1, V2 and so on, a column such as `count` is no dimension."""
    stems = [name.strip().rstrip(b"0123456789") for name in names]
    usual, count = Counter(stems).most_common(1)[0]
    if count > 1 and (odd := [n for n, stem in zip(names, stems, strict=True) if stem != usual]):
        raise source.error(
            f"has columns named unlike the other dimensions ({some(odd)}); remove or rename them"
        )
