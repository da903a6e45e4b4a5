"""What a suite of benchmarks is given."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

COLUMNS = ["user", "item", "rating"]


@dataclass
class Case:
    name: str
    rows: pd.DataFrame
    """The `COLUMNS`, and timestamp if there is one, in the order of the file."""
    peers_python: str
    """The interpreter of the environment that has the peers."""
    methods: Sequence[str] = ()
    """For the suites that go through the methods; without any, all of them."""
    items: Path | None = None
    """A file that describes the items, for the methods that learn from attributes."""
    cutoff: str | None = None
    """The date from which events are held out, in place of each user's last."""

    @cached_property
    def file(self) -> Path:
        """The rows as CSV, for as long as the case lives."""
        self._folder = tempfile.TemporaryDirectory()
        file = Path(self._folder.name, "ratings.csv")
        pyarrow.csv.write_csv(pa.table(self.rows[COLUMNS]), file)
        return file

    @property
    def pair(self) -> tuple[str, str]:
        """A user and an item to ask about. Being a row's, both tend to be busy ones."""
        return self.rows["user"].iloc[0], self.rows["item"].iloc[-1]


Suite = Callable[[Case], Iterable[dict[str, object]]]
"""Yields the rows of a table of results."""
