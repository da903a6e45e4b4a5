"""The one thread pool that all kernels run in.

numba's own `parallel=True` can abort a server when two visitors compute at once.
Kernels that release the GIL, in a shared pool, cannot.
"""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from contextvars import Context
from functools import cache

import numba
from threadpoolctl import ThreadpoolController

from recengine import progress
from recengine.runtime.machine import cores_allowed

_QUOTA = math.inf if "NUMBA_NUM_THREADS" in os.environ else cores_allowed()
THREADS = int(min(numba.config.NUMBA_NUM_THREADS, _QUOTA))  # type: ignore[attr-defined]


class _OneBlasThread:
    """BLAS has one setting for the whole process, so the last block to leave restores it."""

    def __init__(self) -> None:
        self._lock, self._inside, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.close()


_libraries = cache(ThreadpoolController)
one_blas_thread = _OneBlasThread()
"""A block in which numpy's matrix products neither fight the pool nor vary with the threads."""


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process: a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(THREADS - 1, thread_name_prefix=f"recengine-{process}")


def run_all[Task, Result](work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """`work(task)` for every task, in order, reporting progress.

    The caller works too, and the pool helps if it is free. So nobody waits for another's tasks,
    and a task may have tasks of its own.
    """
    if len(tasks) == 1:
        return [work(tasks[0])]
    waiting, results = deque(range(len(tasks))), {}

    def work_off() -> None:
        try:
            while (place := _next(waiting)) is not None:
                results[place] = Context().run(work, tasks[place])  # whose progress nobody hears
                progress.report(len(results) / len(tasks))
        finally:
            waiting.clear()

    helpers = [_pool(os.getpid()).submit(work_off) for _ in range(min(THREADS, len(tasks)) - 1)]
    work_off()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[place] for place in range(len(tasks))]


def _next(waiting: deque[int]) -> int | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None
