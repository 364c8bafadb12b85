"""Independent pieces of work that are Python functions, on a team of threads."""

from collections.abc import Callable

import numpy as np

from wordvane.engine.runtime.thread_pool import claim, finish, run_team, stopped
from wordvane.system.jit import kernel


def for_each(
    work: Callable[[np.ndarray, int], object],
    tasks: int,
    threads: int,
    watch: Callable[[int], object] = lambda finished: None,
) -> None:
    """Call `work(board, task)` for each task. A long kernel should look at `stopped(board)`."""

    def member(board: np.ndarray, _: int) -> None:
        task = _next(board, False)
        while 0 <= task < tasks:
            work(board, task)
            task = _next(board, True)

    run_team(member, max(1, min(threads, tasks)), watch)


def even_cuts(totals: np.ndarray, parts: int) -> np.ndarray:
    """The bounds of `parts` ranges of about equal work, from its running totals, which begin at 0.

    >>> even_cuts(np.array([0, 4, 5, 6, 8]), 2).tolist()
    [0, 1, 4]
    """
    cuts = np.searchsorted(totals, np.arange(parts) * (totals[-1] / parts))
    return np.append(cuts, len(totals) - 1)


@kernel
def _next(board: np.ndarray, finished: bool) -> int:
    if finished:
        finish(board)
    return -1 if stopped(board) else claim(board)
