"""Threads that each make one long kernel call, and share out tasks through atomic counters.

A kernel loops: it takes the `next_ticket`, will `wait_for` the tasks that this one depends on, does
its task, and calls `finish_task`. Tasks that may run at once touch different rows, so no result
depends on which thread runs which.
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

# Places in the array of counters. The first three each have a cache line to themselves.
_TICKETS, _FINISHED, _STOP, _TAKEN = 0, 16, 32, 48
_MAX_TASKS = 1024  # in a phase
_PROGRESS = _TAKEN + _MAX_TASKS  # by task: twice its finished phases, and one more while it runs
_SPINS_BEFORE_YIELDING = 2000

if sys.platform == "win32":
    _YIELD = ctypes.windll.kernel32.SwitchToThread
else:
    _YIELD = ctypes.CDLL(None).sched_yield
binding.add_symbol("wordvane_yield", ctypes.cast(_YIELD, ctypes.c_void_p).value)


def make_counters() -> np.ndarray:
    return np.zeros(_PROGRESS + _MAX_TASKS, np.int64)


def stop(counters: np.ndarray) -> None:
    """Ask the kernels that look at `stopped` to return."""
    counters[_STOP] = 1


def run_threads(
    work: Callable[[np.ndarray, int], object],
    threads: int,
    watch: Callable[[int], object] = lambda finished: None,
) -> None:
    """Call `work(counters, thread_id)` on each thread, and tell `watch` the finished tasks.

    The calling thread only waits, so it sees Ctrl-C at once, and stops the others. With 0 threads
    it does the work itself, which suits a job that is shorter than starting one.
    """
    counters = make_counters()
    if not threads:
        work(counters, 0)
        return
    with ThreadPoolExecutor(threads) as pool:
        try:
            running = {pool.submit(work, counters, thread_id) for thread_id in range(threads)}
            while running:
                ended, running = wait(running, 0.1, FIRST_EXCEPTION)
                for thread in ended:
                    thread.result()
                watch(int(counters[_FINISHED]))
        finally:
            stop(counters)


@intrinsic
def _increment(_: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw("add", args[0], ir.IntType(64)(1), "acq_rel")

    return types.int64(pointer), emit


@intrinsic
def _compare_and_swap(_: Any, pointer: Any, old: Any, new: Any) -> Any:
    """Write `new` if the number is still `old`, and say whether it was."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_value(builder.cmpxchg(*args, "acq_rel", "acquire"), 1)

    return types.boolean(pointer, types.int64, types.int64), emit


@intrinsic
def _atomic_load(_: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(args[0], "acquire", 8)

    return types.int64(pointer), emit


@intrinsic
def _yield(_: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        call(builder, "wordvane_yield", ir.IntType(32), [])

    return types.void(), emit


@inlined
def next_ticket(counters: np.ndarray) -> int:
    return _increment(row(counters, _TICKETS))


@inlined
def finish_task(counters: np.ndarray) -> None:
    _increment(row(counters, _FINISHED))


@inlined
def stopped(counters: np.ndarray) -> bool:
    return _atomic_load(row(counters, _STOP)) != 0


@inlined
def wait_for(counters: np.ndarray, tasks: int) -> bool:
    """A barrier: wait until `tasks` tasks are finished. False if the run was stopped."""
    spins = 0
    while not stopped(counters):
        if _atomic_load(row(counters, _FINISHED)) >= tasks:
            return True
        spins = _pause(spins)
    return False


@inlined
def _pause(spins: int) -> int:
    if spins >= _SPINS_BEFORE_YIELDING:
        _yield()
    return spins + 1


@inlined
def _preferred(tried: int, tasks: int, thread: tuple[int, int]) -> int:
    """A thread takes the same tasks in every phase if it can, so that their rows stay in its
    cache. When those are gone, it steals others from the far end."""
    thread_id, threads = thread
    home, end = tasks * thread_id // threads, tasks * (thread_id + 1) // threads
    return home + tried if home + tried < end else (end - 1 - tried + tasks) % tasks


@inlined
def choose_task(counters: np.ndarray, first: int, tasks: int, thread: tuple[int, int]) -> int:
    """One of a phase's `tasks` that no thread has yet. `first` is the phase's first ticket."""
    for tried in range(tasks):
        task = _preferred(tried, tasks, thread)
        taken = row(counters, _TAKEN + task)
        last = _atomic_load(taken)
        if last != first + 1 and _compare_and_swap(taken, last, first + 1):
            break
    return task


@inlined
def acquire_task(
    counters: np.ndarray, phase: int, swap: int, tasks: int, thread: tuple[int, int]
) -> int:
    """A task t of the phase, once the last phase has released t and t ^ swap; -1 if stopped.

    This waits less than a barrier. `phase` counts only phases of this kind, all of as many `tasks`.
    """
    spins = 0
    while not stopped(counters):
        for tried in range(tasks):
            task = _preferred(tried, tasks, thread)
            own, other = row(counters, _PROGRESS + task), row(counters, _PROGRESS + (task ^ swap))
            free = _atomic_load(own) == 2 * phase and _atomic_load(other) >= 2 * phase
            if free and _compare_and_swap(own, 2 * phase, 2 * phase + 1):
                return task
        spins = _pause(spins + tasks)
    return -1


@inlined
def release_task(counters: np.ndarray, task: int) -> None:
    _increment(row(counters, _PROGRESS + task))
