"""A table with one rating a row: which columns hold the user, the item and the rating."""

import numpy as np
import pyarrow as pa

from recengine.arrays import Floats
from recengine.errors import DataError, OptionError
from recengine.reading.cells import Cells
from recengine.reading.entries import Entries, time_column, times_in
from recengine.reading.names import POSSIBLE
from recengine.reading.numbers import read_ratings, read_votes, usable
from recengine.reading.options import NONE, Doubt, Options
from recengine.reading.report import quoted
from recengine.reading.survey import Survey

NOT_RATINGS = (
    "This does not look like ratings: a ratings file has a user, an item and a rating on each "
    "line (Ana,Alien,4), or a row for each user and a column for each item."
)
_ENOUGH_ROWS = 10
_ENOUGH_TO_TELL_IDS = 200


def read_long(survey: Survey, options: Options) -> Entries:
    table, report = survey.table, survey.table.report
    chosen = _columns(survey, options)
    report.chosen = {role: table.labels[column] for role, column in chosen.items()}
    uses = ", ".join(f"{role}s from {quoted(label)}" for role, label in report.chosen.items())
    report.decisions.append(f"One rating a row: {uses}.")
    unused = [
        table.labels[column]
        for column in survey.all
        if column not in chosen.values() and (table.name(column) or not table.names)
    ]
    if unused:
        report.decisions.append(f"Other columns: {quoted(*unused)}.")
    rating = chosen.get("rating")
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
        counts=rating is None or survey.meanings[rating].role == "count",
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
        table.report.decisions.append("A yes counts as 1, and a no as 0.")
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
    for role in asked:
        if role not in chosen and (found := _by_name(survey, role, chosen)):
            chosen[role] = _only(survey, role, found)
    if not chosen.keys() >= asked.keys():
        _fill(survey, chosen, wants_rating="rating" in asked)
    return {role: chosen[role] for role in (*asked, "time") if role in chosen}


def _by_name(survey: Survey, role: str, chosen: dict[str, int]) -> list[int]:
    taken = list(chosen.values())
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
        and (survey.meanings[column].role in ("", "name", "index") or not survey.roles[column])
        and (table.name(column) or not table.names)
        and survey.filled(column)
    ]
    if len(free) > len(missing) + unnamed and survey.counts_rows(free[0]):
        if len(table) >= _ENOUGH_ROWS or survey.roles[free[0]] == "index":
            free = free[1:]
    if wants_rating and "rating" not in chosen and len(free) > len(missing):
        rating = _rating_by_content(survey, free, len(missing))
        if rating is not None:
            chosen["rating"] = rating
            free.remove(rating)
    if len(free) > len(missing):
        free = [column for column in free if not survey.meanings[column].role] or free
    if unnamed and (len(free) < 2 or not _could_be_ids(survey, free[:2], "rating" in chosen)):
        raise DataError(NOT_RATINGS)
    if len(free) < len(missing):
        names = quoted(*filter(None, table.names or table.labels))
        raise DataError(f"There is no {missing[0]} column among {names}; each rating needs one.")
    if len(missing) == 1 and table.names:
        _only(survey, missing[0], free)
    chosen.update(zip(missing, free, strict=False))


def _could_be_ids(survey: Survey, columns: list[int], rated: bool) -> bool:
    """Without ratings or names to go by, only ids that recur tell a table from prose."""
    table = survey.table
    whole = min(map(survey.filled, columns)) > 0.8 * max(map(survey.filled, columns))
    ragged = len(table.columns) > 2 and not survey.filled(len(table.columns) - 1)
    return rated or (whole and not ragged and min(map(table.variety, columns)) <= 0.7)


def _rating_by_content(survey: Survey, free: list[int], ids: int) -> int | None:
    """The rating usually follows the `ids` columns that are still to be found."""
    numeric = [c for c in free if survey.is_numeric(c) and not survey.meanings[c].role]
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
    return _only(survey, "rating", plausible)


def _only(survey: Survey, role: str, columns: list[int]) -> int:
    if len(columns) == 1:
        return columns[0]
    choices = {label: label for label in (survey.table.labels[column] for column in columns)}
    choices |= {NONE: "None: each row counts as 1"} if role == "rating" else {}
    question = f"No one column is clearly the {role} column. Which is it?"
    raise Doubt(question, f"{role}_column", choices)
