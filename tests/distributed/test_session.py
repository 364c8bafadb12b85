"""Starting, joining and leaving clusters."""

import ipaddress
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest
import ray

import wordvane
from wordvane.distributed import connection, disconnect, session
from wordvane.distributed.jobs import map_jobs
from wordvane.errors import SettingError

USER = """
import sys
from wordvane.distributed.jobs import map_jobs
list(map_jobs(lambda *_: 0, None, [0, 1], cluster="local"))
print("ready", flush=True)
sys.stdin.read()
"""


def node_of_a_task(cluster):
    return next(
        map_jobs(lambda *_: ray.get_runtime_context().get_node_id(), 0, [0], cluster=cluster)
    )


def check_cluster(cluster):
    with connection(cluster):
        pass


def is_loopback(address):
    return ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback


def test_one_local_cluster_serves_all_calls_on_loopback_alone():
    disconnect()
    environment, handler = dict(os.environ), signal.getsignal(signal.SIGTERM)
    node = node_of_a_task("local")
    wordvane.train([["a", "b", "c"]] * 9, wordvane.SkipGram(epochs=1), cluster="local")
    assert node_of_a_task("local") == node
    assert signal.getsignal(signal.SIGTERM) is handler

    started, listening, titles = psutil.Process().children(recursive=True), 0, ""
    for process in [psutil.Process(), *started]:
        try:
            sockets, titles = process.net_connections(), f"{titles} {process.cmdline()[:3]}"
        except psutil.NoSuchProcess:  # a worker that was let go
            continue
        assert all(is_loopback(end.ip) for s in sockets for end in (s.laddr, s.raddr) if end)
        listening += sum(s.status == psutil.CONN_LISTEN for s in sockets)
    assert listening >= 4 and "gcs_server" in titles
    assert "dashboard.py" not in titles and "monitor.py" not in titles

    disconnect()
    assert not ray.is_initialized() and psutil.wait_procs(started, timeout=5)[1] == []
    for name in ("RAY_AUTH_MODE", "RAY_AUTH_TOKEN"):
        assert os.environ.get(name) == environment.get(name)


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
def test_a_local_cluster_ends_with_its_process(ending):
    with tempfile.TemporaryDirectory() as folder:
        user = subprocess.Popen(
            [sys.executable, "-c", USER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"TMPDIR": folder, "HOME": folder},
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        with user:
            assert user.stdout.readline() == b"ready\n"
            started = psutil.Process(user.pid).children(recursive=True)
            assert len(started) > 3
            if ending:
                os.killpg(user.pid, ending)
        alive = psutil.wait_procs(started, timeout=10)[1]
        assert [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []
        assert list(Path(folder).iterdir()) == []


def test_a_closed_port_is_reported_before_reading(run, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        (text := tmp_path / "text.txt").touch()
        done = run("train", "skipgram", text, "-o", tmp_path / "out.wv", "--cluster", address)
    assert done.code == 1 and done.err.count("\n") == 1
    assert f"Cannot use the Ray cluster at {address}: nothing answers" in done.err


@pytest.mark.parametrize("address", ["", "head", "127.0.0.1:x", ":1", "ray://127.0.0.1:1", 2, True])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(SettingError, match="must be local, auto or"):
        check_cluster(address)


def test_a_token_is_needed_and_a_users_own_session_is_left_alone(start_cluster, monkeypatch):
    address = start_cluster(1).address
    with monkeypatch.context() as wrong, pytest.raises(SettingError, match="missing or wrong"):
        wrong.setenv("RAY_AUTH_TOKEN", "0" * 64)
        check_cluster(address)

    node_of_a_task(address)
    assert not ray.is_initialized(), "Ray would end this process along with the cluster"

    session.reset_auth_token_state()
    with patch.object(session.ray_constants, "ENABLE_RAY_CLUSTER", False):
        ray.init(address)
    try:
        kept, node = ray.put("kept"), ray.nodes()[0]["NodeID"]
        assert [node_of_a_task(cluster) for cluster in ("auto", "local", address)] == [node] * 3
        with pytest.raises(SettingError, match="already connected"):
            check_cluster("127.0.0.1:1")
        disconnect()
        assert ray.get(kept) == "kept"
    finally:
        ray.shutdown()
