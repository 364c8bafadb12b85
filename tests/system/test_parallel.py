import time
from threading import Barrier

import pytest

from wordvane.distributed.jobs import map_jobs


def test_results_keep_their_order_and_the_threads_are_shared():
    found = map_jobs(
        lambda base, n, threads: (base + n, threads), 10, range(5), threads=6, at_once=3
    )
    assert list(found) == [(10 + n, 2) for n in range(5)]


def test_ctrl_c_stops_the_tasks_that_run_side_by_side():
    ended = []

    def task(all_begun, naps, threads):
        all_begun.wait()
        for _ in range(naps):
            time.sleep(0.01)
        ended.append(naps)

    results = map_jobs(task, Barrier(3), [0, 2000, 2000], threads=3, at_once=3)
    next(results)
    with pytest.raises(KeyboardInterrupt):
        results.throw(KeyboardInterrupt)
    assert ended == [0]
