"""The ways in which a table could be read. `judge` tells which of them looks like ratings."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, combinations, filterfalse, product
from typing import NamedTuple

from recengine.dataset.layouts import ITEM_LISTS, ITEMS_IN_ROWS, LONG, USERS_IN_ROWS
from recengine.errors import OptionError
from recengine.reading.names import (
    IN_A_GRID,
    LABELS,
    MARGIN,
    SIDES,
    THINGS,
)
from recengine.reading.options import Options
from recengine.reading.survey import MOSTLY, Survey

Columns = tuple[int, ...]
_ASIDE = r"(?i)\bratings?$|\byour?\b.*\?$"
_MOST_TRIED = 12
_USER_FIRST = {"user": 0, "": 1, "item": 2}
_VAGUE = ("", "name", "index", "description")
"""A column with such a name may yet hold the users or the items."""


class Reading(NamedTuple):
    layout: str
    """`USERS_IN_ROWS` stands for any wide table; which way round it is comes later."""
    user: Columns
    """In a wide table, those that name the rows; none if the rows have only their numbers."""
    item: Columns
    values: Columns
    time: Columns
    guessed: Columns = ()
    """Of the user's column and the item's, those that neither the header nor the person names."""


def left_over_columns(survey: Survey, reading: Reading) -> list[int]:
    return survey.unused(*reading.user, *reading.item, *reading.values, *reading.time)


def item_columns(survey: Survey, reading: Reading) -> list[int]:
    """The columns of a wide table that share a scale, and whose names mean nothing else."""
    return survey.having("", among=survey.sharing_a_scale(with_numbers(survey, reading.values)))


def with_numbers(survey: Survey, columns: Iterable[int]) -> list[int]:
    return [
        c for c in columns if len(survey.numbers(c)) and survey.roles[c] not in ("summary", "other")
    ]


def readings(survey: Survey, options: Options) -> Iterator[Reading]:
    """All that the person's options allow."""
    long = options.rating_column or (options.user_column and options.item_column)
    layout = options.layout or (LONG if long else None)
    if layout in (None, LONG):
        yield from _long(survey, options)
    if layout in (None, USERS_IN_ROWS, ITEMS_IN_ROWS):
        yield _wide(survey, options)
    user = survey.table.find_all(options.user_column) or (survey.all[0],)
    if layout in (None, ITEM_LISTS) and len(items := survey.besides(*user)) > 1:
        yield Reading(ITEM_LISTS, user, tuple(items), (), ())


def _long(survey: Survey, options: Options) -> Iterator[Reading]:
    """A role goes to the columns with the best name for it, and without one to any that is left."""
    user, item, rating = map(
        survey.table.find_all, (options.user_column, options.item_column, options.rating_column)
    )
    given = *user, *item, *rating
    time = _time(survey, options, survey.besides(*given))
    if len({*given, *time}) < len(given + time) or max(len(rating), len(time)) > 1:
        raise OptionError("The user, item, rating and time must each have a column of their own.")
    free = survey.besides(*given, *time)
    users, items = _people(survey, free), _singly(survey.best(*THINGS, among=free))
    if survey.having("item", among=user) or survey.having("user", among=item):
        users, items = items, users
    users, items = [user] if user else users, [item] if item else items
    ratings = _singly(survey.best("rating", "count", among=free))
    ratings = [rating] if options.rating_column else ratings
    named = set(chain(*users, *items, *ratings))
    left = [c for c in survey.unused(*given, *named, *time) if survey.roles[c] in _VAGUE]
    numeric = _singly(filter(survey.is_numeric, survey.having("", among=left)))
    genres = _singly(survey.best("genres", among=free))
    for values in ratings[:_MOST_TRIED] or [*numeric[:_MOST_TRIED], ()]:
        rest = _singly(column for column in left if column not in values)[:_MOST_TRIED]
        sides: Iterable[tuple[Columns, Columns]]
        sides = product(users[:_MOST_TRIED] or rest, items[:_MOST_TRIED] or rest or genres)
        if not users and not items:
            # The user comes before the item, unless the ids themselves say otherwise.
            pair = sorted(sorted(rest, key=lambda one: not survey.varies(*one))[:2])
            pair.sort(key=lambda one: _USER_FIRST[survey.side_shown(*one)])
            sides = combinations(pair, 2)
        for user, item in sides:
            yield Reading(LONG, user, item, values, time, tuple({*user, *item} - named))


