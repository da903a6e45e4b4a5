import re

import pandas as pd

import recengine as rec
from recengine.methods.filters import listable
from recengine.methods.registry import DEFAULT_RANKER
from tests.tables import FILES

FOR_CHILDREN = [
    "Toy Story (1995)",
    "Lion King, The (1994)",
    "Aladdin (1992)",
    "Shrek (2001)",
    "Finding Nemo (2003)",
]


def open_part(app, part):
    app.page.get_by_role("radio", name=part).click()
    return app.settle()


def card(app, key):
    return app.page.locator(f".st-key-{key}")


def titles(app, key):
    shown = card(app, key).locator("strong").all_inner_texts()
    return [found[1] for text in shown if (found := re.match(r"\d+\. (.*)", plain(text)))]


def plain(text):
    return text.replace("\u2060", "")


def rate(app, title, rating):
    app.page.get_by_label("Search items").fill(title)
    app.page.get_by_role("button", name="Show others").wait_for(state="detached")
    name = " ".join(["Rating of", *re.findall(r"\w+", title)])
    choices = card(app, "to-rate").get_by_role("radiogroup", name=name, exact=True)
    choices.wait_for()
    app.settle()
    choices.get_by_role("radio", name=str(rating), exact=True).click()
    app.settle()


def test_five_childrens_films_give_a_childrens_list(app, movielens):
    open_part(app.open("/recommend"), "Rate it yourself")
    lists = [titles(app, "own-list")]
    for title in FOR_CHILDREN:
        rate(app, title, 5)
        assert titles(app, "own-list") != lists[-1]
        lists.append(titles(app, "own-list"))
    listed = [movielens.item_ids.code(title) for title in lists[-1]]
    assert len(set(listed)) == 10
    assert not set(lists[-1]) & set(FOR_CHILDREN)
    assert listable(movielens, ["Children", "Animation"])[listed].sum() > 5
    assert card(app, "own-nearest").get_by_test_id("stDataFrame").count() == 1
    card(app, "own-list").get_by_role("button", name="Why").first.click()
    dialog = app.page.get_by_role("dialog")
    dialog.locator(".katex").first.wait_for()
    assert lists[-1][0] in plain(dialog.inner_text())


def test_an_export_leads_to_a_list_that_outlasts_a_reload_and_a_download(app, tmp_path):
    (export := tmp_path / "letterboxd.csv").write_text(
        "Date,Name,Year,Letterboxd URI,Rating\n"
        "2020-01-01,The Matrix,1999,x,4.5\n2020-01-02,Alien,1979,y,5\n2020-01-03,Nowhere,2031,z,3\n"
    )
    app.open().upload(export).press("Get your list").see("2 ratings, kept").settle()
    own = titles(app, "own-list")
    assert "1 title not found" in app.text
    assert titles(app.reload(), "own-list") == own
    with app.page.expect_download() as download:
        app.press("Download your ratings")
    download.value.save_as(file := tmp_path / "mine.csv")
    assert titles(app.press("Start over"), "own-list") != own
    app.upload(file).see("2 ratings, kept").settle()
    assert titles(app, "own-list") == own


def test_why_leads_to_the_explanation_of_that_item(app):
    first = titles(app.open("/recommend?user=15&methods=ease:novelty=0.0221"), "list-0")[0]
    card(app, "list-0").get_by_role("link", name="Why").first.click()
    app.page.get_by_role("heading", name="Predict", exact=True).wait_for()
    assert f"Item: {first} ·" in app.settle().text
    assert "User: 15 ·" in app.text
    assert app.picked("Method to explain") == "ease:novelty=0.0221"


def test_everyones_lists_are_downloaded(app, textbook):
    open_part(app.open("/recommend?data=textbook"), "For everyone")
    app.page.get_by_role("button", name="Make the file").click()
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download lists.csv").click()
    expected = rec.method(DEFAULT_RANKER).fit(textbook).recommend(textbook.user_ids.text)
    pd.testing.assert_frame_equal(pd.read_csv(download.value.path()), expected)


def test_names_stay_text_in_lists(app):
    app.open().upload(FILES / "literal-names.csv").go("Recommend")
    open_part(app, "Rate it yourself")
    names = {"M*A*S*H", "<b>Bold</b>", "[link](x)", "=1+1", "$5 or $6", "NA", "007", "7"}
    assert set(titles(app, "own-list")) == names
