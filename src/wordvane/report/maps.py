"""Maps of words, or of the rows of any matrix."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.common.arguments import whole_number
from wordvane.errors import SettingError
from wordvane.models.model import Model
from wordvane.report.figures import add_legend, figure_of, new_figure, set_title
from wordvane.report.flattening import Flat, check_size, flatten
from wordvane.report.labels import Labels
from wordvane.report.style import COLORS, MUTED, RULE, legible
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import listed
from wordvane.vectors.keys import Key

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from wordvane.analysis.documents import Clustering

USUAL_WORDS, USUAL_LABELS, MAX_LABELS = 1000, 150, 5000


def vectors_of(source: Vectors | Model) -> Vectors:
    if not isinstance(source, Vectors | Model):
        raise SettingError(f"Expected a model or Vectors (from load), not {type(source).__name__}.")
    vectors = source.vectors if isinstance(source, Model) else source
    vectors.check_numbers()
    return vectors


def key_of(vectors: Vectors, word: Key) -> Key:
    """The key that a typed word stands for, or else the word, which n-grams may yet build."""
    if not vectors[word].any():
        raise vectors.lookup.unknown(word)
    return vectors.words[vectors.get_index(word)] if word in vectors else word


def plot_map(
    vectors: Vectors | Model,
    words: Iterable[Key] | Mapping[Any, Iterable[Key]] | None = None,
    *,
    top_words: int | None = None,
    near: int = 0,
    clusters: int | None = None,
    method: str = "tsne",
    labels: int | None = None,
    title: str | None = None,
    seed: int = 1,
    threads: int | None = None,
    axes: "Axes | None" = None,
) -> "Figure":
    """A map of the commonest words, or of those named.

    Args:
        words: A list, or lists by the name of their group, each group in its own colour.
        top_words: How many of the commonest are drawn (default: 1,000), or searched for `near`.
        near: Add this many neighbours of each word, in that word's colour.
        clusters: Colour by this many clusters of K-means, named by their typical words.
        method: "tsne" keeps neighbours together; "pca" keeps straight lines straight.
        labels: The most that are written. Default: all of `words`, or else 150.
        axes: Draw on these, and not on a new figure.

    >>> vectors = Vectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
    >>> figure = plot_map(vectors, {"pets": ["cat", "dog"], "things": ["car"]}, method="pca")
    """
    vectors, near = vectors_of(vectors), whole_number("near", near, 0, 10_000)
    groups: list[Any] | None = None
    if words is None:
        if near:
            raise SettingError("near adds the neighbours of given words; name some.")
        count = USUAL_WORDS if top_words is None else whole_number("top_words", top_words)
        rows = np.flatnonzero(vectors.norms)[:count]
        names, matrix = [vectors.words[row] for row in rows], vectors.matrix[rows]
    elif top_words is not None and not near:
        raise SettingError("top_words has no effect on named words without near; leave it out.")
    else:
        group_of = _chosen(vectors, words, near, top_words, threads)
        names, matrix = list(group_of), vectors[list(group_of)]
        groups = list(group_of.values()) if near or isinstance(words, Mapping) else None
        labels = min(len(names), MAX_LABELS) if labels is None else labels
    if clusters is not None:
        if groups:
            raise SettingError("Clusters would take the colours of groups or near; choose one.")
        from wordvane.analysis.documents import cluster

        found = cluster(Vectors(names, matrix), k=clusters, typical=3, seed=seed, threads=threads)
        titles = cluster_names(found)
        groups = [titles[number] for number in found.labels]
    how: dict[str, Any] = {"method": method, "seed": seed, "threads": threads}
    return plot_points(
        matrix, names, groups, labels=labels, title=title, axes=axes, noun="words", **how
    )


def cluster_names(found: "Clustering") -> list[str]:
    """Each cluster's typical words, with its number if another has the same."""
    names = [legible(", ".join(map(str, words)), 34) for words in found.typical_words]
    return names if len(set(names)) == len(names) else [f"{i}: {n}" for i, n in enumerate(names)]


