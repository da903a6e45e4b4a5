"""The Recommend page without a browser."""

import pytest

import recengine as rec
from dashboard.components.text import literal
from dashboard.server.datasets import Dataset
from dashboard.state.view import UPLOADED
from recengine.methods.registry import DEFAULT_RANKER, METHODS
from recengine.recommending.onboarding import rating_steps
from recengine.runtime.estimates import Estimate
from tests.dashboard.test_pages import TABLES, address, go, rerun, said, view, visit
from tests.tables import random_ratings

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
            assert f"1 {'choice' if view(app).ratings.implicit else 'rating'}, kept" in said(app)
        assert not app.error
        assert entries(app) or app.info or app.dataframe


def test_filters_and_parameters_reach_the_list(movielens):
    app = visit("recommend", user="15", methods="ease", genres="Western", min_ratings="20")
    app = rerun(app.number_input(key="listers-0-ease-novelty").set_value(0.5))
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
    assert not any("item\\-knn" in group.options for group in app.button_group)
    assert "rating" not in app.caption[0].value


def test_a_chosen_method_gives_way_where_it_is_not_offered():
    app = visit("recommend", data="textbook", methods=["bias", "popular"])
    view(app).use(UPLOADED, Dataset("plays.tsv", TABLES["play counts"]()))
    assert go(app, "recommend").button_group(key="listers-Lists").value == ["popular"]


def test_a_shops_filters_reach_the_list_and_the_link(textbook):
    def listed(app):
        return [entry.split("**")[1].split()[1] for entry in entries(app)]

    app = visit("recommend", data="textbook", user="User3", methods="popular")
    assert listed(app) == ["ItemC"]
    app = rerun(next(each for each in app.toggle if "had before" in each.label).set_value(True))
    app = rerun(app.text_area[0].set_value("ItemA\nItemB\nItemC\nItemZ"))
    app = rerun(app.text_area[1].set_value("ItemB"))
    assert sorted(listed(app)) == ["ItemA", "ItemC"]
    assert 'Not among the items: "ItemZ"' in said(app)
    assert listed(visit("recommend", **address(app))) == listed(app)


def test_own_ratings_keep_their_rows_outlast_a_reload_and_stay_with_their_data():
    def rows(app):
        return {g.key: g.value for g in app.button_group if g.key.startswith("rate-own-")}

    halves = random_ratings(1, values=(0.5, 1, 3.5, 5))
    app = open_part(visit("recommend", halves), "Rate it yourself")
    for key in [g.key for g in app.button_group if g.key.startswith("rate-starter-")][:3]:
        app = rerun(app.button_group(key=key).set_value(4.5))
    first, second, third = rows(app)
    app = rerun(app.button_group(key=third).set_value(0.5))
    app = rerun(app.button_group(key=second).set_value(None))
    assert list(rows(app).items()) == [(first, 4.5), (second, None), (third, 0.5)]
    assert rows(visit("recommend", browser=app, **address(app))) == rows(app)
    assert not rows(visit("recommend", **address(app)))
    view(app).use(UPLOADED, Dataset("mine.csv", halves))
    assert not rows(go(app, "recommend"))


def test_the_baselines_of_counts_say_what_means_nothing():
    app = visit("baselines", TABLES["play counts"]())
    assert "mean nothing" in app.info[0].value
    assert not app.metric
    assert list(app.dataframe[0].value) == ["label", "count", "total"]


def test_the_mix_shows_what_it_learnt():
    app = visit("recommend", ratings := random_ratings(8, users=60), methods="hybrid")
    assert all(name in said(app) for name in rec.method("hybrid").fit(ratings).signals()["signal"])


def test_the_page_opens_with_a_method_that_the_server_has_room_for(monkeypatch):
    monkeypatch.setattr(METHODS[DEFAULT_RANKER], "cost", lambda *_: Estimate(10**12))
    app = visit("recommend", random_ratings(92, users=60))
    assert not app.error
    assert "ease" in app.button_group(key="listers-Lists").value
