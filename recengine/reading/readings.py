"""The ways in which a table could be read. `judge` tells which of them looks like ratings."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from recengine.dataset.layouts import ITEM_LISTS, ITEMS_IN_ROWS, LONG, USERS_IN_ROWS
from recengine.errors import OptionError
from recengine.reading.names import (
    EXACT,
    LABELS,
    PEOPLE,
    POSSIBLE,
    SIDES,
    THINGS,
    first_role,
    says_nothing,
)
from recengine.reading.options import NONE, Options
from recengine.reading.survey import MANY_COLUMNS, Survey

Columns = tuple[int, ...]
IN_A_GRID = r"(?s)[^\[]* \[(.+)\]"
"""A form writes "Rate these films [Alien]"."""
_ASIDE = r"(?i)\bratings?$|\byour?\b.*\?$"
_MOST_TRIED = 12
_NEARLY_ALL_DIFFERENT = 0.7


class Reading(NamedTuple):
    layout: str
    """`USERS_IN_ROWS` stands for any wide table; which way round it is comes later."""
    user: Columns
    """In a wide table, those that name the rows; none if the rows have only their numbers."""
    item: Columns
    values: Columns
    time: int | None


def guessed_sides(survey: Survey, reading: Reading, options: Options) -> list[int]:
    """Of the user's column and the item's, those that neither the header nor the person names."""
    sides = {reading.user[0]: options.user_column, reading.item[0]: options.item_column}
    # The person may have swapped the two.
    fitting = (SIDES, SIDES) if any(sides.values()) else (PEOPLE, THINGS)
    return [
        column
        for (column, given), roles in zip(sides.items(), fitting, strict=True)
        if not given and survey.meanings[column].role not in roles
    ]


def left_over_columns(survey: Survey, reading: Reading) -> list[int]:
    used = {*reading.user, *reading.item, *reading.values, reading.time}
    rest = [c for c in survey.all if c not in used and survey.filled(c)]
    return [c for c in rest if not survey.is_frame_index(c) and (c or not survey.counts_rows(c))]


def item_columns(survey: Survey, reading: Reading) -> list[int]:
    """The columns of a wide table that share a scale, and whose names mean nothing else."""
    numeric = filter(survey.may_hold_ratings, reading.values)
    return [c for c in survey.sharing_a_scale(numeric) if not survey.meanings[c].role]


def readings(survey: Survey, options: Options) -> Iterator[Reading]:
    """All that the person's options allow."""
    columns = survey.all
    long = options.rating_column or (options.user_column and options.item_column)
    layout = options.layout or (LONG if long else None)
    if layout in (None, LONG):
        yield from _long(survey, options, columns)
    if layout in (None, USERS_IN_ROWS, ITEMS_IN_ROWS):
        yield from _wide(survey, options, columns)
    if layout in (None, ITEM_LISTS) and len(columns) > 2:
        user = survey.table.find_all(options.user_column) or (columns[0],)
        yield Reading(ITEM_LISTS, user, tuple(c for c in columns if c not in user), (), None)


