"""The address carries the view, so that a reload or a copied link shows the same."""

from collections.abc import Callable, Collection
from typing import Annotated, Any, NamedTuple

import streamlit as st
from pydantic import Field, TypeAdapter, ValidationError

from dashboard.state.view import View
from recengine.errors import InputError, OptionError
from recengine.evaluation.experiment import Entry
from recengine.evaluation.ranking import LONGEST_LIST
from recengine.evaluation.splits import KINDS, Split
from recengine.methods.registry import METHODS
from recengine.neighbours.measures import MEASURES
from recengine.runtime.parameters import spelled, unknown_name

Address = dict[str, list[str]]

LISTS = ("For a user", "More like this", "Rate it yourself", "For everyone")
TABS = ("Results", "Where they differ", "Neighbours", "Misses", "Tune", "Take it away")
LONGEST_SHOWN_LIST, MOST_LISTERS, MOST_DAMPING = 50, 3, 100
OWN_TEST = "own"
_MOST_VALUES = 60


class _Part(NamedTuple):
    """One name in the address."""

    choice: str
    """Its name in `View.choices`."""
    read: Callable[[str], Any]
    most: int | None = None
    """If it is a list."""


def address_of(state: View, page: str) -> Address:
    """Only what the visitor has chosen; the rest is the same for everyone."""
    address = {"data": [state.data_in_link]}
    if not state.has_data:
        return address
    address |= {side: [name] for side, name in state.chosen.items()}
    for name, part in _parts(state, page).items():
        if (value := state.choices.get(part.choice)) is not None:
            address[name] = [*map(spelled, value if part.most else [value])] or [""]
    labels = (state.label(name, page) for name in METHODS)
    if page != "evaluate" and (changed := [label for label in labels if label not in METHODS]):
        address["parameters"] = changed
    return address


def follow(state: View, page: str) -> None:
    """Open what the address asks for, as in /predict?data=textbook&user=User3&item=ItemC."""
    asked = _in_browser()
    last_page, written = state.address
    # After a quick second click, the browser may still have the address from before the first.
    clicked = page == last_page and address_of(state, page) != written
    if not asked or asked == written or clicked:
        return
    if "data" in asked:
        state.open(asked["data"][-1])
    parts = _parts(state, page)
    if "data" in asked:
        _reset(state, page, parts.values())
    errors = []
    for name in sorted(asked, key=lambda name: name != "parameters"):
        try:
            _take(state, page, name, asked[name], parts.get(name))
        except InputError as error:
            errors.append(str(error))
    if errors:
        raise OptionError(" ".join(errors))


def write(state: View, page: str) -> None:
    address = address_of(state, page)
    if address != _in_browser():
        st.query_params.from_dict(address)
    state.address = page, address


def _in_browser() -> Address:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def _reset(state: View, page: str, parts: Collection[_Part]) -> None:
    state.chosen.clear()
    state.choices.pop("partner-of", None)
    for part in parts:
        state.choices.pop(part.choice, None)
    for name in METHODS:
        state.reset_parameters(name, page)


def _take(state: View, page: str, name: str, texts: list[str], part: _Part | None) -> None:
    if len(texts) > (most := (part.most if part else None) or _MOST_VALUES):
        raise OptionError(f'A link may have "{name}" at most {most} times.')
    if name in ("user", "item"):
        state.aim_at(**{name: texts[-1]})
    elif name == "parameters":
        for label in texts:
            state.choose_method(label, page)
    elif part is not None:
        try:
            values = [*dict.fromkeys(part.read(text) for text in texts if text)]
        except ValidationError as error:
            raise OptionError(f'For "{name}" in the link: {error.errors()[0]["msg"]}.') from None
        if part.most or values:
            state.choices[part.choice] = values if part.most else values[-1]


def _parts(state: View, page: str) -> dict[str, _Part]:
    def method(label: str) -> str:
        return state.choose_method(label, page)

    match page:
        case "baselines":
            return {
                "show": _Part("end", _among("end of the list", ("Best", "Worst"))),
                "damping": _Part("item-damping", _within(int, 0, MOST_DAMPING)),
            }
        case "similarity":
            return {
                "compare": _Part("side", _among("side", ("user", "item"))),
                "measure": _Part("measure", _among("measure", MEASURES)),
                "with": _Part("partner", str),
                "map": _Part("mapped", _among("method", METHODS)),
                "find": _Part("map-search", str),
            }
        case "predict":
            return {
                "method": _Part("explained", method),
                "methods": _Part("side-by-side", method, _MOST_VALUES),
                "clip": _Part("clip", TypeAdapter(bool).validate_python),
            }
        case "recommend":
            return {
                "lists": _Part("lists-for", _among("kind of list", LISTS)),
                "method": _Part("lister", method),
                "methods": _Part("listers", method, MOST_LISTERS),
                "n": _Part("list-length", _within(int, 1, LONGEST_SHOWN_LIST)),
                "min_ratings": _Part(f"least-ratings-{state.source}", _within(int, 1, 10**9)),
                "genres": _Part("genres", str, _MOST_VALUES),
            }
        case "evaluate":
            return _evaluation(state)
    return {}


def _evaluation(state: View) -> dict[str, _Part]:
    def entry(text: str) -> str:
        return state.offer_variant(Entry.of(text).label)

    declared, scale = Split.declared(), state.ratings.scale
    sizes = {
        name: _Part(f"split-{name}", _within(size.kind, *size.usual))
        for name, size in declared.items()
        if size.usual
    }
    return sizes | {
        "methods": _Part(state.compared, entry, _MOST_VALUES),
        "split": _Part("split", _among("split", [*KINDS, OWN_TEST])),
        "cutoff": _Part(state.cutoff, str),
        "seed": _Part("seed", _within(int, declared["seed"].low, declared["seed"].high)),
        "ranking": _Part("ranking", TypeAdapter(bool).validate_python),
        "n": _Part("judged-length", _within(int, 1, LONGEST_LIST)),
        "liked": _Part(f"liked-{state.ratings.digest}", _within(float, *scale)),
        "tab": _Part("evaluate-tab", _among("tab", TABS)),
    }


def _among(what: str, known: Collection[str]) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text not in known:
            raise unknown_name(what, text, known)
        return text

    return read


def _within(kind: type, low: float | None, high: float | None) -> Callable[[str], Any]:
    bounded: Any = Annotated[kind, Field(ge=low, le=high)]
    return lambda text: TypeAdapter(bounded).validate_python(text)
