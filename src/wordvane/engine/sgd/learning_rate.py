"""The learning rate: its linear decay, and every limit on it.

Sequential SGD scores each example against rows that all earlier examples have moved. Here several
examples are scored against the same stale row, and their steps are added. For a common word that
sum would overshoot, so it is limited. `lr_scale` is always the part of the learning rate that a
row takes.
"""

from typing import NamedTuple

import numpy as np

from wordvane.system.jit import inlined


class LinearDecay(NamedTuple):
    """lr(t) = start - slope · t"""

    start: float
    slope: float

    def at(self, t: float) -> float:
        return self.start - self.slope * t


lr_at = inlined(LinearDecay.at)  # for kernels


def linear_decay(lr: float, epochs: int, steps: int, epoch: int = 0) -> LinearDecay:
    """From `lr` to 0 over `epochs` of `steps` each, with t counted from the start of `epoch`."""
    return LinearDecay(lr * (1 - epoch / epochs), lr / epochs / steps)


# Minibatch SGD clips the sum of a row's steps by `clip_factor`, at these limits.
INPUT_LIMIT = 1.0  # on lr times the row's occurrences
OUTPUT_LIMIT = 0.5  # on the sum of |lr · ∂loss/∂score| over the row's scores
SUBWORD_LIMIT = 4  # on how many of an n-gram's words have moved as far as the curvature allows


@inlined
def clip_factor(total: float, limit: float) -> float:
    """min(1, limit / total)"""
    return limit / max(limit, total)


# Parameters that are no rows of word vectors take a fixed part of the rate.
BIAS_LR_SCALE = 0.1  # a softmax's bias starts nearly right, and shared noise would jolt it
ADAM_LR_SCALE = 0.04  # Adam's steps have about the size of its rate, whatever the gradient is
POSITION_LR_SCALE = 0.1  # and so have those of position weights, which are normalized
# At the full rate, a skip-gram word fits its own examples before its n-grams' other words count.
SUBWORD_SKIPGRAM_LR_SCALE = 0.35


@inlined
def noise_batch_size(lr: float, most: int) -> int:
    """min(most, 0.8 / lr), rounded down to an even number or 1: the examples that share noise.

    A noise row takes the steps of a whole batch at once, and overshoots if their rates sum to more.
    """
    return max(1, 2 * int(min(most, 0.8 / lr) / 2))


@inlined
def noise_group_size(lr: float) -> int:
    """0.25 / lr: the most pairs with one input word that may take their noise steps as one."""
    return int(min(0.25 / lr, 255))


def crowded_input_scale(crowding: np.ndarray, lr: float) -> np.ndarray:
    """min(1, 0.002 / (crowding · lr)), where `crowding` is a row's part of its block's traffic.

    In block SGD, such a row is in one batch many times.
    """
    return np.minimum(1, 0.002 / np.maximum(crowding, 1e-9) / lr)


def crowded_output_scale(crowding: np.ndarray, lr: float, draw: int) -> np.ndarray:
    """As for inputs, with the rate capped at max(0.0003 / crowding, 0.025).

    The cap is lower again for a row that is expected several times in one `draw` of noise words.
    """
    cap = np.maximum(0.0003 / np.maximum(crowding, 1e-9), 0.025) / np.maximum(1, draw * crowding)
    return np.minimum(1, cap / lr)


def common_input_scale(traffic: np.ndarray) -> np.ndarray:
    """min(1, √(1000 / n)), for a skip-gram input that is seen n times in an epoch.

    Its pairs share their noise, and smaller steps average out the variance that this adds.
    """
    return np.sqrt(1000 / np.maximum(traffic, 1000))


def inference_passes(lr: float, negative: int) -> int:
    """⌈lr / 0.025 · max(1, negative / 5)⌉: how many shorter steps stand for one of a document's."""
    return int(np.ceil(lr / 0.025 * max(1, negative / 5)))


# On a GPU a whole minibatch sees the same rows, so a row's rate is capped at these over a bound on
# the curvature of its loss in that minibatch.
GPU_WORD2VEC_LIMIT = 2.0  # over Σ |∂loss/∂score| (1 + |other vector|²)
GPU_GLOVE_BIAS_LIMIT = 0.5  # over Σ f(X)
GPU_GLOVE_VECTOR_LIMIT = 5.0  # over Σ f(X) |other vector|², which sums over all directions
