"""Findings with their uncertainty: stability, change, regression, bias, passages and tuning."""

from typing import TYPE_CHECKING

from wordvane.common.lazy import lazy_names

# Imported on first use, so that measuring bias in a vector file never pays for Numba.
_HOMES = {
    "stability": "bootstrap",
    "drift": "detection",
    "regress": "regression",
    "trajectory": "periods",
    "bias": "leans",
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
    from wordvane.analysis.research.detection import drift as drift
    from wordvane.analysis.research.leans import bias as bias
    from wordvane.analysis.research.passages import contexts as contexts
    from wordvane.analysis.research.periods import trajectory as trajectory
    from wordvane.analysis.research.procrustes import align as align
    from wordvane.analysis.research.regression import regress as regress
    from wordvane.analysis.research.tuning import tune as tune

__getattr__ = lazy_names(__name__, _HOMES)
