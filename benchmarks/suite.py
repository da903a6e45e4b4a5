"""What a suite of benchmarks is given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd

COLUMNS = ["user", "item", "rating"]


@dataclass(frozen=True)
class Case:
    name: str
    rows: pd.DataFrame
    """The `COLUMNS`, and timestamp if there is one, in the order of the file."""
    peers_python: str
    """The interpreter of the environment that has the peers."""


Suite = Callable[[Case], Iterable[dict[str, object]]]
"""Yields the rows of a table of results."""
