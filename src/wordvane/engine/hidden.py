"""Hidden vectors from input rows, and their errors carried back to those rows.

A mean or a sum is a difference of running sums, so its cost does not depend on the window.
The sums restart at each chunk, which keeps them precise.
"""

from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.windows import Windows, position_slot
from wordvane.engine.job import Hidden, Job
from wordvane.engine.runtime.rows import add_row, clear_row, copy_row, prefetch_row, subtract_rows
from wordvane.engine.runtime.simd import (
    IN_A_LINE,
    Pointer,
    aligned,
    load,
    onward,
    prefetch,
    prefetch_to_write,
    row,
    shift,
    splat,
    store,
)
from wordvane.system.jit import helper, inlined

_AHEAD = 8  # positions between a row's prefetch and its use
_CENTER, _MEAN, _JOINED = int(Hidden.CENTER), int(Hidden.MEAN), int(Hidden.JOINED)


class Layer(NamedTuple):
    """A round's positions. The three buffers have a row for each, and may be the same array."""

    kind: int
    window: int
    tables: int
    width: int  # of an input row; the buffers' rows may have room to spare
    by_context: bool  # each context word has an error of its own
    windows: Windows
    hidden: np.ndarray
    error: np.ndarray  # the step that the loss asks of each hidden vector
    change: np.ndarray  # the step for each position's input row


def make_ring(job: Job) -> np.ndarray:
    """Room for the running sums that one window spans, and for one more row."""
    return aligned((1 << (2 * job.window + 1).bit_length()) + 1, job.width)


@helper
def compose(layer: Layer, inputs: np.ndarray, begin: int, end: int, ring: np.ndarray) -> None:
    """Make the hidden vectors of the positions [begin, end); a context of no words gives zeros.

    Joined ones are too wide to hand from core to core. Their rows wait in `layer.change`, and the
    loss calls `join` just before it needs one.
    """
    rows, width = row(layer.windows.rows, 0), inputs.shape[1]
    if layer.kind in (_CENTER, _JOINED):
        copies = layer.change if layer.kind == _JOINED else layer.hidden
        for t in range(begin, end):
            prefetch_row(row(inputs, rows[min(t + _AHEAD, end - 1)]), width)
            copy_row(row(copies, t), row(inputs, rows[t]), width)
    elif begin < end:
        _compose_sums(layer, inputs, begin, end, ring)


@inlined
def join(layer: Layer, t: int, ahead: int) -> None:
    """Make position t's hidden vector if it is a joined one, and prefetch for position `ahead`."""
    if layer.kind == _JOINED:
        _join(layer, t, ahead, row(layer.hidden, t))


@helper
def _join(layer: Layer, t: int, ahead: int, to: Pointer) -> None:
    left, right = np.int64(row(layer.windows.left, t)[0]), row(layer.windows.right, t)[0]
    for offset in range(-layer.window, layer.window + 1):
        prefetch_row(row(layer.change, ahead + offset), layer.width)
        if offset < -left or offset > right:
            clear_row(_part(layer, to, offset), layer.width)
        elif offset:
            copy_row(_part(layer, to, offset), row(layer.change, t + offset), layer.width)


@inlined
def lend(layer: Layer, t: int, ahead: int, to: Pointer) -> None:
    """Give a loss a copy of position t's hidden vector to move, until `take_back`."""
    if layer.kind == _JOINED:
        _join(layer, t, ahead, to)
    else:
        copy_row(to, row(layer.hidden, t), layer.width)


@inlined
def take_back(layer: Layer, t: int, moved: Pointer) -> None:
    """How far the copy has moved is the hidden vector's error."""
    if layer.kind == _JOINED:
        for offset in range(-np.int64(layer.windows.left[t]), layer.windows.right[t] + 1):
            if offset:
                to, before = context_error(layer, t, offset), row(layer.change, t + offset)
                subtract_rows(to, _part(layer, moved, offset), before, layer.width)
    else:
        subtract_rows(row(layer.error, t), moved, row(layer.hidden, t), layer.width)


