"""A table from any kind of file, before anything is known about what its columns mean."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from recengine.dataset.arrays import Codes
from recengine.dataset.report import Report
from recengine.errors import OptionError
from recengine.reading.cells import Cells
from recengine.runtime.text import quoted

_PREVIEW_ROWS, _PREVIEW_COLUMNS = 8, 30


@dataclass
class Table:
    columns: list[pa.ChunkedArray]
    names: list[str] | None
    """None if no row names the columns."""
    lines: Codes
    """Where each row is in the file, from 1."""
    report: Report
    """What has been decided and left out so far."""
    comments: list[str] = field(default_factory=list)
    """Those at the top of a text file."""
    _cells: dict[int, Cells] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def labels(self) -> list[str]:
        """What people call the columns. No two are alike."""
        names = self.names or [""] * len(self.columns)
        uses = Counter(names)
        return [
            name if name and uses[name] == 1 else f"{name} column {number}".strip()
            for number, name in enumerate(names, 1)
        ]

    def name(self, column: int) -> str:
        return self.names[column] if self.names else ""

    def cells(self, column: int) -> Cells:
        if column not in self._cells:
            self._cells[column] = Cells.of(self.columns[column])
        return self._cells[column]

    def variety(self, column: int) -> float:
        """Distinct values over filled cells: 1 if no value repeats, 0 if there is none."""
        cells = self.cells(column)
        filled = cells.codes[cells.filled()]
        return int(np.count_nonzero(np.bincount(filled))) / max(len(filled), 1)

    def find(self, wanted: str) -> int:
        """The column that a person asked for, by name or by number."""
        numbers = [str(number + 1) for number in range(len(self.columns))]
        for known in (self.labels, [label.casefold() for label in self.labels], numbers):
            for spelling in (wanted, wanted.strip().casefold()):
                if spelling in known:
                    return known.index(spelling)
        raise OptionError(f"There is no column {quoted(wanted)} among {quoted(*self.labels)}.")

    def preview(self) -> pd.DataFrame:
        shown = zip(self.labels[:_PREVIEW_COLUMNS], self.columns, strict=False)
        return pd.DataFrame(
            {label: texts(column[:_PREVIEW_ROWS]) for label, column in shown},
            pd.Index(self.lines[:_PREVIEW_ROWS].copy(), name=self.report.place),
        )


def texts(column: pa.ChunkedArray) -> list[str]:
    text, codes = Cells.of(column)
    return list(text.take(codes).to_pylist())


def numbered(rows: int, first: int = 1) -> Codes:
    return np.arange(first, first + rows, dtype=np.int32)
