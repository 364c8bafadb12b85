"""A cluster on this machine: loopback only, behind a token of its own, and gone when we are."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from wordvane.errors import TrainingError

_QUIET = {
    # Otherwise Ray replaces a loopback address by the one from which it can reach 8.8.8.8.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
}


class LocalCluster:
    """Starts a node for each number of `cores`. A client needs `credentials` in its environment."""

    def __init__(self, cores: Sequence[int]) -> None:
        self.credentials = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
        # Settings meant for another cluster could point this one at other hosts.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("RAY_")}
        path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        script = Path(__file__).with_name("keeper.py")
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            self.keeper = subprocess.Popen(
                [sys.executable, "-P", script, *map(str, cores)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=inherited | path | _QUIET | self.credentials,
                start_new_session=True,  # so that a signal for our group leaves it to clear up
            )
            try:
                assert self.keeper.stdout
                self.address = self.keeper.stdout.readline().strip()
            except BaseException:
                self.keeper.terminate()
                self.stop()
                raise
            if not self.address:
                self.stop()
                log.seek(0)
                cause = log.read().strip().rpartition("\n")[2]
                raise TrainingError(f"Ray could not start a local cluster ({cause}).")

    def stop(self) -> None:
        """End every process of the cluster, and remove its files."""
        if self.keeper.returncode is None:
            self.keeper.communicate("\n")  # a forked child of ours may hold the pipe open
