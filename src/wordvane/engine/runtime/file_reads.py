"""Reading short runs of a long array, at random, without its becoming resident.

A mapped array would bring up to 2 MB into the process's memory at each touch. So kernels read a
stretch from its file to their stack instead, which is also faster than the page faults would be.
"""

import ctypes
import sys
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from wordvane.engine.runtime.simd import Pointer, call, row, shift
from wordvane.system.jit import helper, inlined
from wordvane.system.mapped import mapping_of

ROOM = 2048  # items in a stretch

# Windows has no such call, and trims a process's mapped pages by itself.
_CAN_READ = sys.platform != "win32"
_READ = ctypes.CDLL(None).pread if _CAN_READ else ctypes.cdll.msvcrt.abort
binding.add_symbol("wordvane_pread", ctypes.cast(_READ, ctypes.c_void_p).value)

Stretch = tuple[Pointer, int, int]  # the items from an index on, that index, and their number


class Stored(NamedTuple):
    """Where in a file the array at `address` is. It serves no other array, and no other process."""

    address: int = -1
    descriptor: int = -1
    offset: int = 0

    def __reduce__(self) -> tuple[type, tuple]:
        return Stored, ()


def stored(array: np.ndarray) -> Stored:
    if _CAN_READ and (mapped := mapping_of(array)):
        return Stored(array.ctypes.data, mapped.descriptor, array.ctypes.data - mapped.address)
    return Stored()


@intrinsic
def stack_room(_: Any, array: Any) -> Any:
    """Room for a stretch of `array` and one item more, until the calling function returns."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with builder.goto_entry_block():
            return builder.alloca(context.get_data_type(array.dtype), ROOM + 1)

    return types.CPointer(array.dtype)(array), emit


@intrinsic
def _pread(_: Any, descriptor: Any, into: Any, size: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        buffer = builder.bitcast(args[1], cgutils.voidptr_t)
        return call(builder, "wordvane_pread", ir.IntType(64), [args[0], buffer, *args[2:]])

    return types.int64(types.int32, into, types.int64, types.int64), emit


@intrinsic
def _address(_: Any, pointer: Any) -> Any:
    return types.int64(pointer), lambda _c, builder, _s, args: builder.ptrtoint(
        args[0], ir.IntType(64)
    )


@inlined
def stage(array: np.ndarray, file: Stored, first: int, end: int, room: Pointer) -> Stretch:
    """As much of array[first:end] as exists and fits, or all of an array that is in memory."""
    if _address(row(array, 0)) == file.address:
        first = max(first, 0)
        count = min(min(end, len(array)) - first, ROOM)
        size = count * array.itemsize
        if _pread(file.descriptor, room, size, file.offset + first * array.itemsize) == size:
            return room, first, count
    return row(array, 0), 0, len(array)


@inlined
def item(array: np.ndarray, file: Stored, stretch: Stretch, index: int) -> int:
    """`array[index]`, which is quick if it is in the stretch."""
    items, first, count = stretch
    if np.uint64(index - first) < np.uint64(count):
        return items[index - first]
    return fetch(array, file, index, shift(items, ROOM))


@helper
def fetch(array: np.ndarray, file: Stored, index: int, room: Pointer) -> int:
    items, first, _ = stage(array, file, index, index + 1, room)
    return items[index - first]
