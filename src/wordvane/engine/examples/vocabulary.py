"""What word2vec makes of word counts: subsampling and the noise distribution."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordvane.engine.examples.blocks import Blocks, make_blocks


def keep_probs(counts: np.ndarray, sample: float) -> np.ndarray:
    """Each word's probability of surviving subsampling: sqrt(sample / share) + sample / share.

    >>> keep_probs(np.array([96, 4]), 0.06).tolist()
    [0.3125, 1.0]
    """
    if not sample:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / np.maximum(counts, 1)
    return np.minimum(1, np.sqrt(ratio) + ratio)


def noise_probs(counts: np.ndarray, exponent: float) -> np.ndarray:
    """Each word's probability of being drawn as noise. A word that does not occur is never drawn.

    >>> noise_probs(np.array([81, 16, 0]), 0.25).tolist()
    [0.6, 0.4, 0.0]
    """
    weights = np.maximum(counts, 1.0) ** exponent * (counts > 0)
    return weights / weights.sum()


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The words of a run, by their ids."""

    counts: np.ndarray
    sample: float
    noise_exponent: float

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def keep_probs(self) -> np.ndarray:
        return keep_probs(self.counts, self.sample)

    @cached_property
    def traffic(self) -> np.ndarray:
        """How often each word is expected in an epoch, after subsampling."""
        return self.counts * self.keep_probs

    @cached_property
    def noise_probs(self) -> np.ndarray:
        return noise_probs(self.counts, self.noise_exponent)

    @cached_property
    def blocks(self) -> Blocks:
        return make_blocks(self.traffic)
