"""What a long or a wide table comes to: a user, an item and a value for each entry."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from recengine.dataset.arrays import Codes, Floats
from recengine.dataset.report import Report
from recengine.reading.cells import Cells, matches
from recengine.reading.numbers import read_ratings, read_votes
from recengine.reading.options import OPTIONS, Options
from recengine.reading.readings import Columns
from recengine.reading.survey import Survey
from recengine.reading.times import read_times
from recengine.runtime.text import counted, quoted


@dataclass
class Entries:
    users: Cells
    items: Cells
    values: Floats
    """NaN where there is no usable rating."""
    times: Floats | None
    lines: Codes
    typed: Cells | None = None
    """The values as they were written, if they were text."""
    bare: bool = False
    """The table has no values, and each entry counts as 1."""
    counts: bool = False
    """The table says that the values are counts."""
    opinions: bool = False
    """The table says that the values are ratings."""
    gapless: bool = False
    """They fill a wide table, so some value may stand for "unrated"."""
    beside: dict[str, Cells] = field(default_factory=dict)
    """By their labels, the other columns that may describe the items."""
    noted: bool = False
    """This program wrote the table, so all of those columns do."""
    next_id: int | None = None
    """If the rows have only their numbers, the one that would come next."""
    unrated: Sequence[str] = ()
    """The items that a wide table names, and that nobody has rated."""


def values_in(typed: Cells, options: Options, report: Report) -> Floats:
    numbers = read_ratings(typed.text, options.decimal)
    if np.isnan(numbers).all():
        numbers = read_votes(typed.text)
        report.decisions.append("A yes or a tick counts as 1, and a no as 0.")
    return numbers[typed.codes]


def times_in(survey: Survey, time: Columns, options: Options) -> Floats | None:
    if not time:
        return None
    table, column = survey.table, time[0]
    times, unit = read_times(table.columns[column], options.dates, options.time_unit)
    if unit:
        table.report.time_unit, said = unit, OPTIONS["time_unit"].meanings[unit]
        table.report.decisions.append(f"The times are {said[0].lower()}{said[1:]}.")
    missing = np.isnan(times)
    text, codes = Cells.of(table.columns[column].filter(missing))
    if (unread := matches(text, r"\S")[codes]).any():
        table.report.doubts.append(
            f"The time could not be read in {counted(int(unread.sum()), 'row')}, such as "
            f"{quoted(text[codes[unread][0]].as_py())} ({table.report.place} "
            f"{table.lines[missing][unread][0]}); any rating there is kept without one."
        )
    return None if missing.all() else times
