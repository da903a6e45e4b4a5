"""A table with one rating a row: which columns hold the user, the item and the rating."""

import numpy as np
import pyarrow as pa

from recengine.dataset.arrays import Floats
from recengine.errors import DataError, OptionError
from recengine.reading.cells import Cells
from recengine.reading.entries import Entries, time_column, times_in
from recengine.reading.names import POSSIBLE, says_nothing
from recengine.reading.numbers import read_ratings, read_votes, usable
from recengine.reading.options import NONE, AmbiguousInputError, OnePersonError, Options, flag
from recengine.reading.survey import Survey
from recengine.runtime.text import quoted

NOT_RATINGS = (
    "This does not look like ratings: a ratings file has a user, an item and a rating on each "
    "line (Ana,Alien,4), or a row for each user and a column for each item."
)
VOTES = "A yes or a tick counts as 1, and a no as 0."
_NEEDS_NUMBERS = "Ratings must be numbers: put numbers in place of"
_SPLIT_DECIMALS = (
    "Ratings such as 3,5 seem to have been split at their comma; write them as 3.5, or separate "
    f"the columns by semicolons. If that is not so, set {flag('rating_column')}."
)
_NO_RATING = "None: each row counts as 1"
_MOST_GRADES = 7
_ENOUGH_ROWS = 10
_ENOUGH_TO_TELL_IDS = 200


def read_long(survey: Survey, options: Options) -> Entries:
    table, report = survey.table, survey.table.report
    chosen = _columns(survey, options)
    report.chosen = {role: table.labels[column] for role, column in chosen.items()}
    rating = chosen.get("rating")
    counts = rating is None or survey.meanings[rating].role == "count"
    nouns = {"rating": "count" if counts else "rating"}
    uses = [f"{nouns.get(role, role)}s from {quoted(name)}" for role, name in report.chosen.items()]
    report.decisions.append(
        f"One {'interaction' if counts else 'rating'} a row: {', '.join(uses)}."
    )
    unused = [
        table.labels[column]
        for column in survey.all
        if column not in chosen.values() and (table.name(column) or not table.names)
    ]
    if unused and not table.names and not (options.user_column and options.item_column):
        report.doubts.append(f"No row names the columns, and {quoted(*unused)} went unused.")
    elif unused:
        report.decisions.append(f"Other columns: {quoted(*unused)}.")
    if rating is None:
        report.decisions.append("There is no rating column, so each row counts as 1.")
    values, typed = _values(survey, rating, options)
    described = [survey.best(role, besides=chosen.values()) for role in ("title", "genres")]
    titles, genres = (table.cells(found[0]) if found else None for found in described)
    return Entries(
        table.cells(chosen["user"]),
        table.cells(chosen["item"]),
        values,
        times_in(survey, chosen.get("time"), options),
        table.lines,
        typed,
        counts=counts,
        opinions=rating is not None and survey.roles[rating] == "rating",
        titles=titles,
        genres=genres,
    )


def _values(survey: Survey, rating: int | None, options: Options) -> tuple[Floats, Cells | None]:
    table = survey.table
    if rating is None:
        return np.ones(len(table)), None
    column = table.columns[rating]
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return usable(np.array(column.cast(pa.float64(), safe=False))), None
    typed = table.cells(rating)
    numbers = read_ratings(typed.text, options.decimal)
    if np.isnan(numbers).all():
        numbers = read_votes(typed.text)
        table.report.decisions.append(VOTES)
    return numbers[typed.codes], typed


