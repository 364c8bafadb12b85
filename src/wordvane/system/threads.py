"""How many threads to use. No result may depend on the answer."""

import os

from wordvane.common.arguments import whole_number

MAX_THREADS = 1024


def usable_cores() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count(threads: int | None) -> int:
    """Check a `threads` argument; None stands for every usable core."""
    return usable_cores() if threads is None else whole_number("threads", threads, 1, MAX_THREADS)
