"""Independent tasks that call kernels, and can be stopped in the middle of one."""

from collections.abc import Callable
from functools import partial

import numpy as np

from wordvane.engine.runtime.thread_pool import make_counters, stop
from wordvane.system.parallel import parallel_map


def for_each(
    work: Callable[[np.ndarray, int], object],
    tasks: int,
    threads: int,
    watch: Callable[[int], object] = lambda finished: None,
) -> None:
    """Call `work(counters, task)` for each task. A long kernel should look at `stopped`."""
    counters = make_counters()
    try:
        results = parallel_map(partial(work, counters), range(tasks), threads, eager=True)
        for finished, _ in enumerate(results, 1):
            watch(finished)
    finally:
        stop(counters)


def even_cuts(totals: np.ndarray, parts: int) -> np.ndarray:
    """The bounds of `parts` ranges of about equal work, from its running totals, which begin at 0.

    >>> even_cuts(np.array([0, 4, 5, 6, 8]), 2).tolist()
    [0, 1, 4]
    """
    cuts = np.searchsorted(totals, np.arange(parts) * (totals[-1] / parts))
    return np.append(cuts, len(totals) - 1)
