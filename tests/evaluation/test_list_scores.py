from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from scipy.spatial.distance import cosine

import recengine as rec
from recengine.evaluation import wording
from recengine.evaluation.metrics import METRICS
from recengine.evaluation.protocols import PROTOCOLS, protocols_for
from recengine.evaluation.ranking import has_many_repeats, repeat_share
from tests.evaluation.helpers import Noisy, dated_frame, dated_ratings, figures
from tests.tables import from_rows

OF_LISTS = [name for name, metric in METRICS.items() if not metric.is_error]
IN_TREC_EVAL = {
    "ndcg": "ndcg_cut_{}",
    "precision": "P_{}",
    "recall": "recall_{}",
    "hit_rate": "success_{}",
    "map": "map_cut_{}",
    "mrr": "recip_rank",
}


def shop(seed):
    """Customers who often buy an item again."""
    random = np.random.default_rng(seed)
    rows = {"user": random.integers(0, 25, 400), "item": random.zipf(1.3, 400) % 30}
    frame = pd.DataFrame(rows).assign(quantity=1, timestamp=1e9 + 3_600 * np.arange(400))
    return rec.load(frame)


def by_trec_eval(lists, relevant, name, n):
    """For each user with a relevant item."""
    lists = lists[lists["rank"] <= n]
    run = {
        user: dict(zip(own["item"], -1.0 * own["rank"], strict=True))
        for user, own in lists.groupby("user")
    }
    wanted = {user: dict.fromkeys(items, 1) for user, items in relevant.groupby("user")["item"]}
    measure = IN_TREC_EVAL[name].format(n)
    found = pytrec_eval.RelevanceEvaluator(wanted, {measure}).evaluate(run)
    return {user: scores[measure] for user, scores in found.items()}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("split", ["random", "users", "latest"])
def test_each_users_scores_agree_with_trec_eval(split, seed):
    ratings, lengths = dated_ratings(seed, users=40), [5, 1, 12]
    result = rec.compare(ratings, ["bias"], seed, split=split, n=lengths, metrics=OF_LISTS, liked=3)
    fold, scores = result.experiment.folds[0], result.user_scores().set_index("user")
    lists = rec.method("bias").fit(fold.train).recommend(fold.test.users, 12, history=fold.history)
    for name in IN_TREC_EVAL:
        for n in lengths:
            expected = by_trec_eval(lists, fold.test.to_frame().query("rating >= 3"), name, n)
            assert scores[f"{name}@{n}"].to_dict() == pytest.approx(expected)
            assert result.table[f"{name}@{n}"][0] == pytest.approx(np.mean([*expected.values()]))


@pytest.mark.parametrize("seed", range(3))
def test_diversity_and_gini_agree_with_their_definitions(seed):
    result = rec.compare(dated_ratings(seed), ["bias"], n=4, metrics=["diversity", "gini"], liked=1)
    train, test = result.experiment.folds[0]
    lists = rec.method("bias").fit(train).recommend(test.users, 4)
    had = pd.crosstab(train.to_frame()["user"], train.to_frame()["item"])
    apart = [
        np.mean([cosine(had[a], had[b]) for a, b in combinations(items, 2)])
        for _, items in lists.groupby("user")["item"]
    ]
    times = lists["item"].value_counts().reindex(train.items, fill_value=0).to_numpy()
    gini = np.abs(times[:, None] - times).mean() / (2 * times.mean())
    assert list(result.table.iloc[0][["diversity", "gini"]]) == pytest.approx(
        [np.mean(apart), gini]
    )


