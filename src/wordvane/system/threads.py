"""How many threads to use. No result may depend on the answer."""

import math
import os
from functools import cache

from wordvane.common.arguments import whole_number
from wordvane.system import cgroups

MAX_THREADS = 1024

_cpu_quota = cache(cgroups.cpu_quota)


def usable_cores() -> int:
    """The cores that this process may run on (SLURM, `taskset`), within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, _cpu_quota()))


def limit_native_pools() -> None:
    """Hold BLAS, OpenMP and Arrow, which miss a quota, to it. They read this as they load."""
    if math.isfinite(_cpu_quota()):
        os.environ.setdefault("OMP_NUM_THREADS", str(usable_cores()))


def thread_count(threads: int | None) -> int:
    """Check a `threads` argument; None stands for every usable core."""
    return usable_cores() if threads is None else whole_number("threads", threads, 1, MAX_THREADS)
