"""A minibatch's gradients for rows of a table, as entries "add source[position] to table[row]".

Each chunk adds its entries. Then the thread that owns a block gathers those of its rows, in the
order of the chunks, clips their sum for each row, and applies them.
"""

from typing import NamedTuple

import numpy as np

from wordvane.engine.runtime.counting_sort import clear_counts, counts_to_cursors, next_place
from wordvane.engine.runtime.simd import (
    REGISTERS_IN_A_LINE,
    fma,
    load,
    next_column,
    prefetch,
    prefetch_to_write,
    row,
    splat,
    store,
)
from wordvane.engine.sgd.learning_rate import clip_factor
from wordvane.system.jit import helper, inlined

_AHEAD = 8  # entries between a row's prefetch and its use
_PADDING = 64  # entries that kernels may read past the last


class Entries(NamedTuple):
    places: np.ndarray  # (row, position)
    weights: np.ndarray  # the size of each step, until `clip_gradients` makes it a factor


class SparseGradients(NamedTuple):
    """Chunk c's entries for block b are those from starts[c, b] up to starts[c, b + 1]."""

    entries: Entries
    room: int  # entries for each chunk
    starts: np.ndarray
    block_of: np.ndarray  # by row
    totals: np.ndarray  # by row: the sum of its weights while they are clipped, and otherwise 0


def make_entries(room: int) -> Entries:
    return Entries(np.zeros((room + _PADDING, 2), np.uint32), np.zeros(room + _PADDING, np.float32))


def make_gradients(chunks: int, room: int, block_of: np.ndarray) -> SparseGradients:
    starts = np.zeros((chunks, int(block_of.max()) + 2), np.int64)
    totals = np.zeros(len(block_of), np.float32)
    return SparseGradients(make_entries(chunks * room), room, starts, block_of, totals)


@inlined
def set_entry(entries: Entries, at: int, table_row: int, position: int, weight: float) -> None:
    place = row(entries.places, at)
    place[0], place[1] = table_row, position
    row(entries.weights, at)[0] = weight


@helper
def add_entries(gradients: SparseGradients, chunk: int, entries: Entries, count: int) -> None:
    """Store a chunk's entries, sorted by block."""
    places, weights = row(entries.places, 0), row(entries.weights, 0)
    starts, block_of = row(gradients.starts, chunk), row(gradients.block_of, 0)
    clear_counts(starts, gradients.starts.shape[1])
    for i in range(count):
        next_place(starts, block_of[places[2 * i]])
    counts_to_cursors(starts, gradients.starts.shape[1], chunk * gradients.room)
    for i in range(count):
        to = next_place(starts, block_of[places[2 * i]])
        set_entry(gradients.entries, to, places[2 * i], places[2 * i + 1], weights[i])


@helper
def add_positions(
    gradients: SparseGradients, chunk: int, rows: np.ndarray, begin: int, end: int, entries: Entries
) -> None:
    """Store an entry (rows[t], t) for each position t in [begin, end)."""
    for t in range(begin, end):
        set_entry(entries, t - begin, row(rows, t)[0], t, 1.0)
    add_entries(gradients, chunk, entries, end - begin)


@helper
def gather_block(gradients: SparseGradients, block: int, chunks: int, entries: Entries) -> int:
    """Copy out a block's entries from the first `chunks` chunks, and return their number."""
    places, weights = row(gradients.entries.places, 0), row(gradients.entries.weights, 0)
    count = 0
    for chunk in range(chunks):
        starts = row(gradients.starts, chunk)
        for at in range(starts[block], starts[block + 1]):
            set_entry(entries, count, places[2 * at], places[2 * at + 1], weights[at])
            count += 1
    return count


@helper
def clip_gradients(gradients: SparseGradients, entries: Entries, count: int, limit: float) -> None:
    """Replace each weight by min(1, limit / the sum of its row's weights)."""
    places, weights = row(entries.places, 0), row(entries.weights, 0)
    totals = row(gradients.totals, 0)
    for i in range(count):
        totals[places[2 * i]] += weights[i]
    for i in range(count):
        weights[i] = clip_factor(totals[places[2 * i]], np.float32(limit))
    for i in range(count):
        totals[places[2 * i]] = 0


@helper
def apply_gradients(entries: Entries, count: int, table: np.ndarray, source: np.ndarray) -> None:
    """table[row] += weight · source[position], for each entry. Prefetches past `count`."""
    places, weights, width = row(entries.places, 0), row(entries.weights, 0), table.shape[1]
    for i in range(count):
        to, step = row(table, places[2 * i]), row(source, places[2 * i + 1])
        next_to = row(table, places[2 * (i + _AHEAD)])
        next_step = row(source, places[2 * (i + _AHEAD) + 1])
        j, weight = 0, splat(weights[i])
        while j < width:
            prefetch_to_write(next_to, j)
            prefetch(next_step, j)
            for _ in range(REGISTERS_IN_A_LINE):
                if j < width:
                    store(to, j, fma(weight, load(step, j), load(to, j)))
                    j = next_column(j)
