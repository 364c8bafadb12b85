"""A run's state in a file, from which it goes on to the bits of an unbroken run."""

import glob
import hashlib
import json
import os
import platform
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wordvane.errors import InputError, OutputError, WordvaneWarning
from wordvane.system.files import PathLike, replacing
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


class CheckpointFiles:
    """The file that the user named, and those that this run has written or gone on from."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(os.path.expanduser(path))
        self.own: set[Path] = set()

    def remove_own(self) -> None:
        for path in self.own:
            path.unlink(missing_ok=True)


class Checkpoint:
    """`identify` names all that decides the run's result. A short run never calls it.

    While the named file is another run's, this run uses one beside it, named by its identity.
    """

    def __init__(self, files: CheckpointFiles, identify: Callable[[], dict[str, Any]]) -> None:
        self.path, self._files, self._identify = files.path, files, identify
        self._due = time.monotonic() + SECONDS_BETWEEN

    @cached_property
    def _identity(self) -> dict[str, Any]:
        from wordvane.engine.runtime.simd import LANES
        from wordvane.system.jit import source_digest

        facts = self._identify()
        version = [__version__, source_digest("engine")]  # a clone changes between releases
        if facts["device"] == "cuda":
            version.append(source_digest("backends/cuda"))
        identity = {"wordvane version": version, "kind of CPU": (platform.machine(), LANES)}
        return json.loads(json.dumps(identity | facts))

    @cached_property
    def _beside(self) -> Path:
        named, identity = self._files.path, json.dumps(self._identity).encode()
        return named.with_stem(f"{named.stem}.{hashlib.sha256(identity).hexdigest()[:8]}")

    def _differences(self) -> str:
        """In what the run of the file at `path` differs from this one; nothing if there is none."""
        if not self.path.exists():
            return ""
        with _opened(self.path) as (_, saved):
            theirs = saved["identity"]
        return ", ".join(name for name, ours in self._identity.items() if theirs.get(name) != ours)

    def restore(self, state: dict[str, np.ndarray], insist: bool) -> dict[str, Any] | None:
        """Fill `state` and give the saved position, if this run has a file.

        If only another run has one, that is an error if we `insist`.
        """
        pattern = f"{glob.escape(self.path.stem)}.????????{glob.escape(self.path.suffix)}"
        if any(self.path.parent.glob(pattern)) and self._beside.exists():
            self.path = self._beside
        if changed := self._differences():
            fact = f"{self.path} is from a run that differs in: {changed}"
            if insist:
                raise InputError(f"Cannot resume: {fact}; change that back, or start afresh.")
            message = f"{fact}. It is kept, and this run uses {self._beside.name}."
            warnings.warn(message, WordvaneWarning, stacklevel=2)
            self.path = self._beside
        if not self.path.exists():
            return None
        with _opened(self.path) as (file, saved):
            for name, array in state.items():
                array[...] = file.get_tensor(name)
            if digest(*state.values()) != saved["digest"]:
                raise _damaged(self.path)
        self._files.own.add(self.path)
        return saved["position"]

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
            if self._differences():  # a run with the same output has written since this one began
                self._files.own.discard(self.path)
                self.path = self._beside
            with replacing(self.path) as draft:
                save_file(state, draft, {_MARK: json.dumps(saved)})
            self._files.own.add(self.path)
        except (InputError, OutputError, SafetensorError) as error:
            # The run itself may still end well, so it goes on.
            warnings.warn(f"No checkpoint was written: {error}", WordvaneWarning, stacklevel=2)
        now = time.monotonic()
        self._due = now + (
            SECONDS_BETWEEN and max(SECONDS_BETWEEN, _WORK_FOR_A_WRITE * (now - began))
        )


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, dict[str, Any]]]:
    """The file, and what was saved with its arrays."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:
            yield file, json.loads((file.metadata() or {})[_MARK])
    except (SafetensorError, KeyError, OSError, json.JSONDecodeError):
        raise _damaged(path) from None


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged or is no checkpoint; move it to start afresh.")
