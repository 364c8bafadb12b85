"""Labels that never cover each other, placed anew whenever the figure is drawn."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wordvane.report.figures import fonts
from wordvane.report.style import INK, MUTED, legible

# isort: split
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform

LONGEST = 30  # characters

_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_NEAR, _FAR = (3.5,), (3.5, 11, 20, 31, 44)  # points between a dot and its label
_PADDING, _DOT = np.array([1.2, 0.3]), 2.2
_TRIES_FOR_A_LABEL = 4


class Labels(Artist):
    """Names for up to `most` points, the earlier ones first.

    If all are wanted, a label that has no room beside its dot stands further off, on a line.
    After drawing, `boxes` has the left, bottom, right and top of each label in `shown`, in pixels.
    """

    zorder = 5

    def __init__(self, points: np.ndarray, names: Sequence[object], most: int, size: float) -> None:
        super().__init__()
        self._points, self._names, self._most, self._size = points, names, most, size
        self.shown: list[int] = []
        self.boxes = np.empty((0, 4))
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        axes: Any = self.axes
        point, frame = renderer.points_to_pixels(1), axes.bbox.extents
        dots, every = axes.transData.transform(self._points), self._most >= len(self._names)
        text = Text(fontsize=self._size, fontfamily=fonts(), color=INK, ha="center", va="center")
        text.set(parse_math=False, usetex=False, figure=axes.figure)
        text.set_transform(IdentityTransform())
        self.shown, self.boxes, lines = [], np.empty((0, 4)), []
        gaps = np.repeat(_FAR if every else _NEAR, len(_SIDES))[:, None] * point
        sides = np.resize(_SIDES, (len(gaps), 2))
        offsets = sides / np.hypot(*sides.T)[:, None] * gaps
        spots = np.hstack([dots - _DOT * point, dots + _DOT * point])
        for i in self._candidates(dots, frame):
            text.set_text(legible(self._names[i], LONGEST))
            half = np.divide(text.get_window_extent(renderer).size, 2) + point * _PADDING
            anchors = dots[i] + offsets
            boxes = np.hstack([anchors + (sides - 1) * half, anchors + (sides + 1) * half])
            free = ((boxes[:, :2] >= frame[:2]) & (boxes[:, 2:] <= frame[2:])).all(axis=1)
            free &= _overlaps(boxes, self.boxes) == 0
            if not free.any():
                continue
            cost = gaps[:, 0] / point
            if every:  # a label that hides another dot, or a line through one, would mislead
                others = np.delete(spots, i, 0)
                spans = np.hstack([np.minimum(dots[i], anchors), np.maximum(dots[i], anchors)])
                cost += 25 * (_overlaps(boxes, others) + _overlaps(spans, others))
            best = np.where(free, cost, np.inf).argmin()
            if best >= len(_SIDES):
                lines.append((dots[i], anchors[best]))
            self.shown.append(i)
            self.boxes = np.vstack([self.boxes, boxes[best]])
            if len(self.shown) == self._most:
                break
        corners = self.boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
        halos = PolyCollection(list(corners), facecolors="white", linewidths=0, alpha=0.65)
        for behind in (LineCollection(lines, colors=MUTED, linewidths=0.4), halos):
            behind.set(figure=axes.figure, transform=IdentityTransform())
            behind.draw(renderer)
        for i, middle in zip(self.shown, corners.mean(axis=1), strict=True):
            text.set_text(legible(self._names[i], LONGEST))
            text.set_position(middle)
            text.draw(renderer)
        if len(self.shown) < len(self._names):
            text.set_text(f"{len(self.shown):,} of {len(self._names):,} are named")
            text.set_position((frame[2], frame[1] - 4 * point))
            text.set(fontsize=8, color=MUTED, ha="right", va="top")
            text.draw(renderer)

    def _candidates(self, dots: np.ndarray, frame: np.ndarray) -> Iterator[int]:
        """The points in view. If only some get a label, they are spread evenly over the map."""
        inside = np.flatnonzero(((dots >= frame[:2]) & (dots <= frame[2:])).all(axis=1))
        if self._most < len(inside):
            side = np.sqrt(np.prod(frame[2:] - frame[:2]) / self._most)
            cells = (dots[inside] // side).astype(np.int64) @ (1, 2**20)
            by_cell = np.argsort(cells, kind="stable")
            rank = np.empty(len(inside), np.int64)
            rank[by_cell] = np.arange(len(inside)) - np.searchsorted(cells[by_cell], cells[by_cell])
            inside = inside[np.argsort(rank, kind="stable")]
        return iter(inside[: _TRIES_FOR_A_LABEL * self._most].tolist())


def _overlaps(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """How many of the others each box meets."""
    (left, bottom, right, top), theirs = boxes.T[:, :, None], others.T
    across = (left < theirs[2]) & (theirs[0] < right)
    return (across & (bottom < theirs[3]) & (theirs[1] < top)).sum(axis=1)
