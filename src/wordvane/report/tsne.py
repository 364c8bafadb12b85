"""The exact gradient of t-SNE on a plane. For some thousands of points, it is quicker than a tree.

With q = 1 / (1 + |yᵢ - yⱼ|²), it is  Σⱼ pᵢⱼ q (yᵢ - yⱼ)  -  Σⱼ q² (yᵢ - yⱼ) / Σ q.
"""

from concurrent.futures import Executor
from itertools import pairwise
from typing import Any

import numpy as np

from wordvane.engine.runtime.simd import LANES, fma, load, padded, row, splat, store
from wordvane.system.jit import kernel

_PULL, _PUSH, _TOTAL = 0, 2, 4  # rows of a point's sums; a force has x, and then y
_PAIRS_FOR_A_THREAD = 500_000  # fewer are done before it has woken


def gradient(points: np.ndarray, affinities: Any, pool: Executor, threads: int) -> np.ndarray:
    """`affinities` is a CSR matrix. A point's sums have one order, whichever thread makes them."""
    count, width = len(points), padded(len(points))
    places, sums = np.zeros((2, width), np.float32), np.zeros((5, width), np.float32)
    places[:, :count] = points.T
    parts = max(1, min(threads, count**2 // _PAIRS_FOR_A_THREAD))
    own, *others = pairwise(padded(count * part // parts) for part in range(parts + 1))
    links = affinities.indptr, affinities.indices, affinities.data
    running = [pool.submit(_add_up, places, links, span, sums) for span in others]
    _add_up(places, links, own, sums)
    for part in running:
        part.result()
    found = sums[:, :count].astype(np.float64)
    total = found[_TOTAL].sum() - count  # each point met itself
    return (found[_PULL : _PULL + 2] - found[_PUSH : _PUSH + 2] / total).T


@kernel
def _add_up(
    places: np.ndarray, links: tuple[np.ndarray, ...], span: tuple[int, int], sums: np.ndarray
) -> None:
    starts, neighbors, weights = links
    xs, ys, count, one = row(places, 0), row(places, 1), len(starts) - 1, splat(1.0)
    for i in range(span[0], span[1], LANES):
        x, y = load(xs, i), load(ys, i)
        push_x = push_y = total = splat(0.0)
        for j in range(count):
            dx, dy = x - splat(xs[j]), y - splat(ys[j])
            q = one / fma(dx, dx, fma(dy, dy, one))
            push_x, push_y, total = fma(q * q, dx, push_x), fma(q * q, dy, push_y), total + q
        store(row(sums, _PUSH), i, push_x)
        store(row(sums, _PUSH + 1), i, push_y)
        store(row(sums, _TOTAL), i, total)
    for i in range(span[0], min(span[1], count)):
        pull_x = pull_y = np.float32(0)
        near, weight = row(neighbors, starts[i]), row(weights, starts[i])
        for k in range(starts[i + 1] - starts[i]):
            along, up = xs[i] - xs[near[k]], ys[i] - ys[near[k]]
            pull = np.float32(weight[k]) / (np.float32(1) + along * along + up * up)
            pull_x, pull_y = pull_x + pull * along, pull_y + pull * up
        sums[_PULL, i], sums[_PULL + 1, i] = pull_x, pull_y
