"""What the dashboard's operator can set. The defaults suit a host with 1 GB of memory."""

import os
from typing import Self

import psutil
from pydantic import Field

from recengine.parameters import Parameters
from recengine.reading.limits import LIMITS, MEGABYTE, Limits

_BYTES_A_ROW = 100


class Settings(Parameters):
    """Each comes from the environment, as in RECENGINE_MEMORY_MB. See docs/hosting.md."""

    memory_mb: int = Field(320, ge=50, le=10**7)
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

    def limits(self, file_megabytes: int) -> Limits:
        """The reader's limits, in the proportions of its own."""
        file_bytes = file_megabytes * MEGABYTE
        unpacked = min(_BYTES_A_ROW * self.max_ratings, LIMITS.unpacked_bytes)
        cells = LIMITS.cells * self.max_ratings // LIMITS.ratings
        return Limits(file_bytes, max(unpacked, file_bytes), self.max_ratings, cells=cells)


def variable(name: str) -> str:
    return f"RECENGINE_{name.upper()}"


def local_environment() -> dict[str, str]:
    """The larger limits for one's own computer."""
    settings = {
        "memory_mb": int(0.7 * psutil.virtual_memory().total / MEGABYTE),
        "max_ratings": LIMITS.ratings,
        "max_fit_seconds": 24 * 3_600,
        "keep_minutes": 24 * 60,
    }
    upload = {"STREAMLIT_SERVER_MAX_UPLOAD_SIZE": str(LIMITS.file_megabytes)}
    return upload | {variable(name): str(value) for name, value in settings.items()}
