"""The questions and refusals for a table that cannot be taken as it was read."""

from recengine.errors import DataError
from recengine.reading.options import (
    NONE,
    AmbiguousInputError,
    NotRatingsError,
    OnePersonError,
    flag,
)
from recengine.reading.readings import Columns, Reading, left_over_columns
from recengine.reading.survey import MOSTLY, SEVERAL, Survey
from recengine.runtime.text import quoted

NOT_RATINGS = (
    "This does not look like ratings: a ratings file has a user, an item and a rating on each "
    "line (Ana,Alien,4), or a row for each user and a column for each item."
)
NO_RATING = "None: each row counts as 1"
_NEEDS_NUMBERS = "Ratings must be numbers: put numbers in place of"
_MOST_GRADES = 7


def check_for_namesakes(survey: Survey, reading: Reading) -> None:
    """Another column, such as a pupil's number, may tell apart two people of one name."""
    user, table = reading.user[0], survey.table
    for column in left_over_columns(survey, reading) if survey.roles[user] == "name" else []:
        if survey.roles[column] in ("", "index") and survey.follows(user, column):
            names, own, both = (
                survey.variety(*each) for each in (reading.user, [column], (*reading.user, column))
            )
            if names < own == both < min(1.5 * names, MOSTLY):
                labels = table.label(*reading.user), table.label(*reading.user, column)
                question = f"Some people of one name differ in {quoted(table.labels[column])}."
                choices = dict(zip(labels, ("They are one", "They are different"), strict=True))
                raise AmbiguousInputError(f"{question} Are they one user?", "user_column", choices)


def check_the_rest(survey: Survey, reading: Reading) -> None:
    """A column that is left over may show that the ratings were not understood."""
    rest = [c for c in left_over_columns(survey, reading) if not survey.meanings[c].role]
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
            raise AmbiguousInputError(question, "rating_column", {NONE: NO_RATING})


def _check_for_grades(survey: Survey) -> None:
    """Columns of words such as Good and Poor are opinions, and must not pass for anything else."""
    words = [survey.words(column) for column in survey.all if not survey.meanings[column].role]
    few = [each for each in words if 1 < len(each) <= _MOST_GRADES]
    grades = set().union(*few)
    shared = len(few) >= SEVERAL and len(grades) <= _MOST_GRADES < sum(map(len, few))
    if shared and not any(grade[-1].isdigit() for grade in grades):
        raise DataError(f"{_NEEDS_NUMBERS} {quoted(*sorted(grades))}.")


def refusal(survey: Survey, flaws: dict[Reading, str | None]) -> DataError:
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
        cause = each_once(survey, tuple(people))
    if people and not roles & {"item", "title"}:
        return NotRatingsError(
            f"{lacks.format('item', names)} {cause}".strip() + f" {unusual} {flag('item_column')}."
        )
    return NotRatingsError(f"{NOT_RATINGS} {cause}".strip())


def each_once(survey: Survey, *sides: Columns) -> str:
    names = " and each ".join(quoted(survey.table.labels[side[0]]) for side in sides)
    return f"Each {names} is listed just once, so this is a list, and it holds no ratings."
