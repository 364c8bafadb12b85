"""K-means over documents or words."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score

from wordvane.analysis.documents.labels import Label, find_labels, number_labels
from wordvane.analysis.documents.methods import Method
from wordvane.analysis.documents.reading import read_documents, refuse
from wordvane.analysis.documents.tokenized import Documents
from wordvane.common.arguments import DEFAULT_SEED, whole_number
from wordvane.common.messages import some
from wordvane.common.progress import printable
from wordvane.distributed.jobs import map_jobs
from wordvane.errors import InputError, SettingError, WordvaneWarning
from wordvane.models.topics.bags import bags
from wordvane.results.result import Result
from wordvane.results.table_file import Columns
from wordvane.system.parallel import one_blas_thread, spans, thread_pools
from wordvane.vectors.keys import Key
from wordvane.vectors.search import unit

NO_CLUSTER = -1

_USUAL_K = 10
_STARTS, _MOST_ITERATIONS = 10, 100
_SAMPLE, _SAMPLE_FOR_A_CLUSTER = 10_000, 20  # points on which the starts compete
_FAMILIAR_WORDS = 50  # a cluster's typical words are among its commonest quarter, or this many


@dataclass(frozen=True, eq=False, repr=False)
class Clustering(Result):
    """Clusters are numbered from 0, the largest first.

    Attributes:
        names: The words, or the documents' names.
        labels: The cluster of each; -1 for a document with no known word, or a zero vector.
        sizes: One for each cluster.
        typical_words: For each cluster, the most typical first.
        settings: The method, which is None for words, and the other arguments that were used.
        purity: The share of labelled documents that are of their cluster's commonest class.
        nmi: The normalised mutual information of clusters and classes.
        classes: The documents' own labels. This, the two above and `table` need two or more.
        table: `table[c, j]` counts the documents of cluster c in class j.
    """

    names: list[Key]
    labels: np.ndarray
    sizes: list[int]
    typical_words: list[list[Key]]
    seed: int
    settings: dict[str, Any]
    purity: float | None = None
    nmi: float | None = None
    classes: list[Label] | None = None
    table: np.ndarray | None = None

    def headline(self) -> str:
        purity = "" if self.purity is None else f", purity {self.purity:.1%}"
        return f"{len(self.names):,} in {len(self.sizes):,} clusters{purity}"

    def members(self, number: int) -> list[Key]:
        """The words or documents of one cluster."""
        return [self.names[i] for i in np.flatnonzero(self.labels == number).tolist()]

    def to_dict(self) -> dict[str, Any]:
        """The clusters and scores, for JSON."""
        clusters = [
            {"size": size, "words": words, "members": self.members(number)}
            for number, (size, words) in enumerate(zip(self.sizes, self.typical_words, strict=True))
        ]
        table = None if self.table is None else self.table.tolist()
        scores = {"purity": self.purity, "nmi": self.nmi, "classes": self.classes, "table": table}
        members = {"clusters": clusters, "unclustered": self.members(NO_CLUSTER)}
        return scores | members | {"seed": self.seed, "settings": self.settings}

    def columns(self) -> Columns:
        """Each document's or word's cluster."""
        return {"name" if self.settings["method"] else "word": self.names, "cluster": self.labels}

    def __str__(self) -> str:
        columns: dict[str, Any] = {"cluster": range(len(self.sizes)), "size": self.sizes}
        if self.table is not None and self.classes:
            columns["commonest class"] = [
                f"{self.classes[row.argmax()]} ({row.max() / row.sum():.0%})" if row.any() else ""
                for row in self.table
            ]
        columns["typical words"] = [" ".join(map(str, words)) for words in self.typical_words]
        rows = [columns, *zip(*columns.values(), strict=True)]
        lines = ["\t".join(map(printable, row)) for row in rows]
        if self.purity is not None:
            lines += ["", f"Purity {self.purity:.1%}, NMI {self.nmi:.3f}."]
        return "\n".join(lines)


def cluster(
    vectors: Any,
    documents: Any = None,
    k: int | None = None,
    *,
    labels: Any = None,
    names: Any = None,
    method: str | None = None,
    top_words: int | None = None,
    typical: int = 10,
    seed: int = DEFAULT_SEED,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Clustering:
    """Group documents, or with no documents the words, by the direction of their vectors.

    Args:
        vectors: `Vectors`, a model or the path of a vector file.
        documents: As for `classify`.
        k: The number of clusters. Default: that of the documents' classes, or else 10.
        labels: As for `classify`. They only score the clusters, and are not needed.
        names: As for `embed`.
        method: For documents, as for `embed`, but with "tf-idf" as the default for word vectors.
        top_words: For words: take only this many of the commonest.
        typical: How many typical words to give for each cluster.
        seed: The same seed gives the same clusters, on any number of threads.
        options: Those of `Corpus`, for paths and tables.

    >>> from wordvane import Vectors
    >>> vectors = Vectors(["cat", "dog", "rat", "tax"], [[9, 1], [8, 0], [7, 2], [0, 1]])
    >>> found = cluster(vectors, k=2)
    >>> found.labels.tolist(), found.typical_words[1]
    ([0, 0, 0, 1], ['tax'])
    """
    k, typical = None if k is None else whole_number("k", k), whole_number("typical", typical)
    if documents is None:
        refuse({"label": labels, "names": names, "method": method, **options}, "without documents")
        return _of_words(Method.of(vectors, "mean", seed, threads), k, top_words, typical)
    refuse({"top_words": top_words}, "on documents")

    embedder = Method.of(vectors, method, seed, threads, progress, default="tf-idf")
    options |= {"names": names, "progress": progress}
    texts = read_documents(documents, embedder.vectors, threads, **options)
    found = find_labels(texts, labels, needed=False)
    classes, truth = number_labels(
        found.values if found else [], typed=labels is None or isinstance(labels, str)
    )
    points, present = _directions(embedder.encode(texts, "are in no cluster").matrix)
    plausible = 2 <= len(classes) <= max(2, len(texts) // 2)  # not a folder for each document
    numbers = _assign(points, present, k, len(classes) if plausible else _USUAL_K, embedder)
    sizes, words = np.bincount(numbers[present]).tolist(), _typical_words(texts, numbers, typical)
    settings = {"method": embedder.name, "k": len(sizes), "corpus": texts.settings}
    result = Clustering(list(texts.names), numbers, sizes, words, embedder.seed, settings)
    if len(classes) < 2 or not (labelled := present & (truth >= 0)).any():
        return result
    if not plausible and labels is None:
        return result
    table = np.zeros((len(sizes), len(classes)), np.int64)
    np.add.at(table, (numbers[labelled], truth[labelled]), 1)
    purity = float(table.max(axis=1).sum() / table.sum())
    nmi = float(normalized_mutual_info_score(truth[labelled], numbers[labelled]))
    return replace(result, purity=purity, nmi=nmi, classes=classes, table=table)


def _of_words(embedder: Method, k: int | None, top_words: int | None, typical: int) -> Clustering:
    vectors = embedder.vectors
    vectors.check_numbers()
    count = None if top_words is None else whole_number("top_words", top_words)
    words, (points, present) = vectors.words[:count], _directions(vectors.matrix[:count])
    if zeros := [words[i] for i in np.flatnonzero(~present)]:
        message = f"Words whose vectors are zeros are in no cluster: {some(zeros)}."
        warnings.warn(message, WordvaneWarning, stacklevel=3)
    numbers = _assign(points, present, k, _USUAL_K, embedder)
    sizes, rows, listing = np.bincount(numbers[present]), np.flatnonzero(present), []
    for members in np.split(np.argsort(numbers[present], kind="stable"), sizes.cumsum()[:-1]):
        # The words nearest to a centre are the rarest, which tell a reader little.
        familiar = members[: max(_FAMILIAR_WORDS, typical, len(members) // 4)]
        nearness = np.einsum("ij,j->i", points[familiar], points[members].mean(axis=0))
        best = familiar[np.argsort(-nearness, kind="stable")[:typical]]
        listing.append([words[i] for i in rows[best]])
    settings = {"method": None, "k": len(sizes), "top_words": count}
    return Clustering(words, numbers, sizes.tolist(), listing, embedder.seed, settings)


def _directions(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that are not zeros, as unit vectors from their centre; and which rows they are."""
    present: Any = np.asarray(matrix).any(axis=1)
    if not present.any():
        raise InputError("All the vectors are zeros, so there is nothing to cluster.")
    points = np.asarray(matrix)[present]
    parts = spans(len(points), 2**14)
    for part in parts:
        points[part] = unit(points[part])
    centre = points.sum(axis=0, dtype=np.float64) / len(points)
    for part in parts:
        points[part] = unit(points[part] - centre)
    return points, present


