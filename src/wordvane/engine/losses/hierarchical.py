"""Hierarchical softmax: -Σ log σ(±h·node) over the nodes on a word's path in a Huffman tree.

A block is a set of subtrees. Its thread trains on the positions whose word is in them, and moves
their nodes at once. The top of the tree is on every block's paths, so it is held still for a
minibatch: each block sums its steps in rows of its own, which `close` clips and adds.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.job import Hidden
from wordvane.engine.examples.vocabulary import Vocabulary
from wordvane.engine.examples.windows import position_slot
from wordvane.engine.losses.base import Errors, Loss, OutputLayer
from wordvane.engine.losses.hidden_layer import HiddenLayer, concatenate, context_error
from wordvane.engine.losses.huffman import Paths, cut_tree, huffman_tree
from wordvane.engine.runtime.activations import sigmoid, softplus
from wordvane.engine.runtime.rows import (
    add_row,
    clear_row,
    copy_row,
    dot_rows,
    prefetch_row,
    prefetch_row_to_write,
)
from wordvane.engine.runtime.simd import (
    LANES,
    Pointer,
    aligned_zeros,
    fma,
    load,
    next_column,
    prefetch,
    row,
    splat,
    store,
)
from wordvane.engine.sgd.learning_rate import OUTPUT_LIMIT, clip_factor
from wordvane.engine.sgd.loss_sums import EXAMPLES, LOSS
from wordvane.engine.sgd.minibatch import Task
from wordvane.engine.sgd.sparse_gradients import (
    Entries,
    SparseGradients,
    add_positions,
    gather_block,
    make_entries,
    make_gradients,
)
from wordvane.system.jit import helper, inlined

_CENTER = int(Hidden.CENTER)


class HierarchicalSoftmax(Loss):
    rows_are_words = False

    def __init__(self, layer: OutputLayer) -> None:
        super().__init__(layer)
        self.errors = Errors.BY_CONTEXT if layer.predicts_context else Errors.IN_PLACE
        self._tree = tree = cut_tree(layer.vocab.traffic, self.row_of, self.blocks)
        self.blocks, nodes = int(tree.block_of.max()) + 1, (len(layer.vocab) - 1) * layer.tables
        self._totals = aligned_zeros(self.blocks, tree.paths.shared * layer.tables + 1)
        self._table = aligned_zeros(nodes + self._totals.size, layer.width)
        self.outputs, self.row_of = self._table[:nodes], tree.row_of

    def kernels(self, chunks: int, room: int) -> "TreeKernels":
        positions = make_gradients(chunks, room, self._tree.block_of)
        return TreeKernels(
            self._tree.paths, self._table, len(self.outputs), self._totals, positions
        )

    def scratch(self, chunks: int, room: int) -> "PathScratch":
        longest = int(np.diff(self._tree.paths.starts).max()) + 2 * LANES
        return PathScratch(
            entries=make_entries(chunks * room),
            reads=aligned_zeros(longest, dtype=np.int64),
            writes=aligned_zeros(longest, dtype=np.int64),
            labels=aligned_zeros(longest),
            coefs=aligned_zeros(longest),
            error=aligned_zeros(self.layer.width),
        )

    def saved_arrays(self) -> dict[str, np.ndarray]:
        return {"tree": self._tree.links}

    def row_traffic(self) -> np.ndarray:
        """That of the inner nodes, times σ' at its largest."""
        vocab = self.layer.vocab
        return huffman_tree(vocab.traffic)[1][len(vocab) :] / 4

    @classmethod
    def codes(cls, vocab: Vocabulary) -> list[str]:
        links = huffman_tree(vocab.traffic)[0].tolist()
        codes = [""] * len(links)
        for node in reversed(range(len(links) - 1)):
            codes[node] = codes[len(vocab) + (links[node] >> 1)] + str(links[node] & 1)
        return codes[: len(vocab)]

    @classmethod
    def logits(cls, scores: np.ndarray, arrays: Mapping[str, np.ndarray], table: int) -> np.ndarray:
        """Σ log σ(±score) over each word's path, summed level by level from the root."""
        tree, words = arrays["tree"], scores.shape[1] + 1
        parent, sign = tree >> 1, np.where(tree & 1, -1, 1).astype(np.int8)
        scores, total = scores.T.copy(), np.zeros((len(tree), len(scores)), np.float32)
        children = np.argsort(tree[:-1]).reshape(-1, 2)
        level = children[-1]
        while len(level):
            step = np.logaddexp(0, sign[level, None] * scores[parent[level]])
            total[level] = total[words + parent[level]] - step
            level = children[level[level >= words] - words].ravel()
        return total[:words].T


class PathScratch(NamedTuple):
    entries: Entries
    reads: np.ndarray  # one path's rows, filled up to a multiple of four with a row of zeros
    writes: np.ndarray  # where their steps go
    labels: np.ndarray
    coefs: np.ndarray
    error: np.ndarray


