"""The running loss of an epoch, which kernels take on a sample of the examples.

Each block has a row of its own, so the sums do not depend on the threads. A row holds the loss of
the targets and their number, and then the same for noise words where those are sampled apart.
"""

import numpy as np

LOSS, EXAMPLES, NOISE_LOSS, NOISE_EXAMPLES = range(4)


def make_loss_sums(blocks: int) -> np.ndarray:
    return np.zeros((blocks, 16))  # so wide that no two rows share a cache line


def loss_mask(examples: float, sample: int = 100_000) -> int:
    """2^k - 1, such that the batches with `key & mask == 0` hold one to two times the `sample`."""
    return (1 << max(0, int(examples / sample).bit_length() - 1)) - 1


def take_mean_loss(sums: np.ndarray) -> float | None:
    """The mean loss of an example, or None if there was no example. Clears the sums."""
    loss, examples, noise_loss, noise_examples = sums.sum(axis=0)[:4].tolist()
    sums[:] = 0
    return loss / examples + noise_loss / (noise_examples or 1) if examples else None
