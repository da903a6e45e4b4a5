"""The cores and the memory that this process may use. In a container, that is not the host's."""

import math
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

_LIMITS = Path("/sys/fs/cgroup")


def cores_allowed(limits: Path = _LIMITS) -> float:
    """The container's quota, rounded up; infinite if there is none."""
    quota = _numbers(limits, "cpu.max") or _numbers(
        limits, "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"
    )
    return math.ceil(quota[0] / quota[1]) if quota and quota[0] > 0 else math.inf


@cache
def memory(limits: Path = _LIMITS) -> int:
    """In bytes."""
    allowed = _numbers(limits, "memory.max") or _numbers(limits, "memory/memory.limit_in_bytes")
    return int(min([psutil.virtual_memory().total, *allowed]))


def _numbers(limits: Path, *files: str) -> list[int]:
    """Nothing where the files are not there, or say "max"."""
    with suppress(OSError, ValueError):
        return [int(word) for file in files for word in (limits / file).read_text().split()]
    return []