def _columns(survey: Survey, options: Options) -> dict[str, int]:
    table = survey.table
    asked = {"user": options.user_column, "item": options.item_column}
    asked |= {} if options.rating_column == NONE else {"rating": options.rating_column}
    chosen = {role: table.find(name) for role, name in asked.items() if name}
    if (time := time_column(survey, options, list(chosen.values()))) is not None:
        chosen["time"] = time
    if len(set(chosen.values())) < len(chosen):
        raise OptionError("The user, item, rating and time must be in different columns.")
    named = {}
    for role in asked:
        if role not in chosen and (found := _by_name(survey, role, chosen)):
            named[role], chosen[role] = found, found[0]
    if not chosen.keys() >= asked.keys():
        _fill(survey, chosen, wants_rating="rating" in asked)
    for role, found in named.items():  # only now: no answer would make up for a missing column
        _only(survey, role, found)
    return {role: chosen[role] for role in (*asked, "time") if role in chosen}


def _by_name(survey: Survey, role: str, chosen: dict[str, int]) -> list[int]:
    taken = list(chosen.values())
    other = "item" if role == "user" else "user"
    if role != "rating" and other in chosen and survey.roles[chosen[other]] == role:
        return survey.best(other, besides=taken)  # the person has swapped the sides
    if role == "user":
        return survey.best("user", besides=taken) or survey.best("name", besides=taken)[:1]
    if role == "item":
        return survey.best("item", "title", besides=taken)
    for column, (named, rank) in enumerate(survey.meanings):
        vague = named in ("rating", "count") and rank == POSSIBLE
        if vague and not (survey.is_numeric(column) or _holds_votes(survey, column)):
            taken.append(column)  # a "note" may be a mark or a remark
    return survey.best("rating", "count", besides=taken)


def _holds_votes(survey: Survey, column: int) -> bool:
    text, codes = survey.table.cells(column)
    return bool(np.isnan(read_votes(text))[codes].mean() < 0.5)


def _fill(survey: Survey, chosen: dict[str, int], wants_rating: bool) -> None:
    """Choose by content and place what the names left open."""
    table, missing = survey.table, [side for side in ("user", "item") if side not in chosen]
    unnamed = len(missing) == 2 and "rating" not in chosen
    free = [
        column
        for column in survey.all
        if column not in chosen.values()
        and survey.roles[column] in ("", "name", "index")
        and (table.name(column) or not table.names)
        and survey.filled(column)
        and not survey.is_dates(column)
    ]
    numbers_rows = len(free) > len(missing) + unnamed and survey.counts_rows(free[0])
    if numbers_rows and (len(table) >= _ENOUGH_ROWS or survey.roles[free[0]] == "index"):
        free = free[1:]
    if wants_rating and "rating" not in chosen and len(free) > len(missing):
        rating = _rating_by_content(survey, free, len(missing))
        if rating is None:
            _check_for_words(survey, free, len(missing))
        else:
            chosen["rating"] = rating
            free.remove(rating)
    if len(missing) == 1 and table.names:
        chosen[missing[0]] = _other_side(survey, chosen, missing[0], free)
    elif missing:
        if len(free) > len(missing):
            free = [column for column in free if not survey.meanings[column].role] or free
        if unnamed and (len(free) < 2 or not _could_be_ids(survey, free[:2], "rating" in chosen)):
            raise DataError(NOT_RATINGS)
        if len(free) < len(missing):
            raise _no_column(survey, missing[0])
        chosen.update(zip(missing, _user_first(survey, free[: len(missing)]), strict=True))


def _user_first(survey: Survey, columns: list[int]) -> list[int]:
    """The user comes before the item, unless the ids themselves say otherwise."""
    order = {"user": 0, "": 1, "item": 2}
    return sorted(columns, key=lambda column: order[survey.side_shown(column)])


def _other_side(survey: Survey, chosen: dict[str, int], side: str, free: list[int]) -> int:
    """The column for the one side that no name shows."""
    table, known = survey.table, chosen["item" if side == "user" else "user"]
    free = [
        column
        for column in free
        if survey.filled(column) > survey.filled(known) / 2
        and survey.meanings[column].role in ("", "name", "index", side)
    ]
    # In one person's export each item comes once, and a lone "Name" is the item's.
    once_each = table.variety(known) > 0.9 and (len(table) >= _ENOUGH_ROWS or len(free) > 1)
    if not free or (once_each and side == "user"):
        raise _no_column(survey, "user" if survey.roles[known] == "name" else side)
    return _only(survey, side, [c for c in free if not survey.meanings[c].role] or free)


