"""Independent tasks, on this machine's threads or over a cluster. No result depends on where."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from wordvane.system.parallel import parallel_map
from wordvane.system.threads import thread_count

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")


def map_jobs(
    task: Callable[[Shared, Item, int], Result],
    shared: Shared,
    items: Sequence[Item],
    *,
    threads: int | None = None,
    cluster: str | None = None,
    at_once: int = 1,
) -> Iterator[Result]:
    """Yield `task(shared, item, threads for that task)` for each item, in their order.

    On one machine, up to `at_once` tasks run side by side and share the threads. A cluster gets
    `shared` once, and its cores are shared among as many tasks as they can run at once.
    """
    if cluster is not None:
        from wordvane.distributed import map_on_cluster

        yield from map_on_cluster(cluster, task, shared, items, threads)
        return
    threads = thread_count(threads)
    together = max(1, min(at_once, threads, len(items)))
    if together == 1:
        yield from (task(shared, item, threads) for item in items)
        return
    each = threads // together
    yield from parallel_map(lambda item: task(shared, item, each), items, together, eager=True)


def connected(cluster: str | None) -> AbstractContextManager[None]:
    """Within it, calls of `map_jobs` share one connection and its workers."""
    if cluster is None:
        return nullcontext()
    from wordvane.distributed import connection

    return connection(cluster)
