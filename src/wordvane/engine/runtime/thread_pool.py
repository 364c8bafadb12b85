"""Threads that share a numbered list of tasks, inside one long kernel call each.

Tasks come in phases. Those of one phase touch different rows, and none starts before the earlier
phases are finished, so the result does not depend on who runs what. A kernel loops: it
`claim`s a ticket, waits until the ticket's phase is `ready`, may `choose` among that phase's tasks,
does the task, and reports the `finish`.

On the square of blocks, a task takes over the rows of only two tasks of the phase before. There a
kernel may `follow` those two rather than wait for the whole phase, and then `hand_on` the rows.
"""

import ctypes
import sys
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic

from wordvane.engine.runtime.simd import call, row
from wordvane.system.jit import inlined

# The board's counters, each on a cache line of its own.
_CLAIMED, _FINISHED, _STOP, _TAKEN = 0, 16, 32, 48
MAX_CHOICES = 1024
_STAGES = _TAKEN + MAX_CHOICES  # for each task: twice its finished phases, and one while it runs
_SPINS_BEFORE_YIELDING = 2000

if sys.platform == "win32":
    _YIELD = ctypes.windll.kernel32.SwitchToThread
else:
    _YIELD = ctypes.CDLL(None).sched_yield
binding.add_symbol("wordvane_yield", ctypes.cast(_YIELD, ctypes.c_void_p).value)


def make_board() -> np.ndarray:
    return np.zeros(_STAGES + MAX_CHOICES, np.int64)


def run_team(
    work: Callable[[np.ndarray, int], object],
    threads: int,
    watch: Callable[[int], object] = lambda finished: None,
) -> None:
    """Call `work(board, member)` on each thread, and tell `watch` how many tasks are finished.

    The calling thread only waits, so it sees Ctrl-C at once, and stops the others.
    """
    board = make_board()
    with ThreadPoolExecutor(threads) as pool:
        try:
            running = {pool.submit(work, board, member) for member in range(threads)}
            while running:
                ended, running = wait(running, 0.1, FIRST_EXCEPTION)
                for member in ended:
                    member.result()
                watch(int(board[_FINISHED]))
        finally:
            board[_STOP] = 1


@intrinsic
def _increment(_: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw("add", args[0], ir.IntType(64)(1), "acq_rel")

    return types.int64(pointer), emit


@intrinsic
def _replace(_: Any, pointer: Any, old: Any, new: Any) -> Any:
    """Write `new` if the number is still `old`, and say whether it was."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_value(builder.cmpxchg(*args, "acq_rel", "acquire"), 1)

    return types.boolean(pointer, types.int64, types.int64), emit


@intrinsic
def _read(_: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(args[0], "acquire", 8)

    return types.int64(pointer), emit


@intrinsic
def _yield(_: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        call(builder, "wordvane_yield", ir.IntType(32), [])

    return types.void(), emit


@inlined
def claim(board: np.ndarray) -> int:
    return _increment(row(board, _CLAIMED))


@inlined
def locate(ticket: int, phases: tuple[int, ...]) -> tuple[int, int, int]:
    """A ticket's round, phase and place in the phase, where `phases` counts each one's tasks."""
    index, task = divmod(ticket, sum(phases))
    phase = 0
    while task >= phases[phase]:
        task, phase = task - phases[phase], phase + 1
    return index, phase, task


@inlined
def stopped(board: np.ndarray) -> bool:
    return _read(row(board, _STOP)) != 0


@inlined
def ready(board: np.ndarray, tasks: int) -> bool:
    """Wait until `tasks` tasks are finished; False if the team must stop."""
    spins = 0
    while not stopped(board):
        if _read(row(board, _FINISHED)) >= tasks:
            return True
        spins = _pause(spins)
    return False


@inlined
def _pause(spins: int) -> int:
    if spins >= _SPINS_BEFORE_YIELDING:
        _yield()
    return spins + 1


@inlined
def _preferred(tried: int, tasks: int, seat: tuple[int, int]) -> int:
    """Member seat[0] of seat[1] takes the same tasks in every round if it can, so that their rows
    stay in its cache. When those are gone, it takes the others' from the far end."""
    home, end = tasks * seat[0] // seat[1], tasks * (seat[0] + 1) // seat[1]
    return home + tried if home + tried < end else (end - 1 - tried + tasks) % tasks


@inlined
def choose(board: np.ndarray, first: int, tasks: int, seat: tuple[int, int]) -> int:
    """Once `ready`: one of the phase's `tasks` for the ticket, where the phase began at `first`."""
    for tried in range(tasks):
        task = _preferred(tried, tasks, seat)
        taken = row(board, _TAKEN + task)
        last = _read(taken)
        if last != first + 1 and _replace(taken, last, first + 1):
            break
    return task


@inlined
def follow(board: np.ndarray, phase: int, turn: int, tasks: int, seat: tuple[int, int]) -> int:
    """A task t of the phase, once t and t ^ turn of the last are handed on; -1 if the team stops.

    `phase` counts only the phases that are followed, which all have as many `tasks`.
    """
    spins = 0
    while not stopped(board):
        for tried in range(tasks):
            task = _preferred(tried, tasks, seat)
            own, other = row(board, _STAGES + task), row(board, _STAGES + (task ^ turn))
            free = _read(own) == 2 * phase and _read(other) >= 2 * phase
            if free and _replace(own, 2 * phase, 2 * phase + 1):
                return task
        spins = _pause(spins + tasks)
    return -1


@inlined
def hand_on(board: np.ndarray, task: int) -> None:
    _increment(row(board, _STAGES + task))


@inlined
def finish(board: np.ndarray) -> None:
    _increment(row(board, _FINISHED))
