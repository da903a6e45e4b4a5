"""What to compare, and how."""

from typing import Any

import streamlit as st

from dashboard import work
from dashboard.controls import parameter_controls
from dashboard.store import STORE
from dashboard.text import literal
from dashboard.view import Dataset, View
from recengine.evaluation.experiment import Entry, entries_for
from recengine.evaluation.ranking import DEFAULT_LENGTH, LONGEST_LIST, usually_liked
from recengine.evaluation.reproducing import load_alike
from recengine.evaluation.splits import FEWEST_TO_SPLIT, KINDS, Split
from recengine.methods.registry import DEFAULT_METHOD, METHODS
from recengine.ratings import Ratings

_OWN_TEST = "own"
_SIZE_LABELS = {"test_share": "Share held out", "folds": "Folds", "per_user": "Ratings a user"}


def methods(state: View) -> list[Entry]:
    """Every method at its defaults, then the visitor's variants, to switch on and off."""
    offered = [*METHODS, *_variants(state)]
    name = _selection_name(state)
    state.choices[name] = [label for label in _selected(state) if label in offered]
    chosen = st.pills(
        "Methods",
        offered,
        format_func=literal,
        selection_mode="multi",
        wrap=True,
        help="  \n".join(f"**{name}**: {literal(each.summary)}" for name, each in METHODS.items()),
        **state.bind(name, []),
    )
    return [Entry.of(label) for label in offered if label in chosen]


def add(state: View, label: str) -> None:
    if label not in [*METHODS, *_variants(state)]:
        _variants(state).append(label)
    state.choices[_selection_name(state)] = list({*_selected(state), label})


def variant(state: View) -> None:
    names = [name for name, method in METHODS.items() if method.Parameters.declared()]
    with st.popover("Set parameters", icon=":material/add:"):
        name = st.selectbox("Method", names, **state.bind("variant", DEFAULT_METHOD))
        above = st.container()
        parameter_controls(state, name, "evaluate", METHODS[name].Parameters.declared().values())
        # The label is read at the click, by when a control may have changed.
        above.button(
            "Add to the comparison",
            type="primary",
            on_click=lambda: add(state, state.label(name, "evaluate")),
        )


def split(state: View) -> dict[str, Any]:
    """The split's options for `Experiment`. `test` is None while a file is still to come."""
    ratings = state.ratings
    titles: dict[str, str] = {
        name: kind.title
        for name, kind in KINDS.items()
        if ratings.timestamps is not None or not kind.needs_time
    }
    titles[_OWN_TEST] = "A test file of your own"
    if len(ratings) < FEWEST_TO_SPLIT:
        titles["random"] = "Each rating in turn"
    if state.choices.get("split") not in titles:
        state.choices.pop("split", None)
    kind: Any = st.selectbox(
        "Hold out",
        titles,
        format_func=titles.__getitem__,
        width=270,
        **state.bind("split", "random"),
    )
    if kind == _OWN_TEST:
        return {"test": None}
    if kind == "random" and len(ratings) < FEWEST_TO_SPLIT:
        return {}
    size = Split.declared()[KINDS[kind].size]
    low, high = map(size.kind, size.usual or ())
    value = st.slider(
        _SIZE_LABELS[size.name],
        low,
        high,
        step=0.05 if size.kind is float else 1,
        format="percent" if size.kind is float else None,
        help=size.help,
        width=170,
        **state.bind(f"split-{size.name}", size.default),
    )
    return {"split": kind, size.name: round(value, 2)}


def ranking(state: View, needed: bool) -> bool:
    label = "Judge top-n lists"
    if needed:
        why = "RMSE cannot judge counts, or a method that only ranks."
        return st.toggle(label, True, disabled=True, help=why)
    how = "Ranks every unseen item for every user, which takes longer."
    return st.toggle(label, help=how, **state.bind("ranking", False))


def fine_points(state: View, ranked: bool) -> dict[str, Any]:
    """The seed and, where lists are judged, what makes a good one."""
    ratings, seed = state.ratings, Split.declared()["seed"]
    options: dict[str, Any] = {}
    with st.popover("More", icon=":material/tune:", key="more-evaluate"):
        options["seed"] = st.number_input(
            "Seed", seed.low, seed.high, help=seed.help, **state.bind("seed", seed.default)
        )
        if ranked:
            options["n"] = st.number_input(
                "Length of a list", 1, LONGEST_LIST, **state.bind("list-length", DEFAULT_LENGTH)
            )
            usual = usually_liked(ratings)
            liked = st.number_input(
                "Liked from",
                float(ratings.scale.low),
                float(ratings.scale.high),
                step=0.5,
                format="%g",
                help="A held-out rating of at least this makes its item a hit.",
                **state.bind(f"liked-{ratings.scale}-{ratings.implicit}", usual),
            )
            options["liked"] = None if liked == usual else liked
    return options


def test_file(state: View) -> Ratings | None:
    """It is kept for the data in use, because an uploader empties when the page changes."""
    ratings = state.ratings
    file = st.file_uploader("Test ratings, in the same form as the data in use", key="test-file")
    digest, file_id, kept = state.choices.get("test-ratings", (None, None, None))
    if file is not None and (digest, file_id) != (ratings.digest, file.file_id):
        key = "test upload", ratings.digest, file.file_id
        kept = Dataset(file.name, work.keyed(key, lambda: load_alike(file, ratings), "Reading"))
        STORE.hold(kept)
        state.choices["test-ratings"] = ratings.digest, file.file_id, kept
    elif digest != ratings.digest:
        return None
    if file is None:
        st.caption(f"Testing on {literal(kept.name)}.")
    for warning in kept.ratings.report.warnings():
        st.warning(literal(f"In the test file: {warning}"), icon=":material/warning:")
    return kept.ratings


def _variants(state: View) -> list[str]:
    """Kept by data set, so that new data does not set off an old tuning."""
    return state.choices.setdefault(f"variants-{state.ratings.digest}", [])


def _selection_name(state: View) -> str:
    return "compared-on-counts" if state.ratings.implicit else "compared"


def _selected(state: View) -> list[str]:
    usual = [entry.label for entry in entries_for(state.ratings)]
    return state.choices.get(_selection_name(state), usual)
