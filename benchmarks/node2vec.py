"""Node classification, time and memory on graphs, as whole processes beside PecanPy."""

import tarfile
import tempfile
from pathlib import Path

import numpy as np
from harness import WORDVANE, compile_source, measure, parser, print_table
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer

import wordvane

FOR_WALKS = "--lr 0.01 --epochs 1 --sample 0"
# PecanPy's defaults, and gensim's under them. Its walks have 80 steps, and so 81 nodes.
PECANPY = "--dim 128 --window 10 --epochs 1 --lr 0.025 --sample 0.001 --walks 10 --walk-length 81"


def f1(vectors: wordvane.Vectors, labels_file: Path, splits: int = 10) -> list[float]:
    """Micro and macro: half for training, one against the rest, and each node's top k labels."""
    labels: dict[str, list[str]] = {}
    for node, label in np.loadtxt(labels_file, str).tolist():
        if node in vectors:
            labels.setdefault(node, []).append(label)
    features = np.array([vectors[node] for node in labels])
    truth, scores = MultiLabelBinarizer().fit_transform(labels.values()), []
    for seed in range(splits):
        train, test = np.array_split(np.random.default_rng(seed).permutation(len(truth)), 2)
        classifier = OneVsRestClassifier(LogisticRegression(max_iter=1000))
        margins = classifier.fit(features[train], truth[train]).decision_function(features[test])
        chosen = (-margins).argsort().argsort() < truth[test].sum(axis=1, keepdims=True)
        scores.append([f1_score(truth[test], chosen, average=way) for way in ("micro", "macro")])
    return (100 * np.mean(scores, axis=0)).round(1).tolist()


def commands(edges: Path, output: Path, chosen) -> dict[str, list[object]]:
    bias = ["--p", chosen.p, "--q", chosen.q]
    ours = [edges, "--read-as", "graph", "-o", output, "--threads", chosen.threads]
    mode = "FirstOrderUnweighted" if chosen.p == chosen.q == 1 else "SparseOTF"
    theirs = ["--input", edges, "--output", output, "--mode", mode, "--workers", chosen.threads]
    return {
        "auto": [*WORDVANE, "train", "auto", *ours, *bias],
        "skipgram": [*WORDVANE, "train", "skipgram", *ours, *bias, *FOR_WALKS.split()],
        "matched": [*WORDVANE, "train", "skipgram", *ours, *bias, *PECANPY.split()],
        "pecanpy": [chosen.pecanpy, *theirs, *bias],
    }


def large_graph(path: Path, nodes: int, edges: int = 10_000_000) -> Path:
    """Weighted, with a few hubs."""
    from pyarrow import csv, table

    random = np.random.default_rng(0)
    ends = [np.arange(edges) % nodes, (nodes * random.random(edges) ** 3).astype(int)]
    weights = random.integers(1, 10, edges)
    csv.write_csv(table([*ends, weights], ["source", "target", "weight"]), path)
    return path


def rows(folder: Path, chosen):
    compile_source()
    with tarfile.open(chosen.data / "graphs.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    for name in chosen.graphs:
        edges, output = folder / f"graphs/{name}.edg", folder / "nodes.txt"
        if name == "large":
            edges = large_graph(folder / "large.csv", chosen.nodes)
        for run in chosen.runs:
            seconds, megabytes = measure(commands(edges, output, chosen)[run])
            labels = edges.with_suffix(".labels.tsv")
            scores = f1(wordvane.load(output), labels) if labels.exists() else ["", ""]
            yield [name, run, f"{seconds:.1f}", f"{megabytes:,.0f}", *scores]


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--graphs", nargs="+", default=["PPI", "BlogCatalog"], help="or large")
    options.add_argument(
        "--runs", nargs="+", default=["skipgram", "matched", "pecanpy"], help="or auto"
    )
    options.add_argument("--p", type=float, default=1)
    options.add_argument("--q", type=float, default=1)
    options.add_argument("--nodes", type=int, default=1_000_000, help="of the large graph")
    options.add_argument("--pecanpy", default="pecanpy", help="the path of its command")
    with tempfile.TemporaryDirectory() as temporary:
        header = ["graph", "run", "seconds", "MB", "micro F1", "macro F1"]
        print_table(header, rows(Path(temporary), options.parse_args()))
