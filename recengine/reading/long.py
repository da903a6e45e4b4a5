"""The entries of a table with one rating a row, or with a user and their items in each row."""

import numpy as np
import pyarrow as pa

from recengine.dataset.arrays import Floats
from recengine.dataset.layouts import ITEM_LISTS
from recengine.reading.cells import Cells, matches, rewritten
from recengine.reading.entries import Entries, times_in, values_in
from recengine.reading.limits import Limits
from recengine.reading.names import MARGIN
from recengine.reading.numbers import usable
from recengine.reading.options import NONE, NOTE, Options
from recengine.reading.readings import Columns, Reading
from recengine.reading.survey import Survey
from recengine.runtime.text import quoted

_NO_OPINIONS = ("value", "label")


def read_long(survey: Survey, reading: Reading, options: Options) -> Entries:
    table, report = survey.table, survey.table.report
    chosen = table.choose(
        user=reading.user, item=reading.item, rating=reading.values, time=reading.time
    )
    role = survey.meanings[reading.values[0]].role if reading.values else "count"
    entry, value = ("interaction", "count") if role == "count" else ("rating", "rating")
    uses = [
        f"{each.replace('rating', value)}s from {quoted(name)}" for each, name in chosen.items()
    ]
    report.decisions.append(f"One {entry} a row: {', '.join(uses)}.")
    taken = *reading.user, *reading.item, *reading.values, *reading.time
    unused = survey.besides(*taken, *survey.having(MARGIN))
    if unused:
        others = quoted(*(table.labels[column] for column in unused))
        if reading.guessed and not table.names:
            report.doubts.append(f"No row names the columns, and {others} went unused.")
        else:
            report.decisions.append(f"Other columns: {others}.")
    values, typed = _values(survey, reading.values, options)
    # Only what the sample shows to go with the item is decoded, and what the person asks for.
    noted = any(comment.startswith(NOTE) for comment in table.comments)
    asked = f"{options.title_column},{options.attributes}".casefold()
    beside = [
        c
        for c in unused
        if noted or survey.follows(c, reading.item[0]) or table.labels[c].casefold() in asked
    ]
    return Entries(
        table.cells(*reading.user),
        table.cells(*reading.item),
        values,
        times_in(survey, reading.time, options),
        table.lines,
        typed,
        bare=not reading.values,
        counts=role == "count",
        opinions=role == "rating" and report.chosen["rating"].casefold() not in _NO_OPINIONS,
        beside={table.labels[column]: table.cells(column) for column in beside},
        noted=noted,
    )


def _values(survey: Survey, rating: Columns, options: Options) -> tuple[Floats, Cells | None]:
    table = survey.table
    if not rating:
        table.report.decisions.append("There is no rating column, so each row counts as 1.")
        return np.ones(len(table)), None
    column = table.columns[rating[0]]
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return usable(np.array(column.cast(pa.float64(), safe=False))), None
    typed = table.cells(*rating)
    return values_in(typed, options, table.report), typed


def read_lists(survey: Survey, reading: Reading, limits: Limits, options: Options) -> Entries:
    table, report = survey.table, survey.table.report
    report.layout, report.chosen = ITEM_LISTS, {"user": table.label(*reading.user)}
    users, columns = table.cells(*reading.user), [table.columns[c] for c in reading.item]
    before = rewritten(users.text, ("(?s): .*", ""))  # of "Bea: Alien, Up"
    if matches(users.text, ": |^$").all() and len(before.unique()) == len(before):
        columns.insert(0, rewritten(users.text, ("(?s)^.*?: ", "")).take(users.codes))
        users = Cells(before, users.codes)
    items = Cells.of(*columns)
    filled = items.filled().reshape(len(columns), -1).T
    limits.check_ratings(int(filled.sum()))
    row, place = np.nonzero(filled)
    ordered = options.time_column != NONE
    report.decisions.append(
        f"A row has a user, named in {quoted(report.chosen['user'])}, and then their items. Each "
        f"counts as 1{', and its place in the row gives the order in time' * ordered}."
    )
    return Entries(
        users.take(row),
        items.take(place * len(table) + row),
        np.ones(len(row)),
        (place + 1).astype(np.float64) if ordered else None,
        table.lines[row],
        counts=True,
    )
