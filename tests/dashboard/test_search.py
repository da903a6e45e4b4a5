"""The one search box."""

import pytest

from recengine.charts.style import shortened_apart
from tests.dashboard.test_pages import rerun, view, visit


def test_the_best_match_is_taken_and_the_pairs_search_starts_anew(movielens):
    def chosen():
        return movielens.item_ids.label(movielens.item_ids.code(view(app).chosen["item"]))

    app = visit("similarity")
    for query, title in {"Up": "Up (2009)", "The Matrix (1999)": "Matrix, The (1999)"}.items():
        app = rerun(app.text_input(key="search-partner").set_value("heat"))
        assert "Heat (1995)" in app.text_input(key="search-partner").label.replace("\\", "")
        app = rerun(app.text_input(key="search-item").set_value(query))
        assert chosen() == title
        assert app.text_input(key="search-partner").value == ""


@pytest.mark.parametrize("longest", [18, 24, 32])
def test_cut_labels_stay_distinct(longest):
    rings = "Fellowship of the Ring, The (2001)", "Two Towers, The (2002)", "Return of the King"
    titles = [f"Lord of the Rings: The {rest}" for rest in rings]
    titles += ["x" * 90 + end for end in "12"] + ["Up", "Up"]
    names = shortened_apart(titles, longest)
    assert len(set(names)) == len(titles)
    assert max(map(len, names)) <= longest
    assert "Two" in names[1]
