"""How well nearest neighbours recover a graph's edges from random walks, beside gensim."""

import argparse
import time

import numpy as np
from gensim.models import Word2Vec
from harness import print_table

import wordvane

SETTINGS = {"window": 5, "negative": 5, "sample": 1e-3, "epochs": 5}
DEGREE, STEPS = 6, 40


def make_graph(nodes: int, kind: str, random: np.random.Generator) -> list[list[int]]:
    """A ring with a fifth of its edges rewired, or a graph grown by preferential attachment."""
    edges, ends = set(), list(range(DEGREE // 2))
    for node in range(nodes):
        for step in range(1, DEGREE // 2 + 1):
            if kind == "hubs":
                other = ends[random.integers(len(ends))]
                ends += [node, other]
            else:
                other = random.integers(nodes) if random.random() < 0.2 else (node + step) % nodes
            edges |= {(node, other), (other, node)} if other != node else set()
    neighbours: list[list[int]] = [[] for _ in range(nodes)]
    for node, other in sorted(edges):
        neighbours[node].append(other)
    return neighbours


def make_walks(graph: list[list[int]], random: np.random.Generator) -> np.ndarray:
    degree, flat = np.array([len(near) for near in graph]), np.concatenate(graph).astype(int)
    first = np.cumsum(degree) - degree
    walks = [random.permutation(np.tile(np.flatnonzero(degree), max(5, 3000 // len(graph))))]
    for _ in range(STEPS - 1):
        walks.append(flat[first[walks[-1]] + random.integers(degree[walks[-1]])])
    return np.stack(walks, axis=1)


def recovered(vectors: wordvane.Vectors, graph: list[list[int]]) -> float:
    """The share of a node's edges that are among as many nearest neighbours, over 2,000 nodes."""
    nodes = [node for node in range(0, len(graph), -(-len(graph) // 2000)) if graph[node]]
    found = vectors.most_similar_many(nodes, topn=max(len(graph[node]) for node in nodes))
    hits = [
        len({key for key, _ in near[: len(graph[node])]} & set(graph[node])) / len(graph[node])
        for node, near in zip(nodes, found, strict=True)
    ]
    return 100 * float(np.mean(hits))


def compare(nodes: int, kind: str, model: type, threads: int) -> list[object]:
    random = np.random.default_rng(nodes)
    graph = make_graph(nodes, kind, random)
    walks, began = make_walks(graph, random), time.perf_counter()
    corpus = wordvane.Corpus(walks, min_count=1)
    ours = wordvane.train(corpus, model(lr=0.025, **SETTINGS), threads=threads).vectors
    middle, skipgram = time.perf_counter(), model is wordvane.SkipGram
    peer = Word2Vec(walks.tolist(), sg=skipgram, min_count=1, workers=threads, **SETTINGS).wv
    seconds = f"{middle - began:.1f} / {time.perf_counter() - middle:.1f}"
    theirs = wordvane.Vectors(peer.index_to_key, peer.vectors)
    scores = [f"{recovered(vectors, graph):.1f}" for vectors in (ours, theirs)]
    return [kind, f"{nodes:,}", model.name, *scores, seconds]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[30, 300, 3000, 20_000])
    parser.add_argument("--threads", type=int, default=2)
    chosen = parser.parse_args()
    print_table(
        ["graph", "nodes", "model", "wordvane %", "gensim %", "seconds"],
        (
            compare(nodes, kind, model, chosen.threads)
            for nodes in chosen.nodes
            for kind in ("ring", "hubs")
            for model in (wordvane.SkipGram, wordvane.CBOW)
        ),
    )
