"""Results on standard output: rows for people and pipes, or one JSON value."""

import json
import sys
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Annotated, Any

from cyclopts import Parameter

from wordvane.aligning import aligned
from wordvane.progress import printable

Json = Annotated[bool, Parameter(name="--json", help="Print the result as one JSON value.")]


def print_rows(rows: Iterable[Iterable[object]]) -> None:
    """Print cells between tabs, so that no cell can add a column or command the terminal."""
    lines = ("\t".join(map(printable, row)) + "\n" for row in rows)
    while text := "".join(islice(lines, 4096)):  # few writes, even if the stream has no buffer
        sys.stdout.write(text)


def print_matrix(names: Iterable[object], matrix: Any) -> None:
    """As `print_rows`, for named rows of float32, with the digits that give their bits back."""
    from wordvane.vectors.formats.numerals import lines

    keys = [printable(name).encode(errors="backslashreplace") for name in names]
    sys.stdout.writelines(str(block, "utf-8") for block in lines(matrix, b"\t", b"\n", keys))


def print_aligned(rows: Sequence[Sequence[str]]) -> None:
    """Print a table for a person, with the first column to the left and the rest to the right."""
    print(*aligned(rows), sep="\n")


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))
