"""The Recommend page without a browser."""

import pytest

import recengine as rec
from dashboard.components.text import literal
from dashboard.server.datasets import Dataset
from dashboard.state.view import UPLOADED
from recengine.recommending.onboarding import rating_steps
from tests.dashboard.test_pages import TABLES, rerun, visit

PARTS = ("For a user", "More like this", "Rate it yourself", "For everyone")


def open_part(app, part):
    return rerun(app.button_group(key="lists-for").set_value(part))


def entries(app):
    return [text.value for text in app.markdown if text.value.startswith("**")]


@pytest.mark.parametrize("table", [*TABLES, "textbook"])
def test_every_part_works_or_says_why_not(table):
    app = visit("recommend", TABLES.get(table, lambda: rec.sample(table))())
    for part in PARTS:
        app = open_part(app, part)
        if part == "Rate it yourself":
            choices = next(g for g in app.button_group if g.key.startswith("rate-"))
            app = rerun(choices.set_value(rating_steps(app.session_state["view"].ratings)[-1]))
            assert any("1 rating, kept" in caption.value for caption in app.caption)
        assert not app.error
        assert entries(app) or app.info or app.dataframe


def test_filters_and_parameters_reach_the_list(movielens):
    app = visit("recommend", user="15")
    app = rerun(app.multiselect(key="listers").set_value(["ease"]))
    app = rerun(app.multiselect(key="genres").set_value(["Western"]))
    app = rerun(app.number_input(key="least-ratings-movielens").set_value(20))
    app = rerun(app.number_input(key="recommend-ease-novelty").set_value(0.5))
    model = rec.method("ease", novelty=0.5).fit(movielens)
    expected = rec.explain_list(model, "15", genres="Western", min_ratings=20)
    assert entries(app) == [
        f"**{row.rank}\\. {literal(row.title)}** :violet-badge[Predicted {row.predicted:.1f}]"
        for row in expected.itertuples()
    ]


def test_one_visitors_ratings_do_not_reach_another():
    first = open_part(visit("recommend"), "Rate it yourself")
    anyones = entries(first)
    first = rerun(first.button_group(key="rate-starter-356").set_value(5.0))
    assert entries(first) != anyones
    assert entries(open_part(visit("recommend"), "Rate it yourself")) == anyones
    assert entries(rerun(first.button_group(key="rate-own-356").set_value(None))) == anyones


def test_counts_get_no_rating_and_no_method_for_ratings():
    app = visit("recommend", TABLES["play counts"]())
    assert entries(app)
    assert not any("Predicted" in entry for entry in entries(app))
    assert "item-knn" not in app.multiselect(key="listers").options


def test_a_chosen_method_gives_way_where_it_is_not_offered():
    app = rerun(visit("recommend").multiselect(key="listers").set_value(["bias", "popular"]))
    app.session_state["view"].use(UPLOADED, Dataset("plays.tsv", TABLES["play counts"]()))
    assert rerun(app).multiselect(key="listers").value == ["popular"]


def test_the_baselines_of_counts_say_what_means_nothing():
    app = visit("baselines", TABLES["play counts"]())
    assert "mean nothing" in app.info[0].value
    assert not app.metric
    assert list(app.dataframe[0].value) == ["label", "count", "total"]
