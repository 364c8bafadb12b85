"""The losses in plain NumPy and float64. Each gives the loss and its gradients."""

import numpy as np


def logistic(hidden, rows, labels):
    """-Σ log σ(±hidden · row); the gradients are for `hidden` and for `rows`."""
    scores = rows @ hidden
    slope = 1 / (1 + np.exp(-scores)) - labels
    loss = np.logaddexp(0, scores * (1 - 2 * labels)).sum()
    return loss, slope @ rows, np.outer(slope, hidden)


def softmax(hidden, rows, bias):
    """Cross-entropy of the first row; the gradients are for `hidden`, `rows` and `bias`."""
    scores = rows @ hidden + bias
    chances = np.exp(scores - scores.max())
    chances /= chances.sum()
    slope = chances - np.eye(len(rows))[0]
    return -np.log(chances[0]), slope @ rows, np.outer(slope, hidden), slope


def numerical_gradient(loss, array, step=1e-6):
    gradient = np.zeros_like(array)
    for index in np.ndindex(array.shape):
        array[index] += step
        above = loss()
        array[index] -= 2 * step
        gradient[index] = (above - loss()) / (2 * step)
        array[index] += step
    return gradient
