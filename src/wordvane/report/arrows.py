"""Analogies as arrows. PCA keeps parallel arrows parallel, which t-SNE would not."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from wordvane.common.messages import shown
from wordvane.errors import SettingError
from wordvane.models.model import Model
from wordvane.report.figures import figure_of, new_figure, set_title
from wordvane.report.flattening import Flat, flatten
from wordvane.report.maps import draw_map, key_of, vectors_of
from wordvane.report.style import COLORS, MUTED
from wordvane.vectors import Vectors
from wordvane.vectors.arguments import listed
from wordvane.vectors.keys import Key
from wordvane.vectors.search import unit

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_PAIRS = 1000


def plot_analogies(
    vectors: Vectors | Model,
    pairs: Iterable[tuple[Key, Key]],
    *,
    title: str | None = None,
    axes: "Axes | None" = None,
) -> "Figure":
    """An arrow from the first word of each pair to the second, on the PCA of those words alone.

    A plane chosen for a few words flatters them, so the caption gives the arrows' mean cosine with
    each other in the whole space.

    >>> words = ["man", "king", "woman", "queen"]
    >>> vectors = Vectors(words, [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 1, 1]])
    >>> figure = plot_analogies(vectors, [("man", "woman"), ("king", "queen")])
    """
    vectors, rows = vectors_of(vectors), dict[Key, int]()
    ends = []
    for pair in listed(pairs.items() if isinstance(pairs, dict) else pairs):
        keys = [key_of(vectors, word) for word in listed(pair)]
        if len(keys) != 2 or keys[0] == keys[1]:
            raise SettingError(f"A pair is two different words, not {shown(pair)}.")
        ends.append(tuple(rows.setdefault(key, len(rows)) for key in keys))
    if not 1 <= len(ends) <= MAX_PAIRS:
        raise SettingError(f"Give from 1 to {MAX_PAIRS:,} pairs, not {len(ends):,}.")
    matrix, (tails, heads) = unit(vectors[list(rows)]), np.array(list(dict.fromkeys(ends))).T
    points, caption = flatten(matrix, "pca")
    if len(tails) > 1:
        arrows = unit(matrix[heads] - matrix[tails])
        alike = (arrows @ arrows.T)[np.triu_indices(len(arrows), 1)].mean()
        caption += f"; mean cosine between arrows in {vectors.dim} dimensions: {alike:.2f}"
    axes = new_figure(size=(7, 5))[1] if axes is None else axes
    draw_map(axes, Flat(points, caption), list(rows), None, len(rows), "words")
    axes.collections[-1].set_facecolor([COLORS[row in heads] for row in range(len(rows))])
    style = {"arrowstyle": "-|>", "color": MUTED, "linewidth": 0.8, "shrinkA": 4, "shrinkB": 4}
    for tail, head in zip(points[tails], points[heads], strict=True):
        axes.annotate("", head, tail, arrowprops=style)
    set_title(axes, title)
    return figure_of(axes)
