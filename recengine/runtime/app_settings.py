"""What the dashboard's operator can set. The defaults suit a host with 1 GB of memory."""

import os
from functools import cache
from typing import Self

from pydantic import Field

from recengine.runtime.machine import memory
from recengine.runtime.parameters import Parameters
from recengine.runtime.units import MEGABYTE

_PROGRAM_MB, _USUAL_MB, _LEAST_MB = 500, 320, 50


@cache
def _budget() -> int:
    """What fits in 1 GB, or what the program leaves of less."""
    return max(_LEAST_MB, min(_USUAL_MB, memory() // MEGABYTE - _PROGRAM_MB))


class Settings(Parameters):
    """Each comes from the environment, as in RECENGINE_MEMORY_MB. See docs/hosting.md."""

    memory_mb: int = Field(default_factory=_budget, ge=50, le=10**7)
    max_ratings: int = Field(1_100_000, ge=100, le=10**9)
    max_fit_seconds: int = Field(300, ge=1, le=10**7)
    long_fits: int = Field(2, ge=1, le=64)
    keep_minutes: int = Field(60, ge=1, le=10**6)
    data: str = ""
    items: str = ""
    title: str = ""
    scheduler: str = ""

    @classmethod
    def from_environment(cls) -> Self:
        given = {name: os.environ.get(variable(name), "").strip() for name in cls.model_fields}
        return cls.checked("the RECENGINE_ settings", {n: v for n, v in given.items() if v})


def variable(name: str) -> str:
    return f"RECENGINE_{name.upper()}"
