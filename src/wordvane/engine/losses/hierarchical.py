"""Hierarchical softmax: -Σ log σ(±h·node) over the nodes on a word's path in a Huffman tree.

A block's owner trains on the positions whose word is in its subtrees, and moves their nodes at
once. The top of the tree is on every block's paths, so it stays frozen for the round: each block
sums its steps in rows of its own, which are added up, damped, when the round closes.
"""

from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.windows import position_slot
from wordvane.engine.hidden import Layer, context_error, join
from wordvane.engine.job import Hidden, Job
from wordvane.engine.losses.base import OUTPUT_STEP, Errors, Turn
from wordvane.engine.losses.huffman import Paths, cut_tree
from wordvane.engine.runtime.activations import sigmoid, softplus
from wordvane.engine.runtime.rows import (
    add_row,
    claim_row,
    clear_row,
    copy_row,
    dot_rows,
    prefetch_row,
)
from wordvane.engine.runtime.simd import (
    LANES,
    Pointer,
    aligned,
    fma,
    load,
    onward,
    prefetch,
    row,
    splat,
    store,
)
from wordvane.engine.sgd.sparse_gradients import (
    Entries,
    Ledger,
    collect,
    make_entries,
    make_ledger,
    post_words,
)
from wordvane.system.jit import helper, inlined

_CENTER = int(Hidden.CENTER)


class Scratch(NamedTuple):
    entries: Entries
    reads: np.ndarray  # one path's rows, filled up to a multiple of four with a row of zeros
    writes: np.ndarray  # where their steps go
    labels: np.ndarray
    gains: np.ndarray
    error: np.ndarray


class Hierarchical(NamedTuple):
    """After the `nodes`, the table has a run of rows for each block: its sums, then its zeros."""

    paths: Paths
    table: np.ndarray
    nodes: int
    mass: np.ndarray  # by block and shared row: the sum of the sizes of its steps
    ledger: Ledger  # of every position, by its word's subtree

    def score(self, layer: Layer, begin: int, end: int, turn: Turn, scratch: Scratch) -> None:
        post_words(self.ledger, turn.task, layer.windows.rows, begin, end, scratch.entries)

    def learn(self, layer: Layer, ledger: Ledger, turn: Turn, scratch: Scratch) -> None:
        places, width = row(scratch.entries.places, 0), self.table.shape[1]
        count = collect(self.ledger, turn.task, turn.chunks, scratch.entries)
        for i in range(count):
            _fetch_ahead(self, layer, places, i, count)
            word, t = places[2 * i], np.int64(places[2 * i + 1])
            low, high = t - row(layer.windows.left, t)[0], t + row(layer.windows.right, t)[0]
            measured = (turn.key + i) & turn.unmeasured == 0
            length = _list_path(self, word, layer.tables, 0, turn.task, scratch)
            if layer.kind == _CENTER:  # the window's words are the inputs, and share one path
                for at in range(low, high):
                    context = at + (at >= t)
                    if layer.tables > 1:
                        table = position_slot(t - context, layer.window)
                        _list_path(self, word, layer.tables, table, turn.task, scratch)
                    hidden, error = row(layer.hidden, context), context_error(layer, t, context - t)
                    _climb(self, hidden, error, length, turn, measured, scratch)
            elif low < high:
                join(layer, t, places[2 * i + 3])
                hidden, error = row(layer.hidden, t), row(scratch.error, 0)
                _climb(self, hidden, error, length, turn, measured, scratch)
                copy_row(hidden, error, width)

    def close(self, layer: Layer, turn: Turn) -> None:
        (blocks, run), width = self.mass.shape, self.table.shape[1]
        for shared in range(turn.task, self.paths.shared * layer.tables, turn.tasks):
            total = 0.0
            for block in range(blocks):
                total += self.mass[block, shared]
            damping = OUTPUT_STEP / max(total, OUTPUT_STEP)
            for block in range(blocks):
                if self.mass[block, shared]:
                    steps = row(self.table, self.nodes + block * run + shared)
                    add_row(row(self.table, shared), damping, steps, width)
                    clear_row(steps, width)
                    self.mass[block, shared] = 0


@inlined
def _fetch_ahead(loss: Hierarchical, layer: Layer, places: Pointer, i: int, count: int) -> None:
    """Each stage is an entry nearer than the one whose result it needs."""
    steps, starts, width = row(loss.paths.steps, 0), row(loss.paths.starts, 0), loss.table.shape[1]
    prefetch(starts, places[2 * min(i + 6, count - 1)])
    prefetch(steps, starts[places[2 * min(i + 4, count - 1)]])
    word, t = places[2 * min(i + 2, count - 1)], np.int64(places[2 * min(i + 2, count - 1) + 1])
    if layer.tables == 1:
        for at in range(starts[word], starts[word + 1] - 8):  # the higher ones are in cache
            prefetch_row(row(loss.table, steps[at] >> 1), width)
    if layer.kind == _CENTER:
        for context in range(t - layer.windows.left[t], t + layer.windows.right[t] + 1):
            prefetch_row(row(layer.hidden, context), width)
            claim_row(context_error(layer, t, context - t), width)
    else:
        claim_row(row(layer.hidden, t), width)


