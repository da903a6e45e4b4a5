"""What to compare, and how."""

from typing import Any

import streamlit as st

from dashboard.components import work
from dashboard.components.methods import costs, pick_methods
from dashboard.components.parameters import parameter_controls
from dashboard.components.text import literal
from dashboard.components.uploaders import uploader
from dashboard.server.store import STORE
from dashboard.server.uploads import File, limits
from dashboard.state.links import OWN_TEST
from dashboard.state.view import View
from recengine.dataset.ratings import Ratings
from recengine.evaluation.experiment import Experiment
from recengine.evaluation.protocols import PROTOCOLS, protocols_for
from recengine.evaluation.ranking import (
    DEFAULT_LENGTH,
    LONGEST_LIST,
    has_many_repeats,
    repeat_share,
    usually_liked,
)
from recengine.evaluation.reproducing import load_alike
from recengine.evaluation.splits import FEWEST_TO_SPLIT, KINDS, Split
from recengine.methods.registry import DEFAULT_METHOD, METHODS
from recengine.runtime.estimates import Estimate

_SLOW_SECONDS = 25
_USUAL, _REPEATS = "usually-compared", "repeats"
_SIZE_LABELS = {"test_share": "Share held out", "folds": "Folds", "per_user": "Held out a user"}


def methods(state: View, experiment: Experiment) -> list[str]:
    dear = "; ".join(f"**{name}** {cost}" for name, cost in _slow(state.ratings).items())
    remark = f"Slow or large on this data, so they run only if chosen: {dear}." * bool(dear)
    usual = state.choices[_USUAL] = _usual(experiment)
    labels = pick_methods(state, "Methods", state.compared, usual, METHODS, remark=remark)
    for variant in filter(None, map(state.variants.keep, labels)):
        variant.draft = False  # no slider on another page may take it out of the comparison
    return labels


def add(state: View, label: str) -> None:
    if state.has_data:
        chosen = state.choices.get(state.compared, state.choices.get(_USUAL, []))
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
    protocols = work.run(_protocols, ratings)
    titles |= {name: f"Protocol: {PROTOCOLS[name].title}" for name in protocols}
    kind: Any = st.selectbox(
        "Hold out",
        titles,
        format_func=titles.__getitem__,
        width=340 if state.choices.get("split") in protocols else 270,
        **state.bind("split", "random", titles),
    )
    if kind in protocols:
        return {"protocol": kind}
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


def ranking(state: View) -> bool:
    how = "Ranks every unseen item for every user, which takes longer."
    return st.toggle("Judge top-n lists", help=how, **state.bind("ranking", False))


def fine_points(state: View, options: dict[str, Any]) -> dict[str, Any]:
    """The seed and, where the split can part a user's repeats, whether they count."""
    seed = Split.declared()["seed"]
    bound = state.bind("seed", seed.default)
    more: dict[str, Any] = {
        "seed": st.number_input("Seed", seed.low, seed.high, help=seed.help, **bound)
    }
    by_time = "test" in options or KINDS[options.get("split", "random")].needs_time
    if by_time and state.ratings.repeats is not None:
        about = "An item that the user has had before can be listed, and be a hit."
        more["exclude_seen"] = not st.toggle(
            "Count repeats", help=about, **state.bind("count-repeats", False)
        )
    return more


def good_list(state: View) -> dict[str, Any]:
    """The options that say what makes one, where they are not the default."""
    ratings, usual = state.ratings, usually_liked(state.ratings)
    bound = state.bind("judged-length", DEFAULT_LENGTH)
    n = st.number_input("Length of a list", 1, LONGEST_LIST, **bound)
    liked = st.number_input(
        "Liked from",
        float(ratings.scale.low),
        float(ratings.scale.high),
        step=0.5,
        format="%g",
        help="A held-out value of at least this makes its item a hit.",
        **state.bind(f"liked-{ratings.digest}", usual),
    )
    return ({"n": n} if n != DEFAULT_LENGTH else {}) | ({"liked": liked} if liked != usual else {})


def about(state: View, options: dict[str, Any]) -> None:
    """What the chosen protocol does; or, where there are many repeats, a way to count them."""
    ratings = state.ratings
    if "protocol" in options:
        st.caption(PROTOCOLS[options["protocol"]].about)
    elif options.get("exclude_seen", True) and work.run(_worth_counting_repeats, ratings):
        with st.container(horizontal=True, vertical_alignment="center"):
            share = work.run(repeat_share, ratings)
            st.caption(
                f"In {share:.0%} of the events, someone comes back to an item. "
                "Here only new finds count.",
                width="content",
            )
            st.button(
                "Count repeats too", on_click=state.choices.update, args=[{"split": _REPEATS}]
            )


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


def _protocols(ratings: Ratings) -> list[str]:
    return list(protocols_for(ratings)) if len(ratings) >= FEWEST_TO_SPLIT else []


def _worth_counting_repeats(ratings: Ratings) -> bool:
    return _REPEATS in _protocols(ratings) and has_many_repeats(ratings)


def _usual(experiment: Experiment) -> list[str]:
    """The default comparison, less what would keep the visitor waiting unasked."""
    slow, names = _slow(experiment.source), experiment.default_methods
    stand_in = "bayes" in names and "bayes" in slow and "als" not in slow
    return [name for name in names if name not in slow] + ["als"] * stand_in


def _slow(ratings: Ratings) -> dict[str, Estimate]:
    return {
        name: cost
        for name, cost in costs(ratings).items()
        if cost.seconds > _SLOW_SECONDS or cost.bytes > STORE.room
    }
