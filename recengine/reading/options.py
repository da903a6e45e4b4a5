"""The reading options, declared once for `load`, the command line and the Data page.

Each overrides one decision of the reader. This module stays light: `--help` imports it.
"""

import re
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from recengine.dataset.layouts import ITEM_LISTS, ITEMS_IN_ROWS, LONG, USERS_IN_ROWS
from recengine.errors import DataError
from recengine.runtime.parameters import Parameters, spelled

NONE = "none"

NOTE = "# recengine:"
"""Starts a comment that sets options, as in "# recengine: unrated=none scale=0,5"."""

_COLUMNS = "Their names or numbers, joined by commas"
_LINES = "Their lines, as in 7,12-15"
_NUMBER = r"-?\d{1,16}(?:\.\d+)?(?:e[+-]\d\d)?"
_RANGE = rf"({_NUMBER}) ?(?:to|-|,|:|\.\.) ?({_NUMBER})"


def _option(title: str, about: str, meanings: dict[str, str] | None = None, **more: Any) -> Any:
    extra: dict[str, Any] = more | {"meanings": meanings or {}}
    return Field(None, title=title, description=about, json_schema_extra=extra)


def _least(side: str) -> Any:
    about = f"Leave out {side}s with fewer ratings than this."
    return Field(None, ge=0, le=10**9, title=f"Fewest ratings for each {side}", description=about)