@helper
def spread(layer: Layer, begin: int, end: int, ring: np.ndarray) -> None:
    """Give each position the sum of the errors of the hidden vectors that it is part of.

    Each word of a mean gets the whole error, as in word2vec, and not its share of it.
    """
    if layer.by_context:
        left, right = row(layer.windows.left, 0), row(layer.windows.right, 0)
        width = layer.width
        for t in range(begin, end):
            clear_row(row(layer.change, t), width)
        for t in range(begin, end):
            for offset in range(-np.int64(left[t]), right[t] + 1):
                if offset:
                    part = context_error(layer, t, offset)
                    prefetch_row(context_error(layer, t + 2, offset), width)
                    add_row(row(layer.change, t + offset), 1.0, part, width)
    elif layer.kind != _CENTER and begin < end:
        _spread_sums(layer, begin, end, ring)


@inlined
def context_error(layer: Layer, t: int, offset: int) -> Pointer:
    """Where each context word has an error of its own: that of position t + offset from t."""
    return _part(layer, row(layer.error, t), offset)


@inlined
def _part(layer: Layer, joined: Pointer, offset: int) -> Pointer:
    return shift(joined, position_slot(offset, layer.window) * layer.width)


@inlined
def _compose_sums(layer: Layer, inputs: np.ndarray, begin: int, end: int, ring: np.ndarray) -> None:
    """ring[p & mask] is the sum of the rows before position p."""
    rows, width, mask = row(layer.windows.rows, 0), inputs.shape[1], len(ring) - 2
    left, right = row(layer.windows.left, 0), row(layer.windows.right, 0)
    clear_row(row(ring, begin & mask), width)
    for lead in range(begin, end + layer.window):
        # Past the end the sums are not used, and the first vector is written until it is right.
        t, ahead = max(lead - layer.window, begin), row(inputs, rows[min(lead + _AHEAD, end - 1)])
        word, own = row(inputs, rows[min(lead, end - 1)]), row(inputs, rows[t])
        before, after = row(ring, lead & mask), row(ring, lead + 1 & mask)
        low, high = row(ring, t - left[t] & mask), row(ring, t + right[t] + 1 & mask)
        words = np.float32(left[t] + right[t])
        scale = splat(min(words, np.float32(1)) / max(words * (layer.kind == _MEAN), np.float32(1)))
        j, hidden, later = 0, row(layer.hidden, t), row(layer.hidden, t + _AHEAD)
        while j < width:
            prefetch(ahead, j)
            prefetch_to_write(later, j)
            for _ in range(IN_A_LINE):
                if j < width:
                    store(after, j, load(before, j) + load(word, j))
                    store(hidden, j, (load(high, j) - load(low, j) - load(own, j)) * scale)
                    j = onward(j)


@inlined
def _spread_sums(layer: Layer, begin: int, end: int, ring: np.ndarray) -> None:
    """ring[p & mask] is what the running sum of errors gains at position p."""
    left, right = row(layer.windows.left, 0), row(layer.windows.right, 0)
    width, mask, total = ring.shape[1], len(ring) - 2, row(ring, len(ring) - 1)
    clear_row(row(ring, 0), ring.size)
    for lead in range(begin, end + layer.window):
        t, at = lead - layer.window, min(lead, end - 1)
        low, high = row(ring, at - left[at] & mask), row(ring, at + right[at] + 1 & mask)
        error, ahead = row(layer.error, at), row(layer.error, at + _AHEAD)
        j, gain, own = 0, row(ring, t & mask), row(layer.error, t)
        while j < width:
            prefetch_to_write(ahead, j)
            for _ in range(IN_A_LINE):
                if j < width:
                    if lead < end:
                        step = load(error, j)
                        store(low, j, load(low, j) + step)
                        store(high, j, load(high, j) - step)
                    if t >= begin:
                        running = load(total, j) + load(gain, j)
                        store(total, j, running)
                        store(gain, j, splat(0.0))
                        store(own, j, running - load(own, j))
                    j = onward(j)
