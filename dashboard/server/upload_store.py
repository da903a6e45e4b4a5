"""Visitors' own data, in memory only. Each has an unguessable token, and no other way to it."""

import secrets
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass

from dashboard.server.datasets import Dataset
from dashboard.server.store import STORE, ServerFull, Store
from recengine.runtime.app_settings import Settings

_SWEEP_SECONDS = 20


@dataclass
class _Kept:
    dataset: Dataset
    maker: str
    used: float
    replaced: bool = False
    """Its maker has moved on to other data, and nobody has opened it since."""


class UploadStore:
    def __init__(
        self, store: Store, minutes: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.minutes, self._store, self._clock = minutes, store, clock
        self._kept: dict[str, _Kept] = {}
        self._lock = threading.RLock()

    def put(self, dataset: Dataset, maker: str, replacing: str | None = None) -> str:
        """The token of the data. What it replaces stays too, for as long as there is room."""
        with self._lock:
            self.hold(dataset)
            if replacing in self._kept and self._kept[replacing].maker == maker:
                self._kept[replacing].replaced = True
            self._kept[token := secrets.token_urlsafe(18)] = _Kept(dataset, maker, self._clock())
            return token

    def hold(self, data: object) -> None:
        """`Store.hold`, for which only replaced data makes way."""
        with self._lock:
            self.sweep()
            for token in [token for token, kept in self._kept.items() if kept.replaced]:
                try:
                    return self._store.hold(data)
                except ServerFull:
                    self._drop(token)
            return self._store.hold(data)

    def get(self, token: str, *, using: bool = True) -> Dataset | None:
        """`using` it starts its time anew."""
        with self._lock:
            kept = self._kept.get(token)
            if kept is None or self._is_over(kept):
                return None
            if using:
                kept.used, kept.replaced = self._clock(), False
            return kept.dataset

    def forget(self, maker: str, origins: Collection[str]) -> None:
        """All that this visitor has brought, and every version of the data from these origins."""
        self._drop_all(lambda kept: kept.maker == maker or kept.dataset.origin in origins)

    def sweep(self) -> None:
        self._drop_all(self._is_over)

    def _is_over(self, kept: _Kept) -> bool:
        return self._clock() - kept.used > 60 * self.minutes

    def _drop_all(self, goes: Callable[[_Kept], bool]) -> None:
        with self._lock:
            for token in [token for token, kept in self._kept.items() if goes(kept)]:
                self._drop(token)

    def _drop(self, token: str) -> None:
        """With the models and results that came from it."""
        dataset = self._kept.pop(token).dataset
        self._store.discard_mentions(dataset.ratings.digest, dataset.origin)


def _sweep_on_time() -> None:
    while True:
        time.sleep(_SWEEP_SECONDS)
        UPLOADS.sweep()


UPLOADS = UploadStore(STORE, Settings.from_environment().keep_minutes)
threading.Thread(target=_sweep_on_time, name="retention", daemon=True).start()