class Options(Parameters):
    """None leaves the decision to the reader."""

    sheet: str | None = _option("Sheet or file", "The sheet of a workbook, or the file in a zip.")
    encoding: str | None = _option("Text encoding", "As in utf-8 or cp1252.")
    separator: Literal["comma", "semicolon", "tab", "pipe", "colons", "spaces", "space"] | None = (
        _option(
            "Separator",
            "What stands between the cells of a text file.",
            {
                "comma": "Commas",
                "semicolon": "Semicolons",
                "tab": "Tabs",
                "pipe": 'The sign "|"',
                "colons": 'The sign "::"',
                "spaces": "Spaces",
                "space": "Single spaces, so that two enclose an empty cell",
            },
        )
    )
    header: Literal["yes", "no"] | None = _option(
        "First row",
        "Whether the table's first row names the columns.",
        {"yes": "It names the columns", "no": "It is data"},
    )
    layout: Literal["long", "users-in-rows", "items-in-rows", "item-lists"] | None = _option(
        "Layout",
        "What one row of the table holds.",
        {
            LONG: "One rating a row",
            USERS_IN_ROWS: "A row for each user, a column for each item",
            ITEMS_IN_ROWS: "A row for each item, a column for each user",
            ITEM_LISTS: "A user and then their items",
        },
    )
    user_column: str | None = _option(
        "User column", "Its name, or its number from 1; or two, joined by a comma."
    )
    item_column: str | None = _option("Item column", "Its name, or its number from 1.")
    rating_column: str | None = _option(
        "Rating column", "Its name or number; none makes each row count as 1."
    )
    time_column: str | None = _option("Time column", "Its name or number, or none.")
    title_column: str | None = _option(
        "Title column",
        "The column of the items' titles, beside the ratings or in a file of items; or none.",
    )
    attributes: str | None = _option(
        "Attributes to learn from",
        "The items' columns, joined by commas, or none. Name title too, to keep it in use.",
    )
    skip_columns: str | None = _option("Columns to leave out", f"{_COLUMNS}, or none.")
    keep_columns: str | None = _option(
        "Columns that do hold ratings", f"In a wide table. {_COLUMNS}."
    )
    skip_rows: str | None = _option("Rows to leave out", f"{_LINES}, or none.")
    keep_rows: str | None = _option(
        "Rows to bring back", f"Those that were taken for totals. {_LINES}."
    )
    time_unit: Literal["seconds", "milliseconds", "days", "years", "yyyymmdd", "order"] | None = (
        _option(
            "Unit of time",
            "What the numbers in the time column count.",
            {
                "seconds": "Seconds since 1970",
                "milliseconds": "Milliseconds since 1970",
                "days": "A spreadsheet's days since 1900",
                "years": "Years, as in 2024",
                "yyyymmdd": "Dates, as in 20241231",
                "order": "Places in an order, and no dates",
            },
        )
    )
    decimal: Literal["point", "comma"] | None = _option(
        "Decimal mark",
        "How to read a number such as 1,250.",
        {"point": "Point: 1,250.5", "comma": "Comma: 1.250,5"},
    )
    dates: Literal["day-first", "month-first"] | None = _option(
        "Order of dates",
        "How to read a date such as 01/02/2024.",
        {"day-first": "Day first: 31/12/2024", "month-first": "Month first: 12/31/2024"},
    )
    unrated: tuple[float, ...] | None = _option(
        "Value that means unrated",
        "One or more numbers, as in 0 or -1,99; none makes every number a rating.",
        form="a number, numbers joined by commas, or none",
    )
    scale: tuple[float, float] | None = _option(
        "Scale",
        "The lowest and highest rating, as in 1-5. Values outside it are left out.",
        form="the lowest and then the highest rating, as in 1-5",
    )
    feedback: Literal["explicit", "implicit"] | None = _option(
        "Kind of values",
        "Whether the values are opinions, or count plays, clicks or purchases.",
        {"explicit": "Ratings on a scale", "implicit": "Counts of plays, clicks or purchases"},
    )
    repeats: Literal["latest", "mean", "sum"] | None = _option(
        "Repeated pairs",
        "What to keep when a user has rated an item more than once.",
        {"latest": "The latest", "mean": "Their mean", "sum": "Their sum"},
    )
    spellings: Literal["merge", "keep"] | None = _option(
        "Names that look alike",
        "What to do with names that differ only in capitals or a final full stop.",
        {"merge": "They are the same", "keep": "They are different"},
    )
    namesakes: Literal["apart", "merge"] | None = _option(
        "Rows or columns of one name",
        "What to do when a wide table has a name twice.",
        {"apart": "They are different", "merge": "They are one"},
    )
    min_user_ratings: int | None = _least("user")
    min_item_ratings: int | None = _least("item")

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Mapping[str, object]) -> dict[str, str]:
        """Python's values are read as the command line's are."""
        return {name: _typed(value) for name, value in given.items() if value is not None}

    @field_validator("unrated", mode="before")
    @classmethod
    def _numbers(cls, text: str) -> list[str]:
        return [] if text == NONE else text.split(",")

    @field_validator("scale", mode="before")
    @classmethod
    def _range(cls, text: str) -> tuple[str, ...]:
        if not (found := re.fullmatch(_RANGE, text)) or float(found[1]) > float(found[2]):
            raise ValueError(text)
        return found.groups()

    def with_noted(self, comments: list[str]) -> Self:
        """With the options that a file's comments set, where these leave them open."""
        notes = " ".join(comment for comment in comments if comment.startswith(NOTE))
        noted = self.checked("load", dict(re.findall(r"(\w+)=(\S+)", notes)))
        return noted.model_copy(update=self.model_dump(exclude_none=True))


OPTIONS = Options.declared()
FOR_THESE_FILES = ("title_column", "attributes", "skip_rows", "keep_rows")
"""The options that do not carry over to another file of the same form, such as a test file."""


class AmbiguousInputError(DataError):
    """Two readings are plausible. Loading again with `option` set to a choice settles it."""

    def __init__(self, question: str, option: str, choices: Mapping[str, str] | None = None):
        super().__init__(question, option, choices)
        self.question, self.option = question, option
        self.choices = dict(choices or OPTIONS[option].meanings)
        """Each value that the option could take, with what it means."""

    def __str__(self) -> str:
        values = " or ".join(f'"{value}"' for value in list(self.choices)[:8])
        return f"{self.question} Set the option {self.option} ({flag(self.option)}) to {values}."


class NotRatingsError(DataError):
    """The table can be read, but is about something else."""


class OnePersonError(DataError):
    """The table lists what one person has rated, as an export from Letterboxd or IMDb does."""


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def command_line_options(options: Mapping[str, object]) -> list[str]:
    """The arguments that stand for these keyword options of `load`."""
    return [word for name, value in options.items() for word in (flag(name), _typed(value))]


def _typed(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else spelled(value)
