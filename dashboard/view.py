"""The one view state: what a visitor is looking at, whichever page they are on."""

import secrets
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from dashboard.store import STORE
from recengine.ids import Side
from recengine.methods.registry import METHODS, method
from recengine.overview import suggested_pair
from recengine.ratings import Ratings
from recengine.samples import SAMPLES, sample

UPLOADED, TYPED = "uploaded", "typed"


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    ratings: Ratings
    about: str = ""


@dataclass
class View:
    source: str = "movielens"
    """The data in use: a key of `SAMPLES` or of `own`."""
    own: dict[str, Dataset] = field(default_factory=dict)
    """The visitor's upload and typed table. Both stay while they look at a sample."""
    chosen: dict[Side, str] = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)
    """The values of the controls, by the name that `bind` was given."""
    cancelled: set[str] = field(default_factory=set)
    visitor: str = field(default_factory=secrets.token_hex)

    @property
    def dataset(self) -> Dataset:
        if self.source in self.own:
            return self.own[self.source]
        name, about = SAMPLES[self.source].title, SAMPLES[self.source].about
        ratings = STORE.remember(("sample", self.source), lambda: sample(self.source))
        return Dataset(name, ratings, about)

    @property
    def ratings(self) -> Ratings:
        return self.dataset.ratings

    def use(self, source: str, dataset: Dataset | None = None) -> None:
        """Switch to a sample or to the visitor's own data, which `dataset` replaces if given."""
        if dataset is not None:
            STORE.hold(dataset)
            self.own[source] = dataset
        if source != self.source:
            self.chosen.clear()
        self.source = source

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
        return method(name, **changed).label

    def choose_method(self, label: str, slot: str) -> str:
        """The reverse of `label`: set the slot's parameters, and return the method's name."""
        model = method(label)
        for parameter, value in model.parameters:
            self.choices[parameter_key(slot, model.name, parameter)] = value
        return model.name

    def aim_at(self, user: str | None, item: str | None, label: str | None = None) -> None:
        """Make this the prediction, or ranking score, that the Predict page explains."""
        ratings = self.ratings
        for ids, name in ((ratings.users, user), (ratings.items, item)):
            if name is not None:
                self.chosen[ids.side] = ids.id(ids.code(name))
        if label is not None:
            self.choices["explained"] = self.choose_method(label, "predict")


def parameter_key(slot: str, method_name: str, parameter: str) -> str:
    return f"{slot}-{method_name}-{parameter}"


def current() -> View:
    if "view" not in st.session_state:
        st.session_state["view"] = View()
    return st.session_state["view"]
