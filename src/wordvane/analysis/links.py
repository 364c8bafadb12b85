"""Link prediction: how well vectors tell a graph's held-out edges from pairs with no edge."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from wordvane.analysis.intervals import Interval, paired_shares, wilson
from wordvane.common.arguments import DEFAULT_SEED, checked_seed
from wordvane.corpus import Corpus
from wordvane.corpus.options import FOR_GRAPHS
from wordvane.errors import InputError
from wordvane.results.result import Result, by_columns, with_interval
from wordvane.results.table_file import Columns
from wordvane.system.parallel import spans
from wordvane.vectors import Vectors
from wordvane.vectors.search import unit

_MOST_EDGES, _PAIRS_AT_ONCE, _DRAWS = 100_000, 1000, 50
# Of a model's saved settings, those that read its graph again. None names code or a file.
_REREAD = (
    *FOR_GRAPHS,
    *("read_as", "no_header", "encoding", "encoding_errors", "where", "date_format"),
    *("min_count", "max_words"),
)


class Baseline(NamedTuple):
    score: float
    difference_interval: Interval  # of the vectors' score less this one, paired


@dataclass(frozen=True, repr=False)
class LinkScore(Result):
    """Each score is an AUC: how often a held-out edge outranks a pair with no edge."""

    score: float
    interval: Interval
    baselines: dict[str, Baseline]
    total: int
    settings: dict[str, Any] = field(default_factory=dict, compare=False)

    def headline(self) -> str:
        return f"AUC {self.score:.3f} on {self.total:,} held-out edges"

    def columns(self) -> Columns:
        rows = [{"method": "vectors", **with_interval("auc", self.score, self.interval)}]
        for name, (score, interval) in self.baselines.items():
            difference = with_interval("difference", self.score - score, interval)
            rows.append({"method": name, "auc": score, **difference})
        return by_columns(rows)

    def to_dict(self) -> dict[str, Any]:
        baselines = {name: baseline._asdict() for name, baseline in self.baselines.items()}
        return asdict(self) | {"baselines": baselines}

    def __str__(self) -> str:
        low, high = self.interval
        lines = [f"{self.headline()} (95% interval {low:.3f} to {high:.3f})"]
        for name, (score, (low, high)) in self.baselines.items():
            lines.append(
                f"{name}: {score:.3f} (the vectors are {low:+.3f} to {high:+.3f} from that)"
            )
        return "\n".join(lines)


def evaluate_links(vectors: Vectors, corpus: Corpus, *, seed: int = DEFAULT_SEED) -> LinkScore:
    """Score cosine similarity, and two baselines, on a corpus made with `hold_out_edges`.

    Each held-out edge is compared with a pair that joins one of its nodes to a random node with
    which it has no edge. Vectors whose counts show that they saw other walks are refused.

    >>> import wordvane
    >>> cliques = [(a, b) for a in range(20) for b in range(a) if a // 10 == b // 10]
    >>> corpus = Corpus.from_graph(cliques, hold_out_edges=0.2)
    >>> evaluate_links(wordvane.train(corpus).vectors, corpus)
    <LinkScore: AUC 1.000 on 18 held-out edges>
    """
    if not isinstance(corpus, Corpus) or corpus.edges is None:
        raise InputError("Link prediction needs a Corpus made with hold_out_edges, such as 0.1.")
    rows, size = _rows(vectors, corpus), len(corpus.words)
    kept = _adjacency(corpus.edges.kept, size)
    linked = kept + _adjacency(corpus.edges.held_out, size) + sparse.eye(size, format="csr")
    nodes, near, far = _questions(corpus.edges.held_out, linked, checked_seed(seed))
    degrees = kept.sum(axis=1)
    rarity = 1 / np.log(degrees.clip(2))

    def cosine(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (unit(vectors.matrix[rows[a]]) * unit(vectors.matrix[rows[b]])).sum(axis=1)

    def wins(score: Any) -> np.ndarray:
        """1, 0 or for a tie 1/2, for each edge."""
        parts = spans(len(nodes), _PAIRS_AT_ONCE)
        margins = [score(nodes[s], near[s]) - score(nodes[s], far[s]) for s in parts]
        return (np.sign(np.concatenate(margins), dtype=np.float64) + 1) / 2

    ours = wins(cosine)
    others = {
        "Adamic-Adar": wins(lambda a, b: kept[a].multiply(kept[b]) @ rarity),
        "preferential attachment": wins(lambda a, b: degrees[a] * degrees[b]),
    }
    baselines = {
        name: Baseline(float(theirs.mean()), paired_shares(ours - theirs, 1.0))
        for name, theirs in others.items()
    }
    score = float(ours.mean())
    return LinkScore(score, wilson(score, len(ours)), baselines, len(ours), {"seed": seed})


def reread_graph(source: Any, settings: Mapping[str, Any]) -> Corpus:
    """The corpus of a model, from the `Corpus.settings()` that were saved with it."""
    if not settings.get("hold_out_edges"):
        raise InputError(
            "This model saw every edge, so a score would flatter it; "
            "train one with --read-as graph --hold-out-edges 0.1."
        )
    return Corpus(source, **{name: settings[name] for name in _REREAD if name in settings})


def _rows(vectors: Vectors, corpus: Corpus) -> np.ndarray:
    """Each node's row. Walks over even one more edge would have visited the nodes otherwise."""
    rows = np.array([vectors.lookup.all_rows.get(word, -1) for word in corpus.words])
    if vectors.counts is None or rows.min() < 0 or (vectors.counts[rows] != corpus.counts).any():
        raise InputError(
            "These vectors' counts do not show that they were trained on these walks alone, so "
            "they may have seen the held-out edges; evaluate the .wv file trained on this corpus."
        )
    return rows


def _adjacency(pairs: np.ndarray, size: int) -> Any:
    upper = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), (size, size))
    return upper + upper.T


def _questions(held_out: np.ndarray, linked: Any, seed: int) -> np.ndarray:
    """Three rows: a node of each edge, its other node, and one that the first is not linked to."""
    random = np.random.default_rng(seed)
    nodes, near = random.permuted(random.permutation(held_out)[:_MOST_EDGES], axis=1).T
    far, wanted = nodes.copy(), np.arange(len(nodes))
    for _ in range(_DRAWS):
        if len(wanted):
            far[wanted] = random.integers(linked.shape[0], size=len(wanted))
            wanted = wanted[linked[nodes[wanted], far[wanted]] > 0]
    if len(wanted) == len(nodes):
        raise InputError("No held-out edge has a node with a missing edge to compare it with.")
    return np.delete([nodes, near, far], wanted, axis=1)
