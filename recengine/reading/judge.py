"""The one test of a reading: does its result look like ratings?

Users and items recur, the ratings share a scale, and a header's plain word beats a guess from the
values. One good reading is taken, two get a question, and none gets a refusal.
"""

from enum import IntEnum, auto

import numpy as np

from recengine.dataset.layouts import ITEM_LISTS, LONG, USERS_IN_ROWS
from recengine.errors import DataError
from recengine.reading.names import EXACT, SIDES, says_nothing
from recengine.reading.options import (
    NONE,
    OPTIONS,
    AmbiguousInputError,
    NotRatingsError,
    OnePersonError,
    Options,
    flag,
)
from recengine.reading.readings import Columns, Reading, readings
from recengine.reading.scales import TOP_OF_SCALE
from recengine.reading.survey import ENOUGH_ROWS, MANY_COLUMNS, Survey
from recengine.runtime.text import quoted

NOT_RATINGS = (
    "This does not look like ratings: a ratings file has a user, an item and a rating on each "
    "line (Ana,Alien,4), or a row for each user and a column for each item."
)
_NO_RATING = "None: each row counts as 1"
_NEEDS_NUMBERS = "Ratings must be numbers: put numbers in place of"
_RECURS = 0.9
"""Ids recur if there are fewer distinct ones than this share of their cells."""
_MOST_GRADES = 7
_TOP_MARK = 100
_SEVERAL = 3
_MOSTLY = 0.7
_ENOUGH_TO_TELL_IDS = 200


class Evidence(IntEnum):
    """What speaks for a reading's layout. The header's words and the columns' scale take turns."""

    NONE = auto()
    POSSIBLE = auto()
    TWO_COLUMNS = auto()
    NAMED_SIDES = auto()
    SEVERAL_COLUMNS = auto()
    STRONG = auto()
    """The header names user, item and rating, or many columns share a scale."""
    SURE = auto()


def best_reading(survey: Survey, options: Options) -> Reading:
    flaws = {reading: _flaw(survey, options, reading) for reading in readings(survey, options)}
    good = [reading for reading, flaw in flaws.items() if flaw is None]
    if not good:
        raise _refusal(survey, flaws)
    wide = next((reading for reading in good if reading.layout == USERS_IN_ROWS), None)
    evidence = {reading: _evidence(survey, reading, wide) for reading in good}
    good = [reading for reading in good if evidence[reading] == max(evidence.values())]
    if len(layouts := {reading.layout for reading in good}) > 1:
        choices = {
            name: said for name, said in OPTIONS["layout"].meanings.items() if name in layouts
        }
        raise AmbiguousInputError("What does a row of this table hold?", "layout", choices)
    return _usual(survey, options, good) if LONG in layouts else good[0]


# What rules a reading out. Each gives the cause in words, or "" if it has no more to say than no.


def _flaw(survey: Survey, options: Options, reading: Reading) -> str | None:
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
        for side, asked in zip(_guessed(survey, reading, vaguely=rated), given, strict=True)
        if side and not asked and not (any(given) and survey.roles[side[0]] in SIDES)
    ]
    plain = not guessed and all(survey.meanings[side[0]].rank == EXACT for side in sides)
    if all(given) or (plain and rated) or (options.feedback and not guessed):
        return None
    most = max(map(survey.filled, (*reading.user, *reading.item, *reading.values)))
    if any(survey.has_fractions(c) or survey.filled(c) <= most / 2 for (c,) in guessed):
        return ""
    once = [side for side in sides if survey.variety(*side) > _RECURS]
    left_over = _left_over(survey, reading)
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
        return _each_once(survey, keys[0])
    if len(guessed) == 1:
        (named,) = set(sides) - set(guessed)
        several = survey.variety(*named) < _RECURS * survey.variety(*reading.user, *reading.item)
        return None if several and not once else _each_once(survey, named)
    if len(once) == 2 or (once and left_over and (guessed or not (plain or rated))):
        return _each_once(survey, *once)
    # Without names or ratings to go by, only whole lines of ids that recur tell a table from prose.
    ragged = not survey.filled(survey.all[-1]) and len(survey.all) > 2
    prose = guessed and not rated and (ragged or min(survey.variety(*s) for s in sides) > _MOSTLY)
    return "" if prose else None


