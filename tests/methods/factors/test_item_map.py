import numpy as np
import pytest

import recengine as rec
from recengine.charts.item_map import item_scatter
from recengine.methods.factors.item_map import MOST_MAPPED, item_map
from tests.tables import from_rows, random_ratings


@pytest.fixture(scope="module")
def model(movielens):
    return rec.method("bayes", sweeps=30).fit(movielens)


def test_films_of_a_series_lie_together(model):
    places = item_map(model, "lord of the rings: the").places
    series = places[places["found"] & (places["ratings"] > 100)][["x", "y"]]
    assert len(series) == 3
    assert np.hypot(*series.std()) < 0.25 * np.hypot(*places[["x", "y"]].std())


def test_a_search_adds_an_item_that_few_have_rated(model):
    places = item_map(model, "Dangerous Minds").places
    rare = item_map(model, "Toy Story of Terror").places
    assert (len(places), len(rare)) == (MOST_MAPPED, MOST_MAPPED + 1)
    np.testing.assert_allclose(rare[["x", "y"]][:MOST_MAPPED], places[["x", "y"]], atol=1e-9)


def test_the_chart_has_a_colour_a_genre_and_titles_on_hover(model):
    drawn = item_scatter(item_map(model, "aladdin").places, "Aladdin (1992)")
    assert {"Comedy", "Action"} <= {dots.name for dots in drawn.data}
    assert any("Toy Story (1995)" in text for dots in drawn.data for text in dots.hovertext)
    assert "Aladdin (1992)" in [note.text for note in drawn.layout.annotations]


@pytest.mark.parametrize(
    "ratings", [from_rows([("a", "x", 1), ("b", "y", 2)]), random_ratings(0, values=(3,))]
)
def test_what_cannot_be_mapped_says_why(ratings):
    with pytest.raises(rec.DataError, match="map"):
        item_map(rec.method("als").fit(ratings))
