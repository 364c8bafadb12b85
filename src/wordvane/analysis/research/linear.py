"""Least squares for vectors, with errors that allow the documents of a unit to be alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import orth
from scipy.special import stdtrit

from wordvane.analysis.intervals import Interval
from wordvane.results.result import with_interval
from wordvane.results.text_table import between

_LEAST = 1e-9


@dataclass(frozen=True)
class Measure:
    """An estimate, and its 95% confidence interval."""

    value: float
    interval: Interval

    def __str__(self) -> str:
        return f"{self.value:.3f} ({between(self.interval, '.3f')})"


def cells(name: str, measure: Measure | None) -> dict[str, float | None]:
    """For a table; empty ones for None."""
    return with_interval(name, measure.value if measure else None, measure and measure.interval)


class Rows(NamedTuple):
    """For each document: its occurrences' mean vector, their number, and its unit."""

    means: np.ndarray
    counts: np.ndarray
    units: np.ndarray

    def only(self, kept: np.ndarray) -> "Rows":
        return Rows(*(part[kept] for part in self))


class Coefficient(NamedTuple):
    """A vector estimate. Its covariance is `errors.T @ errors`, with a row for each of `units`."""

    value: np.ndarray
    errors: np.ndarray
    units: np.ndarray

    def along(self, direction: np.ndarray) -> Measure:
        """Its dot product with a fixed vector, and a 95% interval."""
        return self._interval(self.value @ direction, np.square(self.errors @ direction).sum())

    def squared_norm(self) -> Measure:
        """Less the variances, by which noise alone lengthens a vector (Green et al. 2025)."""
        lengths = np.square(self.errors).sum(axis=1)
        # The variance of a quadratic form is 4 b'Vb + 2 tr(V²). Noise adds tr(V²) to b'Vb.
        square = np.square(self.errors.T @ self.errors).sum() - np.square(lengths).sum()
        variance = 4 * max(np.square(self.errors @ self.value).sum() - square, 0) + 2 * square
        return self._interval(self.value @ self.value - lengths.sum(), variance)

    def _interval(self, value: float, variance: float) -> Measure:
        """By Student's t, with Satterthwaite's degrees of freedom from the units' errors."""
        lengths = np.square(self.errors).sum(axis=1) + _LEAST**2
        freedom = max(lengths.sum() ** 2 / np.square(lengths).sum() - 1, 1)
        half = stdtrit(freedom, 0.975) * np.sqrt(max(variance, 0))
        return Measure(float(value), (float(value - half), float(value + half)))


def combined(terms: Sequence[Coefficient], weights: Sequence[float]) -> Coefficient:
    """A weighted sum, in which the errors of a unit that is in several terms add up."""
    pairs = list(zip(terms, weights, strict=True))
    errors = np.vstack([weight * term.errors for term, weight in pairs])
    value = np.sum([weight * term.value for term, weight in pairs], axis=0)
    return Coefficient(value, *sums_by(np.concatenate([term.units for term in terms]), errors))


def sums_by(keys: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sum of the rows with each key, and those keys in order."""
    order = np.argsort(keys, kind="stable")
    distinct, firsts = np.unique(keys[order], return_index=True)
    return np.add.reduceat(rows[order], firsts), distinct


def mean(rows: Rows) -> Coefficient:
    """Of all the occurrences."""
    return Regression(rows, np.empty((len(rows.counts), 0))).coefficient(np.ones(len(rows.counts)))


class Regression:
    """Of the occurrences' vectors on one variable, given `controls`, which has a row a document.

    Weighting a document's mean by its count gives the fit to the occurrences themselves. The
    controls are projected out once (Frisch, Waugh and Lovell), so a permutation costs little.
    """

    def __init__(self, rows: Rows, controls: np.ndarray) -> None:
        self._units, self._roots = rows.units, np.sqrt(rows.counts)
        weighted = controls * self._roots[:, None]
        self._basis = orth(weighted) if controls.size else weighted
        self._outcomes = self._residuals(rows.means * self._roots[:, None])

    def is_confounded(self, variable: np.ndarray) -> bool:
        """Whether the controls leave nothing of the variable."""
        return bool(np.square(self._residuals(variable * self._roots)).sum() < _LEAST)

    def coefficient(self, variable: np.ndarray) -> Coefficient:
        """With Bell and McCaffrey's (CR2) errors, which hold with few units too."""
        left = self._residuals(variable * self._roots)
        weights = left / (left @ left)
        value = weights @ self._outcomes
        basis = np.column_stack([self._basis, left / np.linalg.norm(left)])
        residuals = self._restored(self._outcomes - np.outer(left, value), basis)
        return Coefficient(value, *sums_by(self._units, weights[:, None] * residuals))

    def score(self, variable: np.ndarray) -> float:
        """The coefficient's squared length, over what the units' noise would give if it were 0."""
        left = self._residuals(variable * self._roots)
        scores = sums_by(self._units, left[:, None] * self._outcomes)[0]
        return float(np.square(scores.sum(axis=0)).sum() / (np.square(scores).sum() + _LEAST))

    def _residuals(self, values: np.ndarray) -> np.ndarray:
        return values - self._basis @ (self._basis.T @ values)

    def _restored(self, residuals: np.ndarray, basis: np.ndarray) -> np.ndarray:
        """Undo the fit's shrinking of each unit's residuals: (I - H) ** -½, H being its hat."""
        restored = residuals * _inverse_root(np.square(basis).sum(axis=1))[:, None]
        order = np.argsort(self._units, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(self._units[order])) + 1):
            if len(rows) > 1:
                axes, lengths, _ = np.linalg.svd(basis[rows], full_matrices=False)
                gains = _inverse_root(lengths**2) - 1
                restored[rows] = residuals[rows] + (axes * gains) @ (axes.T @ residuals[rows])
        return restored


def _inverse_root(leverages: np.ndarray) -> np.ndarray:
    """A leverage of 1 leaves no residual to restore."""
    return np.where(leverages < 1 - _LEAST, np.maximum(1 - leverages, _LEAST) ** -0.5, 0)