class TreeKernels(NamedTuple):
    """After the `nodes`, the table has a run of rows for each block: its sums, then its zeros."""

    paths: Paths
    table: np.ndarray
    nodes: int
    totals: np.ndarray  # by block and shared row: the sum of the sizes of its steps
    positions: SparseGradients  # all of a minibatch's, by their words' subtrees

    def score(
        self, layer: HiddenLayer, begin: int, end: int, task: Task, scratch: PathScratch
    ) -> None:
        add_positions(self.positions, task.number, layer.windows.rows, begin, end, scratch.entries)

    def learn(
        self, layer: HiddenLayer, targets: SparseGradients, task: Task, scratch: PathScratch
    ) -> None:
        places, width = row(scratch.entries.places, 0), self.table.shape[1]
        count = gather_block(self.positions, task.number, task.chunks, scratch.entries)
        for i in range(count):
            _fetch_ahead(self, layer, places, i, count)
            word, t = places[2 * i], np.int64(places[2 * i + 1])
            low, high = t - row(layer.windows.left, t)[0], t + row(layer.windows.right, t)[0]
            measured = (task.key + i) & task.loss_mask == 0
            length = _list_path(self, word, layer.tables, 0, task.number, scratch)
            if layer.kind == _CENTER:  # the window's words are the inputs, and share one path
                for at in range(low, high):
                    context = at + (at >= t)
                    if layer.tables > 1:
                        table = position_slot(t - context, layer.window)
                        _list_path(self, word, layer.tables, table, task.number, scratch)
                    hidden, error = row(layer.hidden, context), context_error(layer, t, context - t)
                    _path_step(self, hidden, error, length, task, measured, scratch)
            elif low < high:
                concatenate(layer, t, places[2 * i + 3])
                hidden, error = row(layer.hidden, t), row(scratch.error, 0)
                _path_step(self, hidden, error, length, task, measured, scratch)
                copy_row(hidden, error, width)

    def close(self, layer: HiddenLayer, task: Task) -> None:
        (blocks, run), width = self.totals.shape, self.table.shape[1]
        for shared in range(task.number, self.paths.shared * layer.tables, task.tasks):
            total = 0.0
            for block in range(blocks):
                total += self.totals[block, shared]
            factor = clip_factor(total, OUTPUT_LIMIT)
            for block in range(blocks):
                if self.totals[block, shared]:
                    steps = row(self.table, self.nodes + block * run + shared)
                    add_row(row(self.table, shared), factor, steps, width)
                    clear_row(steps, width)
                    self.totals[block, shared] = 0


@inlined
def _fetch_ahead(
    loss: TreeKernels, layer: HiddenLayer, places: Pointer, i: int, count: int
) -> None:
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
            prefetch_row_to_write(context_error(layer, t, context - t), width)
    else:
        prefetch_row_to_write(row(layer.hidden, t), width)


@inlined
def _list_path(
    loss: TreeKernels, word: int, tables: int, table: int, block: int, scratch: PathScratch
) -> int:
    reads, writes, labels = row(scratch.reads, 0), row(scratch.writes, 0), row(scratch.labels, 0)
    starts, shared = row(loss.paths.starts, word), loss.paths.shared * tables
    steps, length = row(loss.paths.steps, starts[0]), starts[1] - starts[0]
    sums = loss.nodes + block * loss.totals.shape[1]
    for i in range(length):
        node = np.int64(steps[i] >> 1) * tables + table
        reads[i], writes[i], labels[i] = node, node + sums * (node < shared), steps[i] & 1
    for i in range(length, length + 3):  # σ(0) is this label, so the zeros take no step
        reads[i], writes[i], labels[i] = sums + shared, sums + shared, 0.5
    return length


@helper
def _path_step(
    loss: TreeKernels,
    hidden: Pointer,
    error: Pointer,
    length: int,
    task: Task,
    measured: bool,
    scratch: PathScratch,
) -> None:
    """With c = lr · (label - σ(h · node)) on the listed path: node += c · h; error = Σ c · node."""
    reads, writes, labels = row(scratch.reads, 0), row(scratch.writes, 0), row(scratch.labels, 0)
    table, width, coefs = loss.table, loss.table.shape[1], row(scratch.coefs, 0)
    dot_rows(hidden, table, reads, length, coefs)
    clear_row(error, width)
    if measured:
        for i in range(length):
            task.loss_sums[LOSS] += softplus(coefs[i] * (1 - 2 * labels[i]))
        task.loss_sums[EXAMPLES] += 1
    for i in range(0, length, LANES):
        store(coefs, i, (load(labels, i) - sigmoid(load(coefs, i))) * splat(task.lr))
    for i in range(0, length, 4):
        y0, y1 = row(table, reads[i]), row(table, reads[i + 1])
        y2, y3 = row(table, reads[i + 2]), row(table, reads[i + 3])
        w0, w1 = row(table, writes[i]), row(table, writes[i + 1])
        w2, w3 = row(table, writes[i + 2]), row(table, writes[i + 3])
        g0, g1 = splat(coefs[i]), splat(coefs[i + 1])
        g2, g3 = splat(coefs[i + 2]), splat(coefs[i + 3])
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
            j = next_column(j)
    totals, i = row(loss.totals, task.number), length - 1
    while i >= 0 and writes[i] != reads[i]:
        totals[reads[i]] += abs(coefs[i])
        i -= 1
