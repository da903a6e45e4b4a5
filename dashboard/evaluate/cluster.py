"""Comparing on the operator's Dask cluster. No visitor can set its address, or see it."""

from collections.abc import Hashable, Sequence
from concurrent.futures import wait
from functools import partial
from typing import Any

from dashboard.components.work import Task
from dashboard.server.jobs import Job, Runner
from dashboard.server.store import STORE
from recengine import progress
from recengine.runtime.app_settings import Settings

_POLL_SECONDS = 0.15

# A runner of their own, as each has the key of the job that waits for it.
_WAITING = Runner(STORE)


def scheduler() -> str | None:
    return Settings.from_environment().scheduler or None


def all_at_once(tasks: Sequence[Task]) -> list[Task]:
    """The same tasks for `in_turn`. While it waits for one, those after it run too."""
    asker = object()
    jobs: dict[Hashable, Job] = {}

    def ask(task: Task) -> Job:
        job = jobs.get(task.key)
        if job is None or not job.future.done():
            job = jobs[task.key] = _WAITING.ask(asker, task.key, task.compute)
        return job

    def result(number: int) -> Any:
        try:
            while True:
                job, *_ = map(ask, tasks[number:])
                if wait([job.future], _POLL_SECONDS).done:
                    return job.future.result()
                progress.report(job.done)
        except BaseException:
            for task in tasks:
                _WAITING.cancel(asker, task.key)
            jobs.clear()
            raise

    return [task._replace(compute=partial(result, number)) for number, task in enumerate(tasks)]
