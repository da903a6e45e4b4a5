"""A moment as people write it, and as seconds since 1970."""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime

_MOST_PLACES = 10**7
"""Smaller timestamps are places in an order, and no dates."""


def seconds(text: str) -> float:
    """From a timestamp, or from an ISO date. Without a zone it is UTC. Raises `ValueError`."""
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return float(text)
    written = datetime.fromisoformat(text)
    return written.replace(tzinfo=written.tzinfo or UTC).timestamp()


def is_date(timestamp: float) -> bool:
    return bool(_MOST_PLACES < abs(timestamp) < math.inf)


def moment(timestamp: float) -> str:
    if is_date(timestamp):
        with suppress(OverflowError, OSError, ValueError):
            return f"{datetime.fromtimestamp(timestamp, UTC):%Y-%m-%d %H:%M} UTC"
    return f"time {timestamp:g}"