def _chosen(
    vectors: Vectors, words: Any, near: int, top_words: int | None, threads: int | None
) -> dict[Key, Any]:
    """Each key to draw, with its group. A neighbour of several words goes to the nearest."""
    if isinstance(words, Mapping):
        given = [(word, name) for name, members in words.items() for word in listed(members)]
    else:
        given = [(word, None) for word in listed(words)]
    group_of: dict[Key, Any] = {}
    for word, name in given:
        key = key_of(vectors, word)
        group_of.setdefault(key, key if name is None else name)
    if near and group_of:
        nearest = vectors.most_similar_many(group_of, near, top_words, threads=threads)
        found = zip(group_of.values(), nearest, strict=True)
        ranked = [(cosine, key, group) for group, answers in found for key, cosine in answers]
        for _, key, group in sorted(ranked, key=lambda entry: -entry[0]):
            group_of.setdefault(key, group)
    return group_of


def plot_points(
    matrix: Any,
    names: Iterable[object] | None = None,
    groups: Iterable[object] | None = None,
    *,
    method: str = "tsne",
    labels: int | None = None,
    title: str | None = None,
    noun: str = "points",
    seed: int = 1,
    threads: int | None = None,
    axes: "Axes | None" = None,
) -> "Figure":
    """A map of any matrix, such as one of documents. Options are as in `plot_map`.

    `names` and `groups` have an entry for each row. Earlier rows are labelled first.

    >>> figure = plot_points([[1, 0], [4, 3], [0, 1]], groups="aab", method="pca")
    """
    size = np.shape(matrix)[0] if hasattr(matrix, "shape") else len(matrix)
    check_size(size, method)
    named, grouped = (None if given is None else list(given) for given in (names, groups))
    for what, given in (("names", named), ("groups", grouped)):
        if given is not None and len(given) != size:
            raise SettingError(f"There are {size:,} rows, but {len(given):,} {what}.")
    if labels and named is None:
        raise SettingError("There are no names to write as labels.")
    most = whole_number("labels", USUAL_LABELS if labels is None else labels, 0, MAX_LABELS)
    flat = flatten(matrix, method, seed=seed, threads=threads)
    if axes is None:
        axes = new_figure(size=(9.5 if grouped else 8, 6.5 if size > 40 else 5))[1]
    draw_map(axes, flat, named, grouped, most, noun)
    set_title(axes, title)
    return figure_of(axes)


def draw_map(
    axes: "Axes",
    flat: Flat,
    names: Sequence[object] | None,
    groups: Sequence[object] | None,
    labels: int,
    noun: str,
    order: Sequence[object] = (),
) -> None:
    """The legend has the groups of `order` first, and then the others as they come."""
    points = flat.points
    colors, legend = _colors(groups, order) if groups else (COLORS[0], {})
    axes.scatter(
        points[:, 0],
        points[:, 1],
        s=np.clip(9000 / len(points) ** 0.85, 2, 24),
        c=colors,
        linewidths=0,
        alpha=0.85,
        rasterized=len(points) > 10_000,
    )
    if names is not None and labels:
        axes.add_artist(Labels(points, names, labels, 9 if len(points) <= 60 else 7.5))
    if legend:
        handles = [axes.scatter([], [], s=30, c=color, linewidths=0) for color in legend.values()]
        add_legend(axes, handles, legend, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0)
    axes.set_aspect("equal", "datalim")
    axes.margins(0.1 if len(points) <= 200 else 0.04)
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=RULE)
    axes.set_xlabel(f"{len(points):,} {noun}; {flat.caption}", loc="left", color=MUTED, size=8)


def _colors(groups: Sequence[object], order: Sequence[object]) -> tuple[list[str], dict[str, str]]:
    """Each point's colour, and the legend. No two named groups share a colour."""
    sizes = Counter(names := [str(group) for group in groups])
    room = len(COLORS) - (len(sizes) > len(COLORS))
    largest = {name for name, _ in sizes.most_common(room)}
    ordered = dict.fromkeys(name for name in (*map(str, order), *sizes) if name in largest)
    legend = dict(zip(ordered, COLORS, strict=False))
    colors = [legend.get(name, RULE) for name in names]
    if len(sizes) > room:
        legend[f"{len(sizes) - room:,} smaller groups"] = RULE
    return colors, legend
