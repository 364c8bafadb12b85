"""Where the loss curves most, as a function of an input vector.

Its Hessian is about the second moment of the output rows that examples meet. No BLAS is used,
since the result must not depend on the number of threads.
"""

import numpy as np

from wordvane.engine.examples.job import Hidden, Job
from wordvane.engine.losses.base import Loss

STEEP = 8  # directions that are singled out
_SAMPLE, _ITERATIONS = 1000, 3
_LEAST = 1.0, 0.003  # curvatures that are assumed while the outputs grow from zero


class Curvature:
    def __init__(self, job: Job, loss: Loss) -> None:
        load = loss.row_traffic()
        self._scale = load.sum() / job.vocab.traffic.sum() / _SAMPLE
        self._scale *= job.mean_contexts if job.hidden == Hidden.SUM else 1
        evenly = (np.arange(_SAMPLE) + 0.5) / _SAMPLE * load.sum()
        self._outputs = loss.outputs
        self._rows = loss.row_of[np.searchsorted(np.cumsum(load), evenly)]

    def measure(self) -> tuple[np.ndarray, tuple[float, float]]:
        """The STEEP directions as rows, and the largest curvature among and beside them."""
        sample = self._outputs[self._rows]
        basis = sample[:: _SAMPLE // STEEP - 1].copy()  # one more than STEEP
        for _ in range(_ITERATIONS):
            _orthonormalize(basis)
            basis = np.einsum("kn,nd->kd", np.einsum("kd,nd->kn", basis, sample), sample)
        lengths = _orthonormalize(basis) * self._scale
        steep, gentle = np.maximum((lengths.max(), lengths[STEEP]), _LEAST).tolist()
        return basis[:STEEP], (steep, gentle)


def _orthonormalize(rows: np.ndarray) -> np.ndarray:
    """Gram-Schmidt in place, which gives the lengths. A row that adds no direction becomes zero."""
    lengths = np.zeros(len(rows))
    for k, own in enumerate(rows):
        before = np.sqrt(np.square(own).sum())
        for _ in range(2):  # the second pass takes out the rounding errors of the first
            own -= np.einsum("k,kd->d", np.einsum("kd,d->k", rows[:k], own), rows[:k])
        lengths[k] = np.sqrt(np.square(own).sum())
        own *= 1 / lengths[k] if lengths[k] > max(1e-5 * before, 1e-15) else 0
    return lengths
