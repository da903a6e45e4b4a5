"""Where the fits of a comparison run: in this process, or on a Dask cluster."""

import re
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

from recengine.evaluation.workers import ClusterError, Pending, Workers

_ADDRESS = re.compile(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):([0-9]{1,5})")


class _ThisProcess(NamedTuple):
    data: object

    def start[Result](self, task: Callable[..., Result], *arguments: Any) -> Pending[Result]:
        return partial(task, self.data, *arguments)

    def aside[Result](self, work: Callable[[], Result]) -> Pending[Result]:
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
