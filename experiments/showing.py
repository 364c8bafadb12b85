"""Results as Markdown tables and as curves."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from experiments.lab import Lab, Result, Run

PARTS = ("semantic", "syntactic", "all")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, cells)), "|")
    print(flush=True)


def cell(result: Result) -> str:
    """A score or a difference, times 100, with its interval. A clear difference is bold."""
    paired = "difference" in result
    if result["interval"] is None:
        return "-"
    value, (low, high) = result["difference" if paired else "score"], result["interval"]
    if not paired:
        return f"{100 * value:.1f} ({100 * low:.1f} to {100 * high:.1f})"
    bold = "**" * (low > 0 or high < 0)
    return f"{bold}{100 * value:+.1f}{bold} ({100 * low:+.1f} to {100 * high:+.1f})"


def score_cells(lab: Lab, *runs: Run) -> list[str]:
    analogies = lab.analogies(*runs)
    return [*(cell(analogies[part]) for part in PARTS), cell(lab.pairs(*runs))]


def print_scores(
    lab: Lab, runs: Mapping[str, Run], gaps: Iterable[tuple[str, str]], only: Iterable[str] = ()
) -> None:
    """A row for each run, or `only` for some, and then one for each first run less its second."""
    print_table(
        ["model", "seconds", "semantic", "syntactic", "all analogies", "MEN"],
        [
            *([a, f"{runs[a].seconds:.1f}", *score_cells(lab, runs[a])] for a in only or runs),
            *([f"{a} − {b}", "", *score_cells(lab, runs[a], runs[b])] for a, b in gaps),
        ],
    )


def draw_scores(axes: Any, name: str, places: Sequence[float], scores: Sequence[Result]) -> None:
    """A curve of accuracies, in a band of their intervals."""
    low, high = 100 * np.array([score["interval"] or [None] * 2 for score in scores], float).T
    values = 100 * np.array([score["score"] for score in scores], float)
    (line,) = axes.plot(places, values, "o-", markersize=3, label=name)
    axes.fill_between(places, low, high, color=line.get_color(), alpha=0.12, linewidth=0)
    axes.set_ylabel("analogies right, %")
    axes.legend(frameon=False)


def draw_progress(axes: Any, lab: Lab, runs: Mapping[str, Run]) -> None:
    for name, run in runs.items():
        stages = run.history()
        scores = [lab.analogies(stage)["all"] for stage in stages]
        draw_scores(axes, name, [stage.seconds for stage in stages], scores)
    axes.set(xlabel="seconds", xlim=(0, None), ylim=(0, None))
