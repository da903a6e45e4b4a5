"""One matcher serves the search, a name in a call, and a person's export."""

import numpy as np
import pytest

import recengine as rec
from recengine.dataset.ids import Ids


def best(ratings, query):
    return ratings.item_ids.label(ratings.item_ids.search(query, ratings.counts("item"))[0])


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("Up", "Up (2009)"),
        ("Her", "Her (2013)"),
        ("300", "300 (2007)"),
        ("wall-e", "WALL·E (2008)"),
        ("Inception", "Inception (2010)"),
        ("The Matrix (1999)", "Matrix, The (1999)"),
        ("matr", "Matrix, The (1999)"),
        ("spiderman", "Spider-Man (2002)"),
        ("godfather part 2", "Godfather: Part II, The (1974)"),
        ("se7en", "Seven (a.k.a. Se7en) (1995)"),
        ("318", "Shawshank Redemption, The (1994)"),
    ],
)
def test_a_search_leads_with_the_very_title(movielens, query, title):
    assert best(movielens, query) == title


def test_a_title_means_the_same_in_every_call(movielens):
    model = rec.method("bias").fit(movielens)
    for name in ("Matrix, The (1999)", "The Matrix (1999)", "the matrix"):
        assert model.explain(15, name).item == "2571"
        assert model.predict(15, name)[0] == model.predict(15, 2571)[0]
        assert model.score(15, [6, name])[1] == model.score(15, 2571)[0]
    assert model.recommend(1, among=["The Matrix", "no such film"])["item"].tolist() == ["2571"]


def test_a_title_that_several_have_is_not_guessed(movielens):
    model = rec.method("bias").fit(movielens)
    for ask in (model.predict, model.explain):
        with pytest.raises(rec.UnknownIdError, match=r'Several items are called "Hamlet"'):
            ask(15, "Hamlet")


def test_an_unknown_number_is_no_title(movielens):
    assert list(movielens.item_ids.resolve([1408, 99999999, "2012 (2009)"]) >= 0) == [
        True,
        False,
        True,
    ]
    assert movielens.item_ids.label(movielens.item_ids.code(300)) == "Quiz Show (1994)"


@pytest.mark.parametrize("seed", range(3))
def test_few_ids_are_found_as_many_are(seed):
    random = np.random.default_rng(seed)
    names = ["".join(random.choice(list("aZ0 é中😀"), 3)) for _ in range(200)]
    ids = Ids.encode("user", names[:100])[0]
    assert [ids.codes(name)[0] for name in names] == list(ids.codes(names))
