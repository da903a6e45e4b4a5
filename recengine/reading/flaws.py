"""What rules a reading out. Each gives the cause in words, or "" if it has only a no."""

import numpy as np

from recengine.dataset.layouts import ITEM_LISTS, LONG
from recengine.reading.names import EXACT, SIDES, says_nothing
from recengine.reading.objections import each_once
from recengine.reading.options import (
    Options,
)
from recengine.reading.readings import Reading
from recengine.reading.survey import ENOUGH_ROWS, MANY_COLUMNS, Survey
from recengine.reading.traits import (
    MOSTLY,
    RECURS,
    SEVERAL,
    guessed_sides,
    has_gaps,
    has_label,
    is_ragged,
    item_columns,
    left_over_columns,
    numeric_columns,
    rows_recur,
    worded_columns,
)
from recengine.runtime.text import quoted


def flaw_of(survey: Survey, options: Options, reading: Reading) -> str | None:
    if reading.layout == LONG:
        return _long_flaw(survey, options, reading)
    if options.layout or (options.keep_columns and reading.values):
        return None if reading.values or reading.item else ""
    return (_list_flaw if reading.layout == ITEM_LISTS else _wide_flaw)(survey, reading)


def _long_flaw(survey: Survey, options: Options, reading: Reading) -> str | None:
    sides, rated = (reading.user, reading.item), bool(reading.values)
    given = options.user_column, options.item_column
    guessed = [
        side
        for side, asked in zip(guessed_sides(survey, reading, vaguely=rated), given, strict=True)
        if side and not asked and not (any(given) and survey.roles[side[0]] in SIDES)
    ]
    plain = not guessed and all(survey.meanings[side[0]].rank == EXACT for side in sides)
    if all(given) or (plain and rated) or (options.feedback and not guessed):
        return None
    most = max(map(survey.filled, (*reading.user, *reading.item, *reading.values)))
    if any(survey.has_fractions(c) or survey.filled(c) <= most / 2 for (c,) in guessed):
        return ""
    once = [side for side in sides if survey.variety(*side) > RECURS]
    left_over = left_over_columns(survey, reading)
    # Little recurs in a few rows, in a test file or in a sample, so there the bare form will do.
    bare = not left_over and (rated or not guessed or options.feedback)
    if len(survey.table) < ENOUGH_ROWS or options.feedback:
        other_meaning = len(once) == 2 and any(survey.meanings[c].role for (c,) in guessed)
        if plain or (bare and not other_meaning):
            return None
    some_recur = all(survey.variety(*side) < 1 for side in sides)
    if bare and rated and some_recur and guessed != [reading.user]:
        return None
    # A table is about whatever it lists once each, so its other columns only describe that.
    listed = [c for c in left_over if survey.roles[c] in ("user", "name", "item")]
    listed += [0] if left_over and not survey.table.names and survey.numbers_the_rows(0) else []
    if guessed and (keys := [(c,) for c in listed if survey.variety(c) == 1]):
        return each_once(survey, keys[0])
    if len(guessed) == 1:
        (named,) = set(sides) - set(guessed)
        several = survey.variety(*named) < RECURS * survey.variety(*reading.user, *reading.item)
        return None if several and not once else each_once(survey, named)
    if len(once) == 2 or (once and left_over and (guessed or not (plain or rated))):
        return each_once(survey, *once)
    # Without names or ratings to go by, only whole lines of ids that recur tell a table from prose.
    ragged = not survey.filled(survey.all[-1]) and len(survey.all) > 2
    prose = guessed and not rated and (ragged or min(survey.variety(*s) for s in sides) > MOSTLY)
    return "" if prose else None


def _wide_flaw(survey: Survey, reading: Reading) -> str | None:
    table, numeric = survey.table, numeric_columns(survey, reading)
    if len(numeric) < 2:
        return ""
    if len(survey.sharing_a_scale(numeric)) <= len(numeric) / 2:
        names = quoted(*(table.labels[column] for column in numeric))
        return f"The columns of numbers ({names}) do not share a scale."
    # A header's word for the rating, or rows that recur, outweigh a few columns of numbers.
    words = [survey.meanings[c].rank for c in survey.best("rating", "count") if survey.roles[c]]
    recur = rows_recur(survey, reading)
    least = MANY_COLUMNS if EXACT in words else SEVERAL if words or recur else 0
    if len(item_columns(survey, reading)) < least or (recur and _names_an_item(survey, reading)):
        return ""
    if len(numeric) < MANY_COLUMNS and not (table.names and has_label(survey, reading)):
        # Up to three numbers in a row are a user, an item and a rating, unless a header denies it.
        width = len(numeric) + (len(reading.user) or has_gaps(survey, reading))
        headless = all(says_nothing(table.name(column)) for column in numeric)
        if (headless and width <= SEVERAL) or not all(map(survey.is_on_a_scale, numeric)):
            return ""
    return "" if not table.names and worded_columns(survey, reading) else None


def _list_flaw(survey: Survey, reading: Reading) -> str | None:
    """A user's items stand side by side without a gap or a repeat, and others have them too."""
    numeric, first = survey.is_numeric(reading.item[0]), reading.item[:MANY_COLUMNS]
    if numeric and (survey.table.names or len(reading.item) < SEVERAL):
        return ""
    codes = survey.codes(reading.item)
    filled, ordered = codes >= 0, np.sort(codes, axis=0)
    repeats = (ordered[1:] == ordered[:-1]) & (ordered[1:] >= 0)
    shared = all(
        np.isin(codes[place], np.delete(codes, place, 0))[filled[place]].sum()
        > filled[place].sum() / 4
        for place in (0, 1)
    )
    lists = (
        filled.shape[1] >= ENOUGH_ROWS / 2
        and not (filled[1:] & ~filled[:-1]).any()
        and repeats.sum() <= filled.sum() / 20
        and (shared or (numeric and is_ragged(survey, reading)))
        and not any(map(survey.has_fractions, first))
        and all(survey.is_numeric(c) == numeric for c in first if survey.filled(c))
    )
    return None if lists and survey.variety(*reading.user) == 1 else ""


def _names_an_item(survey: Survey, reading: Reading) -> bool:
    rest = [c for c in survey.all if c not in reading.user]
    return bool(
        survey.best(
            "item",
            "title",
            among=[c for c in rest if survey.roles[c] or not survey.is_on_a_scale(c)],
        )
    )
