"""The predictions and their reasons on the Predict page."""

from dataclasses import replace
from functools import partial

import streamlit as st

from dashboard.components import work
from dashboard.components.methods import method_tag
from dashboard.components.text import literal
from dashboard.components.widgets import chart, download_csv, show_note, terms_table
from dashboard.state.view import View
from recengine.charts.explanation import SHOWN_WEIGHTS, interval_line, waterfall, weight_bars
from recengine.charts.tables import completed_heat_map
from recengine.dataset import summaries
from recengine.dataset.columns import NEIGHBOUR, RATING
from recengine.dataset.ratings import Ratings
from recengine.dataset.scale import Scale
from recengine.explaining.terms import WEIGHT, Explanation
from recengine.methods.registry import method
from recengine.recommending.completion import Completed, completed, unseen_score
from recengine.runtime.text import counted

_SYMBOLS = (
    "u is the user and i the item; v and j are the neighbouring users and items. r is a rating, "
    "s a similarity, m a mean, μ the global mean, and b a bias or a whole baseline. "
    "n is a count, w a weight, d a mean difference and e an expected rating; "
    "p and q are the user's and the item's factors."
)


def side_by_side(state: View, labels: list[str], user: str, item: str, clip: bool) -> None:
    ratings = state.ratings
    whys = {label: _why(state, label, user, item) for label in labels if method(label).explains}
    place = ratings.position(user, item)
    decimals = 6 if summaries.is_small(ratings) else 2
    with st.grid(min(6, max(3, len(labels) + (place is not None))), min_column_width=165):
        if place is not None:
            own = "Their own count" if ratings.implicit else "Their own rating"
            st.metric(own, f"{ratings.values[place]:g}", border=True, height="stretch")
        for label in labels:
            model, notes = method(label), []
            flags: dict[str, object] = {}
            if why := whys.get(label):
                value, notes = why.prediction if clip else why.unclipped, why.notes(clip)
                flags = {
                    "fell back": why.fallback,
                    "clipped": clip and why.clipping,
                    "negative weights": why.warning,
                }
            else:
                value = work.run(_score, ratings, label, user, item, clip)
            flags = {"ranking score": not model.predicts_ratings} | flags
            with st.container(border=True, height="stretch", gap="xxsmall"):
                st.metric(
                    method_tag(state, label),
                    f"{value:.{decimals if model.predicts_ratings else 4}f}",
                    help=literal(" ".join([model.summary, *notes])),
                )
                if raised := [f":orange-badge[{flag}]" for flag, is_up in flags.items() if is_up]:
                    st.markdown(" ".join(raised))
    if place is not None:
        _say_how_hidden(list(whys.values()), "count" if ratings.implicit else "rating")


def _say_how_hidden(whys: list[Explanation], what: str) -> None:
    ways: dict[str, list[str]] = {}
    for why in whys:
        ways.setdefault(why.hidden or "", []).append(why.method)
    how = "  \n".join(literal(f"{', '.join(names)}: {way}") for way, names in ways.items())
    st.caption(f"This user's own {what} of the item is hidden from the methods.", help=how or None)


def _interval_card(why: Explanation, scale: Scale) -> None:
    if why.interval is None:
        return
    low, high, chance = why.interval
    within = f"{low:g}" if low == high else f"from {low:.2f} to {high:.2f}"
    caption = f"With a chance of {chance:.0%}, the rating is {within}."
    with st.card(f"How sure {literal(why.method)} is", caption=caption):
        chart(interval_line(why, scale), f"The interval of {why.method}")
        if why.interval_worked:
            st.latex(why.interval_worked)


def reasons(state: View, label: str, user: str, item: str, clip: bool) -> None:
    model = method(label)
    st.caption(literal(model.summary))
    if not model.explains:
        show_note(f"{model.name} gives scores only, so there is no working to show for it.")
        return
    why = _why(state, label, user, item)
    for note in why.notes(clip):
        show_note(note)
    weighted = int(why.terms[WEIGHT].count())
    with st.grid(2 if weighted else 1, min_column_width=380):
        if weighted:
            noun = "neighbour" if len(why.neighbours) else "member"
            count = len(why.neighbours) or weighted  # damping has a weight too
            shown = "The heaviest of " if weighted > SHOWN_WEIGHTS else ""
            caption = f"{shown}{counted(count, noun)}."
            with st.card(f"{noun.capitalize()} weights", caption=caption):
                chart(weight_bars(why), f"The weight of each {noun}")
        with st.card("From baseline to prediction", caption="The steps add up exactly."):
            chart(waterfall(why, clip), "What each term adds to the prediction")
    with st.card("The formula, with these numbers"):
        st.latex(why.worked)
        st.caption(_SYMBOLS)
    _interval_card(why, state.ratings.scale)
    with st.card("Every term"):
        used = why.terms.dropna(axis="columns", how="all")
        headings = {name: name.capitalize() for name in used if name != NEIGHBOUR}
        headings |= {RATING: "Count"} if state.ratings.implicit and RATING in used else {}
        terms_table(why.terms, headings, "terms.csv")


def completed_table(state: View, label: str, clip: bool) -> None:
    ratings, name = state.ratings, state.variants.name(label)
    filled = work.run(_complete, ratings, label, clip)
    caption = f"Predictions of {literal(name)} are in colour, and the given ratings in grey."
    with st.card("The whole table, with every gap filled in", caption=caption):
        chart(completed_heat_map(filled, ratings.scale), "Every rating, given or predicted")
        download_csv(
            "Download the table",
            lambda: filled.values.rename_axis("user"),
            "completed.csv",
            index=True,
        )


def _why(state: View, label: str, user: str, item: str) -> Explanation:
    """Under the name and the colour that the visitor knows the method by."""
    why, variants = work.run(_explain, state.ratings, label, user, item), state.variants
    return replace(why, method=variants.name(label), colour=variants.colour(label))


def _score(ratings: Ratings, label: str, user: str, item: str, clip: bool) -> float:
    return unseen_score(
        method(label), ratings, user, item, clip, partial(work.kept, ratings, label)
    )


def _explain(ratings: Ratings, label: str, user: str, item: str) -> Explanation:
    if ratings.position(user, item) is None:
        return work.fitted(ratings, label).explain(user, item)
    return method(label).explain_hidden(ratings, user, item, partial(work.kept, ratings, label))


def _complete(ratings: Ratings, label: str, clip: bool) -> Completed:
    return completed(work.fitted(ratings, label), clip)
