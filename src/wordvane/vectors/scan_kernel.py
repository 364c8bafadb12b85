"""The one kernel of queries, apart so that Numba is imported only once it is needed."""

import numpy as np

from wordvane.system.jit import kernel


@kernel
def scan(
    codes: np.ndarray,
    scales: np.ndarray,
    query: np.ndarray,
    step: np.float32,
    error: np.float32,
    offset: np.float32,
    out: np.ndarray,
) -> None:
    """`out[i] = scales[i] · (step · codes[i]·query + error) + offset`.

    `codes` is int8, one row after another. `query` is int16, padded with zeros to whole
    registers; these meet the next row's codes, which spares each row a scalar remainder loop.
    """
    dim = len(codes) // len(out)
    for i in range(len(out)):
        start, total = np.uint64(i * dim), np.int32(0)  # unsigned indices need no wrapping
        for j in range(np.uint64(min(len(query), len(codes) - i * dim))):
            total = np.int32(total + np.int32(codes[start + j]) * np.int32(query[j]))
        out[i] = scales[i] * (step * np.float32(total) + error) + offset
