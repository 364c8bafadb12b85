"""The truncated SVD of a sparse matrix, run to convergence, for LSA and PPMI-SVD."""

import inspect
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from wordvane.common.progress import Progress
from wordvane.errors import TrainingError, WordvaneWarning
from wordvane.models.training.run import Run
from wordvane.system.memory import check_memory
from wordvane.system.parallel import one_blas_thread

Product = Callable[[np.ndarray], np.ndarray]

_TOLERANCE, _ROUGHLY = 1e-8, 1e-3
_NEGLIGIBLE = 1e-6  # of the largest singular value, or of a row's length: rounding error
_ALWAYS_DENSE = 500  # columns
_CELLS_IN_A_PIECE, _MOST_PIECES = 400_000, 64


class Factors(NamedTuple):
    """matrix ≈ left · diag(values) · (its right vectors). Columns beyond the rank are zero."""

    left: np.ndarray
    values: np.ndarray
    reached: np.ndarray  # by row: whether it has a part in these dimensions
    loss: float  # the share of the matrix's squared norm that is left out


def truncated_svd(matrix: csr_array, dim: int, run: Run, warn: bool = True) -> Factors:
    """The `dim` largest singular values of a float64 matrix that is not all zero.

    With `warn`, a rank below `dim` is worth a warning.
    """
    rows, columns = matrix.shape
    smaller = min(rows, columns)
    check_memory(
        8 * min(dim, smaller) * (9 * smaller + 2 * (rows + columns))
        + 20 * dim * rows
        + 24 * matrix.nnz,
        f"{dim:,} singular vectors of {rows:,} × {columns:,} numbers",
        "lower --dim or raise --min-count",
    )
    with one_blas_thread, ThreadPoolExecutor(run.threads) as pool:
        pieces = _Pieces(matrix, pool)
        narrow = pieces if columns <= rows else _Pieces(matrix.T.tocsr(), pool)
        squares, right = _eigenpairs(narrow, min(dim, smaller), run)
        order = np.argsort(-squares, kind="stable")
        order = order[squares[order] > squares.max() * _NEGLIGIBLE**2]
        values, right = np.sqrt(squares[order]), np.ascontiguousarray(right[:, order])
        if narrow is not pieces:
            right = narrow.times(right) / values
        scores, lengths = pieces.times(right), pieces.squared_lengths()
    if warn and len(values) < dim:
        warnings.warn(
            f"The matrix has rank {len(values):,}, so the other {dim - len(values):,} numbers of "
            "each vector are zero; lower --dim, or give more text.",
            WordvaneWarning,
            stacklevel=2,
        )
    reached = np.einsum("ij,ij->i", scores, scores) > lengths * _NEGLIGIBLE**2
    # A singular vector's sign is free: its heavier end is made the positive one.
    scores /= values * np.where(np.einsum("ij,ij,ij->j", scores, scores, scores) < 0, -1, 1)
    missing, loss = (0, dim - len(values)), max(0.0, 1 - (values**2).sum() / lengths.sum())
    return Factors(np.pad(scores, ((0, 0), missing)), np.pad(values, missing), reached, float(loss))


class _Pieces:
    """Ranges of rows for threads to multiply. They follow from the matrix alone."""

    def __init__(self, matrix: csr_array, pool: ThreadPoolExecutor) -> None:
        self.matrix, self._pool = matrix, pool
        count = min(_MOST_PIECES, matrix.nnz // max(_CELLS_IN_A_PIECE, 8 * matrix.shape[1]))
        cuts = np.searchsorted(matrix.indptr, np.linspace(0, matrix.nnz, count + 1)[1:-1])
        parts = [matrix[a:b] for a, b in pairwise([0, *cuts, matrix.shape[0]])]
        self._parts = [(part, part.T) for part in parts]

    def times(self, dense: np.ndarray) -> np.ndarray:
        return np.concatenate(list(self._pool.map(lambda part: part[0] @ dense, self._parts)))

    def gram_times(self, vector: np.ndarray) -> np.ndarray:
        """matrix.T @ matrix @ vector. A piece is still in cache for its second product."""
        products = self._pool.map(lambda part: part[1] @ (part[0] @ vector), self._parts)
        return sum(products, np.zeros_like(vector))

    def squared_lengths(self) -> np.ndarray:
        return np.concatenate([part.multiply(part).sum(axis=1) for part, _ in self._parts])


def _eigenpairs(pieces: _Pieces, count: int, run: Run) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues of matrix.T @ matrix, with their vectors."""
    matrix = pieces.matrix
    size = matrix.shape[1]
    if size <= max(_ALWAYS_DENSE, 2 * count + 1):
        squares, vectors = linalg.eigh((matrix.T @ matrix).toarray(), driver="evd")
        return squares[-count:], vectors[:, -count:]
    usual, done = 4 * count + 50, 0
    with Progress("Factoring", usual, "products", run.progress) as bar:

        def multiply(vector: np.ndarray) -> np.ndarray:
            nonlocal done
            done += 1
            bar.update(min(done, usual - 1))
            return pieces.gram_times(vector)

        return _lanczos(multiply, size, count, np.random.default_rng(run.seed))


def _lanczos(
    multiply: Product, size: int, count: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """One run can miss copies of a repeated eigenvalue, so what remains is searched for more."""
    # Where SciPy takes a generator, it restarts from fresh entropy without one.
    seeded = {"rng": random} if "rng" in inspect.signature(eigsh).parameters else {}

    def solve(product: Product, wanted: int, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
        operator = LinearOperator((size, size), product, dtype=np.float64)
        try:
            return eigsh(operator, wanted, v0=random.standard_normal(size), tol=tolerance, **seeded)
        except ArpackError as error:
            raise TrainingError("The SVD did not converge; try another --dim or --seed.") from error

    def remainder(vector: np.ndarray) -> np.ndarray:
        """The shift keeps this from being the zero matrix, on which ARPACK fails."""
        return multiply(vector) - vectors @ (squares * (vector @ vectors)) + shift * vector

    squares, vectors = solve(multiply, count, _TOLERANCE)
    while True:
        slack = 10 * _TOLERANCE * squares.max()
        shift = squares.min() + slack
        if solve(remainder, 1, _ROUGHLY)[0][0] <= 2 * shift:
            return squares, vectors
        more, theirs = solve(remainder, count, _TOLERANCE)
        missed = more > 2 * shift - slack / 2
        squares = np.concatenate([squares, more[missed] - shift])
        best = np.argsort(squares, kind="stable")[-count:]
        squares, vectors = squares[best], np.hstack([vectors, theirs[:, missed]])[:, best]
