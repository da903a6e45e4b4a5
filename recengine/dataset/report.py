"""What the reader decided, and what it left out."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from recengine.dataset.arrays import Codes
from recengine.dataset.layouts import LONG
from recengine.runtime.text import counted, listed


class Change(NamedTuple):
    """Rows (in a wide table, cells) that were left out or merged for one reason."""

    action: str
    reason: str
    size: int
    unit: str
    lines: Codes
    file: str = ""
    """Named only if several were read as one."""


@dataclass
class Report:
    name: str | None = None
    """The file's name; of several, the first's."""
    names: list[str] = field(default_factory=list)
    """The name of every file that was given as ratings, if each has one."""
    options: dict[str, Any] = field(default_factory=dict)
    """The keyword options that were set, with `items` as a file's name."""
    sheets: list[str] = field(default_factory=list)
    """The sheets of a workbook or the tables in a zip; `sheet` is the one that was read."""
    sheet: str | None = None
    preview: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    """The table's first rows as they were typed, indexed by line."""
    understood: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    """The first ratings as they were read, in the file's order."""
    columns: list[str] = field(default_factory=list)
    """All of the table's columns; `chosen` names those of user, item, rating, time and title."""
    chosen: dict[str, str] = field(default_factory=dict)
    item_columns: list[str] = field(default_factory=list)
    """Those that could give the items' titles or attributes."""
    attributes: dict[str, str | None] = field(default_factory=dict)
    """For each attribute, why it is left out; None if it is learned from."""
    time_unit: str | None = None
    set_aside: dict[str, str] = field(default_factory=dict)
    """The rows that `keep_rows` can bring back: what it takes for each, and the row in words."""
    layout: str = LONG
    place: str = "line"
    """What the numbers in `changes` count: "line", "row" or "record"."""
    decisions: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """What deserves a look, though nothing was left out for it."""
    changes: list[Change] = field(default_factory=list)
    files: list[tuple[str, int]] = field(default_factory=lambda: [("", 0)], repr=False)
    """While several files are read, their lines run on. Here is the last before each file."""

    def take_over(self, one: "Report") -> None:
        """What it has found of the form of one of several files."""
        for name in (
            "sheets",
            "sheet",
            "preview",
            "columns",
            "chosen",
            "layout",
            "place",
            "time_unit",
        ):
            setattr(self, name, getattr(one, name))

    def leave_out(self, reason: str, lines: Codes) -> None:
        self.record("Left out", reason, lines)

    def record(self, action: str, reason: str, lines: Codes, unit: str | None = None) -> None:
        unit = unit or ("row" if self.layout == LONG else "value")
        for file, own in self.by_file(lines):
            self.changes.append(
                Change(action, reason, len(own), unit, np.sort(pd.unique(own)), file)
            )

    def by_file(self, lines: Codes) -> list[tuple[str, Codes]]:
        ends = [before for _, before in self.files[1:]] + [np.inf]
        found = [
            (file, lines[(lines > before) & (lines <= end)] - before)
            for (file, before), end in zip(self.files, ends, strict=True)
        ]
        return [(file, own) for file, own in found if len(own)]

    def warnings(self) -> list[str]:
        """A sentence for each reason that something was left out or merged, and for each doubt."""
        return [
            f"{change.action} {counted(change.size, change.unit)}: {change.reason} "
            f"({self.place}{'s' * (len(change.lines) > 1)} {listed(change.lines)}"
            f"{change.file and f' of {change.file}'})."
            for change in self.changes
        ] + self.doubts

    def changed_rows(self) -> pd.DataFrame:
        """Every line that was left out or merged, with the reason."""
        sizes = [len(change.lines) for change in self.changes]
        which = np.repeat(np.arange(len(sizes)), sizes)
        table = pd.DataFrame(self.changes, columns=Change._fields).take(which)
        table[self.place] = np.concatenate(
            [np.empty(0, np.int32), *(c.lines for c in self.changes)]
        )
        where = ["file", self.place] if len(self.files) > 1 else [self.place]
        return table[[*where, "action", "reason"]].sort_values(
            where, kind="stable", ignore_index=True
        )

    def __str__(self) -> str:
        return "\n".join(self.decisions + self.warnings())
