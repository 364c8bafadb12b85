"""A process that keeps Ray nodes up on loopback until its standard input closes, then ends them.

Its arguments are the nodes' cores, and it prints their address. Since it outlives its parent, the
cluster is cleared away even if that is killed.

`ray.init` has no switch for what is patched out here. Each patch fails if its target is renamed,
so another release of Ray cannot bring one back unnoticed.
"""

import contextlib
import os
import signal
import sys
import tempfile
from typing import Any
from unittest.mock import patch

import psutil

LOOPBACK = "127.0.0.1"
_LONGEST_FOLDER = 55  # Ray's sockets lie below it, and a socket's path has at most 103 bytes

_NO_EXTRAS: dict[str, Any] = {
    "no_monitor": True,
    "include_dashboard": False,
    "include_log_monitor": False,
}
_SYSTEM: dict[str, Any] = {
    "enable_metrics_collection": False,
    "task_events_report_interval_ms": 0,
    "enable_timeline": False,
}


def _start(cores: list[int], folder: str) -> str:
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    address = None
    with (
        # Even with the dashboard and usage statistics off, this asks cloud metadata services.
        patch.object(Node, "start_api_server"),
        # With accelerators, the one for TPUs does too.
        patch("ray._private.accelerators.get_all_accelerator_resource_names", return_value=set()),
        # Without the dashboard's libraries, a node's agent serves neither metrics nor jobs.
        patch("ray._private.utils.get_dashboard_dependency_error", return_value=ImportError()),
    ):
        for count in cores:
            settings = RayParams(
                node_ip_address=LOOPBACK,
                gcs_address=address,
                num_cpus=count,
                num_gpus=0,
                temp_dir=folder,
                session_name="ray",
                _system_config={} if address else _SYSTEM,
                **_NO_EXTRAS,
            )
            address = Node(settings, head=address is None, shutdown_at_exit=False).gcs_address
    return str(address)


def _end_children() -> None:
    while children := psutil.Process().children(recursive=True):
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()
        psutil.wait_procs(children, timeout=0.2)


def main(cores: list[int]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    short = os.name == "nt" or len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_FOLDER
    with tempfile.TemporaryDirectory(prefix="wordvane-", dir=None if short else "/tmp") as folder:
        try:
            with contextlib.redirect_stdout(sys.stderr):
                address = _start(cores, folder)
            print(address, flush=True)
            sys.stdin.read(1)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            _end_children()


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]])
