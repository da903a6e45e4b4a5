"""Ratings with a name, and those that every visitor is offered."""

import logging
import secrets
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import streamlit as st

from dashboard.server.store import STORE
from dashboard.server.uploads import Request
from recengine.dataset.ratings import Ratings
from recengine.dataset.samples import SAMPLES
from recengine.errors import DataError, InputError
from recengine.reading.loader import load, sample
from recengine.runtime.app_settings import Settings

_OPERATORS = "hosted"
_log = logging.getLogger("dashboard")


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    ratings: Ratings
    about: str = ""
    request: Request | None = None
    """For an upload, the files and the choices that it was read from."""
    cells: pd.DataFrame | None = None
    """For a typed table, all that was typed, where it was typed."""
    origin: str = field(default_factory=secrets.token_hex)
    """Shared by the readings of one upload, and by the edits of one typed table."""

    @property
    def typed(self) -> bool:
        return self.cells is not None

    def __getstate__(self) -> object:
        """The store measures by pickling. It counts the files by themselves."""
        return self.ratings, self.ratings.by_item, self.cells


def offered() -> dict[str, str]:
    """The titles by source. The app opens with the first."""
    settings = Settings.from_environment()
    own = {_OPERATORS: settings.title or Path(settings.data).name} if settings.data else {}
    return own | {source: each.title for source, each in SAMPLES.items()}


@st.cache_resource(show_spinner=False)
def public(source: str) -> Dataset:
    if source == _OPERATORS:
        dataset = Dataset(offered()[source], _operators_ratings())
    else:
        dataset = Dataset(SAMPLES[source].title, sample(source), SAMPLES[source].about)
    STORE.hold(dataset, anyway=True)
    return dataset


def _operators_ratings() -> Ratings:
    settings = Settings.from_environment()
    try:
        ratings = load(settings.data, items=settings.items or None)
    except InputError as error:
        _log.error("RECENGINE_DATA cannot be used. %s", error)
        raise DataError("This app's own data cannot be read. The server's log says why.") from None
    for warning in ratings.report.warnings() if ratings.report else []:
        _log.warning("RECENGINE_DATA: %s", warning)
    return ratings
