"""How kernels are compiled, and the one thread pool that they all run in.

numba's own `parallel=True` can abort a server when two visitors compute at once.
Kernels that release the GIL, in a shared pool, cannot.
"""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar, cast

import numba

from recengine import progress

Function = TypeVar("Function", bound=Callable[..., object])
Task = TypeVar("Task")
Result = TypeVar("Result")

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run off the GIL."""
    return cast(Function, numba.njit(nogil=True, cache=True, error_model="numpy")(function))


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
