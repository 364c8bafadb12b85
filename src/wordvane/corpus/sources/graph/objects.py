"""Graphs in memory: SciPy's matrices, NetworkX's graphs and lists of edges."""

import math
import operator
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from wordvane.common.messages import shown
from wordvane.corpus.sources.graph.adjacency import Graph
from wordvane.errors import InputError

_KINDS = "a SciPy sparse matrix, a NetworkX graph, a data frame or a list of pairs of nodes"


def as_graph(source: Any, directed: bool | None) -> Graph:
    """Unless `directed` says so, a graph is directed if it is a DiGraph or an asymmetric matrix."""
    if sparse.issparse(source):
        graph = _from_matrix(source)
    elif hasattr(source, "is_directed"):
        graph = _from_edges(source.edges(data="weight"), source.nodes, source.is_directed())
    elif isinstance(source, Iterable) and not isinstance(source, np.ndarray):
        graph = _from_edges(source, (), directed=False)
    else:  # an array could be a matrix or a list of edges
        raise InputError(f"A graph is {_KINDS}, not of the type {type(source).__name__}.")
    if len(bad := np.flatnonzero(~((graph.weights >= 0) & np.isfinite(graph.weights)))):
        first, second = (shown(graph.nodes[end]) for end in graph.ends[bad[0]])
        raise InputError(
            f"The weight of the edge from {first} to {second} is not a number of 0 or more."
        )
    if directed and not graph.directed and hasattr(source, "is_directed"):
        raise InputError("This NetworkX graph has no directions; leave out directed=True.")
    return graph if directed is None else graph._replace(directed=directed)


def _from_matrix(matrix: Any) -> Graph:
    size, cells = matrix.shape[0], sparse.coo_array(matrix)
    if matrix.shape != (size, size) or matrix.dtype.kind == "c":
        raise InputError(
            f"A graph's matrix is square and real, but this is {matrix.shape} of {matrix.dtype}; "
            "for two kinds of node, pass scipy.sparse.bmat([[None, m], [m.T, None]])."
        )
    ends, weights = np.c_[cells.row, cells.col], cells.data.astype(np.float64)
    return Graph(list(range(size)), ends, weights, True, bool((cells != cells.T).nnz))


def _from_edges(edges: Iterable[Any], nodes: Iterable[Any], directed: bool) -> Graph:
    numbers = {node: number for number, node in enumerate(nodes)}
    ends, weights, weighted = [], [], False
    for edge in edges:
        if not isinstance(edge, tuple | list) or len(edge) not in (2, 3):
            raise InputError(f"A graph is {_KINDS}, but this holds {shown(edge)}.")
        ends += [numbers.setdefault(node, len(numbers)) for node in edge[:2]]
        weight = edge[2] if len(edge) == 3 else None
        weighted |= weight is not None
        weights.append(1 if weight is None else weight if isinstance(weight, Real) else math.nan)
    keys = [operator.index(n) if hasattr(n, "__index__") else str(n) for n in numbers]
    if len(set(keys)) < len(keys):
        raise InputError("Two nodes of this graph print alike; give each a string or an integer.")
    return Graph(keys, np.reshape(ends, (-1, 2)), np.array(weights, float), weighted, directed)
