"""Updates that wait for their rows' owners: "add source[position] to table[row]"."""

from typing import NamedTuple

import numpy as np

from wordvane.engine.runtime.simd import (
    IN_A_LINE,
    fma,
    load,
    onward,
    prefetch,
    prefetch_to_write,
    row,
    splat,
    store,
)
from wordvane.system.jit import helper, inlined

_AHEAD = 8  # entries between a row's prefetch and its use


class Entries(NamedTuple):
    places: np.ndarray  # (row, position)
    gains: np.ndarray  # how large a step each is, until `damp` makes it a factor


class Ledger(NamedTuple):
    """Chunk c's entries for block b are those from starts[c, b] up to starts[c, b + 1]."""

    entries: Entries
    room: int  # entries for each chunk
    starts: np.ndarray
    block_of: np.ndarray
    mass: np.ndarray  # by row: the sum of its gains, and zero between rounds


def make_entries(room: int) -> Entries:
    return Entries(np.zeros((room + 64, 2), np.uint32), np.zeros(room + 64, np.float32))


def make_ledger(chunks: int, room: int, block_of: np.ndarray) -> Ledger:
    starts = np.zeros((chunks, int(block_of.max()) + 2), np.int64)
    mass = np.zeros(len(block_of), np.float32)
    return Ledger(make_entries(chunks * room), room, starts, block_of, mass)


@inlined
def enter(entries: Entries, at: int, table_row: int, position: int, gain: float) -> None:
    place = row(entries.places, at)
    place[0], place[1] = table_row, position
    row(entries.gains, at)[0] = gain


@helper
def post(ledger: Ledger, chunk: int, entries: Entries, count: int) -> None:
    """File a chunk's entries by block, keeping their order."""
    places, gains = row(entries.places, 0), row(entries.gains, 0)
    starts, block_of = row(ledger.starts, chunk), row(ledger.block_of, 0)
    for block in range(ledger.starts.shape[1]):
        starts[block] = 0
    for i in range(count):
        starts[block_of[places[2 * i]] + 1] += 1
    total = chunk * ledger.room
    for block in range(ledger.starts.shape[1]):
        starts[block], total = total, total + starts[block]
    for i in range(count):
        cursor = block_of[places[2 * i]] + 1
        to = starts[cursor]
        starts[cursor] = to + 1
        enter(ledger.entries, to, places[2 * i], places[2 * i + 1], gains[i])


@helper
def post_words(
    ledger: Ledger, chunk: int, words: np.ndarray, begin: int, end: int, entries: Entries
) -> None:
    """File the positions [begin, end) under their words."""
    for t in range(begin, end):
        enter(entries, t - begin, row(words, t)[0], t, 1.0)
    post(ledger, chunk, entries, end - begin)


@helper
def collect(ledger: Ledger, block: int, chunks: int, entries: Entries) -> int:
    """Copy out a block's entries from the first `chunks` chunks, and give their number."""
    places, gains, count = row(ledger.entries.places, 0), row(ledger.entries.gains, 0), 0
    for chunk in range(chunks):
        starts = row(ledger.starts, chunk)
        for at in range(starts[block], starts[block + 1]):
            enter(entries, count, places[2 * at], places[2 * at + 1], gains[at])
            count += 1
    return count


@helper
def damp(ledger: Ledger, entries: Entries, count: int, most: float) -> None:
    """Replace gains by factors, which are under 1 for a row whose gains sum to over `most`.

    They were all worked out against the same stale row, so in full they would overshoot.
    """
    places, gains, mass = row(entries.places, 0), row(entries.gains, 0), row(ledger.mass, 0)
    limit = np.float32(most)
    for i in range(count):
        mass[places[2 * i]] += gains[i]
    for i in range(count):
        gains[i] = limit / max(limit, mass[places[2 * i]])
    for i in range(count):
        mass[places[2 * i]] = 0


@helper
def settle(entries: Entries, count: int, table: np.ndarray, source: np.ndarray) -> None:
    places, gains, width = row(entries.places, 0), row(entries.gains, 0), table.shape[1]
    for i in range(count):
        to, step = row(table, places[2 * i]), row(source, places[2 * i + 1])
        next_to = row(table, places[2 * (i + _AHEAD)])
        next_step = row(source, places[2 * (i + _AHEAD) + 1])
        j, gain = 0, splat(gains[i])
        while j < width:
            prefetch_to_write(next_to, j)
            prefetch(next_step, j)
            for _ in range(IN_A_LINE):
                if j < width:
                    store(to, j, fma(gain, load(step, j), load(to, j)))
                    j = onward(j)
