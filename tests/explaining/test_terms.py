"""Every number of a neighbourhood's explanation can be checked, in a chart or in a notebook."""

import pytest

import recengine as rec
from recengine.charts.explanation import waterfall, weight_bars
from tests.tables import from_rows


def test_a_prediction_shows_the_similarity_before_shrinkage(textbook):
    why = rec.method("user-knn", similarity="pearson").fit(textbook).explain("User3", "ItemC")
    pair = rec.explain_similarity(textbook, users=["User3", "User2"], measure="pearson")
    nearest = why.neighbours.iloc[0][["before shrinkage", "shrinkage factor", "similarity"]]
    assert list(nearest) == pytest.approx([pair.similarity, 2 / 102, 0.016981], abs=1e-6)
    assert r"0.866025\cdot\frac{3-1}{3-1+100}=0.016981" in why.worked


@pytest.mark.parametrize(
    "label", ["item-knn", "user-knn:centering=none", "user-knn:k=500,negative=true", "slope-one"]
)
def test_the_weights_add_up_to_one_in_the_terms_and_in_the_chart(movielens, label):
    why = rec.method(label).fit(movielens).explain(15, 595)
    chart = weight_bars(why)
    assert why.terms["weight"].abs().sum() == pytest.approx(1)
    assert sum(map(abs, chart.data[0].x)) == pytest.approx(1)
    assert chart.data[0].hovertext[-1].startswith("Damping of 0.2") == ("knn" in label)
    steps = waterfall(why).layout.yaxis.ticktext
    assert any(step.startswith("Damping") for step in steps) == ("none" in label)


def test_in_a_notebook_they_are_tables_and_names_stay_text():
    me, film = "<script>a</script>", "<img src=x>"
    rows = [(me, film, 1), (me, "y", 5), ("b", film, 2), ("b", "y", 4), ("b", "z", 4)]
    ratings = from_rows(rows)
    why = rec.method("slope-one").fit(ratings).explain(me, "z")
    pair = rec.explain_similarity(ratings, users=[me, "b"])
    for shown, value in ((why, f"{why.prediction:.4f}"), (pair, f"{pair.similarity:.6f}")):
        html = shown._repr_html_()
        assert value in html
        assert "<td>&lt;img src=x&gt;</td>" in html
        assert "&lt;script&gt;" in html
        assert "<script" not in html
        assert "<img" not in html
