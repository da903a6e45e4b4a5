"""Choosing among the readings that have no flaw. A header's plain word beats a guess.

One good reading is taken, two get a question, and none gets a refusal.
"""

from collections.abc import Callable
from enum import IntEnum, auto

from recengine.dataset.layouts import ITEM_LISTS, LONG
from recengine.reading.flaws import flaw_of
from recengine.reading.names import MARGIN, PEOPLE, says_nothing
from recengine.reading.objections import (
    check_custom,
    check_for_namesakes,
    check_rows,
    check_the_rest,
    refusal,
    which_column,
)
from recengine.reading.options import OPTIONS, AmbiguousInputError, Options
from recengine.reading.readings import (
    Reading,
    item_columns,
    readings,
)
from recengine.reading.scales import TOP_MARK
from recengine.reading.survey import MANY_COLUMNS, MOSTLY, SEVERAL, Survey

_ENOUGH_TO_TELL_IDS = 200


class Evidence(IntEnum):
    """What speaks for a reading's layout. The header's words and the columns' scale take turns."""

    NONE = auto()
    DOUBTFUL = auto()
    """The ids of a long table have gaps, or those of a wide one recur."""
    POSSIBLE = auto()
    NAMED_ROWS = auto()
    NAMED_SIDES = auto()
    MANY_COLUMNS = auto()
    """They share a scale, or hold numbers that are too large for one."""
    SURE = auto()
    """The users and items that the header names recur, or the rows are lists of any length."""


def best_reading(survey: Survey, options: Options) -> Reading:
    flaws = {reading: flaw_of(survey, options, reading) for reading in readings(survey, options)}
    if not (good := [reading for reading, flaw in flaws.items() if flaw is None]):
        raise refusal(survey, flaws)
    good = _best(good, lambda reading: _evidence(survey, reading))
    if len(layouts := {reading.layout for reading in good}) > 1:
        choices = {layout: OPTIONS["layout"].meanings[layout] for layout in sorted(layouts)}
        raise AmbiguousInputError("What does a row of this table hold?", "layout", choices)
    if LONG not in layouts:
        return good[0]
    best = _only(survey, _best(good, lambda reading: _custom(survey, reading)))
    if not options.user_column:
        check_for_namesakes(survey, best)
    if not options.rating_column:
        check_the_rest(survey, best)
    check_custom(survey, best)
    check_rows(survey.table, best, options)
    return best


def _best(good: list[Reading], merit: Callable[[Reading], int]) -> list[Reading]:
    most = max(merits := list(map(merit, good)))
    return [reading for reading, own in zip(good, merits, strict=True) if own == most]


def _evidence(survey: Survey, reading: Reading) -> Evidence:
    if reading.layout == ITEM_LISTS:
        if survey.is_ragged(reading.item):
            return Evidence.SURE
        # Rows of numbers that could as well be counts are asked about.
        large = survey.numbers(reading.item[0]).max(initial=0) > TOP_MARK
        return Evidence.MANY_COLUMNS if large else Evidence.POSSIBLE
    if reading.guessed:
        gaps = min(map(survey.filled, reading.guessed)) < max(map(survey.filled, survey.all))
        return Evidence.DOUBTFUL if gaps else Evidence.POSSIBLE
    if reading.layout == LONG:
        return Evidence.SURE if survey.recurs(*reading.user) else Evidence.NAMED_SIDES
    if len(items := item_columns(survey, reading)) >= MANY_COLUMNS:
        return Evidence.MANY_COLUMNS
    nameless = all(says_nothing(survey.table.name(c)) for c in (*reading.user, *reading.values))
    if nameless and len(items) + len(reading.user) <= SEVERAL:
        return Evidence.NONE  # by custom, these are a user, an item and a rating
    people = *reading.user[-1:], *survey.best(*PEOPLE, among=reading.values)
    if any(survey.variety(column) < MOSTLY for column in people):
        return Evidence.DOUBTFUL
    return Evidence.NAMED_ROWS if reading.user else Evidence.POSSIBLE


def _custom(survey: Survey, reading: Reading) -> int:
    """A rating varies, is on a scale and follows the ids. In a long table, ids are not small."""
    # Among many named columns, one of numbers may be anything: a shop, a season, a flag.
    plain = survey.having("time", "index", MARGIN, "title", "genres")
    many = sum(not says_nothing(survey.table.name(c)) for c in survey.besides(*plain)) > SEVERAL
    if not reading.values or many:
        return 0
    (rating,) = reading.values
    if rating > max(reading.guessed, default=-1):
        return 3 + survey.is_on_a_scale(rating) if survey.varies(rating) else 2
    return 3 if len(survey.table) >= _ENOUGH_TO_TELL_IDS else 1


def _only(survey: Survey, good: list[Reading]) -> Reading:
    """A question, where they differ in a column."""
    for role, field in (("user", "user"), ("item", "item"), ("rating", "values")):
        columns = dict.fromkeys(getattr(reading, field) for reading in good)
        if len(columns) > 1:
            raise which_column(role, [survey.table.label(*each) for each in columns if each])
    return good[0]
