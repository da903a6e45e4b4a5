"""What separates the cells of delimited text, judged by its first lines."""

import csv
import re
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

_NO_SEPARATORS = r'"[^"\n]*"|(?<!\S)-?\d+,\d+(?!\S)'
"""Quoted text, and numbers with a decimal comma between spaces."""


class Separator(NamedTuple):
    mark: str
    runs: bool = False
    """Several in a row count as one."""

    def split(self, line: str) -> list[str]:
        if self.mark == "::":
            return line.split("::")
        if self.runs:
            line = line.replace("\t", " ").strip()
        escape = "\\" if re.search(r'\\"[^,;\t]', line) else None
        padded = self.runs or self.mark != " "
        with suppress(csv.Error):
            rows = csv.reader(
                [line], delimiter=self.mark, skipinitialspace=padded, escapechar=escape
            )
            return next(rows)
        return line.split(self.mark)

    def rows(self, sample: str) -> list[list[str]]:
        inside = f"[^{self.mark}\n]"
        # A quoted cell may span lines.
        quoted = rf'(?<!{inside})"(?:[^"]|"")*+"(?!{inside})'
        text = re.sub(quoted, lambda cell: cell[0].replace("\n", " "), sample)
        return [self.split(line) for line in text.split("\n") if line.strip()]


# On a tie the earlier wins, as it is the less likely to be part of a value.
SEPARATORS = {
    "tab": Separator("\t"),
    "colons": Separator("::"),
    "semicolon": Separator(";"),
    "comma": Separator(","),
    "pipe": Separator("|"),
    "spaces": Separator(" ", runs=True),
    "space": Separator(" "),
}


def find_separator(sample: str) -> str:
    """Names have spaces, so spaces separate only where no other mark is in most lines."""
    lines = [line for line in re.sub(_NO_SEPARATORS, "x", sample).split("\n") if line.strip()]
    marks = [name for name, each in SEPARATORS.items() if each.mark != " "]
    firm = any(
        sum(SEPARATORS[name].mark in line for line in lines) > 0.7 * len(lines) for name in marks
    )
    return max(marks if firm else SEPARATORS, key=lambda name: _fit(sample, SEPARATORS[name]))


def usual_width(rows: list[list[str]]) -> int:
    return Counter(map(len, rows or [[""]])).most_common(1)[0][0]


def _fit(sample: str, separator: Separator) -> float:
    """How many lines it splits, and how many into equally many cells."""
    rows = separator.rows(sample)
    split = [row for row in rows if len(row) > 1]
    width = usual_width(split)
    agreeing = sum(len(row) == width for row in split)
    # One mark in a line is often chance, and so is a space.
    trust = (0.9 if width == 2 else 1) * (0.93 if separator.mark == " " else 1)
    return trust * (len(split) + agreeing) / max(len(rows), 1)
