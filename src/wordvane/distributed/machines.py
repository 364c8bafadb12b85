"""A cluster's machines: whether they would give our bits, and which of their cores are free."""

import platform
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import ray
from ray._private.state import available_resources_per_node
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from wordvane.common.progress import say
from wordvane.errors import SettingError, TrainingError
from wordvane.version import __version__

# A process or machine is gone, as opposed to a fault in what it ran.
WORKER_FAILURES = (
    ray.exceptions.RayActorError,
    ray.exceptions.ActorUnschedulableError,
    ray.exceptions.TaskUnschedulableError,
    ray.exceptions.WorkerCrashedError,
    ray.exceptions.NodeDiedError,
    ray.exceptions.LocalRayletDiedError,
    ray.exceptions.ObjectLostError,
    ray.exceptions.OutOfMemoryError,
)
_SECONDS_TO_SETTLE = 1.0  # cores that were just given back take a moment to show as free


class Place(NamedTuple):
    """Room for one worker."""

    node: str
    cores: int

    def options(self, cores: int) -> dict[str, Any]:
        strategy = NodeAffinitySchedulingStrategy(self.node, soft=False)
        return {"num_cpus": cores, "scheduling_strategy": strategy}


_checked: set[str] = set()


def check_machines() -> None:
    """Refuse a cluster on which a result would differ from this machine's."""
    if not (nodes := _nodes()):
        raise SettingError("The Ray cluster has no cores; start its workers first.")
    ask = ray.remote(_describer())
    new = [node for node in nodes if node not in _checked]
    for node, answer in [(n, ask.options(**Place(n, 0).options(0)).remote()) for n in new]:
        try:
            refuse_another_build(fetch(answer), build(), nodes[node]["NodeManagerAddress"])
        except WORKER_FAILURES:
            continue
        _checked.add(node)


def find_places(threads: int | None) -> list[Place]:
    """A worker for each machine, with its free cores up to `threads`; the largest first.

    A cluster of one machine gets two workers.
    """
    check_machines()
    deadline = time.monotonic() + _SECONDS_TO_SETTLE
    while True:
        whole = {node: int(facts["Resources"]["CPU"]) for node, facts in _nodes().items()}
        unused = available_resources_per_node()
        free = {node: int(unused.get(node, {}).get("CPU", 0)) for node in whole}
        if free == whole or time.monotonic() > deadline:
            break
        time.sleep(0.02)
    if not any(free.values()):
        say("Waiting for the cluster's cores, which are all in use.")
        free = whole
    places = [Place(node, min(cores, threads or cores)) for node, cores in free.items() if cores]
    if len(places) == 1 and places[0].cores > 1:
        return 2 * [places[0]._replace(cores=places[0].cores // 2)]
    return sorted(places, key=lambda place: -place.cores)


def fetch(references: Any) -> Any:
    """`ray.get`, which raises a worker's error as itself."""
    try:
        return ray.get(references)
    except ray.exceptions.RayTaskError as error:
        cause = error.cause
        while isinstance(cause, ray.exceptions.RayTaskError):
            cause = cause.cause
        raise cause from error


def lost_too_often(error: BaseException) -> TrainingError:
    cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
    return TrainingError(f"Workers died again and again ({cause}); check their memory.")


def _nodes() -> dict[str, dict[str, Any]]:
    alive = (node for node in ray.nodes() if node["Alive"])
    return {node["NodeID"]: node for node in alive if node["Resources"].get("CPU", 0) >= 1}


def build() -> dict[str, str]:
    """What decides a result's bits here, besides the job."""
    from wordvane.engine.runtime.simd import FEATURES, LANES
    from wordvane.system.jit import source_digest

    fused = " without FMA" if "-fma" in FEATURES.split(",") else ""
    return {
        "version": __version__,
        "source": source_digest("engine"),
        "cpu": f"{platform.machine()} CPU of {LANES} lanes{fused}",
    }


def _describer() -> Callable[[], dict[str, str]]:
    # An inner function is sent as code, so it runs where wordvane is missing or another version.
    def describe() -> dict[str, str]:
        from importlib import import_module

        version = ""
        try:
            version = import_module("wordvane").__version__
            return {"version": version} | import_module("wordvane.distributed.machines").build()
        except (ImportError, AttributeError):
            return {"version": version}

    return describe


def refuse_another_build(theirs: dict[str, str], ours: dict[str, str], machine: str) -> None:
    if theirs["version"] != ours["version"]:
        found = f"wordvane {theirs['version']}" if theirs["version"] else "no wordvane"
        remedy = f"install {ours['version']}, as here, on every machine"
    elif theirs.get("source") != ours["source"]:
        found = f"other source code for wordvane {ours['version']}"
        remedy = "install the same on every machine"
    elif theirs["cpu"] != ours["cpu"]:
        found = f"an {theirs['cpu']} and this machine an {ours['cpu']}, which give other bits"
        remedy = "use machines of one family"
    else:
        return
    raise SettingError(f"The worker at {machine} has {found}; {remedy}.")
