"""The one thread pool that all kernels run in.

numba's own `parallel=True` can abort a server when two visitors compute at once.
Kernels that release the GIL, in a shared pool, cannot.
"""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from typing import TypeVar

import numba
from threadpoolctl import ThreadpoolController

from recengine import progress
from recengine.runtime.machine import cores_allowed

Task = TypeVar("Task")
Result = TypeVar("Result")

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
    return ThreadPoolExecutor(THREADS, thread_name_prefix=f"recengine-{process}")


def run_all(work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    """`work(task)` for every task, in order, reporting progress. `work` must not call this."""
    if len(tasks) == 1:
        return [work(tasks[0])]
    results: list[Result] = []
    running: deque[Future[Result]] = deque()
    try:
        while len(results) < len(tasks):
            # Only a few are queued at a time, so that other callers get their turn in the pool.
            for task in tasks[len(results) + len(running) : len(results) + 2 * THREADS]:
                running.append(_pool(os.getpid()).submit(work, task))
            results.append(running.popleft().result())
            progress.report(len(results) / len(tasks))
    finally:
        for future in running:
            future.cancel()
    return results
