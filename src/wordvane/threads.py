"""How many threads to use. No result may depend on the answer."""

import operator
import os

from wordvane.errors import SettingError

MAX_THREADS = 1024


def usable_cores() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count(threads: int | None) -> int:
    """Check a `threads` argument; None stands for every usable core."""
    if threads is None:
        return usable_cores()
    if not hasattr(threads, "__index__") or not 1 <= operator.index(threads) <= MAX_THREADS:
        raise SettingError(
            f"threads must be a whole number from 1 to {MAX_THREADS}, not {threads!r}."
        )
    return operator.index(threads)
