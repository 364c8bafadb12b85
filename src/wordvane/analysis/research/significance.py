"""From each word's distance in the real split and in the shuffled ones, to its p and q values."""

from typing import NamedTuple

import numpy as np
from scipy.stats import false_discovery_control

_WORDS_IN_A_BAND = 200
_PRIOR_SHUFFLES = 4  # the weight of a band's variance beside a word's own
_LEAST = 1e-6  # a smaller distance is rounding error


class Significance(NamedTuple):
    """For each word, as in `Change`."""

    score: np.ndarray
    expected: np.ndarray
    p: np.ndarray
    q: np.ndarray


def significance(distances: np.ndarray, counts: np.ndarray) -> Significance:
    """`distances` has a row for the real split, then one for each shuffle, and a column a word.

    A few shuffles give one word only a coarse p-value. So each distance becomes a z-score against
    the same word's other shuffles, and the scores of all words in all shuffles form one null.
    """
    logs, order = np.log(np.maximum(distances, _LEAST)), np.argsort(counts, kind="stable")
    means, deviations = np.empty((2, *logs.shape))
    for band in np.array_split(order, max(1, len(order) // _WORDS_IN_A_BAND)):
        real, shuffled = logs[0, band], logs[1:, band]
        means[0, band], deviations[0, band] = _null_moments(real, shuffled)
        # The real split is kept out of these, or true changes would shrink the null.
        for row, one in enumerate(shuffled, 1):
            others = np.delete(shuffled, row - 1, axis=0)
            means[row, band], deviations[row, band] = _null_moments(one, others)
    scores = (logs - means) / deviations
    null = np.sort(scores[1:], axis=None)
    p = (1 + len(null) - np.searchsorted(null, scores[0])) / (1 + len(null))
    beyond = distances[0] - np.exp(means[0] + deviations[0])
    return Significance(beyond, np.exp(means[0]), p, false_discovery_control(p))


def _null_moments(logs: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and standard deviation that the other splits predict for a band's words.

    Words share their models, so they rise and fall together from one split to the next. Taking off
    the median keeps one unlucky split, or a change of style, from flagging all of them.
    """
    count, means = len(others), others.mean(axis=0)
    expected = means + np.median(logs - means)
    residuals = others - means
    residuals -= np.median(residuals, axis=1, keepdims=True)
    own = np.square(residuals).sum(axis=0)
    prior = _PRIOR_SHUFFLES * own.mean() / (count - 1)
    variances = (own + prior) / (count - 1 + _PRIOR_SHUFFLES) * (1 + 1 / count)
    return expected, np.maximum(np.sqrt(variances), _LEAST)
