"""Rows of text as a table for a person."""

from collections.abc import Iterable, Iterator, Sequence

from wordvane.common.progress import printable


def aligned(rows: Sequence[Sequence[str]], left: int = 1) -> Iterator[str]:
    """The lines of a table whose first `left` columns keep to the left, and the rest to the right.

    >>> list(aligned([["a", "1"], ["bbb", "100"]]))
    ['a      1', 'bbb  100']
    """
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pads = [str.ljust if i < left else str.rjust for i in range(len(widths))]
    for row in cells:
        padded = (pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True))
        yield "  ".join(padded).rstrip()


def tabbed(rows: Iterable[Iterable[object]]) -> str:
    """Cells between tabs, so that no cell can add a column or command the terminal."""
    return "\n".join("\t".join(map(printable, row)) for row in rows)


def between(interval: Iterable[float] | None, style: str) -> str:
    """
    >>> between((0.25, 0.5), ".2f"), between(None, ".2f")
    ('0.25 to 0.50', '-')
    """
    return "-" if interval is None else " to ".join(format(end, style) for end in interval)
