"""What a long or a wide table comes to: a user, an item and a value for each entry."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recengine.dataset.arrays import Codes, Floats
from recengine.reading.cells import Cells, matches
from recengine.reading.names import says_nothing
from recengine.reading.options import NONE, Options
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
    counts: bool = False
    """The table says that the values are counts."""
    opinions: bool = False
    """The table says that the values are ratings."""
    gapless: bool = False
    """They fill a wide table, so some value may stand for "unrated"."""
    titles: Cells | None = None
    genres: Cells | None = None
    unrated: Sequence[str] = ()
    """The items that a wide table names, and that nobody has rated."""


def time_column(survey: Survey, options: Options, taken: list[int]) -> int | None:
    if options.time_column:
        return None if options.time_column == NONE else survey.table.find(options.time_column)
    free = [column for column in survey.all if column not in taken]
    named = [column for column in free if survey.meanings[column].role == "time"]
    exact = [column for column in named if survey.roles[column]]
    if len(exact) == 1:
        return exact[0]
    named = [column for column in named if not _is_about_item(survey.table.name(column))]
    # A column of dates with another name may well hold dates of birth or of release.
    unnamed = [column for column in free if says_nothing(survey.table.name(column))]
    # Long ids look like Unix times, so a time is in first place only if the rating is in fourth.
    rating_fourth = [survey.is_on_a_scale(column) for column in unnamed[2:4]] == [False, True]
    numbered = [c for c in unnamed if c > 1 or (c == 0 and rating_fourth)][::-1]
    found = [
        *filter(survey.is_unix_time, exact + named + numbered),
        *filter(survey.is_dates, exact + named + unnamed),
    ]
    return found[0] if found else None


def _is_about_item(name: str) -> bool:
    return any(word in name.casefold() for word in ("release", "birth", "publi"))


def times_in(survey: Survey, column: int | None, options: Options) -> Floats | None:
    if column is None:
        return None
    table = survey.table
    times = read_times(table.columns[column], options.dates)
    if (missing := np.isnan(times)).any():
        text, codes = Cells.of(table.columns[column].filter(missing))
        if (unread := matches(text, r"\S")[codes]).any():
            table.report.doubts.append(
                f"The time could not be read in {counted(unread.sum(), 'row')}, such as "
                f"{quoted(text[codes[unread][0]].as_py())} ({table.report.place} "
                f"{table.lines[missing][unread][0]}); any rating there is kept without one."
            )
    return None if missing.all() else times
