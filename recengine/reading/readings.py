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
    SIDES,
    THINGS,
    says_nothing,
)
from recengine.reading.options import NONE, Options
from recengine.reading.survey import MOSTLY, SEVERAL, Survey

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
    time: int | None
    guessed: Columns = ()
    """Of the user's column and the item's, those that neither the header nor the person names."""


def left_over_columns(survey: Survey, reading: Reading) -> list[int]:
    taken = *reading.user, *reading.item, *reading.values, reading.time, *survey.row_numbers
    return [column for column in survey.headed(survey.besides(*taken)) if survey.filled(column)]


def item_columns(survey: Survey, reading: Reading) -> list[int]:
    """The columns of a wide table that share a scale, and whose names mean nothing else."""
    numeric = filter(survey.may_hold_ratings, reading.values)
    return [c for c in survey.sharing_a_scale(numeric) if not survey.meanings[c].role]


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
        yield Reading(ITEM_LISTS, user, tuple(items), (), None)


def _long(survey: Survey, options: Options) -> Iterator[Reading]:
    """A role goes to the columns with the best name for it, and without one to any that is left."""
    user, item, rating = map(
        survey.table.find_all, (options.user_column, options.item_column, options.rating_column)
    )
    given = *user, *item, *rating
    time = _time(survey, options, survey.besides(*given))
    if len({*given, time}) <= len(given) or len(rating) > 1:
        raise OptionError("The user, item, rating and time must each have a column of their own.")
    # An empty column that is plainly named keeps its role, so that no other slips into it.
    free = [c for c in survey.besides(*given, time) if survey.filled(c) or survey.is_plain(c)]
    users, items = _people(survey, free), _singly(survey.best(*THINGS, among=free))
    if "item" in map(survey.roles.__getitem__, user) or "user" in map(
        survey.roles.__getitem__, item
    ):
        users, items = items, users
    users, items = [user] if user else users, [item] if item else items
    ratings = [rating] if options.rating_column else _named_ratings(survey, free)
    named = set(chain(*users, *items, *ratings))
    left = _nameless(survey, [c for c in free if c not in named], (not users) + (not items))
    numeric = _singly(c for c in left if survey.is_numeric(c) and not survey.meanings[c].role)
    genres = _singly(survey.best("genres", among=free))
    for values in ratings[:_MOST_TRIED] or [*numeric[:_MOST_TRIED], ()]:
        rest = _singly(column for column in left if column not in values)[:_MOST_TRIED]
        sides: Iterable[tuple[Columns, Columns]]
        sides = product(users[:_MOST_TRIED] or rest, items[:_MOST_TRIED] or rest or genres)
        if not users and not items:
            # The user comes before the item, unless the ids themselves say otherwise.
            pair = sorted(rest[:2], key=lambda one: _USER_FIRST[survey.side_shown(*one)])
            sides = combinations(pair, 2)
        for user, item in sides:
            yield Reading(LONG, user, item, values, time, tuple({*user, *item} - named))


def _singly(columns: Iterable[int]) -> list[Columns]:
    return [(column,) for column in columns]


def _people(survey: Survey, free: list[int]) -> list[Columns]:
    """A form may put "anonymous" in every row of its column of addresses."""
    users = survey.best("user", among=free)
    names = [c for part in ("name", "surname") for c in free if survey.roles[c] == part]
    full_name = tuple(names[:2] or survey.best("name", among=free)[:1])
    telling = [c for c in users if survey.is_plain(c) or survey.varies(c)]
    return [full_name] if full_name and not telling else _singly(users)


def _named_ratings(survey: Survey, free: list[int]) -> list[Columns]:
    """A "note" may be a mark or a remark."""
    fitting = [c for c in free if survey.roles[c] or survey.is_numeric(c) or survey.holds_votes(c)]
    return _singly(survey.best("rating", "count", among=fitting))


