"""The reading options, declared once for `load`, the command line and the Data page.

Each overrides one decision of the reader. This module stays light: `--help` imports it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

from recengine.dataset.layouts import ITEMS_IN_ROWS, LONG, USERS_IN_ROWS
from recengine.errors import DataError, OptionError

NONE = "none"

NOTE = "# recengine:"
"""Starts a comment that sets options, as in "# recengine: unrated=none scale=0,5"."""

_NUMBER = r"-?\d{1,16}(?:\.\d+)?(?:e[+-]\d\d)?"
_RANGE = rf"({_NUMBER}) ?(?:to|-|,|:|\.\.) ?({_NUMBER})"


class Option(NamedTuple):
    label: str
    help: str
    choices: Mapping[str, str] = {}
    """Each allowed value, with what it means."""
    pattern: str = r"(?s).+"
    allowed: str = "a name"


def _option(*declared: Any, **more: Any) -> Any:
    return field(default=None, metadata={"option": Option(*declared, **more)})


def _least(side: str) -> Any:
    return _option(
        f"Fewest ratings for each {side}",
        f"Leave out {side}s with fewer ratings than this.",
        pattern=r"\d{1,9}",
        allowed="a whole number",
    )


@dataclass(frozen=True)
class Options:
    """Every value is text, as on the command line. None leaves the decision to the reader."""

    sheet: str | None = _option("Sheet or file", "The sheet of a workbook, or the file in a zip.")
    encoding: str | None = _option("Text encoding", "As in utf-8 or cp1252.")
    separator: str | None = _option(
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
    header: str | None = _option(
        "First row",
        "Whether the table's first row names the columns.",
        {"yes": "It names the columns", "no": "It is data"},
    )
    layout: str | None = _option(
        "Layout",
        "What one row of the table holds.",
        {
            LONG: "One rating a row",
            USERS_IN_ROWS: "A row for each user, a column for each item",
            ITEMS_IN_ROWS: "A row for each item, a column for each user",
        },
    )
    user_column: str | None = _option("User column", "Its name, or its number from 1.")
    item_column: str | None = _option("Item column", "Its name, or its number from 1.")
    rating_column: str | None = _option(
        "Rating column", "Its name or number; none makes each row count as 1."
    )
    time_column: str | None = _option("Time column", "Its name or number, or none.")
    decimal: str | None = _option(
        "Decimal mark",
        "How to read a number such as 1,250.",
        {"point": "Point: 1,250.5", "comma": "Comma: 1.250,5"},
    )
    dates: str | None = _option(
        "Order of dates",
        "How to read a date such as 01/02/2024.",
        {"day-first": "Day first: 31/12/2024", "month-first": "Month first: 12/31/2024"},
    )
    unrated: str | None = _option(
        "Value that means unrated",
        "One or more numbers, as in 0 or -1,99; none makes every number a rating.",
        pattern=rf"{NONE}|{_NUMBER}(, ?{_NUMBER})*",
        allowed="a number, numbers joined by commas, or none",
    )
    scale: str | None = _option(
        "Scale",
        "The lowest and highest rating, as in 1-5. Values outside it are left out.",
        pattern=_RANGE,
        allowed="the lowest and then the highest rating, as in 1-5",
    )
    feedback: str | None = _option(
        "Kind of values",
        "Whether the values are opinions, or count plays, clicks or purchases.",
        {"explicit": "Ratings on a scale", "implicit": "Counts of plays, clicks or purchases"},
    )
    repeats: str | None = _option(
        "Repeated pairs",
        "What to keep when a user has rated an item more than once.",
        {"latest": "The latest", "mean": "Their mean", "sum": "Their sum"},
    )
    spellings: str | None = _option(
        "Names that look alike",
        "What to do with names that differ only in capitals or a final full stop.",
        {"merge": "They are the same", "keep": "They are different"},
    )
    min_user_ratings: str | None = _least("user")
    min_item_ratings: str | None = _least("item")

    @classmethod
    def checked(cls, given: Mapping[str, object]) -> Self:
        from recengine.runtime.parameters import unknown_name

        texts = {name: spelled(value) for name, value in given.items() if value is not None}
        for name, text in texts.items():
            if name not in OPTIONS:
                raise unknown_name("reading option", name, OPTIONS)
            option = OPTIONS[name]
            if not re.fullmatch("|".join(option.choices) or option.pattern, text):
                raise _not_allowed(name, text)
        options = cls(**texts)
        if options.bounds and options.bounds[0] > options.bounds[1]:
            raise _not_allowed("scale", texts["scale"])
        return options

    def with_noted(self, comments: list[str]) -> Self:
        """With the options that a file's comments set, where these leave them open."""
        notes = " ".join(comment for comment in comments if comment.startswith(NOTE))
        own = {name: text for name, text in vars(self).items() if text is not None}
        return self.checked(dict(re.findall(r"(\w+)=(\S+)", notes)) | own) if notes else self

    @property
    def bounds(self) -> tuple[float, float] | None:
        found = re.fullmatch(_RANGE, self.scale or "")
        return (float(found[1]), float(found[2])) if found else None

    @property
    def unrated_values(self) -> list[float] | None:
        return None if self.unrated is None else [*map(float, re.findall(_NUMBER, self.unrated))]


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options)}


class AmbiguousInputError(DataError):
    """Two readings are plausible. Loading again with `option` set to a choice settles it."""

    def __init__(self, question: str, option: str, choices: Mapping[str, str] | None = None):
        super().__init__(question, option, choices)
        self.question, self.option = question, option
        self.choices = dict(choices or OPTIONS[option].choices)
        """Each value that the option could take, with what it means."""

    def __str__(self) -> str:
        values = " or ".join(f'"{value}"' for value in list(self.choices)[:8])
        return f"{self.question} Set the option {self.option} ({flag(self.option)}) to {values}."


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def spelled(value: object) -> str:
    """A Python value of an option, as it is typed on the command line."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple | list | set):
        return ",".join(map(spelled, value))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _not_allowed(name: str, text: str) -> OptionError:
    allowed = " or ".join(OPTIONS[name].choices) or OPTIONS[name].allowed
    return OptionError(f'The option {name} must be {allowed}, not "{text}".')


def command_line_options(options: Mapping[str, object]) -> list[str]:
    """The arguments that stand for these keyword options of `load`."""
    return [word for name, value in options.items() for word in (flag(name), spelled(value))]
