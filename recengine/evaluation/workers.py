"""What a comparison asks of those who run its fits.

Callers start all the work that they know of, and then ask for the results in order. In this
process nothing runs until it is asked for; on a cluster all of it runs at once.
"""

from collections.abc import Callable
from typing import Any, Protocol

from recengine.errors import InputError

type Pending[Result] = Callable[[], Result]
"""Waits for the result, and reports the progress toward it."""


class ClusterError(InputError):
    """No message holds an address, as the dashboard's visitors may read it."""


class WorkersKilled(ClusterError):
    """The fault of one task, and not of the cluster."""


class Workers(Protocol):
    def start[Result](self, task: Callable[..., Result], *arguments: Any) -> Pending[Result]:
        """`task(data, *arguments)`, where the data is."""

    def aside[Result](self, work: Callable[[], Result]) -> Pending[Result]:
        """For light work in this process that starts tasks and waits for them."""
