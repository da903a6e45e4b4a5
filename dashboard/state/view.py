"""The one view state: what a visitor is looking at, whichever page they are on."""

import secrets
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from dashboard.server import datasets
from dashboard.server.datasets import Dataset
from dashboard.server.upload_store import UPLOADS
from dashboard.server.uploads import Uploads
from recengine.dataset.ids import Side
from recengine.dataset.ratings import Ratings
from recengine.dataset.summaries import suggested_pair
from recengine.methods.registry import METHODS, method

UPLOADED, TYPED = "uploaded", "typed"


class Expired(Exception):
    """The data in use is no longer on the server. No other may be shown in its place."""


def _opening_source() -> str:
    return next(iter(datasets.offered()))


@dataclass
class View:
    source: str = field(default_factory=_opening_source)
    """The data in use: a key of `datasets.offered()` or of `tokens`."""
    tokens: dict[str, str] = field(default_factory=dict)
    """Of the visitor's upload and typed table. Both stay while they look at a sample."""
    uploads: Uploads = field(default_factory=Uploads)
    chosen: dict[Side, str] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)
    """The values of the controls, by the name that `bind` was given."""
    address: tuple[str, dict[str, list[str]]] = ("", {})
    """The page and the parameters that the browser was last given."""
    cancelled: set[str] = field(default_factory=set)
    visitor: str = field(default_factory=secrets.token_hex)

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

    @property
    def variants(self) -> list[str]:
        """Methods with parameters, to evaluate. By data set, so new data sets off no old tuning."""
        return self.choices.setdefault(f"variants-{self.ratings.digest}", [])

    def offer_variant(self, label: str) -> str:
        """Returns the label, which the Evaluate page now has among its methods."""
        if label not in [*METHODS, *self.variants]:
            self.variants.append(label)
        return label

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
            if self.tokens.get(data) != token:
                self.choices.pop("typed-cells", None)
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
        self.choices.pop("typed-cells", None)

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

    def label(self, name: str, slot: str) -> str:
        """A method with the parameters that the visitor has set for it in one `slot` of a page."""
        changed = {
            parameter.name: value
            for parameter in METHODS[name].Parameters.declared().values()
            if (value := self.choices.get(parameter_key(slot, name, parameter.name))) is not None
            and value != parameter.default
        }
        return method(name, **changed).label if changed else name

    def choose_method(self, label: str, slot: str) -> str:
        """The reverse of `label`: set the parameters that it gives, and return its name."""
        model = method(label)
        for parameter in model.parameters.model_fields_set:
            key = parameter_key(slot, model.name, parameter)
            self.choices[key] = getattr(model.parameters, parameter)
        return model.name

    def reset_parameters(self, name: str, slot: str) -> None:
        for parameter in METHODS[name].Parameters.model_fields:
            self.choices.pop(parameter_key(slot, name, parameter), None)

    def aim_at(
        self, user: str | None = None, item: str | None = None, label: str | None = None
    ) -> None:
        """Make this the prediction, or ranking score, that the Predict page explains."""
        ratings = self.ratings
        for ids, name in ((ratings.user_ids, user), (ratings.item_ids, item)):
            if name is not None:
                self.chosen[ids.side] = ids.id(ids.code(name))
        if label is not None:
            self.reset_parameters(method(label).name, "predict")
            self.choices["explained"] = self.choose_method(label, "predict")


def parameter_key(slot: str, method_name: str, parameter: str) -> str:
    return f"{slot}-{method_name}-{parameter}"


def current() -> View:
    if "view" not in st.session_state:
        st.session_state["view"] = View()
    return st.session_state["view"]
