"""The one test of a reading: does its result look like ratings?

Users and items recur, and the ratings share a scale. A flaw is its cause in words, or "".
"""

import numpy as np

from recengine.dataset.layouts import ITEM_LISTS, LONG
from recengine.reading.names import EXACT, POSSIBLE
from recengine.reading.objections import each_once
from recengine.reading.options import Options
from recengine.reading.readings import Reading, guessed_sides, item_columns, left_over_columns
from recengine.reading.survey import ENOUGH_ROWS, MANY_COLUMNS, SEVERAL, Survey
from recengine.runtime.text import quoted


def flaw_of(survey: Survey, options: Options, reading: Reading) -> str | None:
    """What the person has said is not doubted."""
    if reading.layout == LONG:
        return _long_flaw(survey, options, reading)
    if options.layout or options.keep_columns:
        return None if reading.values or options.layout == ITEM_LISTS else ""
    return (_list_flaw if reading.layout == ITEM_LISTS else _wide_flaw)(survey, reading)


def _long_flaw(survey: Survey, options: Options, reading: Reading) -> str | None:
    sides, rated = (reading.user, reading.item), bool(reading.values or options.feedback)
    ranks = [survey.meanings[side[0]].rank for side in sides]
    guessed, left_over = guessed_sides(survey, reading, options), left_over_columns(survey, reading)
    if options.user_column and options.item_column:
        return None
    most = max(map(survey.filled, (*reading.user, *reading.item, *reading.values)))
    if any(survey.has_fractions(c) or survey.filled(c) <= most / 2 for c in guessed):
        return ""
    # A table is about whatever it lists once each, and its other columns only describe that.
    if (
        min(ranks) <= POSSIBLE
        and left_over
        and (keys := [*filter(survey.is_a_key, (0, *left_over))])
    ):
        return each_once(survey, (keys[0],))
    if not (once := [side for side in sides if not survey.recurs(*side)]):
        return None
    # Little recurs in a few rows, in a test file or in a sample, so there the form has to do.
    few = len(survey.table) < ENOUGH_ROWS or options.feedback
    if not guessed and min(ranks) == EXACT:
        return None if rated or few or len(once) < 2 else each_once(survey, *once)
    some_recur = all(survey.variety(*side) < 1 for side in sides)
    bare = not left_over and (rated or not guessed)
    other_meaning = any(survey.meanings[column].role for column in guessed)
    return (
        None if bare and (some_recur or (few and not other_meaning)) else each_once(survey, *once)
    )


def _wide_flaw(survey: Survey, reading: Reading) -> str | None:
    table = survey.table
    numeric = [c for c in reading.values if survey.may_hold_ratings(c)]
    if len(numeric) < 2:
        return ""
    if len(survey.sharing_a_scale(numeric)) <= len(numeric) / 2:
        names = quoted(*(table.labels[column] for column in numeric))
        return f"The columns of numbers ({names}) do not share a scale."
    # A header's word for the rating outweighs a few columns of numbers.
    if {"rating", "count"} & set(survey.roles) and len(item_columns(survey, reading)) < SEVERAL:
        return ""
    # Numbers off the usual scales may be anything, unless names say whose they are and of what.
    named = reading.user and table.names
    telling = len(numeric) >= MANY_COLUMNS or named or all(map(survey.is_on_a_scale, numeric))
    return None if telling else ""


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
        and (shared or (numeric and survey.is_ragged(reading.item)))
        and not any(map(survey.has_fractions, first))
        and all(survey.is_numeric(c) == numeric for c in first if survey.filled(c))
    )
    return None if lists and survey.variety(*reading.user) == 1 else ""
