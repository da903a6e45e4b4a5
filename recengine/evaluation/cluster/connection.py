"""A checked connection to a cluster whose workers hold the data."""

import math
import pkgutil
import time
from contextlib import suppress
from typing import Any

from distributed import Client

import recengine
from recengine.evaluation.cluster import remote
from recengine.evaluation.workers import ClusterError

SECONDS_TO_ANSWER = 5.0
SECONDS_FOR_A_FIRST_WORKER = 2.0
SECONDS_FOR_A_NEW_WORKER = 30.0
"""Once the last worker has stopped, as Dask may be restarting it."""

LOST = "The connection to the Dask scheduler was lost."


class Connection:
    def __init__(self, address: str, data: object) -> None:
        try:
            self.client = Client(address, timeout=SECONDS_TO_ANSWER, set_as_default=False)
        except Exception as error:  # what answers there may be anything
            raise ClusterError("No Dask scheduler answers at the address that was set.") from error
        self.done: dict[str, float] = {}
        """By key, the share that is done of each task that is awaited."""
        self._checked, self._empty_since = time.monotonic(), math.inf
        try:
            self._check_software()
            self.client.subscribe_topic(remote.PROGRESS_TOPIC, self._hear)
            self._hand_out(data)
        except BaseException as error:
            self.client.close()
            if isinstance(error, OSError):
                raise ClusterError(LOST) from error
            raise

    def require_alive(self) -> None:
        """Dask itself would wait for a worker for ever."""
        if self.client.status != "running":
            raise ClusterError(LOST)
        if (now := time.monotonic()) > self._checked + 1:
            self._checked = now
            try:
                staffed = bool(self.client.nthreads())
            except OSError as error:
                raise ClusterError(LOST) from error
            self._empty_since = math.inf if staffed else min(self._empty_since, now)
        if self._checked > self._empty_since + SECONDS_FOR_A_NEW_WORKER:
            raise ClusterError("All workers of the Dask cluster have stopped.")

    def _check_software(self) -> None:
        try:
            self.client.wait_for_workers(1, SECONDS_FOR_A_FIRST_WORKER)
        except TimeoutError:
            raise ClusterError('The Dask cluster has no workers: run "dask worker".') from None
        # A function of the standard library, which is there even where recengine is not.
        question, wanted = (pkgutil.resolve_name, "recengine:__version__"), recengine.__version__
        for found in self.client.run(*question, on_error="return").values():
            if not isinstance(found, OSError):  # it has only just stopped
                remote.require_version("A worker of the Dask cluster", found, wanted)
        try:
            found = self.client.run_on_scheduler(*question)
        except (ImportError, AttributeError):
            found = None
        remote.require_version("The Dask scheduler", found, wanted)

    def _hand_out(self, data: object) -> None:
        self.client.register_plugin(remote.Sweeper())
        holder = remote.Holder(data), remote.holder_name(self.client.id)
        with suppress(OSError):  # a worker stopped meanwhile, so not all may have been reached
            self.client.register_plugin(*holder)
            return
        self.client.register_plugin(*holder)

    def _hear(self, event: tuple[float, Any]) -> None:
        key, done = event[1]
        if key in self.done:
            self.done[key] = max(self.done[key], done)