def _singly(columns: Iterable[int]) -> list[Columns]:
    return [(column,) for column in columns]


def _people(survey: Survey, free: list[int]) -> list[Columns]:
    """The columns that are named for users, or else a first name with a last."""
    names = [c for part in ("name", "surname") for c in free if survey.roles[c] == part]
    full_name = tuple(names[:2] or survey.best("name", among=free)[:1])
    return _singly(survey.best("user", among=free)) or ([full_name] if full_name else [])


def _time(survey: Survey, options: Options, free: list[int]) -> Columns:
    if options.time_column:
        return survey.table.find_all(options.time_column)
    named = survey.having("time", among=free)
    timed = [column for column in named if survey.is_digits(column) or survey.is_dates(column)]
    best = survey.best("time", among=timed)
    return tuple(best[:1] if survey.table.names else best[-1:])


def _wide(survey: Survey, options: Options) -> Reading:
    time = _time(survey, options, [*filterfalse(survey.is_on_a_scale, survey.all)])
    kept = survey.table.find_all(options.keep_columns)
    asked = survey.table.find_all(options.user_column or options.item_column)
    label = asked or _label(survey, survey.besides(*time, *kept))
    values = sorted({*_could_hold_ratings(survey, survey.besides(*time, *label), label), *kept})
    return Reading(USERS_IN_ROWS, label, (), tuple(values), time)


def _could_hold_ratings(survey: Survey, free: list[int], label: Columns) -> list[int]:
    """Those that their names do not rule out. A film may be called "Time" or "Game", though."""
    table = survey.table
    columns = [
        column
        for column in free
        if survey.roles[column] in ("", "rating", "count", "summary")
        or (survey.roles[column] not in ("index", MARGIN, "trait") and survey.is_on_a_scale(column))
    ]
    # Between its dates and before its id, a survey tool notes such facts as how long it all took.
    dates = [*filter(survey.is_dates, survey.all)]
    between = range(min(dates, default=0), min(max(dates, default=0), max(label, default=0)))
    likelier = (
        [column for column in columns if re.fullmatch(IN_A_GRID, table.name(column))],
        [column for column in columns if column not in between],
        [column for column in columns if not re.search(_ASIDE, table.name(column))],
    )
    return next((some for some in likelier if len(columns) / 2 < len(some) < len(columns)), columns)


def _label(survey: Survey, free: list[int]) -> Columns:
    """The best named column, or a first and a last name, that tells the rows apart."""
    free = [column for column in free if survey.is_mostly_filled(column)]
    naming = [column for column in free if _could_name_rows(survey, column)]
    sure = [column for column in naming if survey.roles[column] in SIDES]
    worded = [column for column in naming if not survey.is_numeric(column)]
    named = [*_people(survey, sure), *_singly(sure)]
    found = chain(
        (label for label in (*named, *_singly(worded)) if survey.variety(*label) >= MOSTLY),
        # The same few people may have filled in a form many times.
        named,
        ((c,) for c in naming if (c == free[0] or survey.roles[c]) and not survey.recurs(c)),
    )
    label = next(found, ())
    for after in {column + 1 for column in label[-1:]} & set(worded):  # "First" and "Last"
        if survey.variety(*label) < survey.variety(*label, after) == 1:
            return *label, after
    return label


def _could_name_rows(survey: Survey, column: int) -> bool:
    """Small numbers are ratings, unless they count the rows or are called ids."""
    if survey.is_on_a_scale(column):
        said = survey.roles[column] in LABELS
        return survey.variety(column) == 1 if said else survey.counts_rows(column)
    return survey.roles[column] in ("", *LABELS)
