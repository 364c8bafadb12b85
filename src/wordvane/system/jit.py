"""How kernels are compiled, and the cache that keeps them between runs.

The cache follows the CPU, and the source of the kernel's folder and of `engine/runtime`, so a
kernel may call helpers from those two only. All of `engine` counts as one folder.
"""

import hashlib
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit
from numba.core import caching
from numba.extending import overload

Kernel = Callable[..., Any]

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Kernel) -> Kernel:
    """Compile a function that Python calls. It releases the GIL and cannot allocate arrays."""
    return _cached(njit(**_OPTIONS, _nrt=False)(function))


def helper(function: Kernel) -> Kernel:
    """Compile a function that only kernels call."""
    return njit(**_OPTIONS, _nrt=False, no_cpython_wrapper=True)(function)


def inlined(function: Kernel) -> Kernel:
    """As `helper`, but always inlined (by LLVM, which does it far sooner than Numba)."""
    return njit(**_OPTIONS, _nrt=False, no_cpython_wrapper=True, forceinline=True)(function)


def method(name: str) -> Kernel:
    """For kernels: a function that calls the method `name` of a named tuple, its first argument.

    The method is chosen, and compiled, when the calling kernel is.
    """

    def call(self: Any, *args: Any) -> Any:
        raise TypeError("only kernels call this")

    options = {**_OPTIONS, "_nrt": False, "forceinline": True}
    overload(call, options, strict=False)(lambda self, *args: getattr(self.instance_class, name))
    return call


def _cached(dispatcher: Any) -> Kernel:
    try:
        dispatcher._cache = _Cache(dispatcher.py_func)
    except RuntimeError:  # no folder can be written, not even the user's
        dispatcher._cache = _NoCache()
    return dispatcher


@cache
def source_digest(folder: str) -> str:
    """Of all that the kernels in a folder of the package, such as "corpus/encoding", may call."""
    here = Path(__file__)
    own = "engine/**" if folder.startswith("engine") else folder
    patterns = {f"{own}/*.py", "engine/runtime/*.py"}
    sources = [here, *sorted({path for one in patterns for path in here.parents[1].glob(one)})]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


@cache
def _announce(message: str) -> None:
    logging.getLogger("wordvane").warning(message)


class _NoCache(caching.NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce("Compiling for this CPU; to do it only once, set NUMBA_CACHE_DIR to a folder.")


class _Cache(caching.FunctionCache):
    def __init__(self, function: Kernel) -> None:
        super().__init__(function)
        stamp = source_digest("/".join(function.__module__.split(".")[1:-1]))
        # In the name, since an index written for other source may not even load.
        name = f"{self._impl.filename_base}.{stamp[:12]}"
        self._cache_file = caching.IndexDataCacheFile(self._cache_path, name, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler, which code that is ready does not need.
        with self._guard_against_spurious_io_errors():
            if compiled := self._load_overload(sig, target_context):
                return compiled
        _announce("Compiling for this CPU, which takes some seconds and is done only once.")
        return None
