"""What runs on the workers and on the scheduler."""

import pickle
import time
from typing import Any

from distributed import SchedulerPlugin, WorkerPlugin, get_worker

import recengine
from recengine import progress
from recengine.evaluation.workers import ClusterError

PROGRESS_TOPIC = "recengine-progress"
_SECONDS_BETWEEN_REPORTS = 0.25


class Holder(WorkerPlugin):
    """The scheduler keeps a plugin, and gives it once to each worker, also to one that joins later.

    Scattered data is lost with its worker, and Dask drops and resends copies of a task's result.
    """

    def __init__(self, data: object) -> None:
        self.data = data
        self.version = recengine.__version__


class Sweeper(SchedulerPlugin):
    """Takes a client's data off the cluster when it leaves, even if its process was killed."""

    name, idempotent = "recengine-sweeper", True

    def remove_client(self, scheduler: Any, client: str) -> None:
        if (name := holder_name(client)) in scheduler.worker_plugins:
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, name)


def holder_name(client: str) -> str:
    return f"recengine-data-{client}"


def require_version(who: str, found: object, wanted: str) -> None:
    if found != wanted:
        has = f"recengine {found}" if isinstance(found, str) else "no recengine"
        raise ClusterError(f"{who} has {has}, but needs recengine {wanted}, as it is here.")


def run(client: str, key: str, call: bytes) -> Any:
    """The call comes pickled, so that the scheduler need not import the methods."""
    worker, reported = get_worker(), time.monotonic()

    def listen(done: float, doing: str) -> None:
        nonlocal reported
        if worker.state.tasks[key].state == "cancelled":
            raise progress.Cancelled
        if time.monotonic() > reported + _SECONDS_BETWEEN_REPORTS:
            reported = time.monotonic()
            worker.log_event(PROGRESS_TOPIC, [key, float(done)])

    holder = worker.plugins.get(holder_name(client))
    if not isinstance(holder, Holder):
        raise ClusterError("A worker of the Dask cluster did not get the ratings.")
    require_version("A worker of the Dask cluster", recengine.__version__, holder.version)
    task, arguments = pickle.loads(call)
    try:
        with progress.watch(listen):
            return task(holder.data, *arguments)
    except progress.Cancelled:
        return None
