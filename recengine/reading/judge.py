"""Choosing among the readings that have no flaw. A header's plain word beats a guess.

One good reading is taken, two get a question, and none gets a refusal.
"""

from collections.abc import Callable
from enum import IntEnum, auto

from recengine.dataset.layouts import ITEM_LISTS, LONG
from recengine.reading.flaws import flaw_of
from recengine.reading.names import PEOPLE, SIDES, says_nothing
from recengine.reading.objections import NO_RATING, check_for_namesakes, check_the_rest, refusal
from recengine.reading.options import NONE, OPTIONS, AmbiguousInputError, Options
from recengine.reading.readings import (
    Reading,
    guessed_sides,
    item_columns,
    readings,
)
from recengine.reading.scales import TOP_OF_SCALE
from recengine.reading.survey import MANY_COLUMNS, MOSTLY, SEVERAL, Survey

_TOP_MARK = 100
_ENOUGH_TO_TELL_IDS = 200


class Evidence(IntEnum):
    """What speaks for a reading's layout. The header's words and the columns' scale take turns."""

    NONE = auto()
    DOUBTFUL = auto()
    """The ids of a long table have gaps or do not recur, or those of a wide one recur."""
    POSSIBLE = auto()
    NAMED_ROWS = auto()
    NAMED_SIDES = auto()
    STRONG = auto()
    """The header names user, item and rating, or many columns share a scale."""
    SURE = auto()


def best_reading(survey: Survey, options: Options) -> Reading:
    flaws = {reading: flaw_of(survey, options, reading) for reading in readings(survey, options)}
    if not (good := [reading for reading, flaw in flaws.items() if flaw is None]):
        raise refusal(survey, flaws)
    good = _best(good, lambda reading: (_evidence(survey, options, reading),))
    if len(layouts := {reading.layout for reading in good}) > 1:
        choices = {layout: OPTIONS["layout"].meanings[layout] for layout in sorted(layouts)}
        raise AmbiguousInputError("What does a row of this table hold?", "layout", choices)
    if LONG not in layouts:
        return good[0]
    best = _only(survey, _best(good, lambda reading: _custom(survey, options, reading)))
    if not options.user_column:
        check_for_namesakes(survey, best)
    if not options.rating_column:
        check_the_rest(survey, best)
    return best


def _best(good: list[Reading], merit: Callable[[Reading], tuple[int, ...]]) -> list[Reading]:
    most = max(merits := list(map(merit, good)))
    return [reading for reading, own in zip(good, merits, strict=True) if own == most]


def _evidence(survey: Survey, options: Options, reading: Reading) -> Evidence:
    if reading.layout == LONG:
        if not (survey.recurs(*reading.user) and survey.recurs(*reading.item)):
            return Evidence.DOUBTFUL
        if guessed := guessed_sides(survey, reading, options):
            gaps = min(map(survey.filled, guessed)) < max(map(survey.filled, survey.all))
            return Evidence.DOUBTFUL if gaps else Evidence.POSSIBLE
        rated = any(survey.meanings[column].role for column in reading.values)
        return Evidence.STRONG if rated else Evidence.NAMED_SIDES
    if reading.layout == ITEM_LISTS:
        largest = max(survey.numbers(column).max(initial=0) for column in reading.item[:SEVERAL])
        if survey.is_ragged(reading.item):
            return Evidence.STRONG if 0 < largest <= TOP_OF_SCALE else Evidence.SURE
        # Rows of numbers that could as well be counts are asked about.
        return Evidence.STRONG if largest > _TOP_MARK else Evidence.POSSIBLE
    if len(items := item_columns(survey, reading)) >= MANY_COLUMNS:
        return Evidence.STRONG
    labelled = any(
        survey.meanings[c].role in SIDES or not survey.is_numeric(c) for c in reading.user
    )
    nameless = all(says_nothing(survey.table.name(column)) for column in reading.values)
    if nameless and len(items) + labelled <= SEVERAL and not (labelled and survey.table.names):
        return Evidence.NONE  # by custom, these are a user, an item and a rating
    rows = reading.user or survey.best(*PEOPLE)[:1]
    if rows and survey.variety(*rows) < MOSTLY:
        return Evidence.DOUBTFUL
    return Evidence.NAMED_ROWS if labelled else Evidence.POSSIBLE


def _custom(survey: Survey, options: Options, reading: Reading) -> tuple[int, int]:
    """Ids have no other meaning, and a rating is on a scale and follows the ids."""
    guessed = guessed_sides(survey, reading, options)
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


def _only(survey: Survey, good: list[Reading]) -> Reading:
    """A question, where they differ in a column."""
    for role, field in (("user", "user"), ("item", "item"), ("rating", "values")):
        columns = dict.fromkeys(getattr(reading, field) for reading in good)
        if len(columns) > 1:
            labels = [survey.table.label(*each) for each in columns if each]
            choices = dict(zip(labels, labels, strict=True))
            choices |= {NONE: NO_RATING} if role == "rating" else {}
            question = f"No one column is clearly the {role} column. Which is it?"
            raise AmbiguousInputError(question, f"{role}_column", choices)
    return good[0]
