"""What stands below a table's own rows: its header again, or another table."""

from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import Flags, Offsets
from recengine.reading.cells import Cells
from recengine.reading.names import names_both_sides, sure_role
from recengine.reading.objections import whether_ratings
from recengine.reading.options import Options
from recengine.reading.survey import Survey
from recengine.reading.table import Table
from recengine.runtime.text import quoted

ANOTHER_TABLE = "another table"
_MOST_GAPS = 20
_CAPTION_ROWS = 3


def own_rows(table: Table, options: Options) -> Table:
    """A gap ends a section, and a section under a heading of its own is another table."""
    names, kept = table.names or [""] * len(table.columns), table.rows_in(options.keep_rows)
    gaps = _rows_that_read(table, [""] * len(names))
    again, other = _rows_that_read(table, names) & ~gaps, np.zeros(len(table), bool)
    sections, survey = np.cumsum(gaps), Survey(table)
    for start in _starts(gaps)[-_MOST_GAPS:]:
        rows = table.texts(slice(start, start + _CAPTION_ROWS))
        place = int(np.argmax([sum(map(bool, row)) > 1 for row in rows]))
        heading, line = rows[place], start + place
        section = (sections == sections[line]) & ~gaps
        if heading[0] != names[0] and heading[1:] == names[1:] and any(names):
            # Under the same items, "Class B" heads more ratings, and "Tally" does not.
            again[line] = True
            new = section & ~again & ~named_before(table.cells(0), gaps)
            if new.any() and not (options.skip_rows or options.keep_rows):
                where = f"{table.report.place} {table.lines[line]}"
                finding = f"A second table starts with {quoted(heading[0])} ({where})."
                raise whether_ratings(finding, "skip_rows", table.row_keys(new))
        elif heading != names and _is_a_heading(survey, heading):
            other |= section
    table.set_aside(other & ~kept, ANOTHER_TABLE)
    table.set_aside(again & ~kept, "the header again")
    return table.without((other | again) & ~kept)


def _starts(gaps: Flags) -> Offsets:
    """The first row after each gap."""
    return np.flatnonzero(gaps[:-1] & ~gaps[1:]) + 1


def _rows_that_read(table: Table, cells: list[str]) -> Flags:
    found = np.ones(len(table), bool)
    for column, cell in zip(table.columns, cells, strict=True):
        if column.type in (pa.string(), pa.large_string()):
            text = pc.ascii_trim_whitespace(column.filter(found))
            found[found] = np.array(pc.equal(text, cell).fill_null(not cell), bool)
        else:
            found &= not cell  # a typed column cannot hold its own name
        if not found.any():
            break
    return found


def _is_a_heading(survey: Survey, row: list[str]) -> bool:
    """Its words all differ, and several are known ones or stand where the table has numbers."""
    words = [cell for cell in row if cell]
    roles = set(map(sure_role, words)) - {""}
    misplaced = sum(map(survey.is_numeric, compress(survey.all, row)))
    return (
        len(set(words)) == len(words)
        and all(any(map(str.isalpha, word)) for word in words)
        and max(len(roles), misplaced) > 1
        and not names_both_sides(roles)
    )


def notes_below(filled: Flags, gaps: Flags) -> Flags:
    """A last section of a wide table with one cell beside each name, as in "Absent, 3"."""
    last = np.arange(len(gaps)) >= max(_starts(gaps), default=len(gaps))
    return last & filled[:, 0] & ~filled[last, 1:].any()


def named_before(names: Cells, gaps: Flags) -> Flags:
    """The sections of a wide table that mostly repeat the names above, as working does."""
    sections = pd.Series(np.cumsum(gaps))
    seen = (sections > sections.groupby(names.codes).transform("min")).where(names.filled())
    repeats, size = (
        seen.astype(float).groupby(sections).transform(how) for how in ("sum", "count")
    )
    return (repeats > np.maximum(1, size / 2)).to_numpy() & ~gaps