@inlined
def _list_path(
    loss: Hierarchical, word: int, tables: int, table: int, block: int, scratch: Scratch
) -> int:
    reads, writes, labels = row(scratch.reads, 0), row(scratch.writes, 0), row(scratch.labels, 0)
    starts, shared = row(loss.paths.starts, word), loss.paths.shared * tables
    steps, length = row(loss.paths.steps, starts[0]), starts[1] - starts[0]
    sums = loss.nodes + block * loss.mass.shape[1]
    for i in range(length):
        node = np.int64(steps[i] >> 1) * tables + table
        reads[i], writes[i], labels[i] = node, node + sums * (node < shared), steps[i] & 1
    for i in range(length, length + 3):  # σ(0) is this label, so the zeros take no step
        reads[i], writes[i], labels[i] = sums + shared, sums + shared, 0.5
    return length


@helper
def _climb(
    loss: Hierarchical,
    hidden: Pointer,
    error: Pointer,
    length: int,
    turn: Turn,
    measured: bool,
    scratch: Scratch,
) -> None:
    """Step on the listed path, and write the hidden vector's error."""
    reads, writes, labels = row(scratch.reads, 0), row(scratch.writes, 0), row(scratch.labels, 0)
    table, width, gains = loss.table, loss.table.shape[1], row(scratch.gains, 0)
    dot_rows(hidden, table, reads, length, gains)
    clear_row(error, width)
    if measured:
        for i in range(length):
            turn.tally[0] += softplus(gains[i] * (1 - 2 * labels[i]))
        turn.tally[1] += 1
    for i in range(0, length, LANES):
        store(gains, i, (load(labels, i) - sigmoid(load(gains, i))) * splat(turn.rate))
    for i in range(0, length, 4):
        y0, y1 = row(table, reads[i]), row(table, reads[i + 1])
        y2, y3 = row(table, reads[i + 2]), row(table, reads[i + 3])
        w0, w1 = row(table, writes[i]), row(table, writes[i + 1])
        w2, w3 = row(table, writes[i + 2]), row(table, writes[i + 3])
        g0, g1 = splat(gains[i]), splat(gains[i + 1])
        g2, g3 = splat(gains[i + 2]), splat(gains[i + 3])
        j = 0
        while j < width:
            h, total = load(hidden, j), fma(g1, load(y1, j), fma(g0, load(y0, j), load(error, j)))
            total = fma(g3, load(y3, j), fma(g2, load(y2, j), total))
            n0, n1 = fma(g0, h, load(w0, j)), fma(g1, h, load(w1, j))
            n2, n3 = fma(g2, h, load(w2, j)), fma(g3, h, load(w3, j))
            store(error, j, total)
            store(w0, j, n0)
            store(w1, j, n1)
            store(w2, j, n2)
            store(w3, j, n3)
            j = onward(j)
    mass, i = row(loss.mass, turn.task), length - 1
    while i >= 0 and writes[i] != reads[i]:
        mass[reads[i]] += abs(gains[i])
        i -= 1


class HierarchicalMaker:
    most_positions, bytes_for_a_position, numbers = 8192, 0.0, np.float32

    def __init__(self, job: Job) -> None:
        self.errors = Errors.BY_CONTEXT if job.hidden == Hidden.CENTER else Errors.IN_PLACE
        self._tree = tree = cut_tree(job.traffic, job.blocks.row_of, len(job.blocks.first) - 1)
        self.blocks, nodes = int(tree.block_of.max()) + 1, (len(job.counts) - 1) * job.tables
        self._mass = aligned(self.blocks, tree.paths.shared * job.tables + 1)
        self._table = aligned(nodes + self._mass.size, job.hidden_width)
        self.outputs, self.row_of = self._table[:nodes], tree.row_of
        self.extras = {"tree": tree.links}

    def make(self, chunks: int, room: int) -> Hierarchical:
        self._positions, tree = chunks * room, self._tree
        ledger = make_ledger(chunks, room, tree.block_of)
        return Hierarchical(tree.paths, self._table, len(self.outputs), self._mass, ledger)

    def scratch(self) -> Scratch:
        room = int(np.diff(self._tree.paths.starts).max()) + 2 * LANES
        return Scratch(
            entries=make_entries(self._positions),
            reads=aligned(room, dtype=np.int64),
            writes=aligned(room, dtype=np.int64),
            labels=aligned(room),
            gains=aligned(room),
            error=aligned(self._table.shape[1]),
        )
