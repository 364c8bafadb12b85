"""From scores on held-out documents to probabilities, and from probabilities to labels."""

from itertools import product
from typing import NamedTuple

import numpy as np

_USUAL_SLOPE = 3.0
_CLASS_PENALTY = 200.0  # a class is treated as the others until many documents speak against it


class Calibration(NamedTuple):
    """The logits are `slopes · (scores + offsets)`. `loss` is their mean cross-entropy."""

    slopes: np.ndarray
    offsets: np.ndarray
    loss: float


class Thresholds(NamedTuple):
    """For several labels to a document: the probability that each class must reach."""

    values: np.ndarray
    at_least_one: bool  # whether the likeliest class is a label in any case


def to_probabilities(logits: np.ndarray, multilabel: bool) -> np.ndarray:
    """A sigmoid for each class if a document may have several, and otherwise a softmax."""
    if multilabel:
        return 1 / (1 + np.exp(-logits.clip(-80, 80)))
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def decide(probabilities: np.ndarray, thresholds: Thresholds | None) -> np.ndarray:
    """Whether each document has each class."""
    likeliest = np.arange(probabilities.shape[1]) == probabilities.argmax(axis=1)[:, None]
    if thresholds is None:
        return likeliest
    return (probabilities >= thresholds.values) | (likeliest & thresholds.at_least_one)


def f1_scores(targets: np.ndarray, decided: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Each class's F1, then micro F1, then macro F1 over the classes that either side has."""
    right, support = (targets & decided).sum(axis=0), targets.sum(axis=0) + decided.sum(axis=0)
    each = 2 * right / np.maximum(support, 1)
    micro = 2 * right.sum() / max(support.sum(), 1)
    return each, float(micro), float(each.sum() / max(np.count_nonzero(support), 1))


def calibrate(
    scores: np.ndarray, targets: np.ndarray, weights: np.ndarray, multilabel: bool
) -> Calibration:
    """Platt scaling, with priors that keep it finite on few or perfectly separated documents."""
    from scipy.optimize import minimize

    total, classes = max(weights.sum(), 1), scores.shape[1]
    # The parameters: the log of a factor on all slopes, each class's own, and the offsets.
    penalties = np.append(1, np.full(2 * classes, _CLASS_PENALTY))

    def unpacked(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own, offsets = parameters[1:].reshape(2, classes)
        return _USUAL_SLOPE * np.exp(parameters[0] + own), offsets

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        slopes, offsets = unpacked(parameters)
        logits = slopes * (scores + offsets)
        found = to_probabilities(logits, multilabel)
        of_truth = np.where(targets, found, 1 - found) if multilabel else found[targets][:, None]
        loss = -(np.log(of_truth + 1e-15).sum(axis=1) * weights).sum()
        errors = (found - targets) * weights[:, None]
        by_slope = (errors * logits).sum(axis=0)
        gradient = np.hstack([by_slope.sum(), by_slope, slopes * errors.sum(axis=0)])
        loss += (penalties * parameters**2).sum() / 2
        return loss / total, (gradient + penalties * parameters) / total

    own_slope = (-1, 1) if multilabel else (0, 0)  # a softmax has one temperature
    bounds = [(-4, 4)] + [own_slope] * classes + [(-1, 1)] * classes
    best = minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, bounds=bounds, tol=1e-5)
    return Calibration(*unpacked(best.x), float(best.fun))


def choose_thresholds(found: np.ndarray, targets: np.ndarray, at_least_one: bool) -> Thresholds:
    """Those with the best sum of micro and macro F1, and of equals the nearest to one half.

    For calibrated probabilities, a class's best threshold is half its F1 (Lipton et al. 2014).
    That is noisy for a rare class, so it is blended with a threshold that all classes share.
    """
    f1 = f1_scores(targets, found >= 0.25)[0]
    own = np.where(f1 > 0, np.maximum(f1 / 2, 0.05), 0.25)
    blends = product((0, 0.3, 0.6), (0.5, 0.45, 0.4, 0.35, 0.3, 0.25, 0.2, 0.15))
    candidates = [
        Thresholds(mix * own + (1 - mix) * shared, at_least_one) for mix, shared in blends
    ]
    return max(candidates, key=lambda one: sum(f1_scores(targets, decide(found, one))[1:]))
