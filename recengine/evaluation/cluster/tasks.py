"""Starting tasks on a cluster, and waiting for them with progress and a way to cancel."""

import threading
import uuid
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any

import cloudpickle
import distributed
from distributed.comm.core import CommClosedError

from recengine import progress
from recengine.evaluation.cluster import remote
from recengine.evaluation.cluster.connection import LOST, Connection
from recengine.evaluation.workers import ClusterError, Pending, Workers, WorkersKilled

_POLL_SECONDS = 0.1

_connections: dict[Hashable, Future[Connection]] = {}
_users: Counter[Hashable] = Counter()
_lock = threading.Lock()


@contextmanager
def on_cluster(address: str, key: Hashable, data: object) -> Iterator[Workers]:
    """The first block to open for a key connects, and the last to end disconnects."""
    key = address, key
    with _lock:
        if key not in _connections:
            _connections[key] = _in_a_thread(lambda: Connection(address, data))
        connecting = _connections[key]
        _users[key] += 1
    try:
        cluster = _Cluster(_awaited(connecting, lambda: 0.0))
        try:
            yield cluster
        finally:
            cluster.stop()
    finally:
        with _lock:
            _users[key] -= 1
            if last := not _users[key]:
                del _connections[key], _users[key]
        if last:
            connecting.add_done_callback(_disconnect)


class _Cluster:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._tasks: dict[str, distributed.Future[Any]] = {}
        self._threads: list[Future[Any]] = []
        self._stopped = False

    def start[Result](self, task: Callable[..., Result], *arguments: Any) -> Pending[Result]:
        connection, key = self._connection, f"recengine-{uuid.uuid4().hex}"
        client, call = connection.client, cloudpickle.dumps((task, arguments))
        connection.require_alive()
        connection.done[key] = 0.0
        future = client.submit(remote.run, client.id, key, call, key=key)
        self._tasks[key] = future
        return lambda: self._result(key, future)

    def aside[Result](self, work: Callable[[], Result]) -> Pending[Result]:
        share = 0.0

        def listen(done: float, doing: str) -> None:
            nonlocal share
            share = done
            if self._stopped:
                raise progress.Cancelled

        def watched() -> Result:
            with progress.watch(listen):
                return work()

        self._threads.append(thread := _in_a_thread(watched))
        return lambda: _awaited(thread, lambda: share)

    def stop(self) -> None:
        self._stopped = True
        wait(self._threads)
        for key, future in self._tasks.items():
            future.release()  # Dask forgets the result, or cancels the task
            del self._connection.done[key]

    def _result(self, key: str, future: "distributed.Future[Any]") -> Any:
        try:
            while True:
                progress.report(self._connection.done[key])
                with suppress(TimeoutError):
                    future.exception(_POLL_SECONDS)
                    break
                self._connection.require_alive()
            return future.result()
        except distributed.KilledWorker:
            raise WorkersKilled(
                "One worker after another stopped while running it, perhaps for lack of memory."
            ) from None
        except (CancelledError, CommClosedError) as error:
            raise ClusterError(LOST) from error


def _in_a_thread[Result](work: Callable[[], Result]) -> Future[Result]:
    """A thread of its own: in a bounded pool, those that wait for others could block them."""
    pool = ThreadPoolExecutor(1, thread_name_prefix="cluster")
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return future


def _awaited[Result](future: Future[Result], share: Callable[[], float]) -> Result:
    while wait([future], _POLL_SECONDS).not_done:
        progress.report(share())
    return future.result()


def _disconnect(connecting: Future[Connection]) -> None:
    if connecting.exception() is None:
        connecting.result().client.close()
