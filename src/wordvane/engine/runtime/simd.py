"""One SIMD register of float32 as a Numba value, as wide as the target CPU has.

Kernels reach rows through pointers, which cost neither a bounds test nor a reference count.
An array of `HALF` holds float16 where the CPU can convert it, as `load` and `store` do.
"""

import math
import operator
import platform
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

FEATURES = config.CPU_FEATURES
if FEATURES is None:
    FEATURES = binding.get_host_cpu_features().flatten()

Pointer = Any
Register = Any

LANES = 16 if "+avx512f" in FEATURES else 8
REGISTERS_IN_A_LINE = 16 // LANES  # registers in a cache line
_HAS_FLOAT16 = "+f16c" in FEATURES or platform.machine().lower() in ("aarch64", "arm64")
HALF = np.uint16 if _HAS_FLOAT16 else np.float32  # Numba has no arrays of float16
_I32 = ir.IntType(32)
_REGISTER = ir.VectorType(ir.FloatType(), LANES)
_HALVES = ir.VectorType(ir.HalfType(), LANES)
_LINE, _HUGE_PAGE = 64, 2 << 20


def padded(dim: int) -> int:
    """The width of a row of `dim` numbers in whole registers."""
    return -(-dim // LANES) * LANES


def aligned_zeros(*shape: int, dtype: Any = np.float32) -> np.ndarray:
    """Zeros that begin on a cache line, or on a huge page unless they are few.

    Rows are reached at random, and on small pages most of them would miss the TLB. NumPy asks
    for huge pages, where the system has them, for allocations of twice that size.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    boundary = _HUGE_PAGE if size >= _HUGE_PAGE // 8 else _LINE
    raw = np.zeros((-(-size // boundary) + 1) * boundary, np.uint8)
    return raw[-raw.ctypes.data % boundary :][:size].view(dtype).reshape(shape)


def unshared_rows(rows: int, width: int, dtype: Any) -> np.ndarray:
    """Rows of at least `width` that share no cache line, so that cores can write neighbours."""
    line = _LINE // np.dtype(dtype).itemsize
    return aligned_zeros(rows, -(-width // line) * line, dtype=dtype)


def aligned_copy(array: np.ndarray, dtype: Any) -> np.ndarray:
    """A copy that is aligned as `aligned_zeros` is."""
    result = aligned_zeros(*array.shape, dtype=dtype)
    result[...] = array
    return result


def read_only(array: np.ndarray) -> np.ndarray:
    """Numba would compile once for arrays in memory and again for read-only, mapped ones."""
    view = np.ascontiguousarray(array).view(np.ndarray)
    view.flags.writeable = False
    return view


class _Vec(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Vec")


vec = _Vec()


@register_model(_Vec)
class _VecModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vec_type: Any) -> None:
        super().__init__(manager, vec_type, _REGISTER)


def _register_at(builder: Any, pointer: Any, offset: Any, kind: Any = _REGISTER) -> Any:
    return builder.bitcast(builder.gep(pointer, [offset]), kind.as_pointer())


def _lanes(indices: Any) -> Any:
    return ir.Constant(ir.VectorType(_I32, LANES), list(indices))


def call(builder: Any, name: str, result: Any, args: Any) -> Any:
    """Emit a call of an LLVM intrinsic or an outside function."""
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


@intrinsic
def row(_: Any, array: Any, index: Any) -> Any:
    """A pointer to `array[index]` of a contiguous array; the offset is 64-bit."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view, offset = context.make_array(array)(context, builder, args[0]), args[1]
        for extent in cgutils.unpack_tuple(builder, view.shape)[1:]:
            offset = builder.mul(offset, extent)
        return builder.gep(view.data, [offset])

    return (types.CPointer(array.dtype)(array, types.intp), emit) if array.layout == "C" else None


@intrinsic
def shift(_: Any, pointer: Any, offset: Any) -> Any:
    return pointer(pointer, types.intp), lambda _c, builder, _s, args: builder.gep(
        args[0], args[1:]
    )


@intrinsic
def next_column(_: Any, column: Any) -> Any:
    """`column + LANES`, hidden from LLVM: rows are so short that its unrolling costs time."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        following = builder.add(args[0], args[0].type(LANES))
        kind = ir.FunctionType(following.type, [following.type])
        return builder.asm(kind, "", "=r,0", [following], side_effect=False)

    return types.intp(types.intp), emit


@intrinsic
def load(_: Any, pointer: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if pointer.dtype == types.float32:
            return builder.load(_register_at(builder, *args), align=4)
        halves = builder.load(_register_at(builder, args[0], args[1], _HALVES), align=2)
        return builder.fpext(halves, _REGISTER)

    return vec(pointer, types.intp), emit


@intrinsic
def store(_: Any, pointer: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if pointer.dtype == types.float32:
            builder.store(args[2], _register_at(builder, *args[:2]), align=4)
            return
        halves = builder.fptrunc(args[2], _HALVES)
        builder.store(halves, _register_at(builder, args[0], args[1], _HALVES), align=2)

    return types.void(pointer, types.intp, vec), emit


def _prefetcher(to_write: bool) -> Any:
    def typed(_: Any, pointer: Any, offset: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            hints = [_I32(int(to_write)), _I32(3), _I32(1)]
            call(builder, "llvm.prefetch.p0", ir.VoidType(), [_register_at(builder, *args), *hints])

        return types.void(pointer, types.intp), emit

    return intrinsic(typed)


# A line that is fetched to be read costs a second trip to its last owner when it is written.
prefetch, prefetch_to_write = _prefetcher(False), _prefetcher(True)


@intrinsic
def splat(_: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_REGISTER(ir.Undefined), args[0], _I32(0))
        return builder.shuffle_vector(first, first, _lanes([0] * LANES))

    return vec(types.float32), emit


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return call(builder, f"llvm.fmuladd.v{LANES}f32", _REGISTER, args)

    return vec(vec, vec, vec), emit


@intrinsic
def clip(_: Any, x: Any, low: Any, high: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x, low, high = args
        x = builder.select(builder.fcmp_ordered(">", x, low), x, low)
        return builder.select(builder.fcmp_ordered("<", x, high), x, high)

    return vec(vec, vec, vec), emit


@intrinsic
def store_sums(_: Any, pointer: Any, offset: Any, vectors: Any) -> Any:
    """Store the sum of the lanes of `vectors[k]` at `pointer[offset + k]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def pick(a: Any, b: Any, lanes: Any) -> Any:
            return builder.shuffle_vector(a, b, ir.VectorType(_I32, len(lanes))(list(lanes)))

        def fold(a: Any, b: Any) -> Any:
            # Pairs are added within each 128 bits, where shuffles are cheap on every CPU.
            even = [q + k for q in range(0, LANES, 4) for k in (0, 2, LANES, LANES + 2)]
            return builder.fadd(pick(a, b, even), pick(a, b, [lane + 1 for lane in even]))

        values = cgutils.unpack_tuple(builder, args[2])
        for at in range(0, len(values), 4):
            a, b, c, d = (values[at : at + 4] * 4)[:4]
            total, lanes = fold(fold(a, b), fold(c, d)), LANES
            while lanes > 4:
                lanes //= 2
                halves = [pick(total, total, range(k, k + lanes)) for k in (0, lanes)]
                total = builder.fadd(*halves)
            total = pick(total, total, range(len(values[at : at + 4])))
            address = builder.gep(builder.gep(args[0], [args[1]]), [_I32(at)])
            builder.store(total, builder.bitcast(address, total.type.as_pointer()), align=4)

    return types.void(pointer, types.intp, vectors), emit


def _arithmetic(op: Any, instruction: str) -> None:
    type_callable(op)(lambda _: lambda a, b: vec if a == b == vec else None)
    lower_builtin(op, _Vec, _Vec)(lambda _c, build, _s, args: getattr(build, instruction)(*args))


_arithmetic(operator.add, "fadd")
_arithmetic(operator.sub, "fsub")
_arithmetic(operator.mul, "fmul")
_arithmetic(operator.truediv, "fdiv")
