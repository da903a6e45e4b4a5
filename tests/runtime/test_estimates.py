import tracemalloc

import pytest

import recengine as rec
from benchmarks.generated import generate
from recengine.runtime.estimates import Estimate
from tests.tables import from_rows, random_ratings

_BRIEF = {"epochs": 2, "sweeps": 8}


@pytest.fixture(scope="module")
def rows():
    return generate(150_000, 3_000, 2_000)


@pytest.mark.parametrize("name", rec.method_names())
def test_a_fit_stays_within_its_estimate(name, rows):
    model, ratings = rec.method(name), from_rows(rows)
    model = model.unfitted(**{key: n for key, n in _BRIEF.items() if key in dict(model.parameters)})
    model.fit(random_ratings(0))  # compiling takes memory too
    tracemalloc.start()
    try:
        model.fit(ratings)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < model.estimate(ratings).bytes < 4 * peak + 10e6


def test_what_cannot_fit_is_refused_with_the_figure_and_a_way_forward(rows, monkeypatch):
    monkeypatch.setattr("recengine.runtime.estimates.memory", lambda: 20e6)
    ratings = from_rows(rows)
    rec.method("svd", factors=2, epochs=1).fit(ratings)
    with pytest.raises(rec.InputError, match=r"about \d+ MB.*room for 20 MB.*smaller parameters"):
        rec.method("svd", factors=500).fit(ratings)


@pytest.mark.parametrize(
    ("estimate", "words"),
    [
        (Estimate(1, 0.01), "about 1 s and 1 MB"),
        (Estimate(350e6, 43), "about 40 s and 350 MB"),
        (Estimate(2.54e9, 400), "about 7 min and 2.5 GB"),
    ],
)
def test_it_reads_as_a_rough_figure(estimate, words):
    assert str(estimate) == words
