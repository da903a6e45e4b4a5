"""Visitors' own data, in memory only.

Ratings have an unguessable token, which lets anyone look. A visitor is a browser: only it can have
them forgotten, and only it reaches its belongings.
"""

import secrets
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from dashboard.server import leftovers
from dashboard.server.datasets import Dataset
from dashboard.server.store import STORE, ServerFull, Store
from recengine.runtime.app_settings import Settings

_SWEEP_SECONDS = 20


@dataclass
class _Kept:
    dataset: Dataset
    maker: str
    owner: str
    """Who brought the data. The `maker` of this version may only hold a link to it."""
    used: float
    replaced: bool = False
    """Its maker has moved on to other data, and nobody has opened it since."""


@dataclass(eq=False)
class Belonging:
    """Something that outlasts a reload and is in no link, such as a test file."""

    things: dict[Any, Any] = field(default_factory=dict)
    mentions: set[Hashable] = field(default_factory=set)
    """Parts of the keys of the results that came from it, which go when it does."""
    when_gone: Callable[[], object] = lambda: None
    used: float = 0.0


class UploadStore:
    def __init__(
        self, store: Store, minutes: int, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.minutes, self._store, self._clock = minutes, store, clock
        self._kept: dict[str, _Kept] = {}
        self._belongings: dict[tuple[str, Hashable], Belonging] = {}
        self._lock = threading.RLock()

    def put(self, dataset: Dataset, maker: str, replacing: str | None = None) -> str:
        """The token of the data. What it replaces stays too, for as long as there is room."""
        with self._lock:
            versions = (each for each in self._kept.values())
            owners = (each.owner for each in versions if each.dataset.origin == dataset.origin)
            owner = next(owners, maker)
            self.hold(dataset)
            if replacing in self._kept and self._kept[replacing].maker == maker:
                self._kept[replacing].replaced = True
            token = secrets.token_urlsafe(18)
            self._kept[token] = _Kept(dataset, maker, owner, self._clock())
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

    def made_by(self, visitor: str) -> dict[str, Dataset]:
        """By token, the oldest first."""
        with self._lock:
            return {
                token: kept.dataset
                for token, kept in self._kept.items()
                if kept.maker == visitor and not self._is_over(kept)
            }

    def belonging(self, visitor: str, name: Hashable) -> Belonging:
        """Empty if there is none yet. Asking for it starts its time anew."""
        with self._lock:
            found = self._belongings.setdefault((visitor, name), Belonging())
            found.used = self._clock()
            return found

    def brought_by(self, visitor: str) -> set[Hashable]:
        """A name for each thing of this visitor's that `forget` would take, but for settings."""
        with self._lock:
            theirs = (key for key, each in self._belongings.items() if each.mentions)
            return {*self.made_by(visitor), *(name for who, name in theirs if who == visitor)}

    def hand_over(self, stranger: str, visitor: str) -> None:
        """For a new tab, once its browser has said who it is."""
        with self._lock:
            for kept in self._kept.values():
                kept.maker = visitor if kept.maker == stranger else kept.maker
                kept.owner = visitor if kept.owner == stranger else kept.owner
            for _, name in [key for key in self._belongings if key[0] == stranger]:
                given = self._belongings.pop((stranger, name))
                own = self._belongings.setdefault((visitor, name), given)
                own.things |= {key: it for key, it in given.things.items() if key not in own.things}
                own.mentions |= given.mentions

    def forget(self, visitor: str) -> None:
        """All that this visitor has brought or made, and the versions that others made of it."""
        with self._lock:
            self._drop_all(lambda kept: visitor in (kept.maker, kept.owner))
            for key in [key for key in self._belongings if key[0] == visitor]:
                self._drop_belonging(key)

    def sweep(self) -> None:
        with self._lock:
            self._drop_all(self._is_over)
            for key in [key for key, each in self._belongings.items() if self._is_over(each)]:
                self._drop_belonging(key)

    def _is_over(self, kept: _Kept | Belonging) -> bool:
        return self._clock() - kept.used > 60 * self.minutes

    def _drop_all(self, goes: Callable[[_Kept], bool]) -> None:
        for token in [token for token, kept in self._kept.items() if goes(kept)]:
            self._drop(token)

    def _drop(self, token: str) -> None:
        """With the models and results that came from it."""
        dataset = self._kept.pop(token).dataset
        self._store.discard_mentions(dataset.ratings.digest, dataset.origin)

    def _drop_belonging(self, key: tuple[str, Hashable]) -> None:
        gone = self._belongings.pop(key)
        gone.things.clear()  # a tab may still refer to it
        gone.when_gone()
        if gone.mentions:
            self._store.discard_mentions(*gone.mentions)


def _sweep_on_time() -> None:
    while True:
        time.sleep(_SWEEP_SECONDS)
        UPLOADS.sweep()
        leftovers.clear()


UPLOADS = UploadStore(STORE, Settings.from_environment().keep_minutes)
threading.Thread(target=_sweep_on_time, name="retention", daemon=True).start()
