import re

import pandas as pd

import recengine as rec
from recengine.methods.top_n import listable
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


def test_own_ratings_are_taken_away_and_brought_back(app, tmp_path):
    open_part(app.open("/recommend"), "Rate it yourself")
    anyones = titles(app, "own-list")
    rate(app, "Alien (1979)", 4)
    own = titles(app, "own-list")
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download your ratings").click()
    download.value.save_as(file := tmp_path / "mine.csv")
    open_part(app.open("/recommend"), "Rate it yourself")
    assert titles(app, "own-list") == anyones != own
    app.upload(file).see("1 rating, kept").settle()
    assert titles(app, "own-list") == own


def test_why_leads_to_the_explanation_of_that_item(app):
    first = titles(app.open("/recommend?user=15"), "list-ease")[0]
    card(app, "list-ease").get_by_role("link", name="Why").first.click()
    app.page.get_by_role("heading", name="Predict", exact=True).wait_for()
    app.settle()
    assert first in app.page.get_by_role("combobox", name="Item").first.input_value()
    assert app.page.get_by_role("combobox", name="User").first.input_value().startswith("15 ")
    assert app.page.get_by_role("combobox", name="Method to explain").input_value() == "ease"


def test_everyones_lists_are_downloaded(app, textbook):
    open_part(app.open("/recommend?data=textbook"), "For everyone")
    app.page.get_by_role("button", name="Make the file").click()
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download lists.csv").click()
    expected = rec.method("ease").fit(textbook).recommend(textbook.user_ids.text)
    pd.testing.assert_frame_equal(pd.read_csv(download.value.path()), expected)


def test_names_stay_text_in_lists(app):
    app.open().upload(FILES / "literal-names.csv").go("Recommend")
    open_part(app, "Rate it yourself")
    names = {"M*A*S*H", "<b>Bold</b>", "[link](x)", "=1+1", "$5 or $6", "NA", "007", "7"}
    assert set(titles(app, "own-list")) == names