def _long(survey: Survey, options: Options, free: list[int]) -> Iterator[Reading]:
    """A role goes to the columns with the best name for it, and without one to any that is left."""
    table, unrated = survey.table, options.rating_column == NONE
    asked = options.user_column, options.item_column, None if unrated else options.rating_column
    user, item, rating = map(table.find_all, asked)
    time = _time(survey, options, [c for c in free if c not in (*user, *item, *rating)])
    taken = [*user, *item, *rating, time]
    if len(set(taken)) < len(taken) or len(rating) > 1:
        raise OptionError("The user, item, rating and time must each have a column of their own.")
    # An empty column that is plainly named keeps its role, so that no other slips into it.
    free = [c for c in free if c not in taken and (survey.filled(c) or _is_needed(survey, c))]
    swapped = (user and survey.roles[user[0]] == "item") or (
        item and survey.roles[item[0]] == "user"
    )
    users = _people(survey, free)
    items: list[Columns] = [(c,) for c in survey.best("item", "title", among=free)]
    users, items = (items, users) if swapped else (users, items)
    users, items = [user] if user else users, [item] if item else items
    ratings = [rating] if rating or unrated else _named_ratings(survey, free)
    named = {column for columns in (*users, *items, *ratings) for column in columns}
    left = _nameless(survey, [c for c in free if c not in named], (not users) + (not items))
    numeric = [(c,) for c in left if survey.is_numeric(c) and not survey.meanings[c].role]
    for values in ratings[:_MOST_TRIED] or [*numeric[:_MOST_TRIED], ()]:
        rest = [(column,) for column in left if column not in values]
        if users or items:
            # With the user known, any column of words may name the items: "Description".
            loose = [(c,) for c in free if survey.roles[c] in ("description", "genres")]
            rest = rest[: _MOST_TRIED if table.names else 1]
            sides = product(users[:_MOST_TRIED] or rest, items[:_MOST_TRIED] or rest + loose)
            yield from (Reading(LONG, *pair, values, time) for pair in sides)
        elif len(rest) > 1:
            # The user comes before the item, unless the ids themselves say otherwise.
            order = {"user": 0, "": 1, "item": 2}
            first, second = sorted(rest[:2], key=lambda one: order[survey.side_shown(one[0])])
            yield Reading(LONG, first, second, values, time)


def _is_needed(survey: Survey, column: int) -> bool:
    role = survey.roles[column]
    others = (c for c in survey.all if survey.roles[c] == role and survey.filled(c))
    plain = survey.meanings[column].rank == EXACT or role == "rating"
    return plain and role in ("user", "item", "rating") and next(others, None) is None


def _people(survey: Survey, free: list[int]) -> list[Columns]:
    """A form may put "anonymous" in every row of its column of addresses."""
    users, names = survey.best("user", among=free), survey.best("name", among=free)[:1]
    telling = [c for c in users if survey.meanings[c].rank == EXACT or len(survey.words(c)) > 1]
    surnames = survey.best("surname", among=free)[:1]
    full_name = [(*names, *surnames)] if names or surnames else []
    return [(column,) for column in telling] or full_name or [(column,) for column in users]


def _named_ratings(survey: Survey, free: list[int]) -> list[Columns]:
    """A "note" may be a mark or a remark."""
    fitting = [
        c
        for c in free
        if survey.meanings[c].rank > POSSIBLE or survey.is_numeric(c) or survey.holds_votes(c)
    ]
    return [(column,) for column in survey.best("rating", "count", among=fitting)]


def _nameless(survey: Survey, free: list[int], sides: int) -> list[int]:
    """The columns that could be any of the missing `sides`, or the rating."""
    table = survey.table
    left = [
        column
        for column in free
        if survey.roles[column] in ("", "name", "index")
        and (table.name(column) or not table.names)
        and not survey.is_dates(column)
    ]
    if len(left) > sides + (sides == 2) and survey.numbers_the_rows(left[0]):
        left = left[1:]
    varied = left[:sides] + [column for column in left[sides:] if len(survey.words(column)) > 1]
    return varied if len(varied) > sides and not table.names else left


def _time(survey: Survey, options: Options, free: list[int]) -> int | None:
    table = survey.table
    if options.time_column:
        return None if options.time_column == NONE else table.find(options.time_column)
    named = [c for c in free if survey.meanings[c].role == "time"]
    named.sort(key=lambda column: not survey.roles[column])
    # A column of dates with another name may well hold dates of birth or of release.
    named = [c for c in named if not re.search(r"(?i)release|birth|publi", table.name(c))]
    unnamed = [column for column in free if says_nothing(table.name(column))]
    # Long ids look like Unix times, so a time is in first place only if the rating is in fourth.
    rating_fourth = [survey.is_on_a_scale(column) for column in unnamed[2:4]] == [False, True]
    numbered = [c for c in unnamed if c > 1 or (c == 0 and rating_fourth)][::-1]
    plain = [column for column in named if survey.roles[column]]
    found = [
        *(column for column in plain if survey.is_unix_time(column) or survey.is_dates(column)),
        *(c for c in plain if survey.is_numeric(c) or "".join(survey.words(c)).isdecimal()),
        *filter(survey.is_unix_time, named + numbered),
        *filter(survey.is_dates, named + unnamed),
    ]
    return found[0] if found else None


