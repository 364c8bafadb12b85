"""95% intervals for accuracies and rank correlations, and for differences between two models."""

import numpy as np

from wordvane.system.parallel import spans

_Z = 1.959964
_RESAMPLES = 2000

Interval = tuple[float, float]


def design_effect(values: np.ndarray, pairs: np.ndarray, sections: np.ndarray) -> float:
    """How many analogy questions it takes to tell as much as one independent question would.

    Questions are built from a few word pairs, and those that share a pair tend to fail together.
    This is the variance of the mean with their covariances counted, over the variance without.
    `pairs` numbers each question's two pairs; `sections`, which are fixed, numbers its section.
    """
    means = np.bincount(sections, values) / np.maximum(np.bincount(sections), 1)
    residuals = values - means[sections]
    by_pair = np.bincount(pairs.ravel(), np.repeat(residuals, 2))
    # Questions made of the same two pairs have been counted under both.
    both = np.unique(pairs.min(axis=1) * len(by_pair) + pairs.max(axis=1), return_inverse=True)[1]
    variance = np.square(by_pair).sum() - np.square(np.bincount(both, residuals)).sum()
    independent = np.square(values - values.mean()).sum()
    return max(1.0, float(variance / independent)) if independent else 1.0


def wilson(share: float, size: float) -> Interval:
    """Wilson's interval for a share of `size` independent trials.

    >>> [round(end, 3) for end in wilson(0.5, 100)]
    [0.404, 0.596]
    """
    shrinkage = _Z**2 / size
    half = _Z * (share * (1 - share) / size + shrinkage / (4 * size)) ** 0.5
    low, high = ((share + shrinkage / 2 + sign * half) / (1 + shrinkage) for sign in (-1, 1))
    return min(max(low, 0.0), share), max(min(high, 1.0), share)


def paired_shares(differences: np.ndarray, effect: float) -> Interval:
    """For the mean of differences that are -1, 0 or 1, with half a question added to each cell.

    The addition (Agresti and Min) keeps a handful of questions from giving an interval of no width.
    """
    size = len(differences) / effect + 2
    net, discordant = differences.sum() / effect, np.count_nonzero(differences) / effect + 1
    half = _Z * (discordant - net**2 / size) ** 0.5 / size
    mean = float(differences.mean())
    low, high = max(float(net / size - half), -1.0), min(float(net / size + half), 1.0)
    return min(low, mean), max(high, mean)


def spearman(x: np.ndarray, y: np.ndarray) -> float:
    """Spearman's rho, with tied values sharing their mean rank; NaN if either side is constant.

    >>> spearman(np.array([1, 2, 3]), np.array([10, 1000, 100]))
    0.5
    """
    return float(_weighted_spearman(x, y, np.ones((1, len(x))))[0]) if len(x) else np.nan


def _weighted_spearman(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Rho for each row of `weights`, which says how often each pair was drawn."""

    def centred_ranks(values: np.ndarray) -> np.ndarray:
        _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
        tied = np.add.reduceat(weights[:, np.argsort(group)], np.cumsum(sizes) - sizes, axis=1)
        return (np.cumsum(tied, axis=1) - tied / 2 - len(values) / 2)[:, group]

    a, b = centred_ranks(x), centred_ranks(y)
    ab, aa, bb = ((weights * u * v).sum(axis=1) for u, v in ((a, b), (a, a), (b, b)))
    with np.errstate(invalid="ignore"):
        return np.clip(ab / np.sqrt(aa * bb), -1, 1)


def fisher(rho: float, size: int) -> Interval:
    """For Spearman's rho, by Fisher's transformation with Bonett and Wright's variance."""
    if size <= 3:
        return -1.0, 1.0
    # A perfect order of a few pairs proves little: take it as one swap of neighbours from perfect.
    bound = 1 - 12 / (size**3 - size)
    centre = np.arctanh(np.clip(rho, -bound, bound).clip(-1 + 1e-15, 1 - 1e-15))
    half = _Z * ((1 + rho**2 / 2) / (size - 3)) ** 0.5
    return min(float(np.tanh(centre - half)), rho), max(float(np.tanh(centre + half)), rho)


def paired_rhos(ratings: np.ndarray, first: np.ndarray, second: np.ndarray) -> Interval:
    """For the first model's rho less the second's, by a seeded bootstrap over the pairs."""
    size, random, drawn = len(ratings), np.random.default_rng(0), []
    if size < 10:  # too few to resample
        return -2.0, 2.0
    for span in spans(_RESAMPLES, 2**18 // size):
        picks = random.integers(size, size=(span.stop - span.start, size))
        weights = np.array([np.bincount(row, minlength=size) for row in picks], np.float64)
        rhos = [_weighted_spearman(ratings, model, weights) for model in (first, second)]
        drawn.append(rhos[0] - rhos[1])
    low, high = np.nanquantile(np.concatenate(drawn), [0.025, 0.975])
    return float(low), float(high)


def central_range(values: np.ndarray) -> tuple[Interval, float]:
    """Two of the values, and the probability that one more draw falls between them.

    That probability is exact for any continuous distribution. It is 95% or a little more from 39
    values up; fewer cannot reach it, and give their least and their greatest.

    >>> central_range(np.arange(19)), central_range(np.arange(79))
    (((0, 18), 0.9), ((1, 77), 0.95))
    """
    ordered, gaps = np.sort(values).tolist(), len(values) + 1
    outside = max(1, gaps // 40)
    return (ordered[outside - 1], ordered[-outside]), (gaps - 2 * outside) / gaps
