"""Findings with their uncertainty: stability, change of meaning, bias, passages and tuning."""

from typing import TYPE_CHECKING

from wordvane.common.lazy import lazy_names

# Imported on first use, so that measuring bias in a vector file never pays for Numba.
_HOMES = {
    "stability": "bootstrap",
    "drift": "change",
    "align": "procrustes",
    "weat": "association",
    "project": "axis",
    "contexts": "passages",
    "tune": "tuning",
}

__all__ = [*_HOMES]

if TYPE_CHECKING:
    from wordvane.analysis.research.association import weat as weat
    from wordvane.analysis.research.axis import project as project
    from wordvane.analysis.research.bootstrap import stability as stability
    from wordvane.analysis.research.change import drift as drift
    from wordvane.analysis.research.passages import contexts as contexts
    from wordvane.analysis.research.procrustes import align as align
    from wordvane.analysis.research.tuning import tune as tune

__getattr__ = lazy_names(__name__, _HOMES)
