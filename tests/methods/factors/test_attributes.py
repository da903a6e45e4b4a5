"""`bayes` and `blend` with a catalogue."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse

import recengine as rec
from recengine.dataset.sparse import sparse
from recengine.methods.factors.same_tags import SameTags
from recengine.methods.factors.tag_effects import SharedTags, TagEffects
from tests.formulas import values_of

NAMES = ["bayes", "blend"]
NEW = 240
"""The items from here on have no rating."""


@cache
def library():
    """Each user likes one of three genres, and some authors are better than others."""
    random = np.random.default_rng(0)
    genres, authors = random.integers(3, size=300), random.integers(30, size=300)
    users, items = np.nonzero(random.random((150, 300)) < 0.15)
    values = 3 + (genres[items] == users % 3) + random.normal(0, 0.5, 30)[authors[items]]
    rows = pd.DataFrame({"user": users, "item": items, "rating": random.normal(values, 0.5)})
    columns = {
        "item": range(300),
        "genres": [f"genre {n}" for n in genres],
        "author": [f"author {n}" for n in authors],
        "shelf": [f"shelf {n}" for n in random.integers(40, size=300)],
        "weight": random.normal(size=300),
    }
    held = (items >= NEW) | (random.random(len(rows)) < 0.3)
    return rec.load(rows[~held], items=pd.DataFrame(columns)), rows[held]


@cache
def fitted(name, *chosen, sweeps=60, factors=7):
    ratings = library()[0]
    ratings = replace(ratings, catalogue=replace(ratings.catalogue, chosen=chosen))
    return rec.method(name, sweeps=sweeps, factors=factors).fit(ratings)


def error(model, new):
    test = library()[1].query(f"(item >= {NEW}) == {new}")
    return np.sqrt(np.mean((model.predict(test["user"], test["item"]) - test["rating"]) ** 2))


@pytest.mark.parametrize("name", NAMES)
def test_they_learn_from_attributes(name):
    told, untold = fitted(name, "genres", "author"), fitted(name)
    assert error(told, new=False) < error(untold, new=False) - 0.02
    assert error(told, new=True) < 0.58 < 0.8 < error(untold, new=True)


def test_attributes_that_are_noise_cost_next_to_nothing():
    noisy, plain = (
        fitted("bayes", *chosen, sweeps=200, factors=31) for chosen in (["shelf", "weight"], [])
    )
    for new in (False, True):
        assert error(noisy, new) < 1.01 * error(plain, new)  # another seed moves it by half that


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("who", [4, {"1": 4.5, "2": 2, "3": 3}], ids=["user", "newcomer"])
def test_a_new_item_is_listed_and_explained_by_its_attributes(name, who):
    model = fitted(name, "genres", "author")
    listed = model.recommend(who, 300)
    assert model.score(who, listed["item"]) == pytest.approx(listed["score"], abs=1e-6)
    new = listed[listed["item"].astype(int) >= NEW]
    assert len(new) == 60
    best = model.ratings.catalogue.to_frame().set_index("item").loc[new["item"].iloc[0]]
    why = model.explain(who, best.name)
    tags = {f"genres: {best['genres'][0]}", f"author: {best['author']}"}
    assert tags < set(why.terms["term"])
    assert any(tag in why.reason for tag in tags)
    assert [why.unclipped] * 3 == pytest.approx(values_of(why.worked), abs=1e-3)
    assert why.unclipped == pytest.approx(new["score"].iloc[0], abs=1e-6)
    assert why.interval.low < why.prediction < why.interval.high
    assert why.fallback is None
    assert not model.predict_in_full(who, best.name).fell_back[0]
    rated = listed[listed["item"].astype(int) < NEW].iloc[0]
    assert model.explain(who, rated["item"]).unclipped == pytest.approx(rated["score"], abs=1e-6)


@pytest.mark.parametrize("name", NAMES)
def test_without_tags_no_new_item_is_listed(name):
    assert fitted(name).recommend(4, 300)["item"].astype(int).max() < NEW


def test_many_good_authors_are_no_better_than_one():
    ratings = library()[0]
    authors = [[each] for each in ratings.catalogue.attributes["author"].to_pylist()]
    means = ratings.to_frame().groupby([authors[item][0] for item in ratings.item_codes])["rating"]
    best = list(means.mean().nlargest(8).index)
    authors[ratings.item_ids.code(298)], authors[ratings.item_ids.code(299)] = best[:1], best
    catalogue = replace(ratings.catalogue, attributes={"author": pa.array(authors)})
    model = rec.method("bayes", sweeps=20, factors=3).fit(replace(ratings, catalogue=catalogue))
    typical, one, many = model.score("stranger", ["unknown", 298, 299])
    assert typical < many < one


def test_tag_effects_end_at_the_ridge_regression_with_the_true_ridge():
    random = np.random.default_rng(0)
    tags = np.hstack([np.eye(100)[random.integers(100, size=2_000)] for _ in range(2)])
    targets = tags[:, :100] @ random.normal(0, 0.5, (100, 9)) + random.normal(size=(2_000, 9))
    shared = SharedTags(scipy.sparse.csr_array(tags), np.repeat([0, 1], 100), [])
    effects = TagEffects(shared, np.arange(2_000), np.ones(2_000), 9)
    for _ in range(40):
        effects.update(np.float32(targets), np.ones(9))
    assert effects.signals[[0, -1]] == pytest.approx([0.25, 0], abs=0.03)
    wanted = np.linalg.solve(tags.T @ tags + np.diag(1 / effects.signals), tags.T @ targets)
    np.testing.assert_allclose(effects.vectors[:, 1:], wanted[:, 1:], atol=1e-3)


def test_means_over_the_same_tags():
    random = np.random.default_rng(1)
    tags, signals = 1.0 * (random.random((12, 5)) < 0.4), random.random(5)
    rated = random.integers(1, 6, (4, 12)) * (random.random((4, 12)) < 0.5)
    alike = tags * signals / tags.sum(0) @ tags.T
    wanted = rated @ alike / (np.sign(rated) @ alike + 0.01)
    table, same = scipy.sparse.csr_array(rated), SameTags.of(scipy.sparse.csr_array(tags), signals)
    histories = sparse(table.indptr, table.indices, table.data, 12)
    np.testing.assert_allclose(same.means(histories, np.arange(12), None)[0], wanted)
    rows, items = random.integers(4, size=20), random.integers(12, size=20)
    np.testing.assert_allclose(same.means(histories, items, rows)[0], wanted[rows, items])
