"""The pages without a browser: quick enough to try many tables."""

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import recengine as rec
from dashboard.data.typed_table import rows_of
from dashboard.navigation import PAGES
from dashboard.server.datasets import Dataset
from dashboard.state.view import UPLOADED, View
from recengine.runtime.locations import PROJECT
from tests.tables import FILES, from_rows, random_frame, random_ratings

TABLES = {
    "textbook": lambda: rec.sample("textbook"),
    "one rating": lambda: from_rows([("a", "x", 3)]),
    "one user": lambda: from_rows([("a", "x", 1), ("a", "y", 4), ("a", "z", 5)]),
    "one item": lambda: from_rows([("a", "x", 1), ("b", "x", 4)]),
    "strangers": lambda: from_rows([("a", "x", 9), ("b", "y", 8), ("c", "z", 7)]),
    "constant": lambda: random_ratings(0, values=(5,)),
    "continuous": lambda: random_ratings(0, users=60, values=None),
    "literal names": lambda: rec.load(FILES / "literal-names.csv"),
    "play counts": lambda: rec.load(FILES / "play-counts.tsv"),
    "purchases": lambda: rec.load(FILES / "purchases.csv"),
}


def visit(page, ratings=None, browser=None, **link):
    """A new tab. With the `browser` of an earlier one, it is a reload."""
    app = AppTest.from_file(PROJECT / "app.py", default_timeout=120)
    app.session_state["view"] = state = View(visitor=view(browser).visitor) if browser else View()
    if ratings is not None:
        state.use(UPLOADED, Dataset("mine.csv", ratings))
    app.query_params.update(link)
    return rerun(app.switch_page(f"pages/{page}.py"))


def rerun(changed):
    app = changed.run()
    assert not app.exception
    return app


def view(app):
    return app.session_state["view"]


def address(app):
    return {name: v if isinstance(v, list) else [v] for name, v in app.query_params.items()}


def go(app, page):
    app.query_params.clear()
    return rerun(app.switch_page(f"pages/{page}.py"))


def press(app, label):
    return rerun(next(each for each in app.button if each.label == label).click())


def said(app):
    kinds = app.markdown, app.caption, app.info, app.warning, app.error
    text = " ".join(each.value for kind in kinds for each in kind)
    return text.replace("\\", "").replace("\u2060", "")


def numbers(app):
    return {metric.label.split("} ")[-1].replace("\\", ""): metric.value for metric in app.metric}


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("table", TABLES)
def test_every_page_works_or_says_why_not(page, table):
    app = visit(page, TABLES[table]())
    assert app.title[0].value == page.capitalize()
    assert app.get("plotly_chart") or app.info or app.error or len(app.get("page_link")) > 1


@pytest.mark.parametrize("name", [n for n in rec.method_names() if rec.method(n).predicts_ratings])
def test_every_method_is_explained(textbook, name):
    app = visit("predict", data="textbook", method=name)
    expected = rec.method(name).fit(textbook).predict("User3", "ItemC")[0]
    assert numbers(app)[name] == f"{expected:.6f}"
    assert app.latex


def test_moving_k_or_the_measure_changes_the_prediction(movielens):
    app = visit("predict", user="15", item="Heat (1995)")
    app = rerun(app.slider(key="explained-slider-item-knn-k").set_value(2))
    app = rerun(app.selectbox(key="explained-item-knn-similarity").set_value("msd"))
    label = "item-knn:k=2,similarity=msd"
    why = rec.method(label).fit(movielens).explain("15", "Heat (1995)", hide_rating=True)
    assert numbers(app)[view(app).variants.name(label)] == f"{why.prediction:.2f}"
    assert numbers(app)["Their own rating"] == f"{why.actual:g}"


def test_clipping_is_explained_and_can_be_turned_off():
    rows = [("a", "x", 1), ("a", "y", 5), ("b", "x", 5), ("b", "y", 1), ("b", "z", 4)]
    app = visit("predict", from_rows(rows), method="weighted-average")
    assert numbers(app)["weighted-average"] == "1.000000"
    assert any("Clipped to 1" in note.value for note in app.info)
    app = rerun(app.toggle(key="clip").set_value(False))
    assert numbers(app)["weighted-average"] == "-4.000000"


def test_uploads_that_differ_in_one_rating_give_different_results(movielens):
    frame = movielens.to_frame()
    edited = frame.assign(rating=frame["rating"].mask(frame.index == 50_000, 500))
    means = [numbers(visit("predict", from_rows(f), method="global-mean")) for f in (frame, edited)]
    assert means[0]["global-mean"] != means[1]["global-mean"]


def test_a_link_to_an_unknown_user_says_so():
    assert "Near matches" in visit("predict", data="textbook", user="User4").error[0].value


def test_a_typed_grid_becomes_rows():
    cells = pd.DataFrame(
        [[None, "x", " y "], ["a", "5", ""], [None, None, None], ["b", "0", "1,5"]]
    )
    assert rows_of(cells).to_numpy().tolist() == [
        ["a", "x", "5"],
        ["b", "x", "0"],
        ["b", "y", "1,5"],
    ]


def test_a_pair_lists_every_term_and_an_interval_its_working(movielens):
    app = visit("similarity", item="Heat (1995)", **{"with": "16"})
    pair = rec.explain_similarity(movielens, items=["Heat (1995)", "16"])
    assert list(app.dataframe[0].value["label"]) == list(pair.terms["label"])
    for name in ("bayes", "blend"):
        app = visit("predict", random_ratings(6, users=40), method=name)
        assert len(app.latex) == 2


def test_an_item_that_nobody_has_rated_can_be_chosen_on_every_page():
    frame = random_frame(7, users=40)
    titles = pd.DataFrame({"item": [*frame["item"].unique(), "new"]}).assign(
        title=lambda t: "The " + t["item"]
    )
    ratings = rec.load(frame, items=titles)
    links = [
        ("predict", {}),
        ("similarity", {}),
        ("similarity", {"tab": "Map of the items", "map": "als"}),
        ("recommend", {"lists": "More like this"}),
    ]
    for page, link in links:
        app = visit(page, ratings, item="new", **link)
        assert not app.error
        assert view(app).chosen["item"] == "new"