def _no_column(survey: Survey, side: str) -> DataError:
    names = quoted(*filter(None, survey.table.names or survey.table.labels))
    alone = " If these are one person's ratings, add a column with a name, and other people's rows."
    return (OnePersonError if side == "user" else DataError)(
        f"There is no {side} column among {names}; each rating needs one.{alone * (side == 'user')}"
        f" If the column has an unusual name, set {flag(f'{side}_column')}."
    )


def _check_for_words(survey: Survey, free: list[int], ids: int) -> None:
    """Words such as Good and Poor are opinions, and must not pass for bare interactions."""
    words = [survey.words(column) for column in free if not survey.meanings[column].role]
    few = [each for each in words if 1 < len(each) <= _MOST_GRADES]
    if ids and len(few) > 2 and len(set.union(*few)) <= _MOST_GRADES < sum(map(len, few)):
        raise DataError(f"{_NEEDS_NUMBERS} {quoted(*sorted(set.union(*few)))}.")
    if len(free) == ids + 1 and few and few[-1] == survey.words(free[-1]):
        raise AmbiguousInputError(
            f"{_NEEDS_NUMBERS} {quoted(*sorted(few[-1]))}. Or are these rows without ratings?",
            "rating_column",
            {NONE: _NO_RATING},
        )


def _could_be_ids(survey: Survey, columns: list[int], rated: bool) -> bool:
    """Without ratings or names to go by, only ids that recur tell a table from prose."""
    table = survey.table
    whole = min(map(survey.filled, columns)) > 0.8 * max(map(survey.filled, columns))
    ragged = len(table.columns) > 2 and not survey.filled(len(table.columns) - 1)
    return rated or (whole and not ragged and min(map(table.variety, columns)) <= 0.7)


def _rating_by_content(survey: Survey, free: list[int], ids: int) -> int | None:
    """The rating usually follows the `ids` columns that are still to be found."""
    numeric = [c for c in free if survey.is_numeric(c) and not survey.meanings[c].role]
    if len(free) > ids + 1 and not survey.table.names:
        if survey.words(free[ids + 1]) in ({"5"}, {"0", "5"}):
            raise DataError(_SPLIT_DECIMALS)
        # A column that never varies is no rating, if there is another.
        numeric = [c for c in numeric if np.ptp(survey.numbers(c))] or numeric
    on_scale = list(filter(survey.is_on_a_scale, numeric))
    later = [column for column in numeric if column in free[ids:]]
    fractional = [column for column in on_scale if (survey.numbers(column) % 1).any()]
    if len(fractional) == 1 and not set(later) & set(on_scale):
        return fractional[0]
    if not later:
        return on_scale[0] if len(on_scale) == 1 else None
    plausible = [column for column in later if column in on_scale]
    if not plausible:  # counts, or the ids of a table that starts with its ratings
        plausible = later + (on_scale if len(survey.table) >= _ENOUGH_TO_TELL_IDS else [])
    # Among many named columns, one of numbers may be anything: a shop, a season, a flag.
    named = [c for c in survey.all if not says_nothing(survey.table.name(c))]
    others = [c for c in named if survey.roles[c] not in ("time", "index", "title", "genres")]
    return _only(survey, "rating", plausible, ask=len(others) > 3)


def _only(survey: Survey, role: str, columns: list[int], ask: bool = False) -> int:
    if len(columns) == 1 and not ask:
        return columns[0]
    choices = {label: label for label in (survey.table.labels[column] for column in columns)}
    choices |= {NONE: _NO_RATING} if role == "rating" else {}
    question = f"No one column is clearly the {role} column. Which is it?"
    raise AmbiguousInputError(question, f"{role}_column", choices)
