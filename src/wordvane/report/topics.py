"""Figures for `topics`, `choose_topics` and `concepts`. Each takes that function's result."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from wordvane.report.figures import new_figure, set_title
from wordvane.report.style import COLORS, legible

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from wordvane.analysis.concepts import Concept
    from wordvane.analysis.prevalence import Prevalence
    from wordvane.analysis.topics import TopicChoice, Topics

_MOST_ROWS, _MOST_PANELS, _MOST_NAMES = 40, 24, 12
_BARS = "with 95% confidence intervals"


def plot_topics(result: "Topics") -> "Figure":
    """The largest topics' shares of the text, or with groups, a panel for each one's prevalence."""
    grouped = bool(result.topics[0].prevalence)
    topics = result.topics[: _MOST_PANELS if grouped else _MOST_ROWS]
    names = [
        f"{t.number}: {', '.join(map(str, t.frequent[: 3 if grouped else 6]))}" for t in topics
    ]
    part = "" if topics == result.topics else f" (the {len(topics)} largest topics)"
    if not grouped:
        return _bars(names, [100 * topic.share for topic in topics], f"% of the text{part}")
    rows = -(-len(topics) // 4)
    columns = -(-len(topics) // rows)
    size = max(2.8 * columns, 5), 1.7 * rows + 1.3
    figure, grid = new_figure(rows, columns, size=size, squeeze=False, sharey=True)
    for number, (axes, topic) in enumerate(zip(grid.flat, topics, strict=False)):
        _draw_groups(axes, topic.prevalence, 100)
        axes.set_title(legible(names[number], 34), loc="left", fontsize=9)
        axes.tick_params(labelbottom=number >= len(topics) - columns)
    for axes in grid.flat[len(topics) :]:
        axes.remove()
    figure.supxlabel(f"Mean % of a document, {_BARS}{part}", fontsize=9)
    return figure


def plot_topic_choice(result: "TopicChoice") -> "Figure":
    """Coherence and held-out likelihood by the number of topics."""
    figure, panels = new_figure(1, 2, size=(8, 3.2))
    scores = {"Coherence (NPMI)": result.npmi, "Held-out log-likelihood": result.log_likelihood}
    for axes, (title, values) in zip(panels, scores.items(), strict=True):
        axes.semilogx(result.dims, values, "o-")
        axes.set_xticks(result.dims, map(str, result.dims))
        axes.minorticks_off()
        axes.set_xlabel("topics")
        set_title(axes, title)
    return figure


def plot_concept(result: "Concept") -> "Figure":
    """The groups' scores; without groups the top documents'; without those the words' weights."""
    if result.prevalence:
        figure, axes = new_figure()
        _draw_groups(axes, result.prevalence, 1)
        axes.set_ylabel(f"mean per 1,000 tokens,\n{_BARS}")
    elif result.names:
        best = np.argsort(-result.scores, kind="stable")[:_MOST_ROWS]
        figure = _bars([result.names[i] for i in best], result.scores[best], "per 1,000 tokens")
    else:
        words, _, weights = zip(*result.dictionary[:_MOST_ROWS], strict=True)
        figure = _bars(words, weights, "weight")
    set_title(figure.axes[0], result.headline())
    return figure


def _bars(names: Sequence[object], values: Any, label: str) -> "Figure":
    figure, axes = new_figure(size=(8, 1 + 0.22 * len(names)))
    axes.barh(range(len(names)), values, tick_label=[legible(name, 70) for name in names])
    axes.set(xlabel=label, ylim=(len(names) - 0.4, -0.6))
    return figure


def _draw_groups(axes: "Axes", groups: list["Prevalence"], scale: float) -> None:
    """Whole numbers, such as years, stand on their own scale; other groups in a row."""
    places: Any = [one.group for one in groups]
    if len(groups) <= _MOST_NAMES or not all(isinstance(place, int) for place in places):
        places, step = range(len(groups)), -(-len(groups) // _MOST_NAMES)
        names = [legible(one.group, 22) for one in groups[::step]]
        axes.set_xticks(places[::step], names, rotation=45, ha="right", rotation_mode="anchor")
    lows, highs = scale * np.array([one.interval or (np.nan, np.nan) for one in groups]).T
    axes.vlines(places, lows, highs, color=COLORS[0], alpha=0.4)
    means = [scale * one.mean for one in groups]
    axes.plot(places, means, "o", markersize=4 if len(groups) < _MOST_ROWS else 1.5)
    axes.grid(axis="y")