@pytest.mark.parametrize("split", ["random", "k-fold"])
def test_one_pass_gives_what_one_length_at_a_time_does_and_every_figure_an_interval(split):
    asked = {"methods": ["bias", "popular"], "metrics": [*OF_LISTS, "mae"], "split": split}
    together = rec.compare(dated_ratings(0, users=50), n=[3, 6], **asked)
    assert together.metrics[0].name == "ndcg@3"
    for n in (3, 6):
        alone = rec.compare(dated_ratings(0, users=50), n=n, **asked).table
        for end in ("", "_low", "_gap_high"):
            both = together.table[[f"{name}@{n}{end}" for name in OF_LISTS]].to_numpy()
            assert both == pytest.approx(alone[[name + end for name in OF_LISTS]].to_numpy())
    row = together.table.iloc[0]
    for name in (metric.name for metric in together.all_metrics):
        assert row[f"{name}_low"] < row[name] <= row[f"{name}_high"]


@pytest.mark.parametrize("seed", range(3))
def test_repeats_count_if_asked_and_are_shown_apart(seed):
    result = rec.compare(shop(seed), ["popular"], split="time", exclude_seen=False)
    train, test = result.experiment.folds[0]
    lists = rec.method("popular").fit(train).recommend(train.users, exclude_seen=False)
    later = test.to_frame().merge(train.to_frame(), "left", ["user", "item"], indicator=True)
    again = later["_merge"] == "both"
    for column, wanted in {"": later, "_repeats": later[again], "_finds": later[~again]}.items():
        expected = np.mean([*by_trec_eval(lists, wanted, "ndcg", 10).values()])
        assert result.table[f"ndcg{column}"][0] == pytest.approx(expected)
    assert "On repeats alone, popular has" in result.verdict
    assert "nDCG, new finds" in wording.readable(result, result.metrics[0])
    assert "of 400 events" in result.protocol


@pytest.mark.parametrize(
    ("options", "methods"),
    [
        ({}, ["random", "popular", "ials", "ease", "hybrid"]),
        ({"protocol": "repeats"}, ["popular", "buy-again", "ease", "hybrid"]),
    ],
)
def test_counts_get_a_short_list_of_methods_by_default(options, methods):
    table = rec.compare(shop(0), **options).table
    assert list(table.dropna(subset="ndcg")["method"]) == methods


def test_new_items_are_found_by_their_attributes():
    likes = [(user, item) for user in range(30) for item in range(40) if user % 4 == item % 4]
    items = pd.DataFrame({"item": range(40), "genres": ["Drama", "Horror", "Jazz", "Noir"] * 10})
    ratings = rec.load(pd.DataFrame(likes, columns=["user", "item"]), items=items)
    ndcg = rec.compare(ratings, split="items").table.set_index("method")["ndcg"]
    assert list(ndcg.index) == ["content", "hybrid"]
    assert ndcg["content"] == pytest.approx(1)


def test_two_lines_of_one_order_are_no_repeat():
    lines = [("a", "x", 1, 5), ("a", "x", 1, 5), ("a", "x", 1, 9), ("b", "x", 1, 12)]
    assert repeat_share(from_rows(lines)) == 0.25
    assert has_many_repeats(shop(0))
    assert not has_many_repeats(dated_ratings(0))
    said = wording.notes(rec.compare(shop(0), ["popular"], exclude_seen=False))
    assert said == ["No liked test item is a repeat. Only a split by time can hold repeats out."]


class ById(Noisy):
    scores_new_items = suits_implicit = True

    def score_pairs(self, queries, items):
        return 1.0 * items


def test_new_items_are_ranked_among_themselves_by_those_who_can():
    result = rec.compare(dated_ratings(0), [ById(), "popular", "user-mean"], split="items", n=2)
    test = result.experiment.folds[0].test
    lists = pd.DataFrame({"item": test.items[::-1][:2], "rank": [1, 2]})
    lists = lists.merge(test.users.to_frame(index=False), "cross")
    expected = by_trec_eval(lists, test.to_frame().query("rating >= 4"), "ndcg", 2)
    row = result.table.iloc[0]
    assert row["ndcg"] == pytest.approx(np.mean([*expected.values()]))
    assert row["coverage"] == 2 / len(test.items)
    assert np.isfinite(row["novelty"])
    assert list(result.table["ndcg"].notna()) == [True, False, False]
    assert list(result.table["note"].str.contains("same score")) == [False, True, True]
    assert list(result.table["rmse"].notna()) == [True, False, True]


