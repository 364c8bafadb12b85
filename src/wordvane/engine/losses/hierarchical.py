"""Hierarchical softmax: -Σ log σ(±h·node) over the nodes on a word's path in a Huffman tree."""

from typing import NamedTuple

import numpy as np

from wordvane.engine.blocks import make_blocks
from wordvane.engine.job import Job
from wordvane.engine.logistic import sigmoid, softplus
from wordvane.engine.losses.listed import ListedMaker
from wordvane.engine.simd import LANES, Pointer, load, row, store
from wordvane.jit import kernel


class Hierarchical(NamedTuple):
    """Word row w's path is steps[starts[w]:starts[w + 1]], each 2 * the node's row + the label."""

    steps: np.ndarray
    starts: np.ndarray

    def select(self, targets: Pointer, count: int, key: int, rows: Pointer, labels: Pointer) -> int:
        steps, starts, listed = row(self.steps, 0), row(self.starts, 0), 0
        for i in range(count):
            for at in range(starts[targets[i]], starts[targets[i] + 1]):
                rows[listed], labels[listed] = steps[at] >> 1, steps[at] & 1
                listed += 1
        return listed

    def weigh(
        self,
        count: int,
        listed: int,
        rows: Pointer,
        scores: Pointer,
        labels: Pointer,
        measured: bool,
    ) -> float:
        loss = 0.0
        for i in range(listed if measured else 0):
            loss += softplus(scores[i] * (1 - 2 * labels[i]))
        for i in range(0, listed, LANES):
            store(scores, i, load(labels, i) - sigmoid(load(scores, i)))
        return loss


class HierarchicalMaker(ListedMaker):
    def __init__(self, job: Job) -> None:
        words = len(job.counts)
        self.tree, weights = huffman_tree(job.traffic)
        blocks = make_blocks(weights[words:], crowded=True)
        depths = np.zeros(len(self.tree), np.int64)
        _measure_depths(self.tree, words, depths)
        starts = np.cumsum(np.r_[0, job.blocks.by_row(depths[:words])])
        steps = np.empty(starts[-1], np.uint32)
        _list_paths(self.tree, starts[job.blocks.row_of], blocks.row_of, steps)
        super().__init__(job, Hierarchical(steps, starts), blocks, int(depths.max()), 0, False)
        self.extras = {"tree": self.tree}


def huffman_tree(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For the V words and then the V - 1 inner nodes: the link up, and the weight.

    A link is 2 * the parent's number among the inner nodes + the label, and -1 at the root.
    """
    words = len(weights)
    tree, totals = np.full(2 * words - 1, -1, np.int64), np.r_[weights, np.zeros(words - 1)]
    _join(np.argsort(weights, kind="stable"), totals, tree)
    return tree, totals


@kernel
def _join(lightest: np.ndarray, weights: np.ndarray, tree: np.ndarray) -> None:
    words, leaf, inner = len(lightest), 0, 0
    for node in range(words - 1):
        for label in range(2):
            if leaf < words and (
                inner == node or weights[lightest[leaf]] <= weights[words + inner]
            ):
                child, leaf = lightest[leaf], leaf + 1
            else:
                child, inner = words + inner, inner + 1
            tree[child] = 2 * node + label
            weights[words + node] += weights[child]


@kernel
def _measure_depths(tree: np.ndarray, words: int, depths: np.ndarray) -> None:
    for child in range(len(tree) - 2, -1, -1):
        depths[child] = depths[words + (tree[child] >> 1)] + 1


@kernel
def _list_paths(
    tree: np.ndarray, starts: np.ndarray, row_of: np.ndarray, steps: np.ndarray
) -> None:
    for word in range(len(starts)):
        at, link = starts[word], tree[word]
        while link >= 0:
            steps[at] = 2 * row_of[link >> 1] + (link & 1)
            at, link = at + 1, tree[len(starts) + (link >> 1)]
