"""Matrix products inside kernels, by the BLAS that SciPy brings.

Kernels run on threads of their own, so their callers should hold BLAS to one thread.
"""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

from wordvane.engine.runtime.simd import Pointer, call
from wordvane.system.jit import inlined

binding.add_symbol(
    "wordvane_sgemm", get_cython_function_address("scipy.linalg.cython_blas", "sgemm")
)

Matrix = tuple[Pointer, int, bool]  # its first number, the length of its rows, and "transposed"
_PLAIN, _TRANSPOSED = ord("N"), ord("T")
_READ_AS = (
    *(types.uint8, types.uint8, types.int32, types.int32, types.int32, types.float32),
    *(None, types.int32, None, types.int32, types.float32, None, types.int32),
)


@intrinsic
def _sgemm(_: Any, arguments: Any) -> Any:
    """Fortran takes every number by its address."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        values = zip(cgutils.unpack_tuple(builder, args[0]), arguments, _READ_AS, strict=True)
        addresses = [
            cgutils.alloca_once_value(builder, context.cast(builder, value, given, wanted))
            if wanted
            else value
            for value, given, wanted in values
        ]
        call(builder, "wordvane_sgemm", ir.VoidType(), addresses)

    return types.void(arguments), emit


@inlined
def multiply(a: Matrix, b: Matrix, to: Pointer, shape: tuple[int, int, int]) -> None:
    """Write the product of an m × k and a k × n matrix in contiguous rows; `shape` is (m, k, n)."""
    m, k, n = shape
    trans_a, trans_b = _TRANSPOSED if a[2] else _PLAIN, _TRANSPOSED if b[2] else _PLAIN
    # Read by columns, as BLAS reads, the same memory holds the transposes.
    _sgemm((trans_b, trans_a, n, m, k, 1.0, b[0], b[1], a[0], a[1], 0.0, to, n))
