"""Arithmetic on whole rows, whose width is a number of whole registers."""

import numpy as np

from wordvane.engine.runtime.simd import (
    LANES,
    Pointer,
    fma,
    load,
    next_column,
    prefetch,
    prefetch_to_write,
    row,
    splat,
    store,
    store_sums,
)
from wordvane.system.jit import inlined


@inlined
def clear_row(to: Pointer, width: int) -> None:
    j = 0
    while j < width:
        store(to, j, splat(0.0))
        j = next_column(j)


@inlined
def copy_row(to: Pointer, source: Pointer, width: int) -> None:
    j = 0
    while j < width:
        store(to, j, load(source, j))
        j = next_column(j)


@inlined
def add_row(to: Pointer, scale: float, source: Pointer, width: int) -> None:
    j, factor = 0, splat(scale)
    while j < width:
        store(to, j, fma(factor, load(source, j), load(to, j)))
        j = next_column(j)


@inlined
def subtract_rows(to: Pointer, first: Pointer, second: Pointer, width: int) -> None:
    j = 0
    while j < width:
        store(to, j, load(first, j) - load(second, j))
        j = next_column(j)


@inlined
def prefetch_row(source: Pointer, width: int) -> None:
    j = 0
    while j < width:
        prefetch(source, j)
        j = next_column(j + 16 - LANES)


@inlined
def prefetch_row_to_write(to: Pointer, width: int) -> None:
    """Prefetch a row that will be written."""
    j = 0
    while j < width:
        prefetch_to_write(to, j)
        j = next_column(j + 16 - LANES)


@inlined
def dot_rows(hidden: Pointer, table: np.ndarray, rows: Pointer, count: int, to: Pointer) -> None:
    """to[i] = hidden · table[rows[i]], for `count` rounded up to a multiple of four."""
    for i in range(0, count, 4):
        y0, y1 = row(table, rows[i]), row(table, rows[i + 1])
        y2, y3 = row(table, rows[i + 2]), row(table, rows[i + 3])
        s0 = s1 = s2 = s3 = splat(0.0)
        j = 0
        while j < table.shape[1]:
            h = load(hidden, j)
            s0, s1 = fma(h, load(y0, j), s0), fma(h, load(y1, j), s1)
            s2, s3 = fma(h, load(y2, j), s2), fma(h, load(y3, j), s3)
            j = next_column(j)
        store_sums(to, i, (s0, s1, s2, s3))


@inlined
def add_rows(to: Pointer, scales: Pointer, table: np.ndarray, rows: Pointer, count: int) -> None:
    """to += Σ scales[i] · table[rows[i]], over i < count."""
    for i in range(0, count - 3, 4):
        y0, y1 = row(table, rows[i]), row(table, rows[i + 1])
        y2, y3 = row(table, rows[i + 2]), row(table, rows[i + 3])
        s0, s1 = splat(scales[i]), splat(scales[i + 1])
        s2, s3 = splat(scales[i + 2]), splat(scales[i + 3])
        j = 0
        while j < table.shape[1]:
            half = fma(s1, load(y1, j), fma(s0, load(y0, j), load(to, j)))
            store(to, j, fma(s3, load(y3, j), fma(s2, load(y2, j), half)))
            j = next_column(j)
    for i in range(count & ~3, count):
        add_row(to, scales[i], row(table, rows[i]), table.shape[1])
