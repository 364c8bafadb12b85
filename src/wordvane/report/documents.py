"""Maps of documents."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from wordvane.analysis.documents import cluster
from wordvane.analysis.documents.labels import find_labels, number_labels
from wordvane.analysis.documents.methods import Method
from wordvane.analysis.documents.reading import read_documents
from wordvane.analysis.documents.tokenized import Documents
from wordvane.common.arguments import whole_number
from wordvane.errors import SettingError
from wordvane.report.figures import figure_of, new_figure, set_title
from wordvane.report.flattening import check_size, flatten, method_name
from wordvane.report.labels import LONGEST
from wordvane.report.maps import MAX_LABELS, cluster_names, draw_map
from wordvane.report.style import legible

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ALL_NAMED = 100  # documents


class Groups(NamedTuple):
    names: list[str]
    numbers: list[int]  # for each document that is drawn, an index into `names`


@dataclass(frozen=True, eq=False)
class DocumentPoints:
    """Documents with their vectors. `matrix` has a row for each one that is `known`."""

    texts: Documents
    embedder: Method
    known: np.ndarray
    matrix: np.ndarray

    @classmethod
    def of(cls, texts: Documents, embedder: Method) -> Self:
        matrix = embedder.encode(texts, "left out").matrix
        known = matrix.any(axis=1)
        return cls(texts, embedder, known, matrix[known])

    def names(self) -> list[str]:
        """Those that are paths lose every folder that is not needed to tell them apart."""
        texts, corpus = self.texts, self.texts.corpus
        names = list(map(str, texts.names))
        if corpus and "group_by" not in texts.settings and names == corpus.document_names():
            names = without_folders(names)
        return [names[i] for i in np.flatnonzero(self.known)]

    def groups(self, given: Any) -> Groups:
        """By a column's name, a list, or with None the labels that `classify` would find."""
        found = find_labels(self.texts, given, needed=False)
        typed = given is None or isinstance(given, str)
        classes, numbers = number_labels(found.values if found else [None] * len(self.texts), typed)
        names = [*map(str, classes), "no label"]
        return Groups(names, (numbers[self.known] % len(names)).tolist())

    def clusters(self, k: int) -> Groups:
        """By K-means, named by their typical words."""
        embedder = self.embedder
        source, texts = embedder.model or embedder.vectors, self.texts.take(self.known)
        how: dict[str, Any] = {"seed": embedder.seed, "threads": embedder.threads}
        found = cluster(source, texts, k, typical=3, method=embedder.name, **how)
        return Groups(cluster_names(found), found.labels.tolist())


def without_folders(paths: list[str]) -> list[str]:
    """The shortest ends of the paths that keep them apart. An address also loses its query.

    >>> without_folders(["/home/ann/bbc/sport/1.txt", "/home/ann/bbc/tech/1.txt"])
    ['sport/1.txt', 'tech/1.txt']
    """
    plain = [re.sub(r"(?<=://)([^?]*)\?.*?(:\d+)?$", r"\1\2", path) for path in paths]
    parts, depth = [re.split(r"[/\\]", path) for path in plain], 1
    while all(len(path) > 1 and path[0] == parts[0][0] for path in parts):
        parts = [path[1:] for path in parts]
    distinct = len(set(map(tuple, parts)))
    while len({tuple(path[-depth:]) for path in parts}) < distinct:
        depth += 1
    return ["/".join(path[-depth:]) for path in parts]


def plot_documents(
    vectors: Any,
    documents: Any,
    groups: Any = None,
    *,
    clusters: int | None = None,
    embedding: str | None = None,
    method: str = "tsne",
    labels: int | None = None,
    names: Any = None,
    title: str | None = None,
    seed: int = 1,
    threads: int | None = None,
    axes: "Axes | None" = None,
    **options: Any,
) -> "Figure":
    """A map of documents, coloured by their folders, a column or K-means.

    Args:
        vectors: `Vectors`, a model or the path of a vector file.
        documents: As for `classify`. One with no known word is left out, and named in a warning.
        groups: A column's name, or a list with an entry for each document. Default: the labels
            that `classify` would find, if there are any.
        clusters: Colour by this many clusters instead, named by their typical words.
        embedding: How a document gets its vector, as `method` is for `cluster`.
        labels: The most names that are written. Default: all of up to 100 documents, else none.
        names: As for `embed`.
        options: Those of `Corpus`, for paths and tables. The rest are as in `plot_map`.
    """
    if clusters is not None and groups is not None:
        raise SettingError("Colour by groups or by clusters, not by both.")
    most = None if labels is None else whole_number("labels", labels, 0, MAX_LABELS)
    method = method_name(method)
    embedder = Method.of(vectors, embedding, seed, threads, default="tf-idf")
    texts = read_documents(documents, embedder.vectors, threads, names=names, **options)
    check_size(len(texts), method)
    find_labels(texts, groups, needed=False)  # so that a wrong column is told before the work
    points = DocumentPoints.of(texts, embedder)
    titles, numbers = points.groups(groups) if clusters is None else points.clusters(clusters)
    colored = [titles[n] for n in numbers] if groups is not None or len(set(numbers)) > 1 else None
    flat = flatten(points.matrix, method, seed=seed, threads=threads)
    if most is None:
        most = len(numbers) if len(numbers) <= _ALL_NAMED else 0
    if not most:
        flat = flat._replace(caption=f"{flat.caption}; names are left out")
    shown = [legible(name, LONGEST, keep_end=True) for name in points.names()]
    axes = new_figure(size=(9.5 if colored else 8, 6.5))[1] if axes is None else axes
    draw_map(axes, flat, shown, colored, most, "documents", titles)
    set_title(axes, title)
    return figure_of(axes)
