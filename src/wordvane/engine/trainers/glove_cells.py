"""GloVe's examples: co-occurrence cells, weighted, and sorted once into buckets.

Within a bucket the groups of cells are in hashed order.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.blocks import Blocks
from wordvane.engine.examples.cooccurrence import Counter, Rows
from wordvane.engine.losses.glove_weighting import (
    CONTEXTS,
    FIELDS,
    GROUP,
    LOGS,
    WEIGHTS,
    cell_weight,
)
from wordvane.engine.runtime.rng import mix, shuffled
from wordvane.engine.runtime.simd import row
from wordvane.engine.runtime.tasks import for_each
from wordvane.engine.runtime.thread_pool import stopped
from wordvane.system.jit import kernel

AHEAD = 2  # groups between the prefetch of rows and their use


class Cells(NamedTuple):
    """Word block w meets context block c in the groups from starts[w, c] up to starts[w, c + 1]."""

    rows: np.ndarray
    numbers: np.ndarray  # the same memory, as float32
    starts: np.ndarray


def sort_cells(
    counter: Counter,
    blocks: Blocks,
    x_max: float,
    alpha: float,
    key: int,
    watch: Callable[[float], object] = lambda share: None,
) -> Cells:
    count, sizes = len(blocks.first) - 1, blocks.by_row(counter.sizes)
    most = (sizes + (GROUP - 1) * np.minimum(sizes, count)) // GROUP
    room = np.concatenate([[0], np.cumsum(np.add.reduceat(most, blocks.first[:-1]))])
    groups = counter.budget.empty((room[-1] + AHEAD, FIELDS), np.int32)
    cells = Cells(groups, groups.view(np.float32), np.zeros((count, count + 1), np.int64))
    word_of = blocks.by_row(np.arange(len(sizes)))

    def work(counters: np.ndarray, block: int) -> None:
        rows = counter.rows(counters, word_of[blocks.first[block] : blocks.first[block + 1]])
        cells.starts[block, 0] = room[block]
        scratch = np.zeros((3, count), np.int64)
        _fill_buckets(counters, rows, blocks, block, (x_max, alpha), key, cells, scratch)

    for_each(work, count, counter.threads, lambda finished: watch(finished / count))
    return cells


@kernel
def _fill_buckets(
    counters: np.ndarray,
    rows: Rows,
    blocks: Blocks,
    block: int,
    weighting: tuple[float, float],
    key: int,
    cells: Cells,
    scratch: np.ndarray,
) -> None:
    starts, count = row(cells.starts, block), len(cells.starts)
    columns, values = row(rows.columns, 0), row(rows.values, 0)
    row_of, block_of = row(blocks.row_of, 0), row(blocks.block_of, 0)
    # For each context block: the present word's cells, the groups begun, and the last one's place.
    seen, begun, place = row(scratch, 0), row(scratch, 1), row(scratch, 2)
    log_x_max, alpha = np.float32(math.log(weighting[0])), np.float32(weighting[1])
    for r in range(len(rows.starts) - 1):
        if stopped(counters):
            return
        for at in range(rows.starts[r], rows.starts[r + 1]):
            columns[at] = row_of[columns[at]]
            seen[block_of[columns[at]]] += 1
        for other in range(count):
            starts[other + 1] += (seen[other] + GROUP - 1) // GROUP
            seen[other] = 0
    for other in range(count):
        starts[other + 1] += starts[other]
    for r in range(len(rows.starts) - 1):
        if stopped(counters):
            return
        for at in range(rows.starts[r], rows.starts[r + 1]):
            other = block_of[columns[at]]
            slot = seen[other] % GROUP
            if slot == 0:
                size, order = starts[other + 1] - starts[other], mix(key + block * count + other)
                place[other] = starts[other] + shuffled(begun[other], size, order)
                begun[other] += 1
                group = row(cells.rows, place[other])
                group[0] = blocks.first[block] + r
                for k in range(GROUP):
                    group[CONTEXTS + k], group[LOGS + k], group[WEIGHTS + k] = columns[at], 0, 0
            seen[other] += 1
            numbers, log = row(cells.numbers, place[other]), math.log(values[at])
            row(cells.rows, place[other])[CONTEXTS + slot] = columns[at]
            numbers[LOGS + slot] = log
            numbers[WEIGHTS + slot] = cell_weight(log, log_x_max, alpha)
        for other in range(count):
            seen[other] = 0
