"""Matrices in fewer bytes, whose rows are decoded as they are asked for."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wordvane.common.messages import shown
from wordvane.errors import SettingError
from wordvane.system.parallel import parallel_map, spans
from wordvane.vectors import product_codes
from wordvane.vectors.product_codes import ProductCodes, Stage

PRECISIONS = ("float32", "float16", "int8", "pq")
LARGEST_CODE = 127

_BLOCK = 2**18  # numbers that are encoded or decoded at once, so that they stay in cache


@dataclass(frozen=True, eq=False)
class Quantized:
    """A read-only matrix, each row a scale times its codes. Its rows, or `np.asarray`, are float32.

    >>> matrix = quantize(np.array([[254, -6.2], [0, 0]], np.float32), "int8")
    >>> matrix[[1, 0]].tolist(), matrix.precision
    ([[0.0, 0.0], [254.0, -6.0]], 'int8')
    """

    codes: np.ndarray | ProductCodes  # as an array, float16 or int8
    scales: np.ndarray  # 0 for a row of zeros, and for no other

    ndim = 2
    dtype = np.dtype(np.float32)

    def __post_init__(self) -> None:
        fits = len(self.shape) == 2 and self.scales.shape == self.shape[:1]
        if not fits or self.scales.dtype != np.float32 or self.precision not in PRECISIONS[1:]:
            raise ValueError("the codes do not fit the scales")

    @property
    def precision(self) -> str:
        return "pq" if isinstance(self.codes, ProductCodes) else self.codes.dtype.name

    @property
    def shape(self) -> tuple[int, ...]:
        return self.codes.shape

    @property
    def size(self) -> int:
        return len(self) * self.shape[1]

    def __len__(self) -> int:
        return len(self.scales)

    def __getitem__(self, rows: Any) -> np.ndarray:
        return self.scales[rows][..., None] * self.codes[rows]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        result = np.empty(self.shape, dtype or np.float32)
        for span in blocks(self):
            result[span] = self[span]
        return result

    def tensors(self) -> dict[str, np.ndarray]:
        """The arrays that a file holds, for `from_tensors`."""
        if not isinstance(self.codes, ProductCodes):
            return {"scales": self.scales, "codes": self.codes}
        result = {"scales": self.scales}
        for number, (codes, centroids) in enumerate(self.codes.stages):
            result |= {f"codes{number}": codes, f"centroids{number}": centroids.astype(np.float16)}
        return result

    @classmethod
    def from_tensors(cls, tensors: dict[str, np.ndarray]) -> "Quantized":
        """Raises a ValueError or LookupError if they do not fit each other."""
        tensors = {name: np.asarray(array) for name, array in tensors.items()}
        if "codes" in tensors:
            return cls(tensors["codes"], tensors["scales"])
        stages = (
            Stage(tensors[f"codes{number}"], tensors[f"centroids{number}"].astype(np.float32))
            for number in range(sum(name.startswith("codes") for name in tensors))
        )
        return cls(ProductCodes(tuple(stages)), tensors["scales"])


Matrix = np.ndarray | Quantized


def blocks(matrix: Matrix) -> list[slice]:
    return spans(len(matrix), _BLOCK // matrix.shape[1])


def indexable(matrix: Matrix) -> Matrix:
    """The same matrix, but not as a memmap, which is ten times slower to index."""
    return matrix if isinstance(matrix, Quantized) else np.asarray(matrix)


def first_rows(matrix: Matrix, count: int) -> Matrix:
    """`matrix[:count]`, with nothing decoded."""
    if not isinstance(matrix, Quantized):
        return matrix[:count]
    codes = matrix.codes
    codes = codes.first(count) if isinstance(codes, ProductCodes) else codes[:count]
    return Quantized(codes, matrix.scales[:count])


def precision_of(matrix: Matrix) -> str:
    return matrix.precision if isinstance(matrix, Quantized) else "float32"


def row_norms(matrix: Matrix, threads: int | None = None) -> np.ndarray:
    """Each row's length in float64: finite unless the row holds NaN or infinity."""

    def measure(span: slice) -> np.ndarray:
        block = matrix[span]
        with np.errstate(all="ignore"):
            squares = np.einsum("ij,ij->i", block, block).astype(np.float64)
            odd = np.flatnonzero(~((squares > 1e-25) & (squares < 1e30)))
            squares[odd] = np.square(block[odd], dtype=np.float64).sum(axis=1)
        return np.sqrt(squares)

    parts = spans(len(matrix), 2**21 // matrix.shape[1])
    return np.concatenate([np.empty(0), *parallel_map(measure, parts, threads)])


def checked_precision(precision: str | None) -> str | None:
    if precision is not None and str(precision).lower() not in PRECISIONS:
        choices = ", ".join(PRECISIONS)
        raise SettingError(f"precision must be one of {choices}, not {shown(precision)}.")
    return None if precision is None else str(precision).lower()


def quantize(matrix: Matrix, precision: str | None, commonest_first: bool = False) -> Matrix:
    """A float32 or quantized matrix in one of `PRECISIONS`; None leaves it as it is.

    With `commonest_first`, "pq" spends more bytes on the first rows, and fewer on the others.
    """
    precision = checked_precision(precision)
    if precision is None or precision == precision_of(matrix):
        return matrix
    if precision == "float32":
        return np.asarray(matrix)
    matrix = indexable(matrix)
    lengths = row_norms(matrix)
    # Outside this range, a scale or a decoded number might not fit float32.
    if not np.all((lengths == 0) | (lengths > 1e-30) & (lengths < 1e30)):
        raise SettingError(
            f"{precision} holds only finite rows of a length from 1e-30 to 1e30; keep float32."
        )
    if precision == "pq":
        return _product_quantized(matrix, lengths, commonest_first)
    parts = parallel_map(lambda span: scalar_codes(matrix[span], precision), blocks(matrix))
    return Quantized(*map(np.concatenate, zip(*parts, strict=True)))


def scalar_codes(rows: np.ndarray, kind: str) -> tuple[np.ndarray, np.ndarray]:
    """Codes of a NumPy type, whose largest in each row is ±127, and the rows' scales."""
    scales = np.abs(rows).max(axis=1) / np.float32(LARGEST_CODE)
    codes = rows / np.where(scales > 0, scales, 1)[:, None]
    return (np.rint(codes) if kind == "int8" else codes).astype(kind), scales


def _product_quantized(matrix: Matrix, lengths: np.ndarray, commonest_first: bool) -> Quantized:
    """Codes for each row's direction, and a scale that gives it back its length."""
    divisors = np.where(lengths > 0, lengths, 1).astype(np.float32)[:, None]
    codes = product_codes.encode(
        lambda rows: matrix[rows] / divisors[rows], lengths > 0, matrix.shape[1], commonest_first
    )
    decoded = row_norms(Quantized(codes, np.ones(len(matrix), np.float32)))
    return Quantized(codes, (lengths / np.maximum(decoded, 1e-3)).astype(np.float32))
