"""The one test of a reading: does its result look like ratings?

Users and items recur, and the ratings share a scale. A flaw is its cause in words, or "".
"""

import numpy as np

from recengine.dataset.layouts import ITEM_LISTS, LONG
from recengine.reading.names import EXACT, MARGIN, POSSIBLE, SIDES
from recengine.reading.objections import each_once
from recengine.reading.options import Options
from recengine.reading.readings import (
    Columns,
    Reading,
    item_columns,
    left_over_columns,
    with_numbers,
)
from recengine.reading.scales import TOP_MARK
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
    if options.user_column and options.item_column:
        return None
    sides = reading.user, reading.item
    rank = min(survey.meanings[side[0]].rank for side in sides)
    # Ids are whole, and large numbers without a name before the ids are ids themselves.
    nameless = [] if options.rating_column else survey.having("", among=reading.values)
    early = (column for column in nameless if column < max(reading.guessed, default=0))
    if any(map(survey.has_fractions, reading.guessed)) or not all(map(survey.is_on_a_scale, early)):
        return ""
    # A table is about whatever it lists once each, and its other columns only describe that.
    about = SIDES if survey.table.names else (MARGIN,)
    keys = [(c,) for c in survey.all if survey.roles[c] in about and rank <= POSSIBLE]
    once = [each for each in dict.fromkeys((*keys, *sides)) if _lists_once(survey, each)]
    repeated = sum(survey.variety(*side) < 1 for side in sides)
    # Little recurs in a few rows, in a test file or in a sample, so there the form has to do.
    few = len(survey.table) < ENOUGH_ROWS or bool(options.feedback)
    if rank == EXACT and not reading.guessed:
        in_form = reading.values or few or len(once) < 2
    else:
        # A list of people or things has a header, which bare triples do not need.
        enough = repeated + few > bool(survey.table.names)
        alone = not left_over_columns(survey, reading)
        in_form = enough and alone and (reading.values or not reading.guessed)
    return None if in_form or not once else each_once(survey, *once)


def _lists_once(survey: Survey, columns: Columns) -> bool:
    """A name that is written once for several rows does not count."""
    return survey.is_mostly_filled(columns[0]) and not survey.recurs(*columns)


def _wide_flaw(survey: Survey, reading: Reading) -> str | None:
    table = survey.table
    numeric = with_numbers(survey, reading.values)
    shared = survey.sharing_a_scale(numeric)
    if len(shared) < max(2, (len(numeric) + 1) / 2):
        return f"{_listing(survey, numeric)} do not share a scale." if numeric[1:] else ""
    if survey.having("other", among=shared) == shared:
        return f"{_listing(survey, numeric)} are named as measurements."
    # A header's word for the rating outweighs a few columns of numbers.
    if {"rating", "count"} & set(survey.roles) and len(item_columns(survey, reading)) < SEVERAL:
        return ""
    # A few columns of numbers that are off every usual scale may be anything.
    usual = max(np.median(survey.numbers(column)) for column in shared)
    marks = reading.user and table.names and usual <= TOP_MARK
    telling = len(shared) >= MANY_COLUMNS or marks or all(map(survey.is_on_a_scale, numeric))
    return None if telling else ""


def _listing(survey: Survey, numeric: list[int]) -> str:
    return f"The columns of numbers ({quoted(*map(survey.table.label, numeric))})"


def _list_flaw(survey: Survey, reading: Reading) -> str | None:
    """A user's items stand side by side without a gap or a repeat, and others have them too."""
    codes = survey.codes(reading.item)
    filled, ordered = codes >= 0, np.sort(codes, axis=0)
    repeats = (ordered[1:] == ordered[:-1]) & (ordered[1:] >= 0)
    shared = all(
        np.isin(codes[place], np.delete(codes, place, 0))[filled[place]].sum()
        > filled[place].sum() / 4
        for place in (0, 1)
    )
    numeric = survey.is_numeric(reading.item[0])
    lists = (
        filled.shape[1] >= ENOUGH_ROWS / 2
        and not (filled[1:] & ~filled[:-1]).any()
        and repeats.sum() <= filled.sum() / 20
        and not (numeric and (survey.table.names or len(reading.item) < SEVERAL))
        and (shared or (numeric and survey.is_ragged(reading.item)))
        and not survey.has_fractions(reading.item[0])
    )
    return None if lists and survey.variety(*reading.user) == 1 else ""
