import time

import numpy as np
import pytest
from numba import njit

from wordvane.engine.runtime.thread_pool import (
    choose,
    claim,
    finish,
    follow,
    hand_on,
    ready,
    run_team,
)


@njit(nogil=True)
def relay(board, seat, counts, phases):
    """Each task takes its neighbour's count of the phase before, and adds one."""
    tasks = counts.shape[1]
    while True:
        ticket = claim(board)
        phase = ticket // tasks
        if phase >= phases or not ready(board, phase * tasks):
            return
        task = choose(board, phase * tasks, tasks, seat)
        counts[phase + 1 & 1, task] = counts[phase & 1, (task + 1) % tasks] + 1
        finish(board)


@pytest.mark.parametrize("threads", [1, 2, 7, 20])
def test_every_task_runs_once_and_after_the_phase_before(threads):
    counts = np.zeros((2, 13), np.int64)
    run_team(lambda board, member: relay(board, (member, threads), counts, 1000), threads)
    assert counts[0].tolist() == [1000] * 13


@njit(nogil=True)
def square(board, seat, left, right, offsets):
    """Task t mixes left[t] with right[t ^ offset], so any other order gives other numbers."""
    while True:
        phase = claim(board) // len(left)
        if phase >= len(offsets):
            return
        offset = offsets[phase]
        task = follow(board, phase, offset ^ offsets[max(phase - 1, 0)], len(left), seat)
        if task < 0:
            return
        total = left[task] + right[task ^ offset]
        for _ in range(total % 500):
            total = (5 * total + 1) % 1_000_003
        left[task], right[task ^ offset] = total, total + task
        hand_on(board, task)


@pytest.mark.parametrize("threads", [2, 7, 20])
@pytest.mark.parametrize("tasks", [1, 8])
def test_following_two_tasks_equals_waiting_for_the_phase(threads, tasks):
    offsets = np.random.default_rng(0).integers(tasks, size=2000)
    tables = {count: np.arange(2 * tasks).reshape(2, tasks) for count in (1, threads)}
    for count, (left, right) in tables.items():
        run_team(lambda board, k: square(board, (k, count), left, right, offsets), count)  # noqa: B023
    assert (tables[threads] == tables[1]).all()
    assert tables[1].max() > 2 * tasks


def test_an_interrupt_stops_an_endless_team():
    def interrupt(finished):
        raise KeyboardInterrupt

    counts = np.zeros((2, 13), np.int64)
    with pytest.raises(KeyboardInterrupt):
        run_team(lambda board, member: relay(board, (member, 3), counts, 2**60), 3, interrupt)
    stopped_at = counts.copy()
    time.sleep(0.05)
    assert (counts == stopped_at).all()


def test_a_members_error_reaches_the_caller():
    def work(board, member):
        if member:
            raise ZeroDivisionError
        relay(board, (0, 2), np.zeros((2, 13), np.int64), 2**60)

    with pytest.raises(ZeroDivisionError):
        run_team(work, 2)
