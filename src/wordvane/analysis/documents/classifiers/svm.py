"""Linear SVMs with the squared hinge loss, one for each class, by dual coordinate descent.

This is liblinear's algorithm (Hsieh et al. 2008). It is written out because all classes can share
one pass over a document's features, and because liblinear's fits cannot run side by side: they
share one random generator.
"""

import numpy as np
from scipy.sparse import csr_array

from wordvane.engine.runtime.rng import derive_key
from wordvane.engine.runtime.rows import add_row, clear_row
from wordvane.engine.runtime.simd import aligned_zeros, padded, row
from wordvane.system.jit import kernel

_MOST_EPOCHS = 50
_TOLERANCE = 0.005  # for an epoch's gain in the dual objective, as a share of the objective


def fit_svm(
    features: csr_array,
    variances: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    seed: int,
) -> np.ndarray:
    """The coefficients w (features × classes) that minimise, for each class,

        ½ Σⱼ w[j]² / variances[j] + Σᵢ costs[i] · max(0, 1 − y[i] · w·x[i])²,

    where y is 1 if `targets` (documents × classes) is true and otherwise −1. A document that costs
    nothing is left out, and so is a feature of no variance.
    """
    classes = targets.shape[1]
    coefficients = aligned_zeros(features.shape[1], padded(classes))
    duals, steps = np.zeros(targets.shape, np.float32), aligned_zeros(1, padded(classes))
    matrix, variances = (features.indptr, features.indices, features.data), variances.astype("f4")
    rng, objective = np.random.default_rng(derive_key(seed, "svm")), 0.0
    for _ in range(_MOST_EPOCHS):
        order = rng.permutation(np.flatnonzero(costs))
        gain = _epoch(matrix, variances, targets, costs, order, coefficients, duals, steps)
        objective += gain
        if gain <= _TOLERANCE * objective:
            break
    return np.ascontiguousarray(coefficients[:, :classes])


@kernel
def _epoch(
    matrix: tuple[np.ndarray, np.ndarray, np.ndarray],
    variances: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    order: np.ndarray,
    coefficients: np.ndarray,
    duals: np.ndarray,
    scratch: np.ndarray,
) -> float:
    """`α ← max(0, α − (y · w·x − 1 + α/2C) / (x·x + 1/2C))`, then `w += Δα · y · x`, in `order`.

    Returns the gain in the dual objective. Rows of `coefficients` and `scratch` are padded.
    """
    bounds, columns, values = matrix
    width, gain = coefficients.shape[1], 0.0
    scores = steps = row(scratch, 0)  # each class's score is replaced by its step
    for i in order:
        curvature = ridge = 0.5 / costs[i]
        clear_row(scores, width)
        for at in range(bounds[i], bounds[i + 1]):
            add_row(scores, values[at], row(coefficients, columns[at]), width)
            curvature += values[at] * values[at] * variances[columns[at]]
        moved = False
        for k in range(targets.shape[1]):
            sign = 1.0 if targets[i, k] else -1.0
            gradient = sign * scores[k] - 1 + ridge * duals[i, k]
            change = max(-gradient / curvature, -duals[i, k])
            gain -= change * (gradient + 0.5 * curvature * change)
            duals[i, k] += change
            steps[k] = sign * change
            moved |= change != 0
        if moved:
            for at in range(bounds[i], bounds[i + 1]):
                scale = values[at] * variances[columns[at]]
                add_row(row(coefficients, columns[at]), scale, steps, width)
    return gain
