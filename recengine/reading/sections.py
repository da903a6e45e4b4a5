"""What stands below a table's own rows: its header again, or another table."""

from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import Flags
from recengine.reading.cells import Cells
from recengine.reading.names import names_both_sides, sure_role
from recengine.reading.survey import Survey
from recengine.reading.table import Table

ANOTHER_TABLE = "another table"
_MOST_GAPS = 20
_CAPTION_ROWS = 3


def own_rows(table: Table, kept: Flags) -> Table:
    """A gap ends a section, and a section under a heading of its own is another table."""
    names = table.names or [""] * len(table.columns)
    gaps = _rows_that_read(table, [""] * len(names))
    again, other = _rows_that_read(table, names) & ~gaps, np.zeros(len(table), bool)
    sections, survey = np.cumsum(gaps), Survey(table)
    for start in np.flatnonzero(gaps[:-1] & ~gaps[1:])[-_MOST_GAPS:] + 1:
        rows = table.texts(slice(start, start + _CAPTION_ROWS))
        place = int(np.argmax([sum(map(bool, row)) > 1 for row in rows]))
        # "Class B" may stand in the corner of the same items.
        again[start + place] |= rows[place][1:] == names[1:] and any(names)
        if not again[start + place] and _is_a_heading(survey, rows[place]):
            other |= (sections == sections[start + place]) & ~gaps
    table.set_aside(other & ~kept, ANOTHER_TABLE)
    table.set_aside(again & ~kept, "the header again")
    return table.without((other | again) & ~kept)


def _rows_that_read(table: Table, cells: list[str]) -> Flags:
    rows = np.arange(len(table))
    typed = [column.type in (pa.string(), pa.large_string()) for column in table.columns]
    for column, cell in compress(zip(table.columns, cells, strict=True), typed):
        text = pc.utf8_trim_whitespace(column.take(rows).fill_null(""))
        if not len(rows := rows[np.array(pc.equal(text, cell))]):
            break
    found = np.zeros(len(table), bool)
    found[rows] = any(typed)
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


def named_before(names: Cells, gaps: Flags) -> Flags:
    """The sections of a wide table that mostly repeat the names above, as working does."""
    sections = pd.Series(np.cumsum(gaps))
    seen = (sections > sections.groupby(names.codes).transform("min")).where(names.filled())
    repeats, size = (
        seen.astype(float).groupby(sections).transform(how) for how in ("sum", "count")
    )
    return (repeats > np.maximum(1, size / 2)).to_numpy() & ~gaps