def _wide_flaw(survey: Survey, reading: Reading) -> str | None:
    table, numeric = survey.table, _numeric(survey, reading)
    if len(numeric) < 2:
        return ""
    if len(survey.sharing_a_scale(numeric)) <= len(numeric) / 2:
        names = quoted(*(table.labels[column] for column in numeric))
        return f"The columns of numbers ({names}) do not share a scale."
    # A header's word for the rating, or rows that recur, outweigh a few columns of numbers.
    words = [survey.meanings[c].rank for c in survey.best("rating", "count") if survey.roles[c]]
    recur = _rows_recur(survey, reading)
    least = MANY_COLUMNS if EXACT in words else _SEVERAL if words or recur else 0
    if len(_items(survey, reading)) < least or (recur and _names_an_item(survey, reading)):
        return ""
    if len(numeric) < MANY_COLUMNS and not (table.names and _has_label(survey, reading)):
        # Up to three numbers in a row are a user, an item and a rating, unless a header denies it.
        width = len(numeric) + (len(reading.user) or _has_gaps(survey, reading))
        headless = all(says_nothing(table.name(column)) for column in numeric)
        if (headless and width <= _SEVERAL) or not all(map(survey.is_on_a_scale, numeric)):
            return ""
    return "" if not table.names and _worded(survey, reading) else None


def _list_flaw(survey: Survey, reading: Reading) -> str | None:
    """A user's items stand side by side without a gap or a repeat, and others have them too."""
    numeric, first = survey.is_numeric(reading.item[0]), reading.item[:MANY_COLUMNS]
    if numeric and (survey.table.names or len(reading.item) < _SEVERAL):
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
        and (shared or (numeric and _is_ragged(survey, reading)))
        and not any(map(survey.has_fractions, first))
        and all(survey.is_numeric(c) == numeric for c in first if survey.filled(c))
    )
    return None if lists and survey.variety(*reading.user) == 1 else ""


# What speaks for a good reading.


def _evidence(survey: Survey, reading: Reading, wide: Reading | None) -> Evidence:
    if reading.layout == LONG:
        if any(_guessed(survey, reading)) or (wide and reading.item[0] in _numeric(survey, wide)):
            return Evidence.POSSIBLE
        rated = any(survey.roles[column] for column in reading.values)
        return Evidence.STRONG if rated else Evidence.NAMED_SIDES
    if reading.layout == ITEM_LISTS:
        largest = max(survey.numbers(column).max(initial=0) for column in reading.item[:_SEVERAL])
        ragged = _is_ragged(survey, reading)
        if ragged and (wide is None or largest > TOP_OF_SCALE):
            return Evidence.SURE
        if wide is None:
            return Evidence.POSSIBLE
        # Rows of numbers that could as well be ratings or counts are asked about.
        return _evidence(survey, wide, wide) if ragged or largest > _TOP_MARK else Evidence.NONE
    items = len(_items(survey, reading))
    if items >= MANY_COLUMNS:
        return Evidence.STRONG
    shown = _has_label(survey, reading) or _has_gaps(survey, reading)
    if _rows_recur(survey, reading) or not (shown or (items < _SEVERAL and survey.table.names)):
        return Evidence.POSSIBLE
    return Evidence.SEVERAL_COLUMNS if items >= _SEVERAL else Evidence.TWO_COLUMNS


