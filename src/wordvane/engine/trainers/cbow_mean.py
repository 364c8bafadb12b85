"""CBOW's hidden vector, h[t] = Σ v[c] / (the number of c), over the words c in t's window.

With S[p] the sum of the input vectors before position p, the window's sum is
S[t + right + 1] - S[t - left] - v[t], so its cost does not depend on its width. The sums restart
at each chunk, which keeps them precise, and only the latest are kept, in a ring.
"""

import numpy as np

from wordvane.engine.examples.job import Hidden, Job
from wordvane.engine.losses.hidden_layer import HiddenLayer
from wordvane.engine.runtime.rows import clear_row
from wordvane.engine.runtime.simd import (
    REGISTERS_IN_A_LINE,
    aligned_zeros,
    load,
    next_column,
    prefetch,
    prefetch_to_write,
    row,
    splat,
    store,
)
from wordvane.system.jit import helper

_AHEAD = 8  # positions between a row's prefetch and its use
_MEAN = int(Hidden.MEAN)


def make_ring(job: Job) -> np.ndarray:
    """Room for the running sums that one window spans, and for one more row."""
    return aligned_zeros((1 << (2 * job.window + 1).bit_length()) + 1, job.width)


@helper
def mean_forward(
    layer: HiddenLayer, inputs: np.ndarray, begin: int, end: int, ring: np.ndarray
) -> None:
    """Write the means, or sums, of the positions [begin, end). S[p] is ring[p & mask]."""
    rows, width, mask = row(layer.windows.rows, 0), inputs.shape[1], len(ring) - 2
    left, right = row(layer.windows.left, 0), row(layer.windows.right, 0)
    clear_row(row(ring, begin & mask), width)
    for lead in range(begin, end + layer.window):
        # Past the end the sums are not used, and the first vector is written until it is right.
        t, ahead = max(lead - layer.window, begin), row(inputs, rows[min(lead + _AHEAD, end - 1)])
        word, own = row(inputs, rows[min(lead, end - 1)]), row(inputs, rows[t])
        before, after = row(ring, lead & mask), row(ring, lead + 1 & mask)
        low, high = row(ring, t - left[t] & mask), row(ring, t + right[t] + 1 & mask)
        words = np.float32(left[t] + right[t])
        scale = splat(min(words, np.float32(1)) / max(words * (layer.kind == _MEAN), np.float32(1)))
        j, hidden, later = 0, row(layer.hidden, t), row(layer.hidden, t + _AHEAD)
        while j < width:
            prefetch(ahead, j)
            prefetch_to_write(later, j)
            for _ in range(REGISTERS_IN_A_LINE):
                if j < width:
                    store(after, j, load(before, j) + load(word, j))
                    store(hidden, j, (load(high, j) - load(low, j) - load(own, j)) * scale)
                    j = next_column(j)


@helper
def mean_backward(layer: HiddenLayer, begin: int, end: int, ring: np.ndarray) -> None:
    """Replace each position's error by the sum of the errors of the windows that it is in.

    As in word2vec, a word gets the whole error of a mean, and not its share. ring[p & mask] is
    the change in that sum at position p.
    """
    left, right = row(layer.windows.left, 0), row(layer.windows.right, 0)
    width, mask, total = ring.shape[1], len(ring) - 2, row(ring, len(ring) - 1)
    clear_row(row(ring, 0), ring.size)
    for lead in range(begin, end + layer.window):
        t, at = lead - layer.window, min(lead, end - 1)
        low, high = row(ring, at - left[at] & mask), row(ring, at + right[at] + 1 & mask)
        error, ahead = row(layer.error, at), row(layer.error, at + _AHEAD)
        j, delta, own = 0, row(ring, t & mask), row(layer.error, t)
        while j < width:
            prefetch_to_write(ahead, j)
            for _ in range(REGISTERS_IN_A_LINE):
                if j < width:
                    if lead < end:
                        step = load(error, j)
                        store(low, j, load(low, j) + step)
                        store(high, j, load(high, j) - step)
                    if t >= begin:
                        running = load(total, j) + load(delta, j)
                        store(total, j, running)
                        store(delta, j, splat(0.0))
                        store(own, j, running - load(own, j))
                    j = next_column(j)
