"""What separates the cells of delimited text, judged by its first lines."""

import csv
import re
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from recengine.reading.names import sure_role

_LINES_WITH_THE_HEADER = 5


class Separator(NamedTuple):
    mark: str
    trust: float = 1.0
    """Less for one that often turns up in text by chance."""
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
    "spaces": Separator(" ", 0.93, runs=True),
    "space": Separator(" ", 0.93),
}


def find_separator(sample: str) -> str:
    return max(SEPARATORS, key=lambda name: _fit(sample, SEPARATORS[name]))


def usual_width(rows: list[list[str]]) -> int:
    return Counter(map(len, rows or [[""]])).most_common(1)[0][0]


def _fit(sample: str, separator: Separator) -> float:
    """How many lines it splits, how many into equally many cells, and whether into a header."""
    if sample.partition("\n")[0].strip(' "') == f"sep={separator.mark}":  # as told to Excel
        return float("inf")
    rows = separator.rows(sample)
    split = [row for row in rows if len(row) > 1]
    if not split:
        return 0
    width = usual_width(split)
    agreeing = sum(len(row) == width for row in split)
    top = [row for row in split[:_LINES_WITH_THE_HEADER] if len(row) == width]
    named = [any(map(sure_role, row)) for row in top[:2]] == [True, False]
    trust = separator.trust * (0.9 if width == 2 else 1)
    return trust * (len(split) + agreeing) / len(rows) + 0.2 * named
