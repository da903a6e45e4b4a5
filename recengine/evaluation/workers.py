"""Where the fits of a comparison run: in this process, or on a Dask cluster.

Callers start all the work that they know of, and then ask for the results in order. In this
process nothing runs until it is asked for; on a cluster all of it runs at once.
"""

import re
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple, Protocol, TypeVar

from recengine.errors import InputError

Result = TypeVar("Result")
Pending = Callable[[], Result]
"""Waits for the result, and reports the progress toward it."""

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})")


class ClusterError(InputError):
    """No message holds an address, as the dashboard's visitors may read it."""


class WorkersKilled(ClusterError):
    """The fault of one task, and not of the cluster."""


class Workers(Protocol):
    def start(self, task: Callable[..., Result], *arguments: Any) -> Pending[Result]:
        """`task(data, *arguments)`, where the data is."""

    def aside(self, work: Callable[[], Result]) -> Pending[Result]:
        """For light work in this process that starts tasks and waits for them."""


class _ThisProcess(NamedTuple):
    data: object

    def start(self, task: Callable[..., Result], *arguments: Any) -> Pending[Result]:
        return partial(task, self.data, *arguments)

    def aside(self, work: Callable[[], Result]) -> Pending[Result]:
        return work


def workers_with(
    data: object, key: Hashable, scheduler: str | None
) -> AbstractContextManager[Workers]:
    """Blocks that are open at once with the same key share one copy of the data on each worker.

    Leaving the block stops what it started.
    """
    if scheduler is None:
        return nullcontext(_ThisProcess(data))
    address = _ADDRESS.fullmatch(scheduler.strip()) if isinstance(scheduler, str) else None
    if address is None or not 0 < int(address[1]) < 2**16:
        raise ClusterError("The Dask scheduler's address must have the form tcp://HOST:PORT.")
    if find_spec("distributed") is None:
        raise ClusterError('A scheduler needs Dask: install recengine with its extra "dask".')
    from recengine.evaluation.cluster.tasks import on_cluster

    return on_cluster(address[0], key, data)
