"""The one store for data, models and results, bounded in bytes across all visitors."""

import pickle
import threading
import weakref
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from cachetools import LRUCache

from recengine.errors import DataError
from recengine.runtime.app_settings import Settings
from recengine.runtime.units import MEGABYTE

_SHARE_TO_HOLD = 0.5
"""The rest of the budget is left for working on that data."""


class ServerFull(DataError):
    """Others' data takes the room."""


def size_of(value: object) -> int:
    """The bytes that a value keeps alive. Arrays are counted where they lie, not copied."""
    buffers: list[pickle.PickleBuffer] = []
    small_parts = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    return len(small_parts) + sum(memoryview(buffer).nbytes for buffer in buffers)


class Store:
    """Results make way for newer ones, as they can be computed again. Held data never does."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._held = self._working = 0
        self._results: LRUCache[Hashable, tuple[Any, int]] = LRUCache(budget, lambda kept: kept[1])
        self._lock = threading.RLock()

    @property
    def used(self) -> int:
        return self._held + self._working + int(self._results.currsize)

    @property
    def room(self) -> int:
        """The most that a job can have, if it waits for the others to end."""
        return self.budget - self._held

    def __getitem__(self, key: Hashable) -> Any:
        with self._lock:
            return self._results[key][0]

    def __setitem__(self, key: Hashable, value: object) -> None:
        size = size_of(value)
        with self._lock:
            if self._working + size <= self.room:
                self._results[key] = value, size
                self._make_room()

    def remember[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """The stored result, computed in this thread if there is none."""
        try:
            return self[key]
        except KeyError:
            pass
        self[key] = value = compute()
        return value

    def discard(self, key: Hashable) -> None:
        with self._lock:
            self._results.pop(key, None)

    def discard_mentions(self, *names: Hashable) -> None:
        """The results whose keys have any of these names among their parts."""
        named = set(names)
        with self._lock:
            for key in [key for key in self._results if not named.isdisjoint(_parts(key))]:
                del self._results[key]

    def hold(self, data: object, *, anyway: bool = False) -> None:
        """Count data against the budget for as long as anything refers to it."""
        size, most = size_of(data), _SHARE_TO_HOLD * self.budget
        with self._lock:
            if not anyway and self._held + size > most:
                raise _refusal(size, self._held, most)
            self._held += size
            self._make_room()
        weakref.finalize(data, self._release, size)

    def set_aside(self, size: int) -> bool:
        """Room for a job to work in, if the other jobs leave it. `give_back` returns it."""
        with self._lock:
            if self._working + size > self.room:
                return False
            self._working += size
            self._make_room()
            return True

    def give_back(self, size: int) -> None:
        with self._lock:
            self._working -= size

    def _release(self, size: int) -> None:
        with self._lock:
            self._held -= size

    def _make_room(self) -> None:
        while self._results and self.used > self.budget:
            self._results.popitem()


def _parts(key: Hashable) -> Iterator[Hashable]:
    yield key
    if isinstance(key, tuple):
        for part in key:
            yield from _parts(part)


def _refusal(size: int, held: int, most: float) -> DataError:
    takes = f"this data takes {size / MEGABYTE:,.0f} MB of memory"
    instead = "use a smaller file, or run recengine on a computer with more memory."
    if size > most:
        return DataError(f"The limit is {most / MEGABYTE:,.0f} MB, and {takes}. Please {instead}")
    free = f"{max(0, most - held) / MEGABYTE:,.0f} MB is free"
    return ServerFull(f"The server is full: {takes}, and {free}. Try again later, {instead}")


STORE = Store(Settings.from_environment().memory_mb * MEGABYTE)
