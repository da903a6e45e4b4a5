"""What stands below a table's own rows: its header again, or another table."""

from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import Flags, Floats, Offsets
from recengine.reading.cells import Cells
from recengine.reading.margins import DOUBTFUL, SURE
from recengine.reading.names import names_both_sides, sure_role
from recengine.reading.options import Options
from recengine.reading.survey import Survey
from recengine.reading.table import Table

_MOST_GAPS = 20
_CAPTION_ROWS = 3


def own_rows(table: Table, options: Options) -> Table:
    """A gap ends a section, and a section under a heading of its own is another table."""
    names, gaps = [*map(table.name, range(len(table.columns)))], _gaps(table)
    again, other = _rows_that_read(table, names), np.zeros(len(table), bool)
    sections, survey = np.cumsum(gaps), Survey(table)
    for start in _starts(gaps)[-_MOST_GAPS:]:
        rows = table.texts(slice(start, start + _CAPTION_ROWS))
        place = int(np.argmax([sum(map(bool, row)) > 1 for row in rows]))
        heading, line = rows[place], start + place
        section = sections == sections[line]
        if heading[1:] != names[1:]:
            if _is_a_heading(survey, heading):
                other |= section
        elif table.names and not again[line]:
            # Under the same items, "Class B" heads more ratings, and "Tally" does not.
            again[line] = True
            table.doubted += table.lines[line:][section[line:]].tolist()
    stay = gaps | table.rows_in(options.keep_rows)
    other, again = (rows & ~stay for rows in (other, again))
    table.set_aside(other, "another table")
    table.set_aside(again, "the header again")
    return table.without(other | again)


def _gaps(table: Table) -> Flags:
    return _rows_that_read(table, [""] * len(table.columns))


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


def section_signs(table: Table, names: Cells, grid: Floats) -> Offsets:
    """The signs against each row of a wide table that come from the section that it is in."""
    gaps = _gaps(table)
    sections, numbers = pd.Series(np.cumsum(gaps)), (~np.isnan(grid)).sum(axis=1)
    seen = (sections > sections.groupby(names.codes).transform("min")).where(names.filled())
    repeats = seen.astype(float).groupby(sections).transform
    # Working repeats the names above, and a footer has one number beside each, as "Absent, 3".
    is_working = repeats("sum") > np.maximum(1, repeats("count") / 2)
    last = np.arange(len(gaps)) >= max(_starts(gaps), default=len(gaps))
    is_footer = last & (numbers[last].max(initial=0) == 1)
    doubtful = table.doubted_rows() | is_footer
    return np.select([gaps, is_working, doubtful], [0, SURE, DOUBTFUL])
