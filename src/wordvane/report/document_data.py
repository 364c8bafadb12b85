"""What a page's script needs for its map of documents. Their vectors stay out of the page."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from wordvane.analysis.documents.bags import Bags
from wordvane.analysis.documents.labels import find_labels
from wordvane.analysis.documents.methods import Method
from wordvane.analysis.documents.tokenized import Documents
from wordvane.errors import SettingError
from wordvane.report.documents import DocumentPoints
from wordvane.report.flattening import check_size, flatten, nearest_others
from wordvane.report.map_data import MAX_MAPPED, MapOptions, centred, coordinates, usual_clusters
from wordvane.report.style import COLORS, legible
from wordvane.vectors import Vectors

_NEAREST, _TELLING = 10, 8


def document_data(
    texts: Documents, embedder: Method, groups: Any, opening_words: int, options: MapOptions
) -> dict[str, Any]:
    """`groups` is a column's name, a list with an entry for each document, or those by title."""
    if len(texts) > MAX_MAPPED:
        raise SettingError(
            f"A page maps up to {MAX_MAPPED:,} documents, not {len(texts):,}; "
            "choose some with --where, or make them larger with --document."
        )
    check_size(len(texts), options.method)
    points = DocumentPoints.of(texts, embedder)
    colorings = {title: points.groups(given) for title, given in _asked(texts, groups).items()}
    drawn, matrix = texts.take(points.known), points.matrix
    classes = len(set(next(iter(colorings.values())).numbers)) if colorings else 0
    k = options.clusters or usual_clusters(matrix, classes if 2 <= classes <= len(COLORS) else None)
    colorings["K-means cluster"] = points.clusters(k)
    flat = flatten(matrix, options.method, seed=options.seed, threads=options.threads)
    rows, cosines = nearest_others(matrix, min(_NEAREST, len(matrix) - 1), options.threads)
    return {
        "names": [legible(name, 200, keep_end=True) for name in points.names()],
        "points": coordinates(centred(flat.points)),
        "caption": f"{flat.caption}; embedded by {embedder.name}",
        "leftOut": len(texts) - len(drawn),
        "colorings": [
            {
                "title": legible(title),
                "groups": [legible(name, 80) for name in names],
                "numbers": numbers,
            }
            for title, (names, numbers) in colorings.items()
        ],
        "nearest": rows.tolist(),
        "thousandths": np.rint(cosines * 1000).astype(int).tolist(),
        "telling": _telling_words(drawn, embedder.vectors, options.threads),
        "openings": _openings(drawn, opening_words) if opening_words else None,
    }


def _asked(texts: Documents, groups: Any) -> Mapping[str, Any]:
    """A column may name people, so none but that of the classes is included unasked."""
    if isinstance(groups, Mapping):
        return groups
    if groups is not None:
        return {groups if isinstance(groups, str) else "group": groups}
    found = find_labels(texts, None, needed=False)
    return {found.column or "class": None} if found and len(set(found.values)) > 1 else {}


def _telling_words(texts: Documents, vectors: Vectors, threads: int) -> list[list[str]]:
    """Each document's words of the highest tf-idf, among those that have a vector."""
    bags = Bags.fit(texts, "tf-idf")
    weights, words = bags.encode(texts, threads).matrix, list(bags.columns)
    known = np.array([word in vectors for word in words])
    labels, telling = [legible(word) for word in words], []
    for start, end in pairwise(weights.indptr.tolist()):
        ranked = weights.indices[start:end][np.argsort(-weights.data[start:end], kind="stable")]
        telling.append([labels[i] for i in ranked[known[ranked]][:_TELLING]])
    return telling


def _openings(texts: Documents, count: int) -> list[str]:
    openings = []
    for start, end in pairwise(texts.bounds.tolist()):
        words = [legible(texts.words[i]) for i in texts.ids[start:end][:count].tolist()]
        openings.append(" ".join(words) + " …" * (end - start > count))
    return openings
