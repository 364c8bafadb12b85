"""What word2vec makes of counts. Plain NumPy, since predictions need it too."""

import numpy as np


def keep_chances(counts: np.ndarray, sample: float) -> np.ndarray:
    """Each word's chance of surviving subsampling: sqrt(sample / share) + sample / share.

    >>> keep_chances(np.array([96, 4]), 0.06).tolist()
    [0.3125, 1.0]
    """
    if not sample:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / np.maximum(counts, 1)
    return np.minimum(1, np.sqrt(ratio) + ratio)


def noise_chances(counts: np.ndarray, exponent: float) -> np.ndarray:
    """Each word's chance of being drawn as noise. A word that does not occur is never drawn.

    >>> noise_chances(np.array([81, 16, 0]), 0.25).tolist()
    [0.6, 0.4, 0.0]
    """
    weights = np.maximum(counts, 1.0) ** exponent * (counts > 0)
    return weights / weights.sum()