def _usual(survey: Survey, options: Options, good: list[Reading]) -> Reading:
    """Of long readings, the one that custom favours; a question if it favours several."""
    custom = {reading: _custom(survey, reading) for reading in good}
    best, *others = (reading for reading in good if custom[reading] == max(custom.values()))
    for role, field in (("user", "user"), ("item", "item"), ("rating", "values")):
        columns = dict.fromkeys(getattr(reading, field) for reading in (best, *others))
        if len(columns) > 1:
            labels = [",".join(survey.table.labels[c] for c in each) for each in columns if each]
            choices = dict(zip(labels, labels, strict=True))
            choices |= {NONE: _NO_RATING} if role == "rating" else {}
            question = f"No one column is clearly the {role} column. Which is it?"
            raise AmbiguousInputError(question, f"{role}_column", choices)
    if not options.user_column:
        _check_for_namesakes(survey, best)
    if not options.rating_column:
        _check_the_rest(survey, best)
    return best


def _custom(survey: Survey, reading: Reading) -> tuple[int, int]:
    """Ids have no other meaning, and a rating is on a scale and follows the ids."""
    guessed = [side[0] for side in _guessed(survey, reading) if side]
    ids = -sum(bool(survey.meanings[column].role) for column in guessed)
    # Among many named columns, one of numbers may be anything: a shop, a season, a flag.
    named = [c for c in survey.all if not says_nothing(survey.table.name(c))]
    many = sum(survey.roles[c] not in ("time", "index", "title", "genres") for c in named) > 3
    if not reading.values or many:
        return ids, 0
    (rating,) = reading.values
    on_a_scale = survey.is_on_a_scale(rating)
    if rating > max(guessed, default=-1):
        return ids, 2 + on_a_scale
    return ids, 1 + (len(survey.table) >= _ENOUGH_TO_TELL_IDS) if on_a_scale else -1


def _check_for_namesakes(survey: Survey, reading: Reading) -> None:
    """Another column, such as a pupil's number, may tell apart two people of one name."""
    user, table = reading.user[0], survey.table
    for column in _left_over(survey, reading) if survey.roles[user] == "name" else []:
        if survey.roles[column] in ("", "index") and survey.follows(user, column):
            names, own, both = (
                survey.variety(*each) for each in (reading.user, [column], (*reading.user, column))
            )
            if names < own == both < min(1.5 * names, _MOSTLY):
                labels = table.label(*reading.user), table.label(*reading.user, column)
                question = f"Some people of one name differ in {quoted(table.labels[column])}."
                choices = dict(zip(labels, ("They are one", "They are different"), strict=True))
                raise AmbiguousInputError(f"{question} Are they one user?", "user_column", choices)


def _check_the_rest(survey: Survey, reading: Reading) -> None:
    """A column that is left over may show that the ratings were not understood."""
    rest = [c for c in _left_over(survey, reading) if not survey.meanings[c].role]
    after = {column + 1 for column in reading.values} & set(rest)
    if not survey.table.names and any(survey.words(c) in ({"5"}, {"0", "5"}) for c in after):
        raise DataError(
            "Ratings such as 3,5 seem to have been split at their comma; write them as 3.5, or "
            f"separate the columns by semicolons. If that is not so, set {flag('rating_column')}."
        )
    if not reading.values:
        _check_for_grades(survey)
        if len(rest) == 1 and 1 < len(words := survey.words(rest[0])) <= _MOST_GRADES:
            question = (
                f"{_NEEDS_NUMBERS} {quoted(*sorted(words))}. Or are these rows without ratings?"
            )
            raise AmbiguousInputError(question, "rating_column", {NONE: _NO_RATING})


def _check_for_grades(survey: Survey) -> None:
    """Columns of words such as Good and Poor are opinions, and must not pass for anything else."""
    words = [survey.words(column) for column in survey.all if not survey.meanings[column].role]
    few = [each for each in words if 1 < len(each) <= _MOST_GRADES]
    grades = set().union(*few)
    shared = len(few) >= _SEVERAL and len(grades) <= _MOST_GRADES < sum(map(len, few))
    if shared and not any(grade[-1].isdigit() for grade in grades):
        raise DataError(f"{_NEEDS_NUMBERS} {quoted(*sorted(grades))}.")


