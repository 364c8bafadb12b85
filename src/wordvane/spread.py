"""Independent tasks, on this machine's threads or over a cluster. No result depends on where."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from ctypes import c_ulong, py_object, pythonapi
from threading import Lock, get_ident
from typing import TypeVar

from wordvane.threads import thread_count

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")


def spread(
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
        from wordvane.distributed import spread_over

        yield from spread_over(cluster, task, shared, items, threads)
        return
    threads = thread_count(threads)
    together = max(1, min(at_once, threads, len(items)))
    if together == 1:
        yield from (task(shared, item, threads) for item in items)
        return
    pool, busy, lock = ThreadPoolExecutor(together), set[int](), Lock()

    def perform(item: Item) -> Result:
        with lock:
            busy.add(get_ident())
        try:
            return task(shared, item, threads // together)
        finally:
            with lock:
                busy.remove(get_ident())

    try:
        yield from pool.map(perform, items)
    except KeyboardInterrupt:
        # Only this thread gets the signal, and it would wait for the others' whole trainings.
        with lock:
            for thread in busy:
                pythonapi.PyThreadState_SetAsyncExc(c_ulong(thread), py_object(KeyboardInterrupt))
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def connected(cluster: str | None) -> AbstractContextManager[None]:
    """Within it, calls of `spread` share one connection and its workers."""
    if cluster is None:
        return nullcontext()
    from wordvane.distributed import connection

    return connection(cluster)
