"""A minibatch's hidden vectors and their errors, as losses read and write them."""

from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.job import Hidden
from wordvane.engine.examples.windows import Windows, position_slot
from wordvane.engine.runtime.rows import clear_row, copy_row, prefetch_row, subtract_rows
from wordvane.engine.runtime.simd import (
    Pointer,
    row,
    shift,
)
from wordvane.system.jit import helper, inlined

_JOINED = int(Hidden.JOINED)


class HiddenLayer(NamedTuple):
    """A minibatch's positions. The three buffers have a row for each, and may be the same array."""

    kind: int  # a `Hidden`
    window: int
    tables: int
    width: int  # of an input row; the buffers' rows may have room to spare
    by_context: bool  # each context word has an error of its own
    windows: Windows
    hidden: np.ndarray
    error: np.ndarray  # -lr · ∂loss/∂h
    change: np.ndarray  # the step for each position's input row


@inlined
def concatenate(layer: HiddenLayer, t: int, ahead: int) -> None:
    """Make position t's hidden vector if it is CWindow's, and prefetch for position `ahead`.

    Those are too wide to pass between cores, so their parts wait in `layer.change` until now.
    """
    if layer.kind == _JOINED:
        _concatenate(layer, t, ahead, row(layer.hidden, t))


@helper
def _concatenate(layer: HiddenLayer, t: int, ahead: int, to: Pointer) -> None:
    left, right = np.int64(row(layer.windows.left, t)[0]), row(layer.windows.right, t)[0]
    for offset in range(-layer.window, layer.window + 1):
        prefetch_row(row(layer.change, ahead + offset), layer.width)
        if offset < -left or offset > right:
            clear_row(_part(layer, to, offset), layer.width)
        elif offset:
            copy_row(_part(layer, to, offset), row(layer.change, t + offset), layer.width)


@inlined
def copy_hidden(layer: HiddenLayer, t: int, ahead: int, to: Pointer) -> None:
    """Copy position t's hidden vector, for a loss to take its steps on."""
    if layer.kind == _JOINED:
        _concatenate(layer, t, ahead, to)
    else:
        copy_row(to, row(layer.hidden, t), layer.width)


@inlined
def store_error(layer: HiddenLayer, t: int, moved: Pointer) -> None:
    """error = the moved copy - the hidden vector"""
    if layer.kind == _JOINED:
        for offset in range(-np.int64(layer.windows.left[t]), layer.windows.right[t] + 1):
            if offset:
                to, before = context_error(layer, t, offset), row(layer.change, t + offset)
                subtract_rows(to, _part(layer, moved, offset), before, layer.width)
    else:
        subtract_rows(row(layer.error, t), moved, row(layer.hidden, t), layer.width)


@inlined
def context_error(layer: HiddenLayer, t: int, offset: int) -> Pointer:
    """Where each context word has an error of its own: that of position t + offset from t."""
    return _part(layer, row(layer.error, t), offset)


@inlined
def _part(layer: HiddenLayer, joined: Pointer, offset: int) -> Pointer:
    return shift(joined, position_slot(offset, layer.window) * layer.width)