def _nameless(survey: Survey, free: list[int], sides: int) -> list[int]:
    """The columns that could be any of the missing `sides`, or the rating."""
    left = [c for c in survey.headed(free) if survey.roles[c] in _VAGUE and not survey.is_dates(c)]
    if len(left) > sides + (sides == 2):
        left = [column for column in left if column not in survey.row_numbers]
    varied = left[:sides] + [column for column in left[sides:] if survey.varies(column)]
    return varied if len(varied) > sides and not survey.table.names else left


def _time(survey: Survey, options: Options, free: list[int]) -> int | None:
    if options.time_column:
        return None if options.time_column == NONE else survey.table.find(options.time_column)
    named = [column for column in free if survey.meanings[column].role == "time"]
    named.sort(key=lambda column: -survey.meanings[column].rank)
    unnamed = [column for column in free if says_nothing(survey.table.name(column))][::-1]
    # Long ids look like Unix times, but they recur, and come before the rating.
    late = [c for c in unnamed if c > 1 or (len(unnamed) > SEVERAL and not survey.recurs(c))]
    found = chain(
        (c for c in named if survey.is_unix_time(c) or survey.is_dates(c)),
        (c for c in named if survey.roles[c] and survey.is_digits(c)),
        filter(survey.is_unix_time, late),
        filter(survey.is_dates, unnamed),
    )
    return next(found, None)


def _wide(survey: Survey, options: Options) -> Reading:
    time = _time(survey, options, [*filterfalse(survey.is_on_a_scale, survey.all)])
    kept = survey.table.find_all(options.keep_columns)
    asked = survey.table.find_all(options.user_column or options.item_column)
    label = asked or _label(survey, survey.besides(time, *kept))
    values = sorted({*_could_hold_ratings(survey, survey.besides(time, *label)), *kept})
    return Reading(USERS_IN_ROWS, label, (), tuple(values), time)


def _could_hold_ratings(survey: Survey, free: list[int]) -> list[int]:
    """Those that their names do not rule out. A film may be called "Time" or "Game", though."""
    table = survey.table
    columns = [
        column
        for column in survey.headed(free)
        if survey.roles[column] in ("", "rating", "count", "summary")
        or (survey.roles[column] not in ("index", "trait") and survey.is_on_a_scale(column))
    ]
    in_grid = [column for column in columns if re.fullmatch(IN_A_GRID, table.name(column))]
    plain = [column for column in columns if not re.search(_ASIDE, table.name(column))]
    return next((some for some in (in_grid, plain) if len(some) > len(columns) / 2), columns)


def _label(survey: Survey, free: list[int]) -> Columns:
    """The best named column, or a first and a last name, that tells the rows apart."""
    most = max(map(survey.filled, free), default=0)
    free = [c for c in free if survey.filled(c) > most / 2 and not survey.is_dates(c)]
    naming = [column for column in free if _could_name_rows(survey, column, free[0])]
    sure = [column for column in naming if survey.roles[column] in SIDES]
    worded = [column for column in naming if not survey.is_numeric(column)]
    named = [*_people(survey, sure), *_singly(sure)]
    found = chain(
        (label for label in (*named, *_singly(worded)) if survey.variety(*label) >= MOSTLY),
        # The same few people may have filled in a form many times.
        (label for label in named if survey.varies(label[0])),
        ((c,) for c in naming if (c == free[0] or survey.roles[c]) and not survey.recurs(c)),
    )
    label = next(found, ())
    for after in {column + 1 for column in label[-1:]} & set(worded):  # "First" and "Last"
        if survey.variety(*label) < survey.variety(*label, after) == 1:
            return *label, after
    return label


def _could_name_rows(survey: Survey, column: int, first: int) -> bool:
    """Small numbers are ratings, unless they come first and count the rows, or are called ids."""
    if survey.is_on_a_scale(column):
        said = survey.roles[column] in LABELS or not survey.headed([column])
        return survey.variety(column) == 1 and (
            said or (column == first and survey.counts_rows(column))
        )
    return survey.roles[column] in ("", *LABELS)
