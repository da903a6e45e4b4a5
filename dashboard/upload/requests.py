"""The files and choices that a visitor wants read. They outlast the widgets that they came from."""

import io
import pickle
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dashboard.view import View
from recengine.errors import InputError
from recengine.ratings import Ratings
from recengine.reading.limits import LIMITS
from recengine.reading.loader import load_into
from recengine.reading.report import Report

# These change what the table's columns are.
_RESHAPING = ("sheet", "encoding", "separator", "header", "layout")


@dataclass(frozen=True)
class File:
    id: str
    name: str
    data: bytes = field(compare=False, repr=False)

    def opened(self) -> io.BytesIO:
        file = io.BytesIO(self.data)
        file.name = self.name
        return file

    def __getstate__(self) -> object:
        """The store measures by pickling; a buffer is counted without being copied."""
        return pickle.PickleBuffer(self.data)


class Outcome(NamedTuple):
    report: Report
    ratings: Ratings | None = None
    error: InputError | None = None


@dataclass(frozen=True)
class Request:
    file: File
    titles: File | None = None
    options: dict[str, str] = field(default_factory=dict)

    def with_option(self, name: str, value: str | None) -> "Request":
        options = {
            each: text
            for each, text in (self.options | {name: value}).items()
            if text and not (name in _RESHAPING and each.endswith("_column"))
        }
        return replace(self, options=options)

    def read(self) -> Outcome:
        report, titles = Report(), None if self.titles is None else self.titles.opened()
        try:
            ratings = load_into(report, self.file.opened(), titles, LIMITS, self.options)
        except InputError as error:
            # A new error, since the traceback would keep the whole table alive.
            return Outcome(report, error=type(error)(*error.args))
        return Outcome(report, ratings)


@dataclass
class Uploads:
    loaded: Request | None = None
    """What gave the visitor's uploaded data."""
    pending: Request | None = None
    """What they have asked for since, for as long as it gives no ratings."""
    taken: int = 0
    """Counts the uploads, so that each gets an empty uploader."""

    @property
    def latest(self) -> Request | None:
        return self.pending or self.loaded

    def choose(self, name: str, value: str | None) -> None:
        if self.latest:
            self.pending = self.latest.with_option(name, value)

    def choose_titles(self, titles: File | None) -> None:
        if self.latest:
            self.pending = replace(self.latest, titles=titles)

    def discard(self) -> None:
        self.pending = None


def uploads_of(state: View) -> Uploads:
    return state.choices.setdefault("uploads", Uploads())
