"""Work on several threads, with results in order and few of them waiting."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from threading import Lock, get_ident
from typing import Any, TypeVar

from wordvane.system.threads import usable_cores

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_THREADS = 16  # each holds a job's memory, and more would only wait for the GIL


def parallel_map(
    work: Callable[[Job], Result],
    jobs: Iterable[Job],
    threads: int | None = None,
    *,
    eager: bool = False,
) -> Iterator[Result]:
    """Like `map`, for work that releases the GIL.

    Jobs are drawn only a little ahead, which bounds the memory of waiting results. `eager` is for
    long or uneven jobs: all are queued at once, and the calling thread only waits, so that it sees
    Ctrl-C even while a kernel runs.
    """
    jobs, threads = iter(jobs), threads or min(usable_cores(), _MOST_THREADS)
    first = list(islice(jobs, 2))
    if not eager and (len(first) < 2 or threads == 1):
        yield from map(work, chain(first, jobs))
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool, busy, lock = ThreadPoolExecutor(threads), set[int](), Lock()

    def perform(job: Job) -> Result:
        with lock:
            busy.add(get_ident())
        try:
            return work(job)
        finally:
            with lock:
                busy.remove(get_ident())

    try:
        waiting: deque[Future[Result]] = deque()
        for job in chain(first, jobs):
            waiting.append(pool.submit(perform, job))
            if not eager and len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except KeyboardInterrupt:
        from ctypes import c_ulong, py_object, pythonapi

        # Only this thread gets the signal, and a job may be a whole training.
        with lock:
            for thread in busy:
                pythonapi.PyThreadState_SetAsyncExc(c_ulong(thread), py_object(KeyboardInterrupt))
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def thread_pools(kind: str) -> Any:
    """threadpoolctl's controller of the loaded libraries of one kind: "blas" or "openmp"."""
    return _libraries(len(sys.modules)).select(user_api=kind)


@lru_cache(1)
def _libraries(modules: int) -> Any:
    """Finding them takes milliseconds, and only an import brings a new one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _OneBlasThread:
    """A context in which BLAS leaves the cores to our threads, which also work between products.

    The limit is the whole process's, so it is lifted only when the last of its users leaves.
    """

    def __init__(self) -> None:
        self._lock, self._users = Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = thread_pools("blas").limit(limits=1)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


def spans(total: int, step: int) -> list[slice]:
    """Slices of `step` items (one at least) that cover `total`."""
    step = max(step, 1)
    return [slice(first, min(first + step, total)) for first in range(0, total, step)]