def _refusal(survey: Survey, flaws: dict[Reading, str | None]) -> DataError:
    _check_for_grades(survey)
    roles = {meaning.role for meaning in survey.meanings}
    names = quoted(*filter(None, survey.table.names or survey.table.labels))
    lacks = "There is no {0} column among {1}; each rating needs one."
    unusual = "If the column has an unusual name, set"
    rated = bool(roles & {"rating", "time"})
    if "user" not in survey.roles and (roles & {"item", "title"} or ("name" in roles and rated)):
        return (OnePersonError if rated else NotRatingsError)(
            f"{lacks.format('user', names)} If these are one person's ratings, add a column with a "
            f"name, and other people's rows. {unusual} {flag('user_column')}."
        )
    cause = next(filter(None, list(flaws.values())[::-1]), "")
    people = survey.best("user", "name")[:1]
    if not cause and people and len(survey.table) > 1 and survey.variety(*people) == 1:
        cause = _each_once(survey, tuple(people))
    if people and not roles & {"item", "title"}:
        return NotRatingsError(
            f"{lacks.format('item', names)} {cause}".strip() + f" {unusual} {flag('item_column')}."
        )
    return NotRatingsError(f"{NOT_RATINGS} {cause}".strip())


def _each_once(survey: Survey, *sides: Columns) -> str:
    names = " and each ".join(quoted(survey.table.labels[side[0]]) for side in sides)
    return f"Each {names} is listed just once, so this is a list, and it holds no ratings."


def _guessed(survey: Survey, reading: Reading, vaguely: bool = True) -> list[Columns]:
    """The user's column and the item's, with nothing in place of one that the header names."""
    sides = (reading.user, ("user", "name", "surname")), (reading.item, ("item", "title"))
    return [
        ()
        if survey.meanings[first].role in roles and (vaguely or survey.roles[first])
        else (first,)
        for (first, *_), roles in sides
    ]


def _left_over(survey: Survey, reading: Reading) -> list[int]:
    used = {*reading.user, *reading.item, *reading.values, reading.time}
    rest = [c for c in survey.all if c not in used and survey.filled(c)]
    return [c for c in rest if not survey.is_frame_index(c) and (c or not survey.counts_rows(c))]


def _numeric(survey: Survey, reading: Reading) -> list[int]:
    """Of a wide table's columns, those that speak for it."""
    telling = [c for c in reading.values if survey.roles[c] not in ("summary", "other")]
    return [column for column in telling if len(survey.numbers(column))]


def _items(survey: Survey, reading: Reading) -> list[int]:
    """The columns of a wide table that share a scale, and whose names mean nothing else."""
    return [c for c in survey.sharing_a_scale(_numeric(survey, reading)) if not survey.roles[c]]


def _has_label(survey: Survey, reading: Reading) -> bool:
    return any(survey.roles[c] in SIDES or not survey.is_numeric(c) for c in reading.user)


def _has_gaps(survey: Survey, reading: Reading) -> bool:
    """Where a long table would have its ids."""
    most = max(map(survey.filled, survey.all))
    return any(len(survey.numbers(c)) < _RECURS * most for c in _numeric(survey, reading)[:2])


def _worded(survey: Survey, reading: Reading) -> list[int]:
    return [
        c
        for c in reading.values
        if survey.filled(c) and not len(survey.numbers(c)) and len(survey.words(c)) > 1
    ]


def _rows_recur(survey: Survey, reading: Reading) -> bool:
    if reading.user:
        return survey.variety(*reading.user) < _MOSTLY
    return "user" in survey.roles or len(_worded(survey, reading)) > 1


def _names_an_item(survey: Survey, reading: Reading) -> bool:
    rest = [c for c in survey.all if c not in reading.user]
    return bool(
        survey.best(
            "item",
            "title",
            among=[c for c in rest if survey.roles[c] or not survey.is_on_a_scale(c)],
        )
    )


def _is_ragged(survey: Survey, reading: Reading) -> bool:
    return len({survey.filled(column) for column in reading.item} - {0}) > 2
