"""Maps of documents."""

from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.common.arguments import whole_number
from wordvane.errors import SettingError
from wordvane.report.figures import figure_of, new_figure, set_title
from wordvane.report.flattening import check_size, flatten, method_name
from wordvane.report.maps import MAX_LABELS, cluster_names, draw_map

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ALL_NAMED = 100  # documents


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
    from wordvane.analysis.documents import cluster
    from wordvane.analysis.documents.labels import find_labels, number_labels
    from wordvane.analysis.documents.methods import Method
    from wordvane.analysis.documents.reading import read_documents

    if clusters is not None and groups is not None:
        raise SettingError("Colour by groups or by clusters, not by both.")
    most = None if labels is None else whole_number("labels", labels, 0, MAX_LABELS)
    method = method_name(method)
    embedder = Method.of(vectors, embedding, seed, threads, default="tf-idf")
    texts = read_documents(documents, embedder.vectors, threads, names=names, **options)
    check_size(len(texts), method)
    given = find_labels(texts, groups, needed=False) if clusters is None else None
    typed = groups is None or isinstance(groups, str)
    classes, numbers = number_labels(given.values if given else [None] * len(texts), typed)
    matrix = embedder.encode(texts, "left out").matrix
    drawn = np.flatnonzero(known := matrix.any(axis=1))
    if clusters is not None:
        how: dict[str, Any] = {"method": embedding, "seed": seed, "threads": threads}
        source = embedder.model or embedder.vectors
        found = cluster(source, texts.take(known), clusters, typical=3, **how)
        classes, numbers[drawn] = [*cluster_names(found)], found.labels
    titles = [*classes, "no label"]
    group_names = [titles[number] for number in numbers[drawn]]
    colored = group_names if groups is not None or len(set(group_names)) > 1 else None
    flat = flatten(matrix[drawn], method, seed=seed, threads=threads)
    most = len(drawn) * (len(drawn) <= _ALL_NAMED) if most is None else most
    axes = new_figure(size=(9.5 if colored else 8, 6.5))[1] if axes is None else axes
    draw_map(
        axes, flat, [texts.names[i] for i in drawn.tolist()], colored, most, "documents", classes
    )
    set_title(axes, title)
    return figure_of(axes)
