"""Independent tasks on a cluster. Ray places them, and runs one again if its worker dies."""

import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ray
from ray import cloudpickle

from wordvane.distributed.machines import (
    WORKER_FAILURES,
    Place,
    build,
    fetch,
    find_places,
    lost_too_often,
    refuse_another_build,
)
from wordvane.distributed.session import connection
from wordvane.errors import SettingError, WordvaneError
from wordvane.system.threads import thread_count

_WAITING = 4  # for each worker, results that may wait behind an earlier, slower task
_CANCELLATIONS = 25


def map_on_cluster(
    cluster: str,
    task: Callable[[Any, Any, int], Any],
    shared: Any,
    items: Sequence[Any],
    threads: int | None,
) -> Iterator[Any]:
    """Yield `task(shared, item, cores)` for each item, in their order.

    `threads` is the most cores to use on each machine. The arrays in `shared` and in the items
    reach the task read-only. Its errors and warnings are raised here.
    """
    threads = None if threads is None else thread_count(threads)
    with connection(cluster):
        yield from _map(find_places(threads), task, shared, items)


def _map(places: list[Place], task: Any, shared: Any, items: Sequence[Any]) -> Iterator[Any]:
    cores = sum(place.cores for place in places) // max(1, len(items))
    cores = min(max(cores, 1), places[-1].cores)
    workers = sum(place.cores // cores for place in places)
    remote = _perform.options(num_cpus=cores, scheduling_strategy="SPREAD")
    with _sending():
        common = ray.put((task, shared, build()))
    sent = 0
    waiting: deque[ray.ObjectRef] = deque()
    running: list[ray.ObjectRef] = []
    try:
        while waiting or sent < len(items):
            room = min(len(items) - sent, workers - len(running), _WAITING * workers - len(waiting))
            for _ in range(room):
                with _sending():
                    running.append(remote.remote(common, items[sent], cores))
                waiting.append(running[-1])
                sent += 1
            if waiting[0] in running:
                _, running = ray.wait(running, fetch_local=False)
            else:
                yield _outcome(waiting.popleft())
    finally:
        if ray.is_initialized():
            _cancel(running)


def _cancel(unwanted: list[ray.ObjectRef]) -> None:
    """Ray misses a task that has been sent to a worker but has not begun, so ask again."""
    for _ in range(_CANCELLATIONS):
        if not unwanted:
            return
        for task in unwanted:
            ray.cancel(task, force=True)
        _, unwanted = ray.wait(unwanted, num_returns=len(unwanted), timeout=0.2, fetch_local=False)


@ray.remote
def _perform(common: tuple[Any, Any, dict[str, str]], item: Any, cores: int) -> bytes:
    """The outcome is bytes, so that what the caller gets is its own and outlives the cluster."""
    task, shared, ours = common
    result = failure = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            refuse_another_build(build(), ours, ray.util.get_node_ip_address())  # it may be new
            result = task(shared, item, cores)
        except WordvaneError as error:
            failure = error
    return cloudpickle.dumps((result, failure, [note.message for note in caught]), protocol=4)


def _outcome(reference: ray.ObjectRef) -> Any:
    try:
        result, failure, notes = pickle.loads(fetch(reference))
    except ray.exceptions.RaySystemError as error:  # it could not be unpickled
        raise SettingError(
            f"A worker cannot load its task ({error.client_exc}); "
            "install your own modules on every machine."
        ) from error
    except WORKER_FAILURES as error:
        raise lost_too_often(error) from error
    for note in notes:
        warnings.warn(note, stacklevel=2)
    if failure is not None:
        raise failure
    return result


@contextmanager
def _sending() -> Iterator[None]:
    try:
        yield
    except (TypeError, pickle.PicklingError) as error:
        raise SettingError(
            f"This job cannot be sent to a cluster ({error.__cause__ or error}); "
            "use functions that can be pickled, or leave out cluster."
        ) from error
