"""From nodes and edges to a draft of walks."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wordvane.common.arguments import DEFAULT_SEED
from wordvane.common.messages import counted, listed
from wordvane.corpus.encoding.draft import Draft, EdgeSplit, Key
from wordvane.corpus.options import Options
from wordvane.corpus.report import Report
from wordvane.corpus.sources.graph.walks import ENDED, random_walks
from wordvane.corpus.sources.token_lists import sequences
from wordvane.errors import InputError, SettingError
from wordvane.system.mapped import Spilling, fits, temporary_folder

_LEAST_WALKS, _MOST_WALKS, _WALK_LENGTH = 10, 100, 80


class Graph(NamedTuple):
    """As it was given: edges may repeat, and one of weight 0 only tells of its nodes."""

    nodes: list[Key]
    ends: NDArray[np.integer]  # (edges, 2), indices into `nodes`
    weights: NDArray[np.float64]
    weighted: bool
    directed: bool


def walk_graph(graph: Graph, options: Options, report: Report, threads: int | None) -> Draft:
    if not graph.weights.any():
        raise InputError("The graph has no edges; each needs two nodes, and any weight above 0.")
    nodes, adjacency = _adjacency(graph)
    mean_degree = _describe(graph, nodes, adjacency, report)
    # So that a dense graph's edges are each walked as often as a sparse one's.
    rounds = options.walks or min(max(round(mean_degree), _LEAST_WALKS), _MOST_WALKS)
    seed, split = DEFAULT_SEED if options.walk_seed is None else options.walk_seed, None
    if options.hold_out_edges:
        adjacency, split = _hold_out(adjacency, options.hold_out_edges, seed)
        total = len(split.kept) + len(split.held_out)
        report.facts.append(f"Held out {len(split.held_out):,} of {total:,} linked pairs of nodes.")

    ids, bounds = Spilling(np.int32, tokens=True), Spilling(np.int64, 0)
    for walks in _walks(adjacency, rounds, options, seed, report, threads):
        bounds.extend(len(ids) + (walks != ENDED).sum(axis=1).cumsum())
        ids.extend(walks[walks != ENDED] if graph.directed else walks.ravel())
    draft = sequences(nodes, ids.view(), bounds.view())
    return replace(draft, unit="walk", document="walk", mean_degree=mean_degree, edges=split)


def _adjacency(graph: Graph) -> tuple[list[Key], Any]:
    """Nodes are numbered by their keys, so that the order of the edges does not affect a walk."""
    size = len(graph.nodes)
    order = sorted(range(size), key=list(map(str, graph.nodes)).__getitem__)
    sources, targets = np.argsort(order).astype(np.int32)[graph.ends].T
    weights = graph.weights / graph.weights.max()  # so that no sum overflows
    adjacency = sparse.csr_array((weights, (sources, targets)), (size, size))
    if not graph.directed and (adjacency != adjacency.T).nnz:
        adjacency = adjacency + sparse.triu(adjacency.T, 1) + sparse.tril(adjacency.T, -1)
    adjacency.eliminate_zeros()
    adjacency.sort_indices()
    if not graph.weighted:
        adjacency.data[:] = 1
    return [graph.nodes[i] for i in order], adjacency


def _describe(graph: Graph, nodes: list[Key], adjacency: Any, report: Report) -> float:
    """Report what the graph holds, and return the mean degree of the nodes that have an edge."""
    edges = adjacency.nnz
    if not graph.directed:
        edges = (edges + np.count_nonzero(adjacency.diagonal())) // 2
    kind = f"{'' if graph.directed else 'un'}directed and {'' if graph.weighted else 'un'}weighted"
    report.facts.append(
        f"The graph is {kind}, with {counted(len(nodes), 'node')} and {counted(edges, 'edge')}."
    )
    if not graph.weighted and (repeats := np.count_nonzero(graph.weights) - edges):
        report.facts.append(f"Merged {counted(repeats, 'repeat')} of an edge.")
    alone = np.flatnonzero(adjacency.sum(axis=0) + adjacency.sum(axis=1) == 0)
    if len(alone):
        names = listed([nodes[i] for i in alone], 100)
        report.notes.append(f"Left out {counted(len(alone), 'node')} with no edge: {names}.")
    return float(2 * edges / (len(nodes) - len(alone)))


def _hold_out(adjacency: Any, share: float, seed: int) -> tuple[Any, EdgeSplit]:
    """Remove a share of the linked pairs, in both directions. A random spanning forest stays."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    pairs = sparse.triu(adjacency + adjacency.T, 1, format="csr")
    pairs.sort_indices()
    pairs.data = np.random.default_rng(seed).permutation(pairs.nnz) + 1.0
    spare = np.flatnonzero(~np.isin(pairs.data, minimum_spanning_tree(pairs).data))
    count = max(1, round(share * pairs.nnz))
    if count > len(spare):
        raise InputError(
            f"Only {len(spare):,} of the graph's {pairs.nnz:,} edges can be held out without "
            "cutting it apart; lower --hold-out-edges or leave it out."
        )
    held = np.zeros(pairs.nnz, np.bool_)
    held[spare[np.argsort(pairs.data[spare])[-count:]]] = True
    ends = np.column_stack(pairs.nonzero()).astype(np.int32)
    pairs.data = held.astype(np.float64)
    rest = sparse.csr_array(adjacency - adjacency.multiply(pairs + pairs.T))
    rest.sort_indices()
    return rest, EdgeSplit(ends[~held], ends[held])


def _walks(
    adjacency: Any, rounds: int, options: Options, seed: int, report: Report, threads: int | None
) -> Iterator[NDArray[np.int32]]:
    length, p, q = options.walk_length or _WALK_LENGTH, options.p or 1, options.q or 1
    report.facts.append(
        f"Took {counted(rounds, 'walk')} of up to {length:,} nodes from each node "
        f"(p {p:g}, q {q:g}, walk seed {seed})."
    )
    walk = partial(random_walks, seed=seed, threads=threads)
    degrees = np.diff(adjacency.indptr)
    sinks = np.flatnonzero((degrees == 0) & (adjacency.sum(axis=0) > 0))
    if not len(sinks):  # which would end walks early
        _check_room(4 * rounds * length * int(np.count_nonzero(degrees)))
    visits = np.zeros(len(degrees), np.int64)
    for walks in walk(adjacency, np.flatnonzero(degrees), rounds, length, p=p, q=q):
        if len(sinks):
            np.add.at(visits, walks[walks != ENDED], 1)
        yield walks
    # No walk leaves a sink, and none may have reached it. These are drawn backwards.
    if len(rare := sinks[visits[sinks] < rounds]):
        yield from (walks[:, ::-1] for walks in walk(adjacency.T.tocsr(), rare, rounds, 2))


def _check_room(size: int) -> None:
    if not fits(size, tokens=True) and size > shutil.disk_usage(folder := temporary_folder()).free:
        raise SettingError(
            f"The walks need {size / 1e9:,.1f} GB, more than is free in {folder}; "
            "lower --walks or --walk-length, or set TMPDIR to a folder with more room."
        )
