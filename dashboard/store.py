"""The one store for data, models and results, bounded in bytes across all visitors."""

import os
import pickle
import threading
import weakref
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from cachetools import LRUCache

from recengine.errors import DataError

Value = TypeVar("Value")

_MEGABYTE = 1_000_000


def size_of(value: object) -> int:
    """The bytes that a value keeps alive. Arrays are counted where they lie, not copied."""
    buffers: list[pickle.PickleBuffer] = []
    small_parts = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    return len(small_parts) + sum(memoryview(buffer).nbytes for buffer in buffers)


class Store:
    """Results make way for newer ones, as they can be computed again. Held data never does."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self._held = 0
        self._results: LRUCache[Hashable, tuple[Any, int]] = LRUCache(budget, lambda kept: kept[1])
        self._lock = threading.RLock()

    @property
    def used(self) -> int:
        return self._held + int(self._results.currsize)

    def __getitem__(self, key: Hashable) -> Any:
        with self._lock:
            return self._results[key][0]

    def __setitem__(self, key: Hashable, value: object) -> None:
        size = size_of(value)
        with self._lock:
            if self._held + size <= self.budget:
                self._results[key] = value, size
                self._make_room()

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """The stored result, computed in this thread if there is none."""
        try:
            return self[key]
        except KeyError:
            pass
        self[key] = value = compute()
        return value

    def hold(self, data: object) -> None:
        """Count a visitor's own data against the budget for as long as anything refers to it."""
        size = size_of(data)
        with self._lock:
            if self._held + size > self.budget:
                raise DataError(
                    f"There is no room for this data: it takes {size / _MEGABYTE:,.0f} MB, and "
                    f"{(self.budget - self._held) / _MEGABYTE:,.0f} MB of the app's memory is free."
                )
            self._held += size
            self._make_room()
        weakref.finalize(data, self._release, size)

    def _release(self, size: int) -> None:
        with self._lock:
            self._held -= size

    def _make_room(self) -> None:
        while self.used > self.budget:
            self._results.popitem()


STORE = Store(int(os.environ.get("RECENGINE_MEMORY_MB", "500")) * _MEGABYTE)