def test_sampled_items_are_unseen_the_same_for_all_and_labelled():
    ratings, asked = dated_ratings(0, users=300), []

    def equal(train, pairs):
        asked.append(pairs[["user", "item"]])
        return np.zeros(len(pairs))

    options = {"split": "latest", "liked": 1, "negatives": 4, "n": 1, "metrics": "hit_rate"}
    result = rec.compare(ratings, [equal, equal], **options)
    pd.testing.assert_frame_equal(*asked)
    assert set(asked[0].drop_duplicates()["user"].value_counts()) == {5}
    assert len(asked[0].merge(ratings.to_frame())) == 300
    assert result.table["hit_rate"][0] == pytest.approx(1 / 5, abs=0.07)
    assert "not comparable" in result.protocol
    assert "not comparable" in result.to_latex()


def test_sampling_every_item_is_full_ranking():
    full, sampled = (
        rec.compare(dated_ratings(0), [ById()], split="latest", liked=1, negatives=n).table
        for n in (None, 99)
    )
    pd.testing.assert_frame_equal(figures(full), figures(sampled))


def test_many_new_users_are_judged_apart():
    frame = dated_frame(0, users=30)
    late = frame["user"].isin(["u1", "u2", "u3", "u4"])
    ratings = from_rows(frame.assign(timestamp=frame["timestamp"] + 1e8 * late))
    result = rec.compare(ratings, ["bias"], split="time", test_share=0.3, liked=1)
    rows, (train, test) = result.predictions(), result.experiment.folds[0]
    squares, new = (rows["bias"] - rows["rating"]) ** 2, ~rows["user"].isin(train.users)
    row = result.table.iloc[0]
    expected = np.sqrt([squares.mean(), squares[new].mean(), squares[~new].mean()])
    assert list(row[["rmse", "rmse_new", "rmse_known"]]) == pytest.approx(expected)
    assert f"This rests on {len(test.users)} users. For the 4 with no training" in result.verdict
    lists = rec.method("bias").fit(train).recommend(test.users)
    for column, own in {"ndcg": rows[~new], "ndcg_new": rows[new]}.items():
        assert row[column] == pytest.approx(
            np.mean([*by_trec_eval(lists, own, "ndcg", 10).values()])
        )
    assert "rmse_new" not in rec.compare(ratings, ["bias"]).table


@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_protocol_is_its_options(name):
    ratings = shop(0) if name == "repeats" else dated_ratings(0)
    named = rec.compare(ratings, [ById()], protocol=name)
    spelt = rec.compare(ratings, [ById()], **protocols_for(ratings)[name].options(ratings))
    assert named.metrics
    pd.testing.assert_frame_equal(figures(named.table), figures(spelt.table))


def test_a_protocol_is_offered_where_it_can_run_and_gives_way_to_options(textbook):
    assert list(protocols_for(textbook)) == ["cross-validation", "top-n", "new-users", "new-items"]
    assert "cross-validation" not in protocols_for(shop(0))
    result = rec.compare(dated_ratings(0), ["popular"], protocol="next-item", split="time", n=3)
    assert result.metrics[0].name == "ndcg"
    assert "on are held out" in result.protocol


@pytest.mark.parametrize(
    ("split", "order"),
    [("random", "false"), ("per-user", "false"), ("time", "true"), ("latest", "true")],
)
def test_hybrid_is_asked_what_the_split_asks(split, order):
    ratings, methods = shop(0), ["hybrid", "hybrid:order=false", "hybrid:order=true"]
    table = rec.compare(ratings, methods, split=split).table.set_index("method")
    assert table["ndcg"]["hybrid"] == table["ndcg"][f"hybrid:order={order}"]
    assert table["ndcg"]["hybrid:order=false"] != table["ndcg"]["hybrid:order=true"]
    assert ("judged as hybrid:order=false" in str(table["note"]["hybrid"])) == (order == "false")
