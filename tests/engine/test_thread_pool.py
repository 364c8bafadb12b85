import time

import numpy as np
import pytest
from numba import njit

from wordvane.engine.runtime.thread_pool import (
    acquire_task,
    choose_task,
    finish_task,
    next_ticket,
    release_task,
    run_threads,
    wait_for,
)


@njit(nogil=True)
def relay(counters, thread, counts, phases):
    """Each task takes its neighbour's count of the phase before, and adds one."""
    tasks = counts.shape[1]
    while True:
        ticket = next_ticket(counters)
        phase = ticket // tasks
        if phase >= phases or not wait_for(counters, phase * tasks):
            return
        task = choose_task(counters, phase * tasks, tasks, thread)
        counts[phase + 1 & 1, task] = counts[phase & 1, (task + 1) % tasks] + 1
        finish_task(counters)


@pytest.mark.parametrize("threads", [1, 2, 7, 20])
def test_every_task_runs_once_and_after_the_phase_before(threads):
    counts = np.zeros((2, 13), np.int64)
    run_threads(
        lambda counters, thread_id: relay(counters, (thread_id, threads), counts, 1000), threads
    )
    assert counts[0].tolist() == [1000] * 13


@njit(nogil=True)
def mix_blocks(counters, thread, left, right, offsets):
    """Task t mixes left[t] with right[t ^ offset], so any other order gives other numbers."""
    while True:
        phase = next_ticket(counters) // len(left)
        if phase >= len(offsets):
            return
        offset = offsets[phase]
        task = acquire_task(counters, phase, offset ^ offsets[max(phase - 1, 0)], len(left), thread)
        if task < 0:
            return
        total = left[task] + right[task ^ offset]
        for _ in range(total % 500):
            total = (5 * total + 1) % 1_000_003
        left[task], right[task ^ offset] = total, total + task
        release_task(counters, task)


@pytest.mark.parametrize("threads", [2, 7, 20])
@pytest.mark.parametrize("tasks", [1, 8])
def test_waiting_for_two_tasks_equals_waiting_for_the_phase(threads, tasks):
    offsets = np.random.default_rng(0).integers(tasks, size=2000)
    tables = {count: np.arange(2 * tasks).reshape(2, tasks) for count in (1, threads)}

    def run(count):
        run_threads(lambda c, k: mix_blocks(c, (k, count), *tables[count], offsets), count)

    run(1), run(threads)
    assert (tables[threads] == tables[1]).all()
    assert tables[1].max() > 2 * tasks


def test_an_interrupt_stops_an_endless_run():
    def interrupt(finished):
        raise KeyboardInterrupt

    counts = np.zeros((2, 13), np.int64)
    with pytest.raises(KeyboardInterrupt):
        run_threads(
            lambda counters, thread_id: relay(counters, (thread_id, 3), counts, 2**60), 3, interrupt
        )
    stopped_at = counts.copy()
    time.sleep(0.05)
    assert (counts == stopped_at).all()


def test_a_threads_error_reaches_the_caller():
    def work(counters, thread_id):
        if thread_id:
            raise ZeroDivisionError
        relay(counters, (0, 2), np.zeros((2, 13), np.int64), 2**60)

    with pytest.raises(ZeroDivisionError):
        run_threads(work, 2)
