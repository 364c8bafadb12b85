"""Upper bounds on one query's cosines, from a quarter of the matrix's bytes or fewer.

One query is bound by the speed of memory. These bounds rule out nearly every row without reading
it, and never a row of the exact answer.
"""

from typing import NamedTuple

import numpy as np

from wordvane.system.memory import available_memory
from wordvane.system.parallel import parallel_map, spans
from wordvane.system.threads import usable_cores
from wordvane.vectors.product_codes import ProductCodes
from wordvane.vectors.quantized import LARGEST_CODE, Matrix, Quantized, blocks, scalar_codes

_LEAST_NUMBERS = 2**21  # a smaller matrix is read from cache, sooner than it is sifted
# The int8 scan starts once the full scans so far have cost about as much as starting it will.
_KERNEL_COST = 2**30  # of importing Numba, in numbers scanned
_COPY_COST = 8  # in scans of the matrix
_BYTES_FOR_A_THREAD = 2**24
_PADDING = 64


def rounding_error(dim: int) -> float:
    """A bound, with room to spare, on what float32 changes in a cosine of `dim` terms."""
    return (dim + 8) * 2.0**-22


class _Int8Rows(NamedTuple):
    """Unit row i is `center + scales[i] · codes[i]`, each code off by at most `code_error`."""

    codes: np.ndarray
    scales: np.ndarray
    center: np.ndarray
    code_error: float


class NarrowScan:
    """For one matrix, whose rows `unit_scales` bring to length one."""

    def __init__(self, matrix: Matrix, unit_scales: np.ndarray) -> None:
        self._matrix, self._unit_scales = matrix, unit_scales
        self._scanned = 0
        self._rows: _Int8Rows | None = None

    def upper_bounds(self, query: np.ndarray, count: int, threads: int | None) -> np.ndarray | None:
        """For a unit query and the first `count` rows; None while a full scan is the better way."""
        matrix, numbers = self._matrix, count * len(query)
        if numbers < _LEAST_NUMBERS:
            return None
        if isinstance(matrix, Quantized) and isinstance(matrix.codes, ProductCodes):
            dots, magnitude = matrix.codes.first(count).dots(query)
            error = rounding_error(len(query))
            scales = matrix.scales[:count] * self._unit_scales[:count]
            return scales * (dots + error * magnitude) + error
        if self._rows is None:
            self._scanned += numbers
            if self._scanned <= _KERNEL_COST + _COPY_COST * matrix.size:
                return None
            self._scanned, self._rows = 0, self._int8_rows()
        return self._rows and _scan(self._rows, query, count, threads)

    def _int8_rows(self) -> _Int8Rows | None:
        matrix, unit_scales = self._matrix, self._unit_scales
        if isinstance(matrix, Quantized) and matrix.precision == "int8":
            stored = np.asarray(matrix.codes)
            return _Int8Rows(stored, matrix.scales * unit_scales, np.zeros(matrix.shape[1]), 0)
        if 2 * matrix.size > available_memory():
            return None
        # Rare words crowd around the mean. Taking it away narrows their bounds, which need it most.
        sample = slice(None, None, 1 + len(matrix) // 4096)
        center = (matrix[sample] * unit_scales[sample, None]).mean(axis=0)
        codes, scales = np.empty(matrix.shape, np.int8), np.empty(len(matrix), np.float32)
        for span in blocks(matrix):
            units = matrix[span] * unit_scales[span, None]
            codes[span], scales[span] = scalar_codes(units - center, "int8")
        codes.flags.writeable = False  # as a mapped file's are, so that one compilation serves both
        return _Int8Rows(codes, scales, center, 0.501)


def _scan(rows: _Int8Rows, query: np.ndarray, count: int, threads: int | None) -> np.ndarray:
    """With the query q rounded to p, Hölder's inequality bounds the two roundings:

    unit·q ≤ center·q + scale · (codes·p + 128 ‖q − p‖₁ + code_error ‖q‖₁)
    """
    from wordvane.vectors.scan_kernel import scan

    dim, largest = len(query), LARGEST_CODE + 1
    # The rounded query fits int16, and a row's sum int32 with half to spare.
    step = max(np.abs(query).max() / (2**15 - 1), np.abs(query).sum() * largest / 2**30)
    whole = np.zeros(dim + -dim % _PADDING, np.int16)
    whole[:dim] = np.rint(query / step)
    error = largest * np.abs(query - step * whole[:dim]).sum()
    error += rows.code_error * np.abs(query).sum()
    terms = np.array([step, error, rows.center @ query + rounding_error(dim)], np.float32)
    result = np.empty(count, np.float32)

    def fill(span: slice) -> None:
        scan(rows.codes[span].reshape(-1), rows.scales[span], whole, *terms, result[span])

    parts = max(count * dim // _BYTES_FOR_A_THREAD, 1)
    if parts > 1:
        parts = min(parts, threads or usable_cores())
    list(parallel_map(fill, spans(count, -(-count // parts)), parts))
    return result
