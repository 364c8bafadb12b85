"""The vocabulary cut into blocks of equal traffic, which only one thread writes at a time.

A table's rows are ordered by block, so a word's row is not its id. A word's traffic is how often
its row is used.
"""

from typing import NamedTuple

import numpy as np

from wordvane.engine.runtime.rng import fill_alias
from wordvane.engine.runtime.rows import copy_row
from wordvane.engine.runtime.simd import aligned_zeros, row
from wordvane.system.jit import kernel
from wordvane.system.mapped import slices

_USUAL_BLOCKS = 32
_MAX_BLOCKS = 64
_LARGE_VOCABULARY = 500_000
_MIN_ROWS_IN_A_BLOCK = 100


class Blocks(NamedTuple):
    row_of: np.ndarray  # word -> row
    block_of: np.ndarray  # row -> block
    first: np.ndarray  # block b is the rows [first[b], first[b + 1])

    def by_row(self, by_word: np.ndarray) -> np.ndarray:
        result = np.empty_like(by_word)
        result[self.row_of] = by_word
        return result

    def shares(self, by_word: np.ndarray) -> np.ndarray:
        """Each block's part of the total."""
        return np.add.reduceat(self.by_row(by_word), self.first[:-1]) / by_word.sum()

    def crowding(self, by_word: np.ndarray) -> np.ndarray:
        """Each row's part of its block's total."""
        return self.by_row(by_word) / (by_word.sum() * self.shares(by_word))[self.block_of]


def make_blocks(traffic: np.ndarray) -> Blocks:
    """Assign words, busiest first, to a number of blocks that follows from `traffic` alone.

    The blocks are so few that the busiest word fits in one.
    """
    words = len(traffic)
    most = _MAX_BLOCKS if words > _LARGE_VOCABULARY else _USUAL_BLOCKS
    fitting = traffic.sum() / traffic.max()
    most = int(min(most, fitting, words / _MIN_ROWS_IN_A_BLOCK))
    count = 1 << max(0, most.bit_length() - 1)
    busiest, block = np.argsort(-traffic, kind="stable"), np.empty(words, np.uint8)
    assign_greedily(traffic[busiest], np.zeros(count), block)
    order = np.argsort(block, kind="stable")
    row_of = np.empty(words, np.int32)
    row_of[busiest[order]] = np.arange(words)
    return Blocks(row_of, block[order], np.searchsorted(block[order], np.arange(count + 1)))


def make_alias(weights: np.ndarray, first: np.ndarray) -> np.ndarray:
    """One table from which `rng.draw` samples within each range [first[b], first[b + 1])."""
    sizes = np.diff(first)
    mass = weights * np.repeat(sizes / np.add.reduceat(weights, first[:-1]), sizes)
    alias = aligned_zeros(len(weights), 2, dtype=np.uint32)
    for block in range(len(sizes)):
        fill_alias(alias, mass, first[block], first[block + 1])
    return alias


def unpack_in_place(table: np.ndarray, row_of: np.ndarray, dim: int) -> np.ndarray:
    """`table[row_of, ..., :dim]` for a permutation, in the table's memory, which is used up."""
    rows, sources = table.reshape(len(row_of), -1), row_of.astype(np.int64)
    _permute(rows, sources, np.empty_like(rows[0]))
    padded = table.reshape(-1, table.shape[-1])
    packed = table.reshape(-1)[: len(padded) * dim].reshape(-1, dim)
    for some in slices(len(padded) * (dim < padded.shape[1]), 1024):
        packed[some] = padded[some, :dim]  # NumPy sees to it if the two overlap
    return packed.reshape(*table.shape[:-1], dim)


@kernel
def _permute(rows: np.ndarray, sources: np.ndarray, spare: np.ndarray) -> None:
    """Follow each cycle once. A row that is in place becomes its own source."""
    for first in range(len(rows)):
        if sources[first] != first:
            copy_row(row(spare, 0), row(rows, first), len(spare))
            at, source = first, sources[first]
            while source != first:
                copy_row(row(rows, at), row(rows, source), len(spare))
                sources[at] = at
                at, source = source, sources[source]
            copy_row(row(rows, at), row(spare, 0), len(spare))
            sources[at] = at


@kernel
def assign_greedily(traffic: np.ndarray, loads: np.ndarray, block: np.ndarray) -> None:
    """Give each word in order to the block with the least load so far."""
    for word in range(len(traffic)):
        lightest = 0
        for other in range(len(loads)):
            if loads[other] < loads[lightest]:
                lightest = other
        block[word] = lightest
        loads[lightest] += traffic[word]
