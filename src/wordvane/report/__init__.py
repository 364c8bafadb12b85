"""Figures, and pages to send to a colleague. They need the `plot` extra."""

from typing import TYPE_CHECKING

from wordvane.common.lazy import lazy_names

# Names are imported on first use, so that a command's help never pays for Matplotlib.
_HOMES = {
    "COLORS": "style",
    "legible": "style",
    "check_figure": "figures",
    "new_figure": "figures",
    "save_figure": "figures",
    "flatten": "flattening",
    "plot_map": "maps",
    "plot_points": "maps",
    "plot_losses": "curves",
    "plot_analogies": "arrows",
    "plot_documents": "documents",
    "plot_topics": "topics",
    "plot_topic_choice": "topics",
    "plot_concept": "topics",
    "write_report": "page",
}

__all__ = [*_HOMES]

if TYPE_CHECKING:
    from wordvane.report.arrows import plot_analogies as plot_analogies
    from wordvane.report.curves import plot_losses as plot_losses
    from wordvane.report.documents import plot_documents as plot_documents
    from wordvane.report.figures import check_figure as check_figure
    from wordvane.report.figures import new_figure as new_figure
    from wordvane.report.figures import save_figure as save_figure
    from wordvane.report.flattening import flatten as flatten
    from wordvane.report.maps import plot_map as plot_map
    from wordvane.report.maps import plot_points as plot_points
    from wordvane.report.page import write_report as write_report
    from wordvane.report.style import COLORS as COLORS
    from wordvane.report.style import legible as legible
    from wordvane.report.topics import plot_concept as plot_concept
    from wordvane.report.topics import plot_topic_choice as plot_topic_choice
    from wordvane.report.topics import plot_topics as plot_topics

__getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
