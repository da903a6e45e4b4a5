"""The one view state: what a visitor is looking at, whichever page they are on."""

import secrets
from collections.abc import Container, Hashable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from dashboard.server import datasets
from dashboard.server.datasets import Dataset
from dashboard.server.upload_store import UPLOADS, Belonging
from dashboard.server.uploads import Uploads
from dashboard.state.variants import Variants
from recengine.dataset.ids import Side
from recengine.dataset.ratings import Ratings
from recengine.dataset.summaries import suggested_pair

UPLOADED, TYPED = "uploaded", "typed"
METHOD_CHOICES = (
    *("mapped", "explained", "side-by-side", "lister", "listers"),
    *("compared", "compared-on-counts"),
)
"""The choices that hold a method's label, or a list of them."""


class Expired(Exception):
    """The data in use is no longer on the server. No other may be shown in its place."""


def _opening_source() -> str:
    return next(iter(datasets.offered()))


@dataclass
class View:
    source: str = field(default_factory=_opening_source)
    """The data in use: a key of `datasets.offered()` or of `tokens`."""
    tokens: dict[str, str] = field(default_factory=dict)
    """Of the last upload and typed table that this tab has opened, whoever brought them."""
    uploads: Uploads = field(default_factory=Uploads)
    chosen: dict[Side, str] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)
    """The values of the controls, by the name that `bind` was given."""
    address: tuple[str, dict[str, list[str]]] = ("", {})
    """The page and the parameters that the browser was last given."""
    cancelled: set[str] = field(default_factory=set)
    visitor: str = field(default_factory=secrets.token_hex)
    """The browser's secret, by which the server knows what it has brought."""
    tab: str = field(default_factory=secrets.token_hex)

    @property
    def own(self) -> dict[str, Dataset]:
        kept = {source: UPLOADS.get(token) for source, token in self.tokens.items()}
        return {source: dataset for source, dataset in kept.items() if dataset is not None}

    @property
    def has_data(self) -> bool:
        return self.source not in self.tokens or self.source in self.own

    @property
    def dataset(self) -> Dataset:
        if self.source not in self.tokens:
            return datasets.public(self.source)
        if (dataset := self.own.get(self.source)) is None:
            raise Expired
        return dataset

    @property
    def ratings(self) -> Ratings:
        return self.dataset.ratings

    @property
    def data_in_link(self) -> str:
        return self.tokens.get(self.source, self.source)

    @property
    def compared(self) -> str:
        """The choice that lists the methods to evaluate. Counts have methods of their own."""
        return "compared-on-counts" if self.ratings.implicit else "compared"

    @property
    def cutoff(self) -> str:
        """The choice that holds the date to split at, which suits only the data it was set for."""
        return f"cutoff-{self.ratings.digest}"

    def filter_choice(self, name: str) -> str:
        """The choice that holds a filter of the lists, which suits only its own data."""
        return f"{name}-{self.dataset.origin}"

    @property
    def variants(self) -> Variants:
        return Variants(self.belonging("variants").things)

    def belonging(self, *name: Hashable) -> Belonging:
        return UPLOADS.belonging(self.visitor, name)

    def for_this_data(self, name: str) -> Belonging:
        """It outlasts an edit of a typed table, or another reading of the same file."""
        return self.belonging(name, self.dataset.origin)

    def recognise(self, visitor: str) -> None:
        """The methods of a link join the browser's own, whose names may be the same."""
        if visitor == self.visitor:
            return
        linked = dict(self.variants.by_label)
        self.variants.by_label.clear()
        UPLOADS.hand_over(self.visitor, visitor)
        self.visitor = visitor
        for label, variant in linked.items():
            self.variants.keep(label, variant.name)

    def time_pending_upload(self) -> None:
        """A file that gave no ratings has no token, but has to go when its time is over."""
        if (request := self.uploads.pending) is not None:
            waiting = self.belonging("pending", self.tab)
            waiting.when_gone = self.uploads.discard
            waiting.mentions.add(request.key)

    def use(self, source: str, dataset: Dataset | None = None) -> None:
        """Switch to a sample or to the visitor's own data, which `dataset` replaces if given."""
        if dataset is not None:
            self.tokens[source] = UPLOADS.put(dataset, self.visitor, self.tokens.get(source))
        if source != self.source:
            self.chosen.clear()
        self.source = source

    def open(self, data: str) -> None:
        """The reverse of `data_in_link`."""
        if data not in datasets.offered():
            dataset = UPLOADS.get(token := data)
            known = {token: source for source, token in self.tokens.items()}
            data = known.get(token, TYPED if dataset and dataset.typed else UPLOADED)
            self.tokens[data] = token
        self.use(data)

    def drop_expired(self) -> None:
        """All but the data in use, whose loss has to be told."""
        self.tokens = {
            source: token
            for source, token in self.tokens.items()
            if source == self.source or UPLOADS.get(token, using=False)
        }

    def leave_expired(self) -> None:
        self.use(_opening_source())
        self.drop_expired()

    def id(self, side: Side) -> str:
        """The chosen user or item; until one is chosen, a pair that is worth a look."""
        ratings = self.ratings
        if side not in self.chosen or self.chosen[side] not in ratings.ids(side):
            user, item = suggested_pair(ratings)
            self.chosen[side] = user if side == "user" else item
        return self.chosen[side]

    def bind(
        self, name: str, default: Any, offered: Container[Any] | None = None
    ) -> dict[str, Any]:
        """Arguments that tie a widget to `choices[name]`, as in `st.toggle(..., **bind(...))`.

        Until the visitor changes it, the widget follows `default`. It does so too while nothing
        that they chose is among the `offered` options.
        """

        def keep() -> None:
            self.choices[name] = st.session_state[name]

        value = self.choices.get(name, default)
        if offered is not None and isinstance(value, list):
            value = [each for each in value if each in offered] or (default if value else [])
        elif offered is not None and value not in offered:
            value = default
        st.session_state[name] = value
        return {"key": name, "on_change": keep}

    def swap_method(self, old: str, new: str | None) -> None:
        """On every page that has chosen `old`. With no `new`, they go back to what is left."""
        for name in METHOD_CHOICES:
            chosen = self.choices.get(name)
            if isinstance(chosen, list):
                swapped = (new if label == old else label for label in chosen)
                self.choices[name] = [*dict.fromkeys(filter(None, swapped))]
            elif chosen == old:
                del self.choices[name]
                self.choices |= {name: new} if new else {}

    def aim_at(
        self, user: str | None = None, item: str | None = None, label: str | None = None
    ) -> None:
        """Make this the prediction, or ranking score, that the Predict page explains."""
        ratings = self.ratings
        for ids, name in ((ratings.user_ids, user), (ratings.item_ids, item)):
            if name is not None:
                self.chosen[ids.side] = ids.id(ids.code(name))
        if label is not None:
            self.choices["explained"] = label


def current() -> View:
    if "view" not in st.session_state:
        st.session_state["view"] = View()
    return st.session_state["view"]
