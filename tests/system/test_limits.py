"""Memory and cores under an imitated control group, and under a real `ulimit`."""

import math
import os
import subprocess
import sys

import numpy as np
import pytest

import wordvane
from wordvane.system import cgroups, threads
from wordvane.system.memory import available_memory
from wordvane.system.spill import Budget

MB = 10**6
NO_V1_LIMIT = 9223372036854771712

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has these limits")


@pytest.fixture
def confine(monkeypatch, tmp_path):
    """Imitate membership of the group `own`, in a hierarchy whose `root` is mounted."""

    def confine(version, files, own="/job/step", root="/"):
        names, kind = ("", "cgroup2") if version == 2 else ("cpu,memory", "cgroup")
        files = {f"groups/{name}": content for name, content in files.items()}
        files["cgroup"] = f"7:pids:/elsewhere\n0:{names}:{own}"
        files["mountinfo"] = (
            "20 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
            f"30 20 0:9 {root} {tmp_path}/groups rw shared:2 - {kind} {kind} rw,{names}"
        )
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n", "utf-8")
        monkeypatch.setattr(cgroups, "_PROCESS", tmp_path)
        monkeypatch.setattr(threads, "_cpu_quota", cgroups.cpu_quota)

    return confine


def test_a_parent_groups_limit_binds_and_cached_files_count_as_free(confine):
    files = {
        "job/memory.max": 300 * MB,
        "job/memory.current": 290 * MB,
        "job/memory.stat": f"shmem {9 * MB}\nactive_file {50 * MB}\ninactive_file {140 * MB}",
        "job/step/memory.max": "max",
        "job/step/memory.current": 280 * MB,
    }
    confine(2, files)
    assert available_memory() == 200 * MB


def test_version_1_counts_the_cache_of_the_groups_below(confine):
    files = {
        "job/memory.limit_in_bytes": 300 * MB,
        "job/memory.usage_in_bytes": 290 * MB,
        "job/memory.stat": f"inactive_file 0\ntotal_inactive_file {190 * MB}",
        "job/step/memory.limit_in_bytes": NO_V1_LIMIT,
        "job/step/memory.usage_in_bytes": 280 * MB,
    }
    confine(1, files)
    assert available_memory() == 200 * MB


def test_a_container_finds_its_group_at_the_top(confine):
    files = {"memory.limit_in_bytes": 300 * MB, "memory.usage_in_bytes": 100 * MB}
    confine(1, files, own="/docker/abc", root="/docker/abc")
    assert available_memory() == 200 * MB


def test_without_groups_there_is_no_limit(monkeypatch, tmp_path):
    monkeypatch.setattr(cgroups, "_PROCESS", tmp_path)
    assert cgroups.memory_left() == cgroups.cpu_quota() == math.inf


def test_a_model_too_large_for_the_group_is_refused(confine):
    confine(2, {"job/memory.max": 150 * MB, "job/memory.current": 100 * MB})
    sentences = [[f"w{index}" for index in range(10_000)]]
    with pytest.raises(wordvane.WordvaneError, match="but 50 MB is free"):
        wordvane.train(wordvane.Corpus(sentences, min_count=1), wordvane.SkipGram(dim=2000))


def test_counts_spill_within_the_group(confine):
    confine(2, {"job/memory.max": 150 * MB, "job/memory.current": 100 * MB})
    assert Budget(None).empty((20 * MB,), np.uint8).base is None
    assert isinstance(Budget(None).empty((30 * MB,), np.uint8).base, np.memmap)


@pytest.mark.parametrize(
    ("version", "files", "cores"),
    [
        (2, {"job/cpu.max": "150000 100000", "job/step/cpu.max": "max 100000"}, 2),
        (2, {"job/cpu.max": "800000 100000", "job/step/cpu.max": "10000 100000"}, 1),
        (2, {"job/cpu.max": "6400000 100000"}, 32),
        (1, {"job/cpu.cfs_quota_us": 150000, "job/cpu.cfs_period_us": 50000}, 3),
        (1, {"job/cpu.cfs_quota_us": -1, "job/cpu.cfs_period_us": 100000}, 32),
    ],
)
def test_threads_follow_the_quota_and_the_affinity(confine, monkeypatch, version, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(32))
    confine(version, files)
    assert (threads.thread_count(None), threads.thread_count(5)) == (cores, 5)


@pytest.mark.parametrize(("given", "kept"), [({}, "1"), ({"OMP_NUM_THREADS": "7"}, "7")])
def test_blas_gets_the_quota_unless_the_user_chose(confine, monkeypatch, given, kept):
    confine(2, {"job/cpu.max": "100000 100000"})
    monkeypatch.setattr(os, "environ", dict(given))
    threads.limit_native_pools()
    assert os.environ == {"OMP_NUM_THREADS": kept}


@pytest.mark.parametrize("option", ["-v", "-d"])
def test_ulimit_bounds_the_free_memory(option):
    code = "from wordvane.system.memory import available_memory as m; print(m())"
    command = ["bash", "-c", f'ulimit {option} 300000 && "$0" -c "$1"', sys.executable, code]
    assert 100 * MB < int(subprocess.check_output(command)) < 300_000 * 1024
