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


@dataclass
class Report:
    name: str | None = None
    """The file's name."""
    options: dict[str, Any] = field(default_factory=dict)
    """The keyword options that were set, with `items` as a file's name."""
    sheets: list[str] = field(default_factory=list)
    """The sheets of a workbook or the tables in a zip; `sheet` is the one that was read."""
    sheet: str | None = None
    preview: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    """The table's first rows as they were typed, indexed by line."""
    columns: list[str] = field(default_factory=list)
    """All of the table's columns; `chosen` names those of user, item, rating and time."""
    chosen: dict[str, str] = field(default_factory=dict)
    layout: str = LONG
    place: str = "line"
    """What the numbers in `changes` count: "line", "row" or "record"."""
    decisions: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """What deserves a look, though nothing was left out for it."""
    changes: list[Change] = field(default_factory=list)

    def leave_out(self, reason: str, lines: Codes) -> None:
        self.record("Left out", reason, lines)

    def record(self, action: str, reason: str, lines: Codes, unit: str | None = None) -> None:
        if len(lines):
            unit = unit or ("row" if self.layout == LONG else "value")
            self.changes.append(Change(action, reason, len(lines), unit, np.sort(pd.unique(lines))))

    def warnings(self) -> list[str]:
        """A sentence for each reason that something was left out or merged, and for each doubt."""
        return [
            f"{change.action} {counted(change.size, change.unit)}: {change.reason} "
            f"({self.place}{'s' * (len(change.lines) > 1)} {listed(change.lines)})."
            for change in self.changes
        ] + self.doubts

    def changed_rows(self) -> pd.DataFrame:
        """Every line that was left out or merged, with the reason."""
        sizes = [len(change.lines) for change in self.changes]
        which = np.repeat(np.arange(len(sizes)), sizes)
        table = pd.DataFrame(self.changes, columns=Change._fields)[["action", "reason"]].take(which)
        lines = [np.empty(0, np.int32), *(change.lines for change in self.changes)]
        table.insert(0, self.place, np.concatenate(lines))
        return table.sort_values(self.place, kind="stable", ignore_index=True)

    def __str__(self) -> str:
        return "\n".join(self.decisions + self.warnings())
