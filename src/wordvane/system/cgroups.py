"""The limits that a container or a batch scheduler sets through Linux's control groups."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_PROCESS = Path("/proc/self")

# For each version: the limit's file, the use's file, and the prefix in memory.stat of the figures
# that include the groups below.
_MEMORY_FILES = [
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
]


def memory_left() -> float:
    """Bytes under the tightest limit, or infinity. Cached files give way, so they count as free."""
    left = math.inf
    for group in _groups("memory"):
        for limit_file, use_file, prefix in _MEMORY_FILES:
            with suppress(OSError, ValueError):  # the other version, or the limit is "max"
                limit, used = int(_read(group / limit_file)), int(_read(group / use_file))
                left = min(left, max(0, limit - used + _cached_bytes(group, prefix)))
    return left


def cpu_quota() -> float:
    """Cores' worth of time under the tightest limit, or infinity."""
    cores = math.inf
    for group in _groups("cpu"):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # as above
                quota, period = map(int, " ".join(_read(group / name) for name in files).split())
                if quota > 0:
                    cores = min(cores, quota / period)
    return cores


def _cached_bytes(group: Path, prefix: str) -> int:
    try:
        figures = dict(line.split() for line in _read(group / "memory.stat").splitlines())
    except OSError:  # some sandboxes give only the limit and the use
        return 0
    return sum(int(figures.get(prefix + name, 0)) for name in ("active_file", "inactive_file"))


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of those above it, whose limits bind it too."""
    try:
        memberships = [line.split(":", 2) for line in _read(_PROCESS / "cgroup").splitlines()]
        mounts = [line.split() for line in _read(_PROCESS / "mountinfo").splitlines()]
    except OSError:
        return
    # Version 1 has a hierarchy for each controller. Version 2 has one for the rest, with no name.
    paths = {name: Path(path) for _, names, path in memberships for name in names.split(",")}
    for _, _, _, root, mount_point, *_, kind, _, options in mounts:
        if kind == "cgroup" and controller in options.split(","):
            own = paths.get(controller)
        else:
            own = paths.get("") if kind == "cgroup2" else None
        # A container may see only its own part of the hierarchy, mounted as if it were the top.
        if own and own.is_relative_to(root):
            below = own.relative_to(root)
            yield from (mount_point / group for group in (below, *below.parents))


def _read(path: Path) -> str:
    return path.read_text("utf-8", "surrogateescape")
