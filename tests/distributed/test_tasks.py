"""Tasks are inner functions, which reach the workers as code."""

import os
import sys
import threading
import time
import types
import warnings

import numpy as np
import pytest
import ray

import wordvane
from wordvane.distributed import connection, machines
from wordvane.distributed.jobs import map_jobs
from wordvane.errors import InputError, SettingError, TrainingError, WordvaneWarning


@pytest.fixture(scope="module")
def cluster(start_cluster):
    address = start_cluster(1, 1).address
    with connection(address):
        yield address


def test_results_come_in_order_from_both_nodes(cluster):
    def task(shared, item, threads):
        time.sleep(0.3 if item == 0 else 0)
        return shared * item, threads, ray.get_runtime_context().get_node_id()

    shared = np.arange(50_000)
    arrays, threads, nodes = zip(*map_jobs(task, shared, range(20), cluster=cluster), strict=True)
    np.testing.assert_array_equal(arrays, np.outer(range(20), shared))
    assert (set(threads), len(set(nodes)), arrays[0].flags.writeable) == ({1}, 2, True)
    assert list(map_jobs(task, shared, [], cluster=cluster)) == []


@pytest.mark.parametrize("kind", [InputError, ZeroDivisionError])
def test_errors_and_warnings_arrive_as_themselves(cluster, kind):
    def task(shared, item, threads):
        if item:
            raise kind("That is wrong.")
        warnings.warn("Mind this.", WordvaneWarning, stacklevel=1)

    with pytest.warns(WordvaneWarning, match=r"^Mind this\.$"), pytest.raises(kind) as raised:
        list(map_jobs(task, None, [0, 1], cluster=cluster))
    assert (raised.type, str(raised.value)) == (kind, "That is wrong.")


def test_a_task_whose_worker_dies_is_run_again(cluster, tmp_path):
    def task(mark, item, threads):
        if not mark.exists():
            mark.touch()
            os._exit(1)
        return item

    assert list(map_jobs(task, tmp_path / "died", [7], cluster=cluster)) == [7]


def test_a_task_that_always_dies_is_given_up(cluster):
    with pytest.raises(TrainingError, match="again and again"):
        list(map_jobs(lambda *_: os._exit(1), None, [0], cluster=cluster))


def test_tasks_that_are_no_longer_wanted_free_their_cores(cluster):
    results = map_jobs(lambda _, item, __: time.sleep(item), None, [0, 600, 600], cluster=cluster)
    next(results)
    results.close()
    deadline = time.monotonic() + 20
    while ray.available_resources().get("CPU") != 2:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_what_cannot_reach_a_worker_is_named(cluster, monkeypatch):
    with pytest.raises(SettingError, match=r"cannot be sent .*lock"):
        list(map_jobs(print, threading.Lock(), [0], cluster=cluster))
    module = types.ModuleType("only_here")
    exec("def task(*_): pass", vars(module))
    monkeypatch.setitem(sys.modules, "only_here", module)
    with pytest.raises(SettingError, match=r"cannot load .*only_here"):
        list(map_jobs(module.task, None, [0], cluster=cluster))


@pytest.mark.parametrize(
    ("name", "ours", "message"),
    [
        (f"{machines.__name__}.__version__", "9.9", r"127\.0\.0\.1 has wordvane \d.*install 9\.9"),
        ("wordvane.system.jit.source_digest", lambda _: "edited", "other source code"),
        ("wordvane.engine.runtime.simd.LANES", 64, "CPU of 64 lanes.*one family"),
    ],
)
def test_another_build_is_refused_before_reading(cluster, monkeypatch, name, ours, message):
    machines.check_machines()
    monkeypatch.setattr(name, ours)
    with pytest.raises(SettingError, match=message):  # by the task, as on a node that has just come
        list(map_jobs(print, None, [0], cluster=cluster))
    monkeypatch.setattr(machines, "_checked", set())
    with pytest.raises(SettingError, match=message):
        wordvane.train("no such file", cluster=cluster)
