"""Arithmetic on whole rows, whose width is a number of whole registers."""

from wordvane.engine.simd import LANES, Pointer, fma, load, onward, prefetch, splat, store
from wordvane.jit import inlined


@inlined
def clear_row(to: Pointer, width: int) -> None:
    j = 0
    while j < width:
        store(to, j, splat(0.0))
        j = onward(j)


@inlined
def copy_row(to: Pointer, source: Pointer, width: int) -> None:
    j = 0
    while j < width:
        store(to, j, load(source, j))
        j = onward(j)


@inlined
def add_row(to: Pointer, scale: float, source: Pointer, width: int) -> None:
    j, factor = 0, splat(scale)
    while j < width:
        store(to, j, fma(factor, load(source, j), load(to, j)))
        j = onward(j)


@inlined
def prefetch_row(source: Pointer, width: int) -> None:
    j = 0
    while j < width:
        prefetch(source, j)
        j = onward(j + 16 - LANES)
