"""The address carries the view, so that a reload or a copied link shows the same."""

import re
from collections.abc import Callable, Collection
from typing import Annotated, Any, NamedTuple

import streamlit as st
from pydantic import Field, TypeAdapter, ValidationError

from dashboard.state.view import View
from recengine.errors import InputError, OptionError
from recengine.evaluation.experiment import Entry
from recengine.evaluation.protocols import PROTOCOLS
from recengine.evaluation.ranking import LONGEST_LIST
from recengine.evaluation.splits import KINDS, Split
from recengine.methods.registry import method
from recengine.neighbours.measures import MEASURES
from recengine.runtime.parameters import spelled, unknown_name

Address = dict[str, list[str]]

OWN_LIST = "Rate it yourself"
LISTS = ("For a user", "More like this", OWN_LIST, "For everyone")
TABS = (
    "Results",
    "Where they differ",
    "Neighbours",
    "Misses",
    "Tune",
    "Leaderboard",
    "Take it away",
)
SIMILARITY_TABS = ("Neighbours", "Map of the items")
LONGEST_SHOWN_LIST, MOST_LISTERS, MOST_DAMPING = 50, 3, 100
LONGEST_FILTER = 2_000
OWN_TEST = "own"
_MOST_VALUES = 60
_METHOD_NAMES = ("method", "methods", "map")
# Older links have this parameter, which never moved the global mean.
_RETIRED = re.compile(r"(?<=^global-mean):.*")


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
    named = {label: state.variants.name(label) for label in _methods_in(address)}
    if names := [f"{name}~{label}" for label, name in named.items() if name != label]:
        address["named"] = names
    return address


def _methods_in(address: Address) -> list[str]:
    return [label for name in _METHOD_NAMES for label in address.get(name, []) if label]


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
        _reset(state, parts.values())
    errors = []
    for name in sorted(asked, key=lambda name: name != "named"):
        try:
            _take(state, name, asked[name], parts)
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


def _reset(state: View, parts: Collection[_Part]) -> None:
    state.chosen.clear()
    state.choices.pop("partner-of", None)
    for part in parts:
        state.choices.pop(part.choice, None)


def _take(state: View, name: str, texts: list[str], parts: dict[str, _Part]) -> None:
    part = parts.get(name)
    if len(texts) > (most := (part.most if part else None) or _MOST_VALUES):
        raise OptionError(f'A link may have "{name}" at most {most} times.')
    if name in ("user", "item"):
        state.aim_at(**{name: texts[-1]})
    elif name == "parameters":
        # They apply to whichever methods the page shows, and only its pickers know the usual ones.
        labels = {label.partition(":")[0]: label for label in map(_method, texts)}
        for each in filter(None, map(parts.get, _METHOD_NAMES)):
            state.choices[settings_for(each.choice)] = labels
    elif name == "find" and "map" in parts:
        state.choices |= {"side": "item", "similarity-tab": SIMILARITY_TABS[1]}
        ratings = state.ratings
        for code in ratings.item_ids.search(texts[-1], ratings.counts("item"))[:1]:
            state.chosen["item"] = ratings.item_ids.id(code)
    elif name == "named":
        for short, _, label in (text.rpartition("~") for text in texts):
            state.variants.keep(_entry(label), short)
    elif part is not None:
        try:
            values = [*dict.fromkeys(part.read(text) for text in texts if text)]
        except ValidationError as error:
            raise OptionError(f'For "{name}" in the link: {error.errors()[0]["msg"]}.') from None
        if part.most or values:
            state.choices[part.choice] = values if part.most else values[-1]


def _parts(state: View, page: str) -> dict[str, _Part]:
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
                "map": _Part("mapped", _method),
                "tab": _Part("similarity-tab", _among("tab", SIMILARITY_TABS)),
            }
        case "predict":
            return {
                "method": _Part("explained", _method),
                "methods": _Part("side-by-side", _method, _MOST_VALUES),
                "clip": _Part("clip", TypeAdapter(bool).validate_python),
            }
        case "recommend":
            slot = state.filter_choice
            return {
                "lists": _Part("lists-for", _among("kind of list", LISTS)),
                "method": _Part("lister", _method),
                "methods": _Part("listers", _method, MOST_LISTERS),
                "n": _Part("list-length", _within(int, 1, LONGEST_SHOWN_LIST)),
                "min_ratings": _Part(slot("min_ratings"), _within(int, 1, 10**9)),
                "genres": _Part(slot("genres"), str, _MOST_VALUES),
                "repeats": _Part(slot("repeats"), TypeAdapter(bool).validate_python),
                **{name: _Part(slot(name), _short) for name in ("where", "among", "exclude")},
            }
        case "evaluate":
            return _evaluation(state)
    return {}


def _evaluation(state: View) -> dict[str, _Part]:
    declared, scale = Split.declared(), state.ratings.scale
    sizes = {
        name: _Part(f"split-{name}", _within(size.kind, *size.usual))
        for name, size in declared.items()
        if size.usual
    }
    return sizes | {
        "methods": _Part(state.compared, _entry, _MOST_VALUES),
        "split": _Part("split", _among("split", [*KINDS, OWN_TEST, *PROTOCOLS])),
        "cutoff": _Part(state.cutoff, str),
        "seed": _Part("seed", _within(int, declared["seed"].low, declared["seed"].high)),
        "ranking": _Part("ranking", TypeAdapter(bool).validate_python),
        "repeats": _Part("count-repeats", TypeAdapter(bool).validate_python),
        "n": _Part("judged-length", _within(int, 1, LONGEST_LIST)),
        "liked": _Part(f"liked-{state.ratings.digest}", _within(float, *scale)),
        "tab": _Part("evaluate-tab", _among("tab", TABS)),
    }


def settings_for(choice: str) -> str:
    """Where a link leaves the labels that stand in for bare names in this choice of methods."""
    return f"{choice}-settings"


def _method(label: str) -> str:
    return method(_RETIRED.sub("", label)).label


def _entry(label: str) -> str:
    return Entry.of(_RETIRED.sub("", label)).label


def _short(text: str) -> str:
    if len(text) > LONGEST_FILTER:
        raise OptionError(f"A filter in a link may have at most {LONGEST_FILTER:,} characters.")
    return text


def _among(what: str, known: Collection[str]) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text not in known:
            raise unknown_name(what, text, known)
        return text

    return read


def _within(kind: type, low: float | None, high: float | None) -> Callable[[str], Any]:
    bounded: Any = Annotated[kind, Field(ge=low, le=high)]
    return lambda text: TypeAdapter(bounded).validate_python(text)
