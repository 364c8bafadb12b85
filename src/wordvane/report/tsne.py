"""The exact gradient of t-SNE on a plane. For some thousands of points, it is quicker than a tree.

With q = 1 / (1 + |yᵢ - yⱼ|²), it is  Σⱼ pᵢⱼ q (yᵢ - yⱼ)  -  Σⱼ q² (yᵢ - yⱼ) / Σ q.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from wordvane.engine.runtime.simd import LANES, fma, load, padded, row, splat, store
from wordvane.system.jit import kernel
from wordvane.system.parallel import parallel_map

_ATTRACTION, _REPULSION, _TOTAL = 0, 2, 4  # rows of a point's sums; a force has x, and then y
_PAIRS_FOR_A_THREAD = 500_000  # fewer are done sooner than a thread starts


def gradient(points: np.ndarray, affinities: Any, threads: int) -> np.ndarray:
    """`affinities` is a CSR matrix. A point's sums have one order, whichever thread makes them."""
    count, width = len(points), padded(len(points))
    coordinates, sums = np.zeros((2, width), np.float32), np.zeros((5, width), np.float32)
    coordinates[:, :count] = points.T
    parts = max(1, min(threads, count**2 // _PAIRS_FOR_A_THREAD))
    spans = pairwise(padded(count * part // parts) for part in range(parts + 1))
    links = affinities.indptr, affinities.indices, affinities.data
    list(parallel_map(lambda span: _sum_forces(coordinates, links, span, sums), spans, threads))
    found = sums[:, :count].astype(np.float64)
    total = found[_TOTAL].sum() - count  # each point met itself
    return (found[_ATTRACTION : _ATTRACTION + 2] - found[_REPULSION : _REPULSION + 2] / total).T


@kernel
def _sum_forces(
    coordinates: np.ndarray, links: tuple[np.ndarray, ...], span: tuple[int, int], sums: np.ndarray
) -> None:
    starts, neighbors, weights = links
    xs, ys, count, one = row(coordinates, 0), row(coordinates, 1), len(starts) - 1, splat(1.0)
    for i in range(span[0], span[1], LANES):
        x, y = load(xs, i), load(ys, i)
        repel_x = repel_y = total = splat(0.0)
        for j in range(count):
            dx, dy = x - splat(xs[j]), y - splat(ys[j])
            q = one / fma(dx, dx, fma(dy, dy, one))
            repel_x, repel_y = fma(q * q, dx, repel_x), fma(q * q, dy, repel_y)
            total = total + q
        store(row(sums, _REPULSION), i, repel_x)
        store(row(sums, _REPULSION + 1), i, repel_y)
        store(row(sums, _TOTAL), i, total)
    for i in range(span[0], min(span[1], count)):
        attract_x = attract_y = np.float32(0)
        near, weight = row(neighbors, starts[i]), row(weights, starts[i])
        for k in range(starts[i + 1] - starts[i]):
            dx_near, dy_near = xs[i] - xs[near[k]], ys[i] - ys[near[k]]
            strength = np.float32(weight[k]) / (
                np.float32(1) + dx_near * dx_near + dy_near * dy_near
            )
            attract_x, attract_y = attract_x + strength * dx_near, attract_y + strength * dy_near
        sums[_ATTRACTION, i], sums[_ATTRACTION + 1, i] = attract_x, attract_y
