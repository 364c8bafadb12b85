"""How kernels are compiled.

Their cache follows the CPU, and the source of the kernel's folder and of `engine/runtime`, so a
kernel may call helpers from those two only. All of `engine` counts as one folder.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit
from numba.extending import overload

Kernel = Callable[..., Any]

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# A private option, which turns off reference counting. Without it kernels are only slower.
with suppress(ImportError):
    from numba.core.cpu import CPUTargetOptions

    if hasattr(CPUTargetOptions, "_nrt"):
        _OPTIONS["_nrt"] = False


def kernel(function: Kernel) -> Kernel:
    """Compile a function that Python calls. It releases the GIL and cannot allocate arrays."""
    dispatcher = njit(**_OPTIONS)(function)
    source = source_digest("/".join(function.__module__.split(".")[1:-1]))
    with suppress(ImportError, AttributeError):  # a later Numba may lack what the cache builds on
        from wordvane.system.kernel_cache import KernelCache

        dispatcher._cache = KernelCache(function, source)
    return dispatcher


def helper(function: Kernel) -> Kernel:
    """Compile a function that only kernels call."""
    return njit(**_OPTIONS, no_cpython_wrapper=True)(function)


def inlined(function: Kernel) -> Kernel:
    """As `helper`, but always inlined (by LLVM, which does it far sooner than Numba)."""
    return njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)(function)


def method(name: str) -> Kernel:
    """For kernels: a function that calls the method `name` of a named tuple, its first argument.

    The method is chosen, and compiled, when the calling kernel is.
    """

    def call(self: Any, *args: Any) -> Any:
        raise TypeError("only kernels call this")

    options = {**_OPTIONS, "forceinline": True}
    overload(call, options, strict=False)(lambda self, *args: getattr(self.instance_class, name))
    return call


@cache
def source_digest(folder: str) -> str:
    """Of all that the kernels in a folder of the package, such as "corpus/encoding", may call."""
    here = Path(__file__)
    own = "engine/**" if folder.startswith("engine") else folder
    patterns = {f"{own}/*.py", "engine/runtime/*.py"}
    sources = [here, *sorted({path for one in patterns for path in here.parents[1].glob(one)})]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
