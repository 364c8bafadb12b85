"""Figures for the research tools. Each takes its function's result."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.report.figures import add_legend, new_figure, set_title
from wordvane.report.style import COLORS, MUTED, legible
from wordvane.vectors.keys import Key

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from wordvane.analysis.research.association import Weat
    from wordvane.analysis.research.axis import Projection
    from wordvane.analysis.research.bootstrap import Stability
    from wordvane.analysis.research.change import Drift
    from wordvane.analysis.research.effects import Regression
    from wordvane.analysis.research.leans import Bias
    from wordvane.analysis.research.linear import Measure
    from wordvane.analysis.research.passages import Contexts
    from wordvane.analysis.research.periods import Trajectory
    from wordvane.analysis.research.tuning import Tuning

_MOST_ROWS, _MOST_PANELS, _MOST_WORDS = 60, 12, 6
_BLUE, _ORANGE, _PALE = COLORS[0], COLORS[1], "#aab3bd"
_OVER_A_POINT: dict[str, Any] = {
    "xytext": (0, 7),
    "textcoords": "offset points",
    "ha": "center",
    "size": 8,
    "bbox": {"color": "white", "pad": 1},
}
_ABOVE: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0}


def plot_stability(result: "Stability") -> "Figure":
    """Each neighbour's cosine in every model, and its frequency; then each statistic's values."""
    followed = list(result.neighbors.items())[:_MOST_PANELS]
    statistics = list(result.statistics.items())[:_MOST_PANELS]
    panels = len(followed) + len(statistics)
    rows = -(-panels // 3)
    columns, height = -(-panels // rows), _height(min(result.top, _MOST_ROWS) if followed else 6)
    figure, grid = new_figure(rows, columns, size=(4.4 * columns, height * rows), squeeze=False)
    for axes, (word, neighbors) in zip(grid.flat, followed, strict=False):
        shown = neighbors[:_MOST_ROWS]
        _name_rows(axes, [f"{legible(near.word, 24)}  {near.frequency:.0%}" for near in shown])
        for row, near in enumerate(shown):
            values = near.cosine.values
            axes.plot(near.cosine.interval, [row, row], color=_PALE, linewidth=1)
            axes.plot(values, [row] * len(values), "|", color=_PALE, markersize=5)
            axes.plot(near.cosine.median, row, "o", color=_BLUE, markersize=5)
        set_title(axes, f"Among the {result.top} nearest to {legible(word, 24)}")
        axes.set_xlabel(f"cosine in each of {result.runs} models, and the median")
    for axes, (name, value) in zip(grid.flat[len(followed) :], statistics, strict=False):
        axes.axvspan(*value.interval, color=_BLUE, alpha=0.1, linewidth=0)
        axes.hist(value.values, bins="sqrt", color=_BLUE, rwidth=0.9)
        axes.locator_params("y", integer=True)
        axes.set(xlabel=f"value, and the {value.level:.0%} range", ylabel="models")
        set_title(axes, name)
    for spare in grid.flat[panels:]:
        spare.remove()
    return figure


def plot_drift(result: "Drift", words: Iterable[Key] | None = None) -> "Figure":
    """The distances of `words`, by default 25 of those listed; and of all words by count."""
    shown = result.listed[:25] if words is None else [result[word] for word in words][:_MOST_ROWS]
    alone = len(shown) == len(result.words)  # as when they were named in advance
    size = (5.5, _height(len(shown))) if alone else (8.4, _height(max(len(shown), 12)))
    figure, grid = new_figure(1, 1 if alone else 2, size=size, squeeze=False)
    left, right = grid[0, 0], grid[0, -1]
    _name_rows(left, [one.word for one in shown])
    rows, expected = range(len(shown)), [one.expected for one in shown]
    distances = [one.distance for one in shown]
    left.hlines(rows, expected, distances, color=_PALE, linewidth=1)
    left.plot(expected, rows, "|", color=MUTED, markersize=7)
    colors = [_ORANGE if one.changed else _PALE for one in shown]
    left.scatter(distances, rows, 25, colors, zorder=3)
    left.set(xlabel="cosine distance, from the expected to the found", xlim=(0, None))
    first, *between, last = (legible(name, 16) for name in result.vectors)
    groups = f"Across {len(result.vectors)} groups" if between else f"{first} against {last}"
    set_title(left, groups + "; orange changed" * alone)
    if alone:
        return figure

    handles, names = [], []
    for changed, color, name in ((False, _PALE, "others"), (True, _ORANGE, "changed")):
        some = [one for one in result.words if one.changed == changed]
        points = [min(one.counts.values()) for one in some], [one.distance for one in some]
        handles.append(right.scatter(*points, 5, color, linewidths=0, rasterized=True))
        names.append(f"{name}: {len(some):,}")
    add_legend(right, handles[::-1], names[::-1], loc="upper right", markerscale=2.5)
    right.set(xscale="log", xlabel="count in the group with fewest", ylabel="cosine distance")
    right.set_ylim(0, 1.15 * right.get_ylim()[1])
    set_title(right, f"At a false discovery rate of {100 * result.fdr:g}%")
    return figure


def plot_regression(result: "Regression") -> "Figure":
    """Each effect with its interval and p-value, beside the words that tell its groups apart."""
    effects = result.effects[: _MOST_ROWS // 3]
    profiles = {(one.word, one.group): one for one in result.profiles}
    size = (8.4, 1.1 + 0.6 * max(len(effects), 1.5))
    figure, (left, right) = new_figure(1, 2, size=size, sharey=True, width_ratios=[2, 3])
    _name_rows(left, [""] * len(effects))
    names = [f"{legible(one.word, 24)}\n{legible(one.group, 24)}" for one in effects]
    left.set_yticks(range(len(effects)), names)
    left.axvline(0, color=MUTED, linewidth=0.8)
    for row, one in enumerate(effects):
        left.plot(one.interval, [row, row], color=_BLUE, linewidth=1)
        left.plot(one.distance, row, "o", color=_BLUE, markersize=5)
        left.annotate(f"p = {one.p_value:.2g}", (one.distance, row), color=MUTED, **_OVER_A_POINT)
        for shift, group in ((-0.17, one.group), (0.17, one.reference)):
            words = profiles[one.word, group].distinctive
            _write(right, row + shift, f"{legible(group, 20)}: {_joined(words[:4])}")
    left.locator_params("x", nbins=4)
    left.set_xlabel(f"squared distance; 95% by {legible(result.sample_by or 'document', 20)}")
    set_title(left, f"Against {legible(effects[0].reference, 24)}")
    set_title(right, "Distinctive words")
    right.set_axis_off()
    return figure


def plot_trajectory(result: "Trajectory") -> "Figure":
    """For each word, down the periods: its distance, its similarities and its nearest words."""
    words, periods = result.words[:_MOST_WORDS], len(result.points) // len(result.words)
    anchors = result.anchors[: len(COLORS)]
    ratios = [2, 3, 3] if anchors else [3, 3]
    size = (9 if anchors else 7, (0.4 + _height(1.2 * min(periods, _MOST_ROWS))) * len(words))
    figure, grid = new_figure(
        len(words), len(ratios), size=size, squeeze=False, width_ratios=ratios
    )
    unit = legible(result.sample_by or "document", 20)
    for word, panels in zip(words, grid, strict=True):
        points = [point for point in result.points if point.word == word]
        for axes in panels:
            _name_rows(axes, [point.period if axes is panels[0] else "" for point in points])
        _intervals(panels[0], [[point.distance for point in points]], "-", [MUTED])
        panels[0].set_xlabel(f"squared distance from the first\n(95% intervals, by {unit})")
        set_title(panels[0], legible(word, 24))
        if anchors:
            series = [[point.similarities.get(anchor) for point in points] for anchor in anchors]
            handles = _intervals(panels[1], series, "-")
            add_legend(panels[1], handles, anchors, ncols=3, **_ABOVE)
            panels[1].set_xlabel("mean cosine with the anchor")
        for row in range(0, periods, -(-periods // _MOST_ROWS)):
            _write(panels[-1], row, _joined(points[row].nearest[:3]) or "(too rare)")
        set_title(panels[-1], "Nearest words")
        panels[-1].set_axis_off()
    return figure


def plot_bias(result: "Bias") -> "Figure":
    """Each word's score in each group, and its difference from the first group's."""
    leans = {(lean.word, lean.group): lean for lean in result.leans}
    words, groups = (list(dict.fromkeys(names)) for names in zip(*leans, strict=True))
    words, groups = words[-_MOST_ROWS // 2 :], groups[: len(COLORS)]
    size = (8.4, 0.5 + _height(min(len(words) * (1 + len(groups) / 2), _MOST_ROWS)))
    figure, (left, right) = new_figure(1, 2, size=size, sharey=True)
    for axes, field in ((right, "difference"), (left, "score")):
        _name_rows(axes, words)
        axes.axvline(0, color=MUTED, linewidth=0.8)
        series = [[getattr(leans[word, group], field) for word in words] for group in groups]
        handles = _intervals(axes, series, "")
    add_legend(left, handles, groups, ncols=3, **_ABOVE)
    first, second = (legible(_joined(end[:2]), 20) for end in (result.negative, result.positive))
    left.set_xlabel(f"← {first}      score      {second} →")
    right.set_xlabel(f"difference from {legible(groups[0], 24)}")
    set_title(right, f"95% intervals, by {legible(result.sample_by or 'document', 20)}")
    return figure


def plot_weat(result: "Weat") -> "Figure":
    """Each target word's lean, and the mean of each set."""
    leans = [(lean, word, name) for name in "xy" for word, lean in result.leans[name].items()]
    leans.sort(key=lambda row: -row[0])
    figure, axes = new_figure(size=(5.5, _height(min(len(leans), _MOST_ROWS))))
    _name_rows(axes, [word for _, word, _ in leans])
    handles = []
    for name, color in (("x", _BLUE), ("y", _ORANGE)):
        mine = np.array([(lean, row) for row, (lean, _, side) in enumerate(leans) if side == name])
        handles.append(axes.scatter(*mine.T, 25, color, zorder=3))
        axes.axvline(mine[:, 0].mean(), color=color, linewidth=1, linestyle=":")
    add_legend(axes, handles, ["X", "Y"], loc="lower right")
    axes.set_xlabel("mean cosine with A, less that with B")
    set_title(axes, result.headline().capitalize())
    return figure


