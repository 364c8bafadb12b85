"""A run's state in a file, from which it goes on to the bits of an unbroken run."""

import hashlib
import json
import time
import warnings
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wordvane.engine.runtime.simd import LANES
from wordvane.errors import InputError, OutputError, WordvaneWarning
from wordvane.system.files import replacing
from wordvane.system.jit import source_digest
from wordvane.version import __version__

SECONDS_BETWEEN = 15.0
_WORK_FOR_A_WRITE = 30  # writing takes a thirtieth of the time at most
_MARK = "wordvane-checkpoint"


def digest(*arrays: np.ndarray) -> str:
    hasher = hashlib.sha256()
    for array in arrays:
        hasher.update(repr(array.shape).encode())
        hasher.update(np.ascontiguousarray(array).data)
    return hasher.hexdigest()


class Checkpoint:
    """`identify` names all that decides the run's result. A short run never calls it."""

    def __init__(self, path: Path, identify: Callable[[], dict[str, Any]]) -> None:
        self.path, self._identify = path, identify
        self._due = time.monotonic() + SECONDS_BETWEEN

    @cached_property
    def _identity(self) -> dict[str, Any]:
        version = __version__, source_digest("engine")  # a clone changes between releases
        identity = {"wordvane version": version, "kind of CPU": LANES, **self._identify()}
        return json.loads(json.dumps(identity))

    def restore(self, state: dict[str, np.ndarray], insist: bool) -> dict[str, Any] | None:
        """Fill `state` and give the saved position, if the file is this run's.

        Another run's file is an error if we `insist`, and otherwise will be replaced.
        """
        if not self.path.exists():
            return None
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(self.path, "numpy") as file:
                saved = json.loads((file.metadata() or {})[_MARK])
                theirs = saved["identity"]
                if changed := [k for k, ours in self._identity.items() if theirs.get(k) != ours]:
                    self._foreign(", ".join(changed), insist)
                    return None
                for name, array in state.items():
                    array[...] = file.get_tensor(name)
                if digest(*state.values()) == saved["digest"]:
                    return saved["position"]
        except (SafetensorError, KeyError, OSError, json.JSONDecodeError):
            pass
        raise InputError(f"{self.path} is damaged or is no checkpoint; move it to start afresh.")

    def _foreign(self, changed: str, insist: bool) -> None:
        fact = f"{self.path} is from a run that differs in: {changed}"
        if insist:
            raise InputError(f"Cannot resume: {fact}; change that back, or start afresh.")
        warnings.warn(f"{fact}. This run will replace it.", WordvaneWarning, stacklevel=2)

    def save_if_due(
        self, fetch_state: Callable[[], dict[str, np.ndarray]], position: dict[str, Any]
    ) -> None:
        """The state is fetched only if it is written, since it may lie on other machines."""
        if (began := time.monotonic()) < self._due:
            return
        state = fetch_state()
        from safetensors import SafetensorError
        from safetensors.numpy import save_file

        saved = {"identity": self._identity, "position": position}
        saved["digest"] = digest(*state.values())  # type: ignore[assignment]
        try:
            with replacing(self.path) as draft:
                save_file(state, draft, {_MARK: json.dumps(saved)})
        except (OutputError, SafetensorError) as error:
            # The run itself may still end well, so it goes on.
            warnings.warn(f"No checkpoint was written: {error}", WordvaneWarning, stacklevel=2)
        now = time.monotonic()
        self._due = now + (
            SECONDS_BETWEEN and max(SECONDS_BETWEEN, _WORK_FOR_A_WRITE * (now - began))
        )
