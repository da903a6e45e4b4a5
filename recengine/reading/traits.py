"""What the columns of a table look like under one reading."""

from recengine.reading.names import SIDES
from recengine.reading.readings import Columns, Reading
from recengine.reading.survey import Survey

RECURS = 0.9
"""Ids recur if there are fewer distinct ones than this share of their cells."""
SEVERAL = 3
MOSTLY = 0.7


def guessed_sides(survey: Survey, reading: Reading, vaguely: bool = True) -> list[Columns]:
    """The user's column and the item's, with nothing in place of one that the header names."""
    sides = (reading.user, ("user", "name", "surname")), (reading.item, ("item", "title"))
    return [
        ()
        if survey.meanings[first].role in roles and (vaguely or survey.roles[first])
        else (first,)
        for (first, *_), roles in sides
    ]


def left_over_columns(survey: Survey, reading: Reading) -> list[int]:
    used = {*reading.user, *reading.item, *reading.values, reading.time}
    rest = [c for c in survey.all if c not in used and survey.filled(c)]
    return [c for c in rest if not survey.is_frame_index(c) and (c or not survey.counts_rows(c))]


def numeric_columns(survey: Survey, reading: Reading) -> list[int]:
    """Of a wide table's columns, those that speak for it."""
    telling = [c for c in reading.values if survey.roles[c] not in ("summary", "other")]
    return [column for column in telling if len(survey.numbers(column))]


def item_columns(survey: Survey, reading: Reading) -> list[int]:
    """The columns of a wide table that share a scale, and whose names mean nothing else."""
    return [
        c for c in survey.sharing_a_scale(numeric_columns(survey, reading)) if not survey.roles[c]
    ]


def has_label(survey: Survey, reading: Reading) -> bool:
    return any(survey.roles[c] in SIDES or not survey.is_numeric(c) for c in reading.user)


def has_gaps(survey: Survey, reading: Reading) -> bool:
    """Where a long table would have its ids."""
    most = max(map(survey.filled, survey.all))
    return any(len(survey.numbers(c)) < RECURS * most for c in numeric_columns(survey, reading)[:2])


def worded_columns(survey: Survey, reading: Reading) -> list[int]:
    return [
        c
        for c in reading.values
        if survey.filled(c) and not len(survey.numbers(c)) and len(survey.words(c)) > 1
    ]


def rows_recur(survey: Survey, reading: Reading) -> bool:
    if reading.user:
        return survey.variety(*reading.user) < MOSTLY
    return "user" in survey.roles or len(worded_columns(survey, reading)) > 1


def is_ragged(survey: Survey, reading: Reading) -> bool:
    return len({survey.filled(column) for column in reading.item} - {0}) > 2
