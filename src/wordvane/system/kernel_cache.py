"""Compiled kernels, kept on disk between runs.

Numba's own cache numbers its files in a shared index, without a lock, so two first runs can leave
one kernel's code under another's key. Here a file is named by its key, and holds that key and a
checksum. All use of Numba's private cache classes is in this file, and any failure, theirs or the
disk's, only means compiling again.
"""

import hashlib
import logging
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core import caching, serialize

from wordvane.system.files import replacing

_VERSIONS = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(caching.NullCache):
    """Of one function. `source` is a digest of all that the kernels of its folder may call."""

    def __init__(self, function: Callable[..., Any], source: str) -> None:
        self._function = function
        self._ending = f".{source[:12]}.nbc"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler, which code that is ready does not need.
        with suppress(Exception):
            key = self._key(sig, target_context.codegen())
            content = self._path(key).read_bytes()
            checksum, pickled = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(pickled).digest():
                saved_key, code = pickle.loads(pickled)
                if saved_key == key:  # two types can print alike
                    return self._numba._impl.rebuild(target_context, code)
        _announce("Compiling for this CPU, which takes some seconds and is done only once.")
        return None

    def save_overload(self, sig: Any, compiled: Any) -> None:
        try:
            if self._numba._impl.check_cachable(compiled):
                key = self._key(sig, compiled.codegen)
                self._write(self._path(key), (key, self._numba._impl.reduce(compiled)))
        except Exception:
            _announce(
                "The compiled code cannot be kept, so the next run will compile too; "
                "set NUMBA_CACHE_DIR to a folder with room, or check that wordvane is up to date."
            )

    @cached_property
    def _numba(self) -> Any:
        """Numba's cache, which finds a folder that can be written, and serializes code."""
        return caching.FunctionCache(self._function)

    def _key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        return _VERSIONS, self._numba._impl.filename_base, self._numba._index_key(sig, codegen)

    def _path(self, key: tuple[Any, ...]) -> Path:
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:16]
        return Path(self._numba.cache_path, f"{self._function.__name__}.{digest}{self._ending}")

    def _write(self, path: Path, entry: Any) -> None:
        """Also remove what was compiled from earlier source."""
        for other in path.parent.glob("*.nb[ci]"):
            if not other.name.endswith(self._ending):
                with suppress(OSError):
                    other.unlink()
        pickled = serialize.dumps(entry)
        with replacing(path) as draft:
            draft.write_bytes(hashlib.sha256(pickled).digest() + pickled)


@cache
def _announce(message: str) -> None:
    logging.getLogger("wordvane").warning(message)
