"""The questions and refusals for a table that cannot be taken as it was read."""

from recengine.dataset.arrays import Flags
from recengine.errors import DataError
from recengine.reading.cells import Cells
from recengine.reading.names import THINGS, is_a_total
from recengine.reading.options import (
    NONE,
    AmbiguousInputError,
    NotRatingsError,
    OnePersonError,
    Options,
    flag,
)
from recengine.reading.readings import Columns, Reading, left_over_columns
from recengine.reading.survey import MOSTLY, SEVERAL, Survey
from recengine.reading.table import Table
from recengine.runtime.text import listed, quoted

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
    for column in survey.having("", "index", among=left_over_columns(survey, reading)):
        if survey.roles[user] == "name" and survey.follows(user, column):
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
    rest = survey.having("", among=left_over_columns(survey, reading))
    if not survey.table.names and any(survey.words(c) in ({"5"}, {"0", "5"}) for c in rest):
        raise DataError(
            "Ratings such as 3,5 seem to have been split at their comma; write them as 3.5, or "
            f"separate the columns by semicolons. If that is not so, set {flag('rating_column')}."
        )
    if not reading.values and (grades := _grades(survey, rest)):
        if len(rest) > 1:
            raise DataError(f"{_NEEDS_NUMBERS} {grades}.")
        question = f"{_NEEDS_NUMBERS} {grades}. Or are these rows without ratings?"
        raise AmbiguousInputError(question, "rating_column", {NONE: NO_RATING})


def check_rows(table: Table, reading: Reading, options: Options) -> None:
    """A footer such as "Total rows,50" would pass for a user and an item."""
    users, doubtful = table.cells(*reading.user), table.doubted_rows()
    [last] = table.texts(slice(len(table) - 1, None))
    is_complete = all(last[column] for column in (*reading.item, *reading.values))
    if is_complete and is_a_total(last[reading.user[0]]):
        doubtful[-1] = users.codes[-1] not in users.codes[:-1]
    ask_about_rows(table, doubtful, users, options)


def check_custom(survey: Survey, reading: Reading) -> None:
    """That the user and the item come first holds for bare tables, not among many named columns."""
    rest = survey.having("", among=left_over_columns(survey, reading))
    if survey.table.names and len(reading.guessed) > 1 and rest:
        raise which_column(
            "user", [survey.table.labels[c] for c in sorted((*reading.guessed, *rest))]
        )


def which_column(role: str, labels: list[str]) -> AmbiguousInputError:
    choices = dict(zip(labels, labels, strict=True))
    choices |= {NONE: NO_RATING} if role == "rating" else {}
    question = f"No one column is clearly the {role} column. Which is it?"
    return AmbiguousInputError(question, f"{role}_column", choices)


def _grades(survey: Survey, columns: list[int]) -> str:
    """A few words such as Good and Poor, which these columns share, are opinions."""
    each = [survey.words(column) for column in columns if not survey.is_numeric(column)]
    words = set().union(*each)
    shared = 2 * sum(map(len, each)) > len(words) * len(columns)
    return quoted(*sorted(words)) if shared and 1 < len(words) <= _MOST_GRADES else ""


def whether_ratings(finding: str, option: str, names: list[str]) -> AmbiguousInputError:
    choices = {",".join(names): "No: leave it out", NONE: "Yes: keep it"}
    return AmbiguousInputError(f"{finding} Does it hold ratings?", option, choices)


def ask_about_rows(table: Table, doubtful: Flags, names: Cells, options: Options) -> None:
    """All in one question, as an answer for some would pass for an answer for all."""
    if (doubtful := doubtful & names.filled()).any() and not options.skip_rows:
        who = quoted(*names.text.take(names.codes[doubtful]).unique().to_pylist())
        where = f"{table.report.place} {listed(table.lines[doubtful])}"
        finding = f"The row {who} ({where}) stands apart from the others."
        raise whether_ratings(finding, "skip_rows", table.row_keys(doubtful))


def refusal(survey: Survey, flaws: dict[Reading, str | None]) -> DataError:
    lacks = f"column among {quoted(*survey.table.labels)}; each rating needs one."
    unusual = "If the column has an unusual name, set"
    cause = next(filter(None, list(flaws.values())[::-1]), "")
    answers = [column for column in survey.all if 1 < len(survey.words(column)) <= _MOST_GRADES]
    if len(answers) >= SEVERAL and (grades := _grades(survey, answers)):
        return DataError(f"{_NEEDS_NUMBERS} {grades}.")
    rated, items = survey.having("rating", "time"), survey.having(*THINGS)
    if "user" not in survey.roles and (items or (survey.having("name") and rated)):
        return (OnePersonError if rated else NotRatingsError)(
            f"There is no user {lacks} If these are one person's ratings, add a column with a "
            f"name, and other people's rows. {unusual} {flag('user_column')}."
        )
    if (people := survey.best("user", "name")[:1]) and not items:
        cause = each_once(survey, tuple(people)) if survey.variety(*people) == 1 else cause
        return NotRatingsError(
            f"There is no item {lacks} {cause}".strip() + f" {unusual} {flag('item_column')}."
        )
    return NotRatingsError(f"{NOT_RATINGS} {cause}".strip())


def each_once(survey: Survey, *sides: Columns) -> str:
    names = " and each ".join(quoted(survey.table.labels[side[0]]) for side in sides)
    return f"Each {names} is listed just once, so this is a list, and it holds no ratings."
