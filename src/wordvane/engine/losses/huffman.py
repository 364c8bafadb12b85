"""The Huffman tree of the hierarchical softmax, cut into subtrees that blocks own."""

from typing import NamedTuple

import numpy as np

from wordvane.engine.examples.blocks import assign_greedily
from wordvane.system.jit import kernel


class Paths(NamedTuple):
    """Word row w's path up is steps[starts[w]:starts[w + 1]], each 2 * a node's row + the label.

    The first `shared` rows are the top of the tree. All others on a path are in the word's block.
    """

    steps: np.ndarray
    starts: np.ndarray
    shared: int


class Tree(NamedTuple):
    links: np.ndarray  # as `huffman_tree` gives them
    row_of: np.ndarray  # inner node -> row
    block_of: np.ndarray  # word row -> block
    paths: Paths


def huffman_tree(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For the V words and then the V - 1 inner nodes: the link up, and the weight.

    A link is 2 * the parent's number among the inner nodes + the label, and -1 at the root.
    """
    words = len(weights)
    links, totals = np.full(2 * words - 1, -1, np.int64), np.r_[weights, np.zeros(words - 1)]
    _join(np.argsort(weights, kind="stable"), totals, links)
    return links, totals


def cut_tree(traffic: np.ndarray, word_row_of: np.ndarray, blocks: int) -> Tree:
    """Assign the subtrees with at most half a block's traffic to blocks of equal work."""
    words = len(traffic)
    links, weights = huffman_tree(traffic)
    shared = int((weights[words:] > weights[-1] / (2 * blocks)).sum()) if blocks > 1 else 0
    depths, roots = np.zeros(len(links), np.int64), np.arange(len(links))
    _descend(links, words - 1 - shared, depths, roots)
    subtrees, subtree_of = np.unique(roots, return_inverse=True)
    work = np.bincount(subtree_of[:words], traffic * depths[:words], len(subtrees))
    busiest, assigned = np.argsort(-work, kind="stable"), np.empty(len(work), np.uint8)
    assign_greedily(work[busiest], np.zeros(blocks), assigned)
    block = assigned[np.argsort(busiest)][subtree_of]

    # Nodes were made lightest first, and each block's rows go heaviest first.
    owners = block[words:][::-1].astype(np.int16)
    owners[:shared] = -1
    row_of = np.argsort(np.argsort(owners, kind="stable"))[::-1].astype(np.int32)
    by_row = np.argsort(word_row_of)
    starts = np.cumsum(np.r_[0, depths[by_row]])
    steps = np.empty(starts[-1], np.uint32)
    _list_paths(links, starts[word_row_of], row_of, steps)
    return Tree(links, row_of, block[by_row], Paths(steps, starts, shared))


@kernel
def _join(lightest: np.ndarray, weights: np.ndarray, links: np.ndarray) -> None:
    words, leaf, inner = len(lightest), 0, 0
    for node in range(words - 1):
        for label in range(2):
            if leaf < words and (
                inner == node or weights[lightest[leaf]] <= weights[words + inner]
            ):
                child, leaf = lightest[leaf], leaf + 1
            else:
                child, inner = words + inner, inner + 1
            links[child] = 2 * node + label
            weights[words + node] += weights[child]


@kernel
def _descend(links: np.ndarray, first_shared: int, depths: np.ndarray, roots: np.ndarray) -> None:
    """Find each one's depth, and its highest ancestor under the shared nodes."""
    words = (len(links) + 1) // 2
    for child in range(len(links) - 2, -1, -1):
        parent = links[child] >> 1
        depths[child] = depths[words + parent] + 1
        if parent < first_shared:
            roots[child] = roots[words + parent]


@kernel
def _list_paths(
    links: np.ndarray, starts: np.ndarray, row_of: np.ndarray, steps: np.ndarray
) -> None:
    for word in range(len(starts)):
        at, link = starts[word], links[word]
        while link >= 0:
            steps[at] = 2 * row_of[link >> 1] + (link & 1)
            at, link = at + 1, links[len(starts) + (link >> 1)]
