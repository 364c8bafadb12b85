"""Results on standard output: rows for people and pipes, or one JSON value."""

import json
import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from wordvane.common.progress import printable, say
from wordvane.results.result import Result
from wordvane.results.text_table import tabbed

Json = Annotated[bool, Parameter(name="--json", help="Print the result as one JSON value.")]
TableFile = Annotated[
    Path | None,
    Parameter(name=["--output", "-o"], help="Write the table to this .csv, .tsv or .parquet file."),
]


def report(result: Result, json: bool, output: Path | None = None) -> None:
    """Print a result, and write its table to an `output` that has passed `check_table`."""
    try:
        if output is not None:
            result.save(output)
            say(f"Saved the table in {output}.")
    finally:  # a full disk must not cost the result
        if json:
            print_json(result.to_dict())
        elif text := str(result):
            print(text)


def print_rows(rows: Iterable[Iterable[object]]) -> None:
    """Print cells between tabs, without holding all the rows."""
    rows = iter(rows)
    while some := list(islice(rows, 4096)):  # few writes, even if the stream has no buffer
        sys.stdout.write(f"{tabbed(some)}\n")


def print_matrix(names: Iterable[object], matrix: Any) -> None:
    """As `print_rows`, for named rows of float32, with the digits that give their bits back."""
    from wordvane.vectors.formats.numerals import lines

    keys = [printable(name).encode(errors="backslashreplace") for name in names]
    sys.stdout.writelines(str(block, "utf-8") for block in lines(matrix, b"\t", b"\n", keys))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))
