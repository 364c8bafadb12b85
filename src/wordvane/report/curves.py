"""Loss curves. Only losses of one objective share a panel, since others cannot be compared."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wordvane.errors import SettingError
from wordvane.models.model import Model
from wordvane.models.naming import distinct_names
from wordvane.report.figures import add_legend, figure_of, new_figure, set_title
from wordvane.report.style import COLORS, MUTED, RULE, legible
from wordvane.vectors import Vectors

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Trained = Model | Vectors

_NO_LOSSES = "Only a model, or what is loaded from its .wv file, has losses to draw."
# A model's loss is another quantity if one of these differs.
_OBJECTIVE = ("loss", "negative", "noise_exponent", "window", "sample", "x_max", "alpha")


class Curve(NamedTuple):
    name: str
    color: str
    losses: Sequence[float]


def facts_of(source: Any) -> dict[str, Any] | None:
    """How a model was made. Vectors know that too, if they were loaded from a model's file."""
    if isinstance(source, Vectors):
        return source.origin.model if source.origin else None
    return source.facts() if isinstance(source, Model) else None


def has_curve(facts: dict[str, Any] | None) -> bool:
    """The models that are solved in one step have no epochs."""
    return bool(facts and facts.get("losses") and "epochs" in facts["settings"])


def plot_losses(
    models: Trained | Iterable[Trained] | Mapping[str, Trained | Sequence[float]],
    *,
    title: str | None = None,
    axes: "Axes | None" = None,
) -> "Figure":
    """The loss at each epoch, of a model, several, or models or lists of numbers by name.

    Each objective has its own panel, and so have held-out losses. With `axes`, all the training
    losses are drawn there together.

    >>> figure = plot_losses({"fast": [3, 2, 1.8], "slow": [3.2, 2.9, 2.5]})
    """
    panels = sort_curves(_by_name(models))
    if axes is not None:
        curves = [curve for key, some in panels.items() if key[0] == "loss" for curve in some]
        draw_curves(axes, curves, "loss")
        set_title(axes, title)
        return figure_of(axes)
    rows = -(-len(panels) // 3)
    columns = -(-len(panels) // rows)
    size = (6, 3.6) if len(panels) == 1 else (3.6 * columns, 3 * rows)
    figure, grid = new_figure(rows, columns, size=size, squeeze=False)
    for panel, (key, curves) in zip(grid.flat, panels.items(), strict=False):
        draw_curves(panel, curves, key[0])
    for spare in grid.flat[len(panels) :]:
        spare.remove()
    if title:
        figure.suptitle(legible(title, 100), x=0.01, ha="left", fontsize=11)
    return figure


def _by_name(models: Any) -> Mapping[str, Any]:
    if not isinstance(models, Mapping):
        several = isinstance(models, Iterable) and not isinstance(models, Vectors)
        models = list(models) if several else [models]
        if len(known := [facts for facts in map(facts_of, models) if facts]) < len(models):
            raise SettingError(_NO_LOSSES)
        names = distinct_names([(facts["name"], facts["settings"]) for facts in known])
        models = dict(zip(names, models, strict=True))
    if not 1 <= len(models) <= len(COLORS):
        raise SettingError(f"Give from 1 to {len(COLORS)} models to draw, not {len(models):,}.")
    return models


def sort_curves(models: Mapping[str, Any]) -> dict[tuple[Any, ...], list[Curve]]:
    """The curves by their quantity's name, and by what else makes them comparable."""
    panels: dict[tuple[Any, ...], list[Curve]] = {}
    for (name, model), color in zip(models.items(), COLORS, strict=False):
        if not (facts := facts_of(model)):
            if isinstance(model, Vectors):
                raise SettingError(_NO_LOSSES)
            losses = np.asarray(model)
            if losses.ndim != 1 or losses.dtype.kind not in "fiu":
                raise SettingError(f"{name} is neither a model nor a list of numbers.")
            panels.setdefault(("loss",), []).append(Curve(name, color, losses.tolist()))
            continue
        if not has_curve(facts):
            raise SettingError(f"{name} is solved in one step, and so has no loss curve.")
        key = ("loss", facts["name"], *map(facts["settings"].get, _OBJECTIVE))
        panels.setdefault(key, []).append(Curve(name, color, facts["losses"]))
        if held_out := facts.get("held_out_losses"):
            key = ("held-out cross-entropy, nats", facts["name"], facts["settings"].get("window"))
            panels.setdefault(key, []).append(Curve(name, color, held_out))
    return panels


def draw_curves(axes: "Axes", curves: Sequence[Curve], quantity: str) -> None:
    lines = [
        axes.plot(
            range(1, len(curve.losses) + 1),
            curve.losses,
            color=curve.color,
            linewidth=1.6,
            marker="o" if len(curve.losses) <= 30 else "",
            markersize=3,
        )[0]
        for curve in curves
    ]
    add_legend(axes, lines, [curve.name for curve in curves], loc="best")
    axes.locator_params("x", integer=True, min_n_ticks=1, nbins=6)
    axes.grid(axis="y", color=RULE)
    axes.set_xlabel("epoch", color=MUTED)
    axes.set_ylabel(quantity, color=MUTED)
