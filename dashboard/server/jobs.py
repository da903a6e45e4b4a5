"""The one runner for long work: in the background, with progress, and only while it is wanted."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from dashboard.server.job_queue import JOB_QUEUE, JobQueue
from dashboard.server.store import STORE, Store
from recengine import progress
from recengine.runtime.estimates import gated_by

PATIENCE = 5.0
"""Seconds for which a job goes on after a visitor last asked for it."""

_THREADS = 256
"""So many that the jobs which wait for their turn never keep a quick one from starting."""


@dataclass
class Job:
    future: Future[Any] = field(default_factory=Future)
    done: float = 0.0
    """The share of the work that is done."""
    doing: str = ""
    remark: str = ""
    """What it waits for, or what it will cost."""
    wanted_until: dict[Hashable, float] = field(default_factory=dict)
    """By visitor."""


class Runner:
    """Visitors who ask for the same key share one job, and its result goes into the store."""

    def __init__(self, store: Store, queue: JobQueue = JOB_QUEUE) -> None:
        self._store, self._queue = store, queue
        self._jobs: dict[Hashable, Job] = {}
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(_THREADS, thread_name_prefix="job")

    def ask(
        self, visitor: Hashable, key: Hashable, work: Callable[[], Any], patience: float = PATIENCE
    ) -> Job:
        """The job for this key: finished if the result is stored, and started if need be."""
        with self._lock:
            job = self._jobs.get(key) or Job()
            with suppress(KeyError):
                stored = Job(done=1.0)
                stored.future.set_result(self._store[key])
                return stored
            job.wanted_until[visitor] = time.monotonic() + patience
            if key not in self._jobs:
                self._jobs[key] = job
                job.future = self._pool.submit(self._run, key, job, work)
            return job

    def cancel(self, visitor: Hashable, key: Hashable) -> None:
        """The job stops at its next report of progress, unless another visitor wants it."""
        with self._lock:
            if key in self._jobs:
                self._jobs[key].wanted_until.pop(visitor, None)

    def _run(self, key: Hashable, job: Job, work: Callable[[], Any]) -> Any:
        def listen(done: float, doing: str) -> None:
            job.done, job.doing = done, doing
            with self._lock:
                wanted = max(job.wanted_until.values(), default=0.0) > time.monotonic()
                if not wanted or not threading.main_thread().is_alive():
                    self._forget(key, job)  # at once, so that nobody joins a job that is stopping
                    raise progress.Cancelled

        def tell(remark: str) -> None:
            job.remark = remark

        try:
            with progress.watch(listen), gated_by(partial(self._queue.take, tell=tell)):
                return self._store.remember(key, work)
        finally:
            with self._lock:
                self._forget(key, job)

    def _forget(self, key: Hashable, job: Job) -> None:
        if self._jobs.get(key) is job:
            del self._jobs[key]


RUNNER = Runner(STORE)
