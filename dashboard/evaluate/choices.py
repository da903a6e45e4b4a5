"""What to compare, and how."""

from typing import Any

import streamlit as st

from dashboard.components import work
from dashboard.components.methods import pick_methods
from dashboard.components.parameters import parameter_controls
from dashboard.components.text import literal
from dashboard.components.uploaders import uploader
from dashboard.server.store import STORE
from dashboard.server.uploads import File, limits
from dashboard.state.links import OWN_TEST
from dashboard.state.view import View
from recengine.dataset.ratings import Ratings
from recengine.evaluation.experiment import Entry, entries_for
from recengine.evaluation.ranking import DEFAULT_LENGTH, LONGEST_LIST, usually_liked
from recengine.evaluation.reproducing import load_alike
from recengine.evaluation.splits import FEWEST_TO_SPLIT, KINDS, Split
from recengine.methods.registry import DEFAULT_METHOD, METHODS
from recengine.runtime.estimates import Estimate

_SLOW_SECONDS = 25
_SIZE_LABELS = {"test_share": "Share held out", "folds": "Folds", "per_user": "Ratings a user"}


def methods(state: View) -> list[Entry]:
    costs = "; ".join(f"**{name}** {cost}" for name, cost in _slow(state.ratings).items())
    remark = f"Slow on this data, so they run only if you choose them: {costs}." * bool(costs)
    labels = pick_methods(state, "Methods", state.compared, _usual(state), METHODS, remark=remark)
    for variant in filter(None, map(state.variants.keep, labels)):
        variant.draft = False  # no slider on another page may take it out of the comparison
    return [Entry.of(label) for label in labels]


def add(state: View, label: str) -> None:
    if state.has_data:
        chosen = state.choices.get(state.compared, _usual(state))
        state.choices[state.compared] = list(dict.fromkeys([*chosen, label]))


def variant(state: View) -> None:
    names = [name for name, method in METHODS.items() if method.Parameters.declared()]
    with st.popover("Set parameters", icon=":material/add:", key="new-variant"):
        name = st.selectbox("Method", names, **state.bind("variant", DEFAULT_METHOD))
        above, slot = st.container(), f"variant-of-{name}"
        label = state.choices.get(slot, name)
        parameter_controls(label, "variant", lambda new: state.choices.update({slot: new}))
        # The label is read at the click, by when a control may have changed.
        above.button(
            "Add to the comparison",
            type="primary",
            on_click=lambda: add(state, state.choices.get(slot, name)),
        )


def split(state: View) -> dict[str, Any]:
    """The split's options for `Experiment`. `test` is None while a file is still to come."""
    ratings = state.ratings
    titles: dict[str, str] = {
        name: kind.title
        for name, kind in KINDS.items()
        if ratings.timestamps is not None or not kind.needs_time
    }
    titles[OWN_TEST] = "A test file of your own"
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
    if kind == OWN_TEST:
        return {"test": None}
    if kind == "random" and len(ratings) < FEWEST_TO_SPLIT:
        return {}
    if kind == "time" and (cutoff := _cutoff(state)):
        return {"split": kind, "cutoff": cutoff}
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


def _cutoff(state: View) -> str:
    """Text, as a date picker has no room for a time of day, or for times that are no dates."""
    about = f"{Split.declared()['cutoff'].help} Leave it empty to hold out the latest share."
    bound = state.bind(state.cutoff, "")
    return str(
        st.text_input("From", placeholder="YYYY-MM-DD", help=about, width=150, **bound)
    ).strip()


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
                "Length of a list", 1, LONGEST_LIST, **state.bind("judged-length", DEFAULT_LENGTH)
            )
            usual = usually_liked(ratings)
            liked = st.number_input(
                "Liked from",
                float(ratings.scale.low),
                float(ratings.scale.high),
                step=0.5,
                format="%g",
                help="A held-out rating of at least this makes its item a hit.",
                **state.bind(f"liked-{ratings.digest}", usual),
            )
            options["liked"] = None if liked == usual else liked
    return options


def test_file(state: View) -> Ratings | None:
    """It is kept for the data in use, across pages and reloads."""
    ratings, origin = state.ratings, state.dataset.origin

    def take(file: File) -> None:
        state.belonging("test file", origin).things["file"] = file

    uploader(state.uploads, "test", "Test ratings", "In the same form as the data in use.", take)
    kept = state.belonging("test file", origin)
    if (file := kept.things.get("file")) is None:
        return None
    kept.mentions.add(file.id)

    def read() -> Ratings:
        with file.reading():
            return load_alike(file.opened(), ratings, limits())

    test = work.keyed(("test upload", ratings.digest, file.id), read, "Reading the file")
    kept.mentions.add(test.digest)
    st.caption(f"Testing on {literal(file.name)}.")
    for warning in test.report.warnings() if test.report else []:
        st.warning(literal(f"In the test file: {warning}"), icon=":material/warning:")
    return test


def _usual(state: View) -> list[str]:
    """The default comparison, less what would keep the visitor waiting unasked."""
    slow = _slow(state.ratings)
    usual = [entry.label for entry in entries_for(state.ratings) if entry.label not in slow]
    return usual + ["als"] * ("bayes" in slow and "als" not in slow and not state.ratings.implicit)


def _slow(ratings: Ratings) -> dict[str, Estimate]:
    def estimate() -> dict[str, Estimate]:
        tested = len(ratings) // 5
        costs = {name: each().estimate(ratings, tested) for name, each in METHODS.items()}
        return {name: cost for name, cost in costs.items() if cost.seconds > _SLOW_SECONDS}

    return STORE.remember(("slow methods", ratings.digest), estimate)
