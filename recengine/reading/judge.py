"""The one test of a reading: does its result look like ratings?

Users and items recur, the ratings share a scale, and a header's plain word beats a guess from the
values. One good reading is taken, two get a question, and none gets a refusal.
"""

from enum import IntEnum, auto

from recengine.dataset.layouts import ITEM_LISTS, LONG, USERS_IN_ROWS
from recengine.reading.flaws import flaw_of
from recengine.reading.names import says_nothing
from recengine.reading.objections import (
    NO_RATING,
    check_for_namesakes,
    check_the_rest,
    refusal,
)
from recengine.reading.options import (
    NONE,
    OPTIONS,
    AmbiguousInputError,
    Options,
)
from recengine.reading.readings import Reading, readings
from recengine.reading.scales import TOP_OF_SCALE
from recengine.reading.survey import MANY_COLUMNS, Survey
from recengine.reading.traits import (
    SEVERAL,
    guessed_sides,
    has_gaps,
    has_label,
    is_ragged,
    item_columns,
    numeric_columns,
    rows_recur,
)

_TOP_MARK = 100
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
    flaws = {reading: flaw_of(survey, options, reading) for reading in readings(survey, options)}
    good = [reading for reading, flaw in flaws.items() if flaw is None]
    if not good:
        raise refusal(survey, flaws)
    wide = next((reading for reading in good if reading.layout == USERS_IN_ROWS), None)
    evidence = {reading: _evidence(survey, reading, wide) for reading in good}
    good = [reading for reading in good if evidence[reading] == max(evidence.values())]
    if len(layouts := {reading.layout for reading in good}) > 1:
        choices = {
            name: said for name, said in OPTIONS["layout"].meanings.items() if name in layouts
        }
        raise AmbiguousInputError("What does a row of this table hold?", "layout", choices)
    return _usual(survey, options, good) if LONG in layouts else good[0]


def _evidence(survey: Survey, reading: Reading, wide: Reading | None) -> Evidence:
    if reading.layout == LONG:
        if any(guessed_sides(survey, reading)) or (
            wide and reading.item[0] in numeric_columns(survey, wide)
        ):
            return Evidence.POSSIBLE
        rated = any(survey.roles[column] for column in reading.values)
        return Evidence.STRONG if rated else Evidence.NAMED_SIDES
    if reading.layout == ITEM_LISTS:
        largest = max(survey.numbers(column).max(initial=0) for column in reading.item[:SEVERAL])
        ragged = is_ragged(survey, reading)
        if ragged and (wide is None or largest > TOP_OF_SCALE):
            return Evidence.SURE
        if wide is None:
            return Evidence.POSSIBLE
        # Rows of numbers that could as well be ratings or counts are asked about.
        return _evidence(survey, wide, wide) if ragged or largest > _TOP_MARK else Evidence.NONE
    items = len(item_columns(survey, reading))
    if items >= MANY_COLUMNS:
        return Evidence.STRONG
    shown = has_label(survey, reading) or has_gaps(survey, reading)
    if rows_recur(survey, reading) or not (shown or (items < SEVERAL and survey.table.names)):
        return Evidence.POSSIBLE
    return Evidence.SEVERAL_COLUMNS if items >= SEVERAL else Evidence.TWO_COLUMNS


def _usual(survey: Survey, options: Options, good: list[Reading]) -> Reading:
    """Of long readings, the one that custom favours; a question if it favours several."""
    custom = {reading: _custom(survey, reading) for reading in good}
    best, *others = (reading for reading in good if custom[reading] == max(custom.values()))
    for role, field in (("user", "user"), ("item", "item"), ("rating", "values")):
        columns = dict.fromkeys(getattr(reading, field) for reading in (best, *others))
        if len(columns) > 1:
            labels = [",".join(survey.table.labels[c] for c in each) for each in columns if each]
            choices = dict(zip(labels, labels, strict=True))
            choices |= {NONE: NO_RATING} if role == "rating" else {}
            question = f"No one column is clearly the {role} column. Which is it?"
            raise AmbiguousInputError(question, f"{role}_column", choices)
    if not options.user_column:
        check_for_namesakes(survey, best)
    if not options.rating_column:
        check_the_rest(survey, best)
    return best


def _custom(survey: Survey, reading: Reading) -> tuple[int, int]:
    """Ids have no other meaning, and a rating is on a scale and follows the ids."""
    guessed = [side[0] for side in guessed_sides(survey, reading) if side]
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
