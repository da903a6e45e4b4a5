"""A plain function, or a small class, works wherever a built-in method does."""

import functools

import numpy as np
import pandas as pd
import pytest

import recengine as rec
from recengine.charts.explanation import waterfall
from recengine.charts.report import html_report
from recengine.explaining.terms import Reasoning, list_terms
from tests.evaluation.helpers import dated_ratings, figures


def item_means(train, pairs):
    """Each item's mean rating."""
    means = train.groupby("item")["rating"].mean()
    return pairs["item"].map(means).fillna(train["rating"].mean())


class Quantile(rec.Method):
    def __init__(self, q=0.5):
        self.q = q

    def learn(self, ratings):
        self.value = np.quantile(ratings.values, self.q)

    def score_pairs(self, queries, items):
        return np.full(len(items), self.value)


class ExplainedQuantile(Quantile):
    def explain_score(self, query, item):
        return Reasoning(list_terms({"Quantile": self.value}))


@pytest.mark.parametrize("options", [{}, {"split": "k-fold"}, {"split": "time"}])
def test_a_function_gets_the_figures_of_the_same_built_in_method(options):
    result = rec.compare(dated_ratings(0), ["item-mean", item_means], ranking=True, **options)
    table = figures(result.table).drop(columns=["fell_back", "failure", "note"]).set_index("method")
    assert list(table.loc["item_means"]) == pytest.approx(list(table.loc["item-mean"]), abs=1e-9)


def test_a_function_sees_the_training_side_and_no_answer():
    ratings, calls = dated_ratings(1), []

    def spy(train, pairs):
        calls.append((train, pairs))
        return np.ones(len(pairs))

    rec.compare(ratings, [spy], split="time")
    [(train, test)], [(given, pairs)] = rec.split(ratings, "time"), calls
    pd.testing.assert_frame_equal(given, train.to_frame())
    pd.testing.assert_frame_equal(pairs, test.to_frame().drop(columns="rating"), check_dtype=False)


def test_the_report_draws_them_all():
    methods = ["bias", item_means, Quantile(0.3), Quantile, lambda _, pairs: [3] * len(pairs)]
    result = rec.compare(dated_ratings(2), methods, ranking=True)
    assert list(result.table["method"]) == [
        "bias",
        "item_means",
        "quantile:q=0.3",
        "quantile",
        "lambda",
    ]
    assert result.table[["rmse", "ndcg"]].notna().all(axis=None)
    report = html_report(result)
    assert "Each item&#39;s mean rating." in report
    assert "item_means, Quantile(q=0.3), Quantile()" in report


def test_methods_of_one_name_stay_apart():
    def bias(value, train, pairs):
        return np.full(len(pairs), value)

    result = rec.compare(
        dated_ratings(3), [functools.partial(bias, 2), "bias", functools.partial(bias, 4)]
    )
    assert list(result.predicted) == ["bias (2)", "bias", "bias (3)"]
    assert set(result.predicted["bias (3)"]) == {4}


def test_a_model_is_compared_as_it_was_set_up_and_left_alone():
    ratings, model = dated_ratings(4), Quantile()
    model.q = 0.0
    assert set(rec.compare(ratings, [model]).predicted["quantile"]) == {1}
    assert not model.is_fitted
    fitted = Quantile(q=1.0).fit(ratings)
    assert set(rec.compare(ratings, [fitted]).predicted["quantile:q=1"]) == {5}


def test_what_it_cannot_do_is_said_in_a_sentence(textbook):
    model = rec.method(item_means).fit(textbook)
    with pytest.raises(rec.OptionError, match="item_means gives scores only, so it cannot explain"):
        model.explain("User3", "ItemC")
    with pytest.raises(rec.OptionError, match="gives no interval"):
        model.predict_interval("User3", "ItemC")
    with pytest.raises(rec.OptionError, match="no parameters to tune"):
        rec.tune(textbook, item_means)
    assert list(rec.explain_list(model, "User3")["reason"]) == [
        "item_means gives scores only, and no reasons"
    ]


@pytest.mark.parametrize(
    ("answer", "message"),
    [([1, 2], "one number for each of the"), (None, "one number for each"), ("good", "one number")],
)
def test_a_wrong_answer_fails_that_method_alone(answer, message):
    table = rec.compare(dated_ratings(5), [lambda train, pairs: answer, "bias"]).table
    assert message in table["failure"][0]
    assert table["rmse"][1] > 0


def test_a_function_is_judged_on_purchases():
    ratings = rec.load(dated_ratings(6).to_frame()[["user", "item"]])

    def counts(train, pairs):
        return pairs["item"].map(train["item"].value_counts()).fillna(0)

    ours, theirs = rec.compare(ratings, ["popular", counts]).table["ndcg"]
    assert ours == theirs > 0


def test_a_function_is_given_a_newcomers_ratings(textbook):
    def user_means(train, pairs):
        return pairs["user"].map(train.groupby("user")["rating"].mean())

    assert list(rec.method(user_means).fit(textbook).score({"ItemA": 2, "ItemB": 3}, "ItemC")) == [
        2.5
    ]


def test_its_explanation_can_be_drawn(textbook):
    why = ExplainedQuantile(1.0).fit(textbook).explain("User1", "ItemA", hide_rating=True)
    assert list(waterfall(why).data[-1].x) == [why.prediction] * 2


def test_a_function_is_asked_about_the_items_that_may_be_listed():
    def by_number(train, pairs):
        return pairs["item"].str[1:].astype(int)

    ratings = dated_ratings(7)
    assert rec.compare(ratings, [by_number], split="items", ranking=True).table["ndcg"][0] > 0
    model = rec.method(by_number).fit(ratings)
    assert list(model.recommend("nobody", among=["i2", "i11"])["item"]) == ["i11", "i2"]
    assert model.recommend("nobody", among=[]).empty
