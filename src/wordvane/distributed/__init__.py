"""Joining a Ray cluster, and running independent jobs on it, to the bits of one machine.

A `cluster` is "local", "auto" or HOST:PORT. A local one stays up until `disconnect`, or the end of
the process.
"""

from typing import Any

from wordvane.common.lazy import lazy_names
from wordvane.errors import import_extra

_HOMES = {
    "check_machines": "machines",
    "connection": "session",
    "disconnect": "session",
    "map_on_cluster": "tasks",
}
_find = lazy_names(__name__, _HOMES)

__all__ = [*_HOMES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        import_extra("ray", "ray")
    return _find(name)