def plot_projection(result: "Projection") -> "Figure":
    """Each word's place on the axis, with its interval."""
    places = result.words[::-1]
    figure, axes = new_figure(size=(5.5, _height(min(len(places), _MOST_ROWS))))
    _name_rows(axes, [place.word for place in places])
    axes.axvline(0, color=MUTED, linewidth=0.8)
    ends = [place.interval or (place.score, place.score) for place in places]
    axes.hlines(range(len(places)), *np.reshape(ends, (-1, 2)).T, color=_PALE, linewidth=1)
    axes.scatter([place.score for place in places], range(len(places)), 25, _BLUE, zorder=3)
    first, second = (", ".join(map(str, side[:3])) for side in zip(*result.pairs, strict=True))
    axes.set_xlabel(f"← {legible(first, 28)}        cosine        {legible(second, 28)} →")
    if any(place.interval for place in places):
        set_title(axes, "With 95% intervals for the choice of pairs")
    return figure


def plot_contexts(result: "Contexts") -> "Figure":
    """How thickly the word occurs in each group, or from the first document to the last."""
    sizes = np.array([stretch.tokens for stretch in result.stretches])
    counts = np.array([stretch.occurrences for stretch in result.stretches])
    rates = 10_000 * counts / np.maximum(sizes, 1)
    if result.by:
        figure, axes = new_figure(size=(5.5, _height(min(len(rates), _MOST_ROWS))))
        axes.barh(range(len(rates)), rates, color=_BLUE)
        _name_rows(axes, [stretch.document for stretch in result.stretches])
        axes.set(xlabel="in 10,000 words", ylabel=legible(result.by))
    else:
        figure, axes = new_figure(size=(7, 3.4))
        axes.stairs(rates, np.append(0, 100 * sizes.cumsum() / sizes.sum()), fill=True, color=_BLUE)
        axes.set(xlim=(0, 100), xlabel="per cent of the way through the corpus")
        axes.set_ylabel("in 10,000 words")
    set_title(axes, f"Found {result.headline()}")
    return figure


