"""Random walks: DeepWalk's (Perozzi et al. 2014) and node2vec's (Grover and Leskovec 2016)."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvane.engine.examples.blocks import make_alias
from wordvane.engine.runtime.rng import below, derive_key, draw, mix, shuffled
from wordvane.system.jit import helper, inlined, kernel
from wordvane.system.mapped import slices
from wordvane.system.parallel import parallel_map

ENDED = -1  # pads a walk that came to a node with no edge out

_STEPS_AT_ONCE = 1 << 18
_LEAST_TRIES = 8


class _Graph(NamedTuple):
    first: NDArray[np.int64]  # the edges from node v are those from first[v] up to first[v + 1]
    targets: NDArray[np.int32]  # ascending for each node
    probs: NDArray[np.float64]  # each edge's share of its node's weight
    alias: NDArray[np.uint32]  # a row for each edge; none if all weights are equal


class _Bias(NamedTuple):
    """What multiplies an edge's weight. It is 1 if the previous node has an edge there too."""

    back: float  # 1 / p
    outward: float  # 1 / q


def random_walks(
    adjacency: Any,
    starts: NDArray[np.intp],
    rounds: int,
    length: int,
    *,
    p: float = 1,
    q: float = 1,
    seed: int,
    threads: int | None = None,
) -> Iterator[NDArray[np.int32]]:
    """Blocks with a walk in each row. A round has a walk from each of `starts`, in random order.

    `adjacency` is a SciPy CSR array of positive weights, with sorted indices.
    """
    graph, bias, key = _prepared(adjacency), _Bias(1 / p, 1 / q), derive_key(seed, "walks")

    def block(numbers: slice) -> NDArray[np.int32]:
        walks = np.empty((numbers.stop - numbers.start, length), np.int32)
        _walk(graph, bias, starts, numbers.start, key, walks)
        return walks

    blocks = slices(rounds * len(starts), max(1, _STEPS_AT_ONCE // length))
    return parallel_map(block, blocks, threads)


def _prepared(adjacency: Any) -> _Graph:
    first, weights = adjacency.indptr.astype(np.int64), adjacency.data
    probs = weights / adjacency.sum(axis=1).repeat(np.diff(first))
    alias = make_alias(probs, np.unique(first)) if np.ptp(weights) else np.empty((0, 2), np.uint32)
    return _Graph(first, adjacency.indices.astype(np.int32, copy=False), probs, alias)


@kernel
def _walk(
    graph: _Graph, bias: _Bias, starts: np.ndarray, first_walk: int, key: int, walks: np.ndarray
) -> None:
    """Fill `walks` (count, length). A step's randomness is a hash of its walk's number and its own.

    All walks take a step before any takes the next, so that their cache misses overlap.
    """
    count, length = walks.shape
    for i in range(count):
        round_number, place = divmod(first_walk + i, len(starts))
        walks[i, 0] = starts[shuffled(place, len(starts), mix(key - 1 - round_number))]
    unbiased = bias.back == 1 and bias.outward == 1
    for step in range(1, length):
        for i in range(count):
            node, bits = walks[i, step - 1], mix(key + (first_walk + i) * length + step)
            if node == ENDED or graph.first[node] == graph.first[node + 1]:
                walks[i, step] = ENDED
            elif unbiased or step == 1:
                walks[i, step] = _neighbour(graph, node, bits)
            else:
                walks[i, step] = _biased_step(graph, bias, walks[i, step - 2], node, bits)


@inlined
def _neighbour(graph: _Graph, node: int, bits: int) -> int:
    """One drawn by weight."""
    first, degree = graph.first[node], graph.first[node + 1] - graph.first[node]
    if len(graph.alias):
        return int(graph.targets[draw(graph.alias, first, degree, bits)])
    return int(graph.targets[first + below(bits, degree)])


@inlined
def _biased_step(graph: _Graph, bias: _Bias, previous: int, node: int, counter: int) -> int:
    """Draw x with probability ∝ weight(node, x) · bias(previous, x), by rejection sampling.

    What the way back has above the other edges' ceiling is an area of its own, so that a small p
    costs no tries (Yang et al. 2019). After as many tries as a scan would cost, it scans.
    """
    floor, ceiling = min(1.0, bias.outward), max(1.0, bias.outward)
    excess = 0.0
    if bias.back > ceiling:
        edge = _find_edge(graph, node, previous)
        excess = (bias.back - ceiling) * float(graph.probs[edge]) if edge >= 0 else 0.0
    for _ in range(_LEAST_TRIES + graph.first[node + 1] - graph.first[node]):
        height = _uniform(counter + 1) * (ceiling + excess)
        if height >= ceiling:
            return previous
        target = _neighbour(graph, node, mix(counter + 2))
        surely = height < floor and target != previous  # which spares the search
        if surely or height < _bias_to(graph, bias, previous, target):
            return target
        counter += 2
    return _scan(graph, bias, previous, node, _uniform(counter + 1))


@helper
def _scan(graph: _Graph, bias: _Bias, previous: int, node: int, quantile: float) -> int:
    total = 0.0
    for edge in range(graph.first[node], graph.first[node + 1]):
        total += graph.probs[edge] * _bias_to(graph, bias, previous, graph.targets[edge])
    rest = quantile * total
    for edge in range(graph.first[node], graph.first[node + 1]):
        rest -= graph.probs[edge] * _bias_to(graph, bias, previous, graph.targets[edge])
        if rest < 0:
            break
    return graph.targets[edge]


@inlined
def _bias_to(graph: _Graph, bias: _Bias, previous: int, target: int) -> float:
    if target == previous:
        return bias.back
    return 1.0 if bias.outward == 1 or _find_edge(graph, previous, target) >= 0 else bias.outward


@inlined
def _find_edge(graph: _Graph, source: int, target: int) -> int:
    """Its index, or -1, by a binary search without branches. `source` has an edge."""
    edge, size = graph.first[source], graph.first[source + 1] - graph.first[source]
    while size > 1:
        half = size >> 1
        edge += half * (graph.targets[np.uint64(edge + half)] <= target)
        size -= half
    return edge if graph.targets[edge] == target else -1


@inlined
def _uniform(counter: int) -> float:
    return (mix(counter) >> 11) * 2.0**-53 + 0.5