def _wide(survey: Survey, options: Options, free: list[int]) -> Iterator[Reading]:
    table = survey.table
    time = _time(survey, options, [c for c in free if not survey.is_on_a_scale(c)])
    free = [column for column in free if column != time]
    kept = table.find_all(options.keep_columns)
    values = _could_hold_ratings(survey, free, kept)
    if len(values) < 2 and not options.layout:
        return
    sides = [options.user_column, options.item_column][
        :: -1 if options.layout == ITEMS_IN_ROWS else 1
    ]
    label = table.find_all(sides[0] or sides[1]) or _label(
        survey, [c for c in free if c not in kept]
    )
    yield Reading(USERS_IN_ROWS, label, (), tuple(c for c in values if c not in label), time)


def _could_hold_ratings(survey: Survey, free: list[int], kept: Columns) -> list[int]:
    """Those that their names do not rule out. A film may be called "Time" or "Game", though."""
    table = survey.table
    columns = [
        column
        for column in free
        if (table.name(column) or not table.names)
        and not survey.is_unix_time(column)
        and (
            survey.roles[column] in ("", "rating", "count", "summary")
            or (
                survey.roles[column] not in ("index", "trait")
                and survey.is_on_a_scale(column)
                and not survey.numbers_the_rows(column)
            )
        )
    ]
    in_grid = [column for column in columns if re.fullmatch(IN_A_GRID, table.name(column))]
    plain = [column for column in columns if not re.search(_ASIDE, table.name(column))]
    usual = next((some for some in (in_grid, plain) if len(some) > len(columns) / 2), columns)
    return sorted({*usual, *kept})


def _label(survey: Survey, free: list[int]) -> Columns:
    """The column, or the two, that tell the rows of a wide table apart."""
    table, most = survey.table, max(map(survey.filled, free), default=0)
    free = [column for column in free if survey.filled(column) > most / 2]
    naming = [c for c in free if survey.numbers_the_rows(c) or not survey.is_on_a_scale(c)]
    people = _people(survey, naming) + [(c,) for c in naming if survey.roles[c] == "name"]
    things = [(c,) for role in ("item", "title") for c in naming if survey.roles[c] == role]
    worded = [
        (c,)
        for c in naming[:MANY_COLUMNS]
        if not (survey.is_numeric(c) or survey.is_dates(c) or survey.roles[c])
    ]
    sure = [label for label in people + things if survey.roles[label[0]]]
    others = [
        (c,) for c in free if survey.roles[c] == "index" or (table.names and not table.name(c))
    ]
    if free and not survey.is_dates(first := free[0]) and survey.roles[first] in ("", *LABELS):
        ids = survey.counts_rows(first) or first in naming or first_role(table.name(first)) in SIDES
        others += [(first,)] if ids and survey.variety(first) == 1 else []
    # The same few people may have filled in a form many times.
    recurring = [label for label in sure if len(survey.words(label[0])) > 1]
    small_ids = [(c,) for c in free if survey.roles[c] in SIDES and survey.variety(c) == 1]
    for label in (*sure, *worded, *small_ids):
        if survey.variety(*label) >= _NEARLY_ALL_DIFFERENT:
            beside = [(*label, *other) for other in worded if other[0] == label[-1] + 1]
            alike = people if label in people else []
            return next(
                (one for one in (label, *alike, *beside) if survey.variety(*one) == 1), label
            )
    numbered = [label for label in others if survey.variety(*label) >= _NEARLY_ALL_DIFFERENT]
    return next(iter(recurring + numbered), ())