def plot_tuning(result: "Tuning") -> "Figure":
    """Each trial's score in the search, and the winner's on the cases that were kept back."""
    figure, (left, right) = new_figure(1, 2, size=(7, 3.6), sharey=True, width_ratios=[3, 1])
    scores = np.array([trial.score for trial in result.trials], float)
    kinds, numbers = np.array([t.settings.name for t in result.trials]), np.arange(len(scores)) + 1
    names = list(dict.fromkeys(kinds.tolist()))
    left.step(numbers, np.fmax.accumulate(scores), where="post", color=_PALE, linewidth=1)
    handles = [left.scatter(numbers[kinds == name], scores[kinds == name], 20) for name in names]
    add_legend(left, handles, names, loc="best")
    left.locator_params("x", integer=True, min_n_ticks=1)
    left.set(xlabel="trial", ylabel=legible(result.measure, 50))
    set_title(left, "In the search")
    held = result.held_out
    right.vlines(1, *held.interval, color=_PALE, linewidth=1)
    right.scatter([0, 1], [held.default_score, held.score], 25, MUTED, zorder=3)
    right.set_xticks([0, 1], ["start", "winner"])
    right.set_xlim(-0.5, 1.5)
    set_title(right, "Unseen")
    return figure


def _intervals(
    axes: "Axes",
    series: Sequence[Sequence["Measure | None"]],
    line: str,
    colors: Sequence[str] = COLORS,
) -> list[Any]:
    """Each series down the rows, a little apart from the others; None leaves a gap."""
    handles, step = [], min(0.25, 0.7 / len(series))
    for number, (measures, color) in enumerate(zip(series, colors, strict=False)):
        rows = np.arange(len(measures)) + step * (number - (len(series) - 1) / 2)
        cells = [(one.value, *one.interval) if one else (np.nan,) * 3 for one in measures]
        values, lows, highs = np.transpose(cells)
        axes.hlines(rows, lows, highs, color=color, linewidth=1, alpha=0.6)
        handles += axes.plot(values, rows, f"o{line}", color=color, markersize=4, linewidth=1)
    axes.locator_params("x", nbins=4)
    return handles


def _write(axes: "Axes", row: float, text: str) -> None:
    axes.text(0, row, legible(text, 64), va="center", transform=axes.get_yaxis_transform())


def _joined(words: Iterable[Key]) -> str:
    return ", ".join(map(str, words))


def _height(rows: float) -> float:
    return 1.1 + 0.19 * max(rows, 5)


def _name_rows(axes: "Axes", names: Sequence[object]) -> None:
    """From the top down. Where there are too many to read, only some are named."""
    rows = range(0, len(names), max(1, -(-len(names) // _MOST_ROWS)))
    axes.set_yticks(rows, [legible(names[row], 32) for row in rows])
    axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
