import numpy as np
import pytest

import recengine as rec
from tests import naive
from tests.tables import all_pairs, from_rows, random_frame


@pytest.mark.parametrize(
    ("name", "value"),
    [("item-mean", 3), ("weighted-average", 2.732051), ("adjusted-average", 3.841506)],
)
def test_worked_values(textbook, name, value):
    model = rec.method(name).fit(textbook)
    assert model.predict(["User3"], ["ItemC"])[0] == pytest.approx(value, abs=1e-6)
    assert model.explain("User3", "ItemC").worked.endswith(rf"= {value} \end{{aligned}}")


def test_the_worked_example_names_its_neighbours(textbook):
    listed = rec.method("weighted-average").fit(textbook).explain("User3", "ItemC").neighbours
    assert list(listed["neighbour"]) == ["User2", "User1"]
    np.testing.assert_allclose(
        listed[["similarity", "overlap", "rating", "weight"]],
        [[0.866025, 3, 2, 0.633975], [0.5, 3, 4, 0.366025]],
        atol=1e-6,
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["weighted-average", "adjusted-average"])
def test_averages_match_the_definition(name, seed):
    frame = random_frame(seed, density=0.4, values=(0.1, 0.2, 0.7) if seed % 2 else (1, 2, 3, 4, 5))
    table, ratings = naive.table_of(frame), from_rows(frame)
    grid, raters = naive.similarities(table, "user", "pearson"), naive.rows_of(table, "item")
    user_means, item_means = naive.means(table, "user"), naive.means(table, "item")

    def expected(user, item):
        others = [
            (grid[user, v][0], r, user_means[v]) for v, r in raters[item].items() if v != user
        ]
        weight = sum(abs(s) for s, _, _ in others)
        if name == "weighted-average":
            return sum(s * r for s, r, _ in others) / weight if weight else item_means[item]
        return user_means[user] + sum(s * (r - m) for s, r, m in others) / (weight or 1)

    pairs = all_pairs(ratings)
    found = rec.method(name).fit(ratings).predict(*pairs, clip=False)
    np.testing.assert_allclose(found, list(map(expected, *pairs)), atol=1e-9)


@pytest.mark.parametrize("k", [1, 3, 4, 50])
@pytest.mark.parametrize("name", ["knn-mean", "knn-vote"])
def test_nearest_raters_match_scikit_learn(name, k):
    neighbors = pytest.importorskip("sklearn.neighbors")
    # Continuous ratings keep the distances apart; one item has stars, so that votes repeat.
    frame = random_frame(k, users=25, items=14, density=0.75, values=None)
    frame["rating"] = frame["rating"].mask(frame["item"] == "i0", frame["rating"].round())
    wide = frame.pivot(index="user", columns="item", values="rating")
    centred = wide.sub(wide.mean(axis=1), axis=0).fillna(0)
    model = rec.method(name, k=k).fit(from_rows(frame))
    kind = neighbors.KNeighborsRegressor if name == "knn-mean" else neighbors.KNeighborsClassifier
    for item in ["i0", "i1"]:
        rows = centred.drop(columns=item)
        for user in wide.index:
            given = wide[item].drop(user).dropna()
            values, labels = np.unique(given, return_inverse=True)
            oracle = kind(min(k, len(given)), metric="cosine")
            oracle.fit(rows.loc[given.index], given if name == "knn-mean" else labels * 1)
            answer = oracle.predict(rows.loc[[user]])[0]
            expected = answer if name == "knn-mean" else values[answer]
            assert model.predict(user, item)[0] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["knn-mean", "knn-vote"])
def test_nearest_of_all_users_match_the_definition(name, seed):
    frame = random_frame(seed, density=0.35)
    ratings = from_rows(frame)
    expected = naive.nearest_of_all(naive.table_of(frame), 4, vote=name == "knn-vote")
    found = rec.method(name, k=4, pool="all").fit(ratings).predict(*all_pairs(ratings))
    np.testing.assert_allclose(found, list(map(expected, *all_pairs(ratings))))


def test_the_winning_voters_share_a_vote_equally():
    rows = [("me", "x", 1), ("a", "y", 4), ("b", "y", 2), ("c", "y", 4)]
    why = rec.method("knn-vote").fit(from_rows(rows)).explain("me", "y")
    assert list(why.neighbours["contribution"]) == [2, 0, 2]


@pytest.mark.parametrize("side", ["user", "item"])
def test_similarity_sum_is_a_matrix_product(side):
    pairwise = pytest.importorskip("sklearn.metrics.pairwise")
    frame = random_frame(0)
    wide = frame.pivot(index="user", columns="item", values="rating")
    centred, filled = wide.sub(wide.mean(axis=1), axis=0).fillna(0), wide.fillna(0).to_numpy()
    alike = pairwise.cosine_similarity(centred if side == "user" else centred.T).clip(0)
    scores = wide.copy()
    scores[:] = alike @ filled if side == "user" else filled @ alike
    lists = (
        rec.method("similarity-sum", side=side).fit(from_rows(frame)).recommend(wide.index, n=99)
    )
    found = lists.pivot(index="user", columns="item", values="score").reindex_like(wide)
    np.testing.assert_allclose(found, scores.where(wide.isna()), atol=1e-9)


def test_a_method_that_only_ranks_refuses_to_predict(textbook):
    with pytest.raises(rec.OptionError, match="only ranks"):
        rec.method("similarity-sum").fit(textbook).predict("User3", "ItemC")


def test_a_negative_similarity_is_pointed_out_and_clipped():
    rows = [("a", "x", 1), ("a", "y", 5), ("b", "x", 5), ("b", "y", 1), ("b", "z", 4)]
    why = rec.method("weighted-average").fit(from_rows(rows)).explain("a", "z")
    assert (why.unclipped, why.prediction) == (-4, 1)
    assert "negative similarity" in why.warning
    assert why.notes(clip=True) == [why.warning, why.clipping]
    assert why.notes(clip=False) == [why.warning]
