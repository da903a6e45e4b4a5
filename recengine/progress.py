"""Progress and cancelling, without passing a callback through every call.

Long work calls `report`. Whoever started it listens with `watch`, and cancels by raising
`Cancelled` from the listener.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import NamedTuple

Listener = Callable[[float, str], None]
"""Takes the share of the work that is done, and what is being done now."""


class Cancelled(BaseException):
    """Stops the work. Like `KeyboardInterrupt`, it passes through `except Exception`."""


class _Stage(NamedTuple):
    listener: Listener | None = None
    start: float = 0.0
    length: float = 1.0
    label: str = ""


_UNWATCHED = _Stage()
_stage = ContextVar("stage", default=_UNWATCHED)


def report(done: float) -> None:
    """Say that this share of the current step is done."""
    stage = _stage.get()
    if stage.listener is not None:
        stage.listener(stage.start + stage.length * done, stage.label)


def watch(listener: Listener) -> AbstractContextManager[None]:
    """Hear of the progress of all that this thread does inside the block."""
    return _enter(_Stage(listener))


def step(index: int, count: int, label: str = "") -> AbstractContextManager[None]:
    """Make the block the `index`-th of `count` equal parts of the current step."""
    outer = _stage.get()
    length = outer.length / count
    return _enter(
        _Stage(outer.listener, outer.start + index * length, length, label or outer.label)
    )


@contextmanager
def _enter(stage: _Stage) -> Iterator[None]:
    token = _stage.set(stage)
    try:
        report(0.0)
        yield
    finally:
        _stage.reset(token)
