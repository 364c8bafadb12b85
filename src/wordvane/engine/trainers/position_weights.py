"""CBOW with position weights (Mikolov et al. 2018): h[t] = the mean of d[p] ⊙ v[t + p].

d[p] is a learned vector for each place p in the window, which lets some dimensions attend to the
next word and others to the topic.
"""

import math

import numpy as np

from wordvane.engine.examples.windows import position_slot
from wordvane.engine.losses.hidden_layer import HiddenLayer
from wordvane.engine.runtime.rows import add_row, clear_row, prefetch_row
from wordvane.engine.runtime.simd import fma, load, next_column, row, shift, splat, store
from wordvane.system.jit import helper

_AHEAD = 8  # positions between a row's prefetch and its use


@helper
def weighted_forward(
    layer: HiddenLayer, inputs: np.ndarray, weights: np.ndarray, begin: int, end: int
) -> None:
    """Write the hidden vectors of the positions [begin, end)."""
    rows, left, right = (
        row(layer.windows.rows, 0),
        row(layer.windows.left, 0),
        row(layer.windows.right, 0),
    )
    window, width = layer.window, layer.width
    for t in range(begin, end):
        prefetch_row(row(inputs, rows[min(t + window + _AHEAD, end - 1)]), width)
        before, after = np.int64(left[t]), np.int64(right[t])
        j, scale = 0, splat(1 / np.maximum(before + after, 1))
        while j < width:
            low = high = splat(0.0)
            for p in range(-before, 0):
                low = fma(load(row(weights, window + p), j), load(row(inputs, rows[t + p]), j), low)
            for p in range(1, after + 1):
                d = load(row(weights, window + p - 1), j)
                high = fma(d, load(row(inputs, rows[t + p]), j), high)
            store(row(layer.hidden, t), j, (low + high) * scale)
            j = next_column(j)


@helper
def weighted_backward(
    layer: HiddenLayer,
    inputs: np.ndarray,
    weights: np.ndarray,
    steps: np.ndarray,
    span: tuple[int, int],
    listed: np.ndarray,
) -> None:
    """change[t] = Σ d[p] ⊙ error[t - p], and steps[p] = Σ v[t] ⊙ error[t - p], within a chunk.

    As in plain CBOW, a word gets the whole error of a mean. `listed` has room for a window.
    """
    left, right = row(layer.windows.left, 0), row(layer.windows.right, 0)
    (begin, end), window, width, centers = span, layer.window, layer.width, row(listed, 0)
    clear_row(row(steps, 0), steps.size)
    for t in range(begin, end):
        count = 0  # of the windows that t is in, each listed with t's slot in it
        for center in range(max(t - window, begin), min(t + window + 1, end)):
            p = t - center
            centers[2 * count], centers[2 * count + 1] = center, position_slot(p, window)
            count += (p != 0) & (-p <= left[center]) & (p <= right[center])
        j, word = 0, row(inputs, row(layer.windows.rows, t)[0])
        while j < width:
            v, total = load(word, j), splat(0.0)
            for i in range(count):
                error, step = (
                    load(row(layer.error, centers[2 * i]), j),
                    row(steps, centers[2 * i + 1]),
                )
                total = fma(load(row(weights, centers[2 * i + 1]), j), error, total)
                store(step, j, fma(v, error, load(step, j)))
            store(row(layer.change, t), j, total)
            j = next_column(j)


@helper
def update_weights(
    weights: np.ndarray, steps: np.ndarray, chunks: int, slot: int, dim: int, length: float
) -> None:
    """Move d[slot] along the sum of its chunks' steps, by a root mean square of `length`.

    Every example touches it, so the plain sum would grow with the minibatch.
    """
    width = weights.shape[1]
    total = shift(row(steps, 0), slot * width)
    for chunk in range(1, chunks):
        add_row(total, 1.0, shift(row(steps, chunk), slot * width), width)
    square = 1e-30
    for j in range(dim):
        square += np.float64(total[j]) ** 2
    add_row(row(weights, slot), length / math.sqrt(square / dim), total, width)
