import pytest

from wordvane.distributed import disconnect
from wordvane.distributed.local import LocalCluster


@pytest.fixture(scope="module")
def start_cluster():
    """Start nodes of so many cores on loopback, in place of any earlier ones, with their token."""
    started = []

    def stop():
        disconnect()
        while started:
            started.pop().stop()

    def start(*cores):
        stop()
        started.append(LocalCluster(cores))
        for name, value in started[0].credentials.items():
            environment.setenv(name, value)
        return started[0]

    with pytest.MonkeyPatch.context() as environment:
        yield start
        stop()
