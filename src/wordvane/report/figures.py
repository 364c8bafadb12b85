"""Matplotlib figures in the house style, made without pyplot and saved whole."""

import io
import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from wordvane.errors import OutputError, WordvaneWarning, import_extra
from wordvane.report.style import COLORS, INK, MUTED, RULE, legible
from wordvane.system.files import PathLike, check_output, replacing

import_extra("matplotlib", "plot")

import matplotlib  # noqa: E402
from matplotlib import font_manager, rcsetup, ticker  # noqa: E402
from matplotlib.axes import Axes  # noqa: E402
from matplotlib.backends.backend_agg import FigureCanvasAgg  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.layout_engine import ConstrainedLayoutEngine  # noqa: E402
from matplotlib.text import Text  # noqa: E402

_DPI = 150
# Tried in turn for the letters that Matplotlib's own font lacks.
_FALLBACKS = (
    *("Noto Sans", "Noto Sans CJK JP", "Noto Sans CJK SC", "Noto Sans Devanagari"),
    *("Noto Sans Thai", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI"),
)
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.prop_cycle": rcsetup.cycler(color=COLORS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "font.size": 9,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "text.color": INK,
    "text.usetex": False,
    "xtick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.color": RULE,
    "ytick.labelcolor": MUTED,
}


@cache
def fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in _FALLBACKS if name in installed)]


class Picture(Figure):
    """A figure that shows itself in a notebook, and in which `$x$` is text and not a formula."""

    def draw(self, renderer: Any) -> None:
        # The ticks of a logarithmic axis are Matplotlib's own formulas.
        formulas = {
            text
            for axes in self.axes
            for axis in (axes.xaxis, axes.yaxis)
            if isinstance(axis.get_major_formatter(), ticker.LogFormatter)
            for tick in (*axis.get_major_ticks(), *axis.get_minor_ticks())
            for text in (tick.label1, tick.label2)
        }
        for text in self.findobj(Text):
            text.set_parse_math(text in formulas)
            if text.get_fontfamily() == ["sans-serif"]:
                text.set_fontfamily(fonts())
        engine = self.get_layout_engine()
        if self.canvas.is_saving() and isinstance(engine, ConstrainedLayoutEngine):
            engine.execute(self)  # saving makes this pass for the layout alone, and then another
        else:
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        return render(self, "png", dpi=110)


def new_figure(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] = (7, 4.2), **subplots: Any
) -> tuple[Figure, Any]:
    """A figure of `size` inches and its axes, as `pyplot.subplots` gives them.

    >>> figure, (left, right) = new_figure(1, 2, sharey=True)
    >>> _ = left.set_title("from $5 to $10")
    """
    with matplotlib.rc_context(_STYLE):
        figure = Picture(figsize=size, dpi=_DPI, layout="constrained", facecolor="white")
        FigureCanvasAgg(figure)
        return figure, figure.subplots(rows, columns, **subplots)


def figure_of(axes: Axes) -> Figure:
    """The whole figure, even if the axes stand in a subfigure."""
    return axes.figure.figure


def set_title(axes: Axes, title: str | None) -> None:
    if title:
        axes.set_title(
            legible(title, 100), loc="left", fontsize=11, color=INK, parse_math=False, wrap=True
        )


def add_legend(axes: Axes, handles: Sequence[Any], names: Iterable[object], **place: Any) -> None:
    """Matplotlib would drop a name that begins with an underscore, so the names go in later."""
    legend = axes.legend(handles, ["-"] * len(handles), frameon=False, fontsize=8.5, **place)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=legible(name), color=INK, parse_math=False)


def check_figure(path: PathLike, inputs: Iterable[PathLike] = ()) -> str:
    """Refuse, before any long work, a picture that cannot be written; give its format."""
    format = Path(path).suffix.lower()[1:]
    if format not in ("png", "svg"):
        raise OutputError(f"Cannot write a picture as {path}; end it in .png or .svg.")
    check_output(path, inputs)
    return format


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write a PNG or an SVG, whole or not at all. The same figure gives the same bytes."""
    content = render(figure, check_figure(path))
    with replacing(path) as draft:
        draft.write_bytes(content)


def render(figure: Figure, format: str, dpi: float | None = None) -> bytes:
    """The bytes of a PNG, or of an SVG whose text can be searched and edited."""
    content, metadata = io.BytesIO(), {"Date": None, "Creator": None} if format == "svg" else None
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "wordvane"}),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        figure.savefig(content, format=format, dpi=dpi or "figure", metadata=metadata)
    others = [w for w in caught if "missing from" not in str(w.message)]
    for warning in others:
        warnings.warn(warning.message, stacklevel=3)
    if format == "svg":  # whose viewer may lack our font, and brings its own for other scripts
        return content.getvalue().replace(b"'DejaVu Sans'", b"'DejaVu Sans', Verdana, sans-serif")
    if len(others) < len(caught):
        warnings.warn(
            "No font at hand has some of the letters, which are drawn as boxes; "
            "save the picture as .svg, which leaves them to the viewer's fonts.",
            WordvaneWarning,
            stacklevel=3,
        )
    return content.getvalue()
