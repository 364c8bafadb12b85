"""Rows of text as a table for a person."""

from collections.abc import Iterator, Sequence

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
