"""The files and choices that a visitor wants read. They outlast the widgets that they came from."""

import io
import pickle
import weakref
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import streamlit as st

from dashboard.server.store import STORE
from recengine.dataset.ratings import Ratings
from recengine.dataset.report import Report
from recengine.errors import InputError
from recengine.reading.limits import LIMITS, Limits
from recengine.reading.loader import load_into
from recengine.runtime.app_settings import Settings
from recengine.runtime.estimates import Estimate, admitted
from recengine.runtime.units import MEGABYTE

# These change what the table's columns are.
_RESHAPING = ("sheet", "encoding", "separator", "header", "layout")
_OF_THE_SHAPE = ("_column", "_columns", "_rows", "attributes")

# At the worst, for a packed file.
_MEMORY_A_BYTE, _SECONDS_A_BYTE = 20, 5e-8


_BYTES_A_ROW = 100
_FIRST_BYTES = 1_000


def limits() -> Limits:
    return replace(limits_for(st.get_option("server.maxUploadSize")), distrust=True)


def limits_for(file_megabytes: int) -> Limits:
    """The reader's limits on this server, in the proportions of its own."""
    most = Settings.from_environment().max_ratings
    file_bytes = file_megabytes * MEGABYTE
    unpacked = min(_BYTES_A_ROW * most, LIMITS.unpacked_bytes)
    cells = LIMITS.cells * most // LIMITS.ratings
    return Limits(file_bytes, max(unpacked, file_bytes), most, cells=cells)


@dataclass(frozen=True)
class File:
    id: str
    name: str
    data: bytes = field(compare=False, repr=False)

    def opened(self) -> io.BytesIO:
        file = io.BytesIO(self.data)
        file.name = self.name
        return file

    def reading(self, *more: "File") -> AbstractContextManager[None]:
        """Waits for room to read it in. The limits refuse what is too large, not this guess."""
        size = sum(len(file.data) for file in (self, *more))
        packed = any(b"\0" in file.data[:_FIRST_BYTES] for file in (self, *more))
        memory = max(_MEMORY_A_BYTE * size, packed * limits().for_file(size).parser_bytes)
        cost = Estimate(min(memory, 0.8 * STORE.room), _SECONDS_A_BYTE * size)
        return admitted(cost, "Reading the file")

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
    more: tuple[File, ...] = ()
    """Further files that are read as one with the first."""

    @property
    def name(self) -> str:
        return self.file.name + (f" and {len(self.more)} more" if self.more else "")

    @property
    def key(self) -> Hashable:
        titles = None if self.titles is None else self.titles.id
        return "upload", self.file.id, titles, tuple(sorted(self.options.items()))

    def with_option(self, name: str, value: str | None) -> "Request":
        options = {
            each: text
            for each, text in (self.options | {name: value}).items()
            if text and not (name in _RESHAPING and each.endswith(_OF_THE_SHAPE))
        }
        return replace(self, options=options)

    def with_titles(self, titles: File | None) -> "Request":
        return replace(
            self.with_option("title_column", None).with_option("attributes", None), titles=titles
        )

    def read(self) -> Outcome:
        report, titles = Report(), None if self.titles is None else self.titles.opened()
        files = [file.opened() for file in (self.file, *self.more)]
        try:
            with self.file.reading(*self.more, *filter(None, [self.titles])):
                ratings = load_into(report, files, titles, limits(), self.options)
        except InputError as error:
            # A new error, since the traceback would keep the whole table alive.
            return Outcome(report, error=type(error)(*error.args))
        return Outcome(report, ratings)


@dataclass
class Uploads:
    pending: Request | None = None
    """What the visitor has asked for, for as long as it gives no ratings."""
    taken: int = 0
    """Counts the uploads, so that each gets an empty uploader."""
    _shown: Callable[[], Request | None] = field(default=lambda: None)
    """What the controls stand for. Only the upload store may keep a file that has been read."""

    def show(self, request: Request) -> None:
        self._shown = weakref.ref(request)

    def choose(self, name: str, value: str | None) -> None:
        if request := self.pending or self._shown():
            self.pending = request.with_option(name, value)

    def choose_titles(self, titles: File | None) -> None:
        if request := self.pending or self._shown():
            self.pending = request.with_titles(titles)

    def discard(self) -> None:
        self.pending = None
