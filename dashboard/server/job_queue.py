"""The queue for work with a known cost: it starts once there is memory for it.

Long work also takes turns, so that quick work shares the cores with only a little of it.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dashboard.server.store import STORE, Store
from recengine import progress
from recengine.errors import InputError
from recengine.runtime.app_settings import Settings
from recengine.runtime.estimates import Estimate
from recengine.runtime.text import counted

LONG_SECONDS = 2.0
_POLL_SECONDS = 0.1


class JobQueue:
    def __init__(self, store: Store, long_at_once: int, most_seconds: float) -> None:
        self._store, self._long_at_once, self._most_seconds = store, long_at_once, most_seconds
        self._line: list[object] = []
        """The long work, running and waiting, in the order that it came."""
        self._changed = threading.Condition()

    @contextmanager
    def take(
        self, cost: Estimate, label: str, tell: Callable[[str], None] = lambda remark: None
    ) -> Iterator[None]:
        """Waits, or refuses. `tell` hears of the wait, and then of the cost of long work."""
        if cost.seconds > self._most_seconds:
            raise InputError(
                f"{label} would take {cost}, and this server allows {self._most_seconds:,.0f} s "
                "a fit. Choose smaller parameters, or run recengine on your own computer."
            )
        ticket, long = object(), cost.seconds >= LONG_SECONDS
        with self._changed:
            self._line += [ticket] * long
        try:
            while waiting := self._hindrance(ticket, cost, label):
                tell(waiting)
                progress.report(0.0)  # stops here if nobody waits for the result any more
                with self._changed:
                    self._changed.wait(_POLL_SECONDS)
            try:
                tell(str(cost) if long else "")
                yield
            finally:
                self._store.give_back(int(cost.bytes))
                tell("")
        finally:
            with self._changed:
                self._line = [other for other in self._line if other is not ticket]
                self._changed.notify_all()

    def _hindrance(self, ticket: object, cost: Estimate, label: str) -> str | None:
        """Why the work cannot start now. If it can, its memory is set aside."""
        cost.require_room(label, self._store.room)
        with self._changed:
            if ticket in self._line and (ahead := self._line.index(ticket)) >= self._long_at_once:
                return f"waiting, with {counted(ahead, 'long job')} ahead"
        return None if self._store.set_aside(int(cost.bytes)) else "waiting for memory"


_SETTINGS = Settings.from_environment()
JOB_QUEUE = JobQueue(STORE, _SETTINGS.long_fits, _SETTINGS.max_fit_seconds)
