"""A table from any kind of file, before anything is known about what its columns mean."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np
import pandas as pd
import pyarrow as pa

from recengine.dataset.arrays import Codes, Flags
from recengine.dataset.report import Report
from recengine.errors import OptionError
from recengine.reading.cells import Cells
from recengine.reading.options import NONE
from recengine.runtime.text import quoted

PREVIEW_ROWS, _PREVIEW_COLUMNS = 8, 30
_ROWS = re.compile(r" *(?:(\d{1,9}):)?(\d{1,9})(?:-(\d{1,9}))? *")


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
    first_id: int = 1
    """Where the numbers start that stand in for the names of rows."""
    file: int = 1
    """Which of several files it comes from."""
    doubted: list[int] = field(default_factory=list)
    """The lines below a heading that has the same items under a new word, as in "Class B"."""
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

    def label(self, *columns: int) -> str:
        return ",".join(self.labels[column] for column in columns)

    def choose(self, **roles: tuple[int, ...]) -> dict[str, str]:
        """Reports the columns that have these roles."""
        self.report.chosen = {role: self.label(*each) for role, each in roles.items() if each}
        return self.report.chosen

    def cells(self, *columns: int) -> Cells:
        """Of one column, or of several side by side."""
        for column in set(columns) - set(self._cells):
            self._cells[column] = Cells.of(self.columns[column])
        return reduce(Cells.beside, (self._cells[column] for column in columns))

    def variety(self, *columns: int) -> float:
        """Distinct values over filled cells: 1 if no value repeats, 0 if there is none."""
        cells = self.cells(*columns)
        filled = cells.codes[cells.filled()]
        return int(np.count_nonzero(np.bincount(filled))) / max(len(filled), 1)

    def find(self, wanted: str) -> int:
        """The column that a person asked for, by name or by number."""
        found = self.find_all(wanted)
        if len(found) != 1:
            raise OptionError(f"{quoted(wanted)} has to be one column.")
        return found[0]

    def find_all(self, wanted: str | None) -> tuple[int, ...]:
        """Of names or numbers joined by commas."""
        return () if wanted in (None, NONE) else found_among(self.labels, str(wanted))

    def rows_in(self, wanted: str | None) -> Flags:
        """Of lines such as "7,12-15". With several files, 2:7 is line 7 of the second."""
        flags = np.zeros(len(self), bool)
        for piece in [] if wanted in (None, NONE) else str(wanted).split(","):
            if not (found := _ROWS.fullmatch(piece)):
                raise OptionError(f"Give rows by their lines, as in 7,12-15, not {quoted(piece)}.")
            if int(found[1] or 1) == self.file:
                flags |= (self.lines >= int(found[2])) & (self.lines <= int(found[3] or found[2]))
        return flags

    def doubted_rows(self) -> Flags:
        return np.isin(self.lines, self.doubted)

    def row_keys(self, rows: Flags) -> list[str]:
        """What `rows_in` takes for each of these."""
        return [f"{self.file}:{line}".removeprefix("1:") for line in self.lines[rows]]

    def texts(self, rows: slice) -> list[list[str]]:
        text, codes = Cells.of(*(column[rows] for column in self.columns))
        words = np.array(text.to_pylist(), object)
        return list(words[codes.reshape(len(self.columns), -1).T].tolist())

    def set_aside(self, rows: Flags, reason: str, names: Cells | None = None) -> None:
        """Reports rows that the reader leaves out, and that `keep_rows` can bring back."""
        self.report.record("Left out", reason, self.lines[rows], unit="row")
        text, codes = names.take(rows) if names else Cells.of(self.columns[0].filter(rows))
        named = text.take(codes).to_pylist()
        for key, name, line in zip(self.row_keys(rows), named, self.lines[rows], strict=True):
            self.report.set_aside[key] = f"{name} ({self.report.place} {line})".strip()

    def without(self, rows: Flags, reason: str | None = None) -> "Table":
        if reason:
            self.report.record("Left out", reason, self.lines[rows], unit="row")
        if not rows.any():
            return self
        columns = [column.filter(~rows) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[~rows], _cells={})

    def preview(self) -> pd.DataFrame:
        shown = zip(self.labels[:_PREVIEW_COLUMNS], self.columns, strict=False)
        return pd.DataFrame(
            {label: texts(column[:PREVIEW_ROWS]) for label, column in shown},
            pd.Index(self.lines[:PREVIEW_ROWS].copy(), name=self.report.place),
        )


def found_among(labels: list[str], wanted: str) -> tuple[int, ...]:
    """The places of names or numbers that are joined by commas. A name may have commas too."""
    places = {str(place + 1): place for place in range(len(labels))}
    places |= {label.casefold(): place for place, label in enumerate(labels)}
    places |= {label: place for place, label in enumerate(labels)}
    longest = 1 + max((label.count(",") for label in labels), default=0)
    pieces, found = wanted.split(","), []
    while pieces:
        for size in range(min(longest, len(pieces)), 0, -1):
            name = ",".join(pieces[:size]).strip()
            if (place := places.get(name, places.get(name.casefold()))) is not None:
                break
        else:
            raise OptionError(f"There is no column {quoted(name)} among {quoted(*labels)}.")
        found.append(place)
        del pieces[:size]
    return tuple(found)


def texts(column: pa.ChunkedArray) -> list[str]:
    text, codes = Cells.of(column)
    return list(text.take(codes).to_pylist())


def numbered(rows: int, first: int = 1) -> Codes:
    return np.arange(first, first + rows, dtype=np.int32)
