"""What a fit will cost, from the shape of the ratings alone.

Each method counts its own bytes and steps. The rates are those of two cores; the benchmarks'
`operations` suite shows how near they come.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass

from recengine.errors import InsufficientMemoryError
from recengine.runtime.machine import memory
from recengine.runtime.units import MEGABYTE


@dataclass(frozen=True)
class Estimate:
    bytes: float = 0.0
    """At the peak, beside the ratings themselves."""
    seconds: float = 0.0

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.bytes + other.bytes, self.seconds + other.seconds)

    def __str__(self) -> str:
        return f"about {_duration(self.seconds)} and {_size(self.bytes)}"

    def require_room(self, label: str, free_bytes: float) -> None:
        if self.bytes > free_bytes:
            raise InsufficientMemoryError(
                f"{label} needs about {_size(self.bytes)} for these ratings, and there is room for "
                f"{_size(free_bytes)}. Choose a lighter method or smaller parameters, leave out "
                "users and items with few ratings, or run recengine where there is more memory."
            )


Gate = Callable[[Estimate, str], AbstractContextManager[None]]
"""Takes a cost and what it is for, and refuses, waits or lets the work through."""


def _within_this_machine(cost: Estimate, label: str) -> AbstractContextManager[None]:
    cost.require_room(label, memory())
    return nullcontext()


_gate: ContextVar[Gate] = ContextVar("gate", default=_within_this_machine)


@contextmanager
def gated_by(gate: Gate) -> Iterator[None]:
    """All that this thread does inside the block has to pass this gate."""
    token = _gate.set(gate)
    try:
        yield
    finally:
        _gate.reset(token)


@contextmanager
def admitted(cost: Estimate, label: str) -> Iterator[None]:
    """Around costly work. The cost covers all inside the block, which asks no more."""
    with _gate.get()(cost, label), gated_by(lambda *_: nullcontext()):
        yield


def _size(count: float) -> str:
    megabytes = max(count, 0) / MEGABYTE
    if megabytes >= 1_000:
        return f"{megabytes / 1_000:,.1f} GB"
    return f"{math.ceil(megabytes):.0f} MB"


def _duration(seconds: float) -> str:
    for length, unit in ((3_600, "h"), (60, "min")):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(1, float(f'{seconds:.1g}')):.0f} s"