def _assign(
    points: np.ndarray, present: np.ndarray, k: int | None, usual: int, embedder: Method
) -> np.ndarray:
    """Try several starts on a sample, and go on from the best with all the points."""
    distinct = _count_distinct(points, k or usual)
    if (k or 1) > distinct:
        raise SettingError(f"There are only {distinct:,} distinct vectors to cluster; lower -k.")
    k, random = k or distinct, np.random.default_rng(embedder.seed)
    size, sample = max(_SAMPLE, _SAMPLE_FOR_A_CLUSTER * k), points
    if len(points) > size:
        sample = points[np.sort(random.choice(len(points), size, replace=False))]
        sample = sample if _count_distinct(sample, k) == k else points
    libraries = thread_pools("openmp")

    def fit(data: np.ndarray, start: Any, _: int = 1) -> KMeans:
        given = {"init": start} if isinstance(start, np.ndarray) else {"random_state": start}
        with libraries.limit(limits=1):  # or its sums would depend on the number of cores
            return KMeans(k, n_init=1, max_iter=_MOST_ITERATIONS, **given).fit(data)

    seeds = random.integers(2**32, size=_STARTS if k <= 100 else 2).tolist()
    with one_blas_thread:
        tries: Any = map_jobs(
            fit, sample, seeds, threads=embedder.threads, at_once=embedder.threads
        )
        best: Any = min(tries, key=lambda model: model.inertia_)
        if sample is not points:
            best = fit(points, best.cluster_centers_)
    _, first, found, sizes = np.unique_all(best.labels_)
    numbers = np.full(len(present), NO_CLUSTER)
    numbers[present] = np.argsort(np.lexsort((first, -sizes)))[found]
    return numbers


def _count_distinct(points: np.ndarray, enough: int) -> int:
    seen = set()
    for point in points:
        seen.add(point.round(5).tobytes())
        if len(seen) == enough:
            break
    return len(seen)


def _typical_words(texts: Documents, numbers: np.ndarray, count: int) -> list[list[Key]]:
    """By p · log(p / q), where p and q are the shares of a cluster's and of all documents that
    hold the word. Words that every cluster uses score nothing."""
    holds = bags(texts.ids, texts.bounds, len(texts.words))
    overall = np.bincount(holds.indices, minlength=len(texts.words)) / len(texts)
    listing = []
    for number in range(numbers.max() + 1):
        members = holds[numbers == number]
        words, documents = np.unique(members.indices, return_counts=True)
        shares = documents / members.shape[0]
        scores = shares * np.log(shares / overall[words])
        finalists = np.flatnonzero(scores >= np.sort(scores)[-count:][0])
        ranked = sorted(finalists, key=lambda i: (-scores[i], str(texts.words[words[i]])))
        listing.append([texts.words[words[i]] for i in ranked[:count]])
    return listing
