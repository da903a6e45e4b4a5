"""The predictions and their reasons on the Predict page."""

from functools import partial

import streamlit as st

from dashboard.components import work
from dashboard.components.text import literal
from dashboard.components.widgets import chart, download_csv, method_tag, show_note, table
from recengine.charts.explanation import SHOWN_WEIGHTS, interval_line, waterfall, weight_bars
from recengine.charts.tables import completed_heat_map
from recengine.dataset import summaries
from recengine.dataset.ratings import Ratings
from recengine.explaining.terms import TERM_COLUMNS, WEIGHT, Explanation
from recengine.methods.registry import method
from recengine.recommending.completion import Completed, completed
from recengine.runtime.text import counted

_LISTED_TERMS = 500
_SYMBOLS = (
    "u is the user and i the item; v and j are the neighbouring users and items. r is a rating, "
    "s a similarity, m a mean, μ the global mean, and b a bias or a whole baseline. "
    "n is a count, w a weight, d a mean difference and e an expected rating; "
    "p and q are the user's and the item's factors."
)


def side_by_side(ratings: Ratings, labels: list[str], user: str, item: str, clip: bool) -> None:
    whys = [work.run(_explain, ratings, label, user, item) for label in labels]
    tiles = len(whys) + (whys[0].actual is not None)
    decimals = 6 if summaries.is_small(ratings) else 2
    with st.grid(min(6, max(3, tiles)), min_column_width=150):
        if whys[0].actual is not None:
            own = "Their own count" if ratings.implicit else "Their own rating"
            st.metric(own, f"{whys[0].actual:g}", border=True, height="stretch")
        for why in whys:
            predicts = why.predicts_rating
            flags = {
                "ranking score": not predicts,
                "fell back": why.fallback,
                "clipped": clip and why.clipping,
                "negative weights": why.warning,
            }
            st.metric(
                method_tag(why.method),
                f"{why.prediction if clip else why.unclipped:.{decimals if predicts else 4}f}",
                ", ".join(flag for flag, raised in flags.items() if raised) or None,
                delta_color="orange",
                delta_arrow="off",
                help=literal(" ".join([method(why.method).summary, *why.notes(clip)])),
                border=True,
                height="stretch",
            )
    if whys[0].hidden:
        ways: dict[str, list[str]] = {}
        for why in whys:
            ways.setdefault(why.hidden or "", []).append(method(why.method).name)
        how = " ".join(f"{', '.join(names)}: {way}" for way, names in ways.items())
        how = how if len(ways) > 1 else f"For each method: {next(iter(ways))}"
        st.caption(f"This user has rated this item, so their rating is hidden. {literal(how)}")
    for why in whys:
        if why.interval:
            low, high, chance = why.interval
            caption = f"With a chance of {chance:.0%}, the rating is from {low:.2f} to {high:.2f}."
            with st.card(f"How sure {literal(why.method)} is", caption=caption):
                chart(interval_line(why, ratings.scale), f"The interval of {why.method}")


def reasons(ratings: Ratings, label: str, user: str, item: str, clip: bool) -> None:
    why = work.run(_explain, ratings, label, user, item)
    st.caption(method(label).summary)
    for note in why.notes(clip):
        show_note(note)
    weighted = int(why.terms[WEIGHT].count())
    with st.grid(2 if weighted else 1, min_column_width=380):
        if weighted:
            noun = "neighbour" if len(why.neighbours) else "member"
            shown = f"The {SHOWN_WEIGHTS} heaviest of " if weighted > SHOWN_WEIGHTS else ""
            with st.card(
                f"{noun.capitalize()} weights", caption=f"{shown}{counted(weighted, noun)}."
            ):
                chart(weight_bars(why), f"The weight of each {noun}")
        with st.card("From baseline to prediction", caption="The steps add up exactly."):
            chart(waterfall(why, clip), "What each term adds to the prediction")
    with st.card("The formula, with these numbers"):
        st.latex(why.worked)
        st.caption(_SYMBOLS)
    cut = (
        f"The first {_LISTED_TERMS} are listed; the download has all."
        if len(why.terms) > _LISTED_TERMS
        else None
    )
    with st.card("Every term", caption=cut):
        used = why.terms.dropna(axis="columns", how="all").head(_LISTED_TERMS)
        headings = {name: name.capitalize() for name in TERM_COLUMNS if name in used}
        headings.pop("neighbour", None)
        table(used, headings, decimals=6)
        download_csv("Download the terms", lambda: why.terms, "terms.csv")


def completed_table(ratings: Ratings, label: str, clip: bool) -> None:
    filled = work.run(_complete, ratings, label, clip)
    caption = f"Predictions of {literal(label)} are in colour, and the given ratings in grey."
    with st.card("The whole table, with every gap filled in", caption=caption):
        chart(completed_heat_map(filled, ratings.scale), "Every rating, given or predicted")
        download_csv(
            "Download the table",
            lambda: filled.values.rename_axis("user"),
            "completed.csv",
            index=True,
        )


def _explain(ratings: Ratings, label: str, user: str, item: str) -> Explanation:
    if ratings.position(user, item) is None:
        return work.fitted(ratings, label).explain(user, item)
    return method(label).explain_hidden(ratings, user, item, partial(work.kept, ratings, label))


def _complete(ratings: Ratings, label: str, clip: bool) -> Completed:
    return completed(work.fitted(ratings, label), clip)
