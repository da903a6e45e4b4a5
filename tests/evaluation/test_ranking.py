from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import ndcg_score

import recengine as rec
from recengine.dataset.scale import Scale
from recengine.evaluation.ranking import usually_liked
from tests.evaluation.helpers import Noisy, dated_ratings
from tests.tables import from_rows


class InOrder(Noisy):
    """Ranks the items by their ids."""

    def score_pairs(self, queries, items):
        return -1.0 * items


def judged(liked, items=20, **options):
    """Users a and b have seen only "z"; `liked` has the numbers of the items that each likes."""
    catalogue = [("other", f"{n:04}", 1) for n in range(items)]
    train = from_rows([*catalogue, ("a", "z", 5), ("b", "z", 5)])
    test = from_rows([(user, f"{n:04}", 5) for user in liked for n in liked[user]])
    return rec.compare(train, [InOrder()], test=test, ranking=True, **options).table.iloc[0]


def test_all_unseen_items_are_ranked():
    assert judged({"a": [999]}, items=1_000)["precision"] == 0


def test_one_relevant_item_found_at_ten():
    row = judged({"a": [9]})
    assert list(row[["precision", "recall", "hit_rate"]]) == [0.1, 1, 1]
    assert row["ndcg"] == pytest.approx(1 / np.log2(11))


def test_a_perfect_list_cut_short_scores_one():
    assert judged({"a": [0, 1, 2]}, n=2)["ndcg"] == pytest.approx(1)


def test_an_empty_list_counts():
    train = from_rows([("a", "x", 5), ("b", "x", 1), ("b", "y", 1)])
    test = from_rows([("a", "y", 5), ("b", "new", 5), ("stranger", "x", 5)])
    row = rec.compare(train, ["bias"], test=test, ranking=True).table.iloc[0]
    assert list(row[["ndcg", "recall", "hit_rate", "precision"]]) == [0.5, 0.5, 0.5, 0.05]


def test_a_list_longer_than_the_unseen_items_has_just_those():
    row = judged({"a": [0, 1, 2]}, items=3, n=10)
    assert list(row[["precision", "recall", "coverage"]]) == [0.3, 1, 0.75]


def test_no_liked_item_is_said_plainly():
    train, test = from_rows([("a", "x", 5), ("b", "y", 1)]), from_rows([("a", "y", 1)])
    assert "no list can be judged" in rec.compare(train, ["similarity-sum"], test=test).verdict


@pytest.mark.parametrize("seed", range(4))
def test_against_scikit_learn_and_plain_sets(seed):
    n, liked = 5, 3
    result = rec.compare(dated_ratings(seed, values=None), ["item-mean"], seed, n=n, liked=liked)
    train, test = (part.to_frame() for part in result.experiment.folds[0])
    means, raters = train.groupby("item")["rating"].mean(), train["item"].value_counts()
    rows, listed = [], set()
    for user, relevant in test[test["rating"] >= liked].groupby("user")["item"]:
        scores = means.drop(train["item"][train["user"] == user])
        top = scores.nlargest(n).index
        scores = scores.reindex(scores.index.union(relevant), fill_value=-9)
        hits, listed = len(set(top) & set(relevant)), listed | set(top)
        rows.append(
            {
                "ndcg": ndcg_score([scores.index.isin(relevant)], [scores], k=n),
                "precision": hits / n,
                "recall": hits / len(relevant),
                "hit_rate": hits > 0,
                "novelty": -np.log2(raters[top] / train["user"].nunique()).mean(),
            }
        )
    expected = pd.DataFrame(rows).mean().to_dict() | {"coverage": len(listed) / len(means)}
    assert result.table.iloc[0][list(expected)].to_dict() == pytest.approx(expected)
    assert "3 or more counts as liked" in result.protocol


@pytest.mark.parametrize(
    ("low", "high", "liked"),
    [(1, 5, 4), (0.5, 5, 4), (1, 10, 8), (0, 10, 7.5), (-1, 1, 0.5), (0, 100, 75), (5, 5, 5)],
)
def test_liked_follows_the_scale(textbook, low, high, liked):
    assert usually_liked(replace(textbook, scale=Scale(low, high))) == liked
