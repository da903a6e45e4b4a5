"""One set of methods on every page."""

import pytest

import recengine as rec
from dashboard.evaluate import tuning
from dashboard.state.view import View
from recengine.evaluation.experiment import Experiment
from recengine.methods.base import Method
from recengine.methods.registry import METHODS
from tests.dashboard.test_pages import address, go, numbers, press, rerun, said, view, visit
from tests.tables import random_ratings

LONG = "item-knn:k=2,similarity=msd,damping="


class Mine(Method):
    def learn(self, ratings):
        self.mean = ratings.mean

    def score_pairs(self, queries, items):
        return [self.mean] * len(items)


@pytest.fixture
def brief_tuning(monkeypatch):
    def six_trials(experiment, entry, ranked, _):
        return tune(experiment, entry.tuned(6), ranked, None)

    tune = tuning.tune_within
    monkeypatch.setattr(tuning, "tune_within", six_trials)


def test_a_setting_takes_any_value_and_an_empty_field_is_left_to_the_data():
    app = visit("predict", data="textbook", method="item-knn")
    app = rerun(app.number_input(key="explained-item-knn-damping").set_value(0.0221))
    assert address(app)["method"] == ["item-knn:damping=0.0221"]
    app = rerun(app.number_input(key="explained-item-knn-damping").set_value(None))
    assert address(app)["method"] == ["item-knn"]
    assert not view(app).variants.by_label


def test_named_settings_reach_every_page_a_reload_and_a_link():
    app = visit("predict", data="textbook", method="item-knn:k=1")
    app = rerun(app.text_input(key="explained-name").set_value("nearest"))
    assert "nearest" in numbers(visit("predict", **address(app)))
    app = rerun(app.slider(key="explained-slider-item-knn-k").set_value(2))
    app = rerun(app.slider(key="explained-slider-item-knn-k").set_value(3))
    reloaded = visit("recommend", browser=app, data="textbook")
    assert reloaded.button_group(key="listers-Your settings").options == [
        "nearest",
        r"item\-knn\:k\=3",
    ]


def test_variants_that_differ_in_their_last_parameter_are_told_apart():
    app = visit("evaluate", random_ratings(1, users=40), methods=[LONG + "1", LONG + "2"])
    assert sorted(app.dataframe[0].value["Method"]) == ["item-knn 2", "item-knn 3"]
    assert len({each.colour for each in view(app).variants.by_label.values()}) == 2


def test_what_tuning_found_leads_on_and_another_split_does_not_tune_again(
    brief_tuning, monkeypatch
):
    app = visit(
        "evaluate", random_ratings(2, users=60), methods="user-knn:k=1,damping=0", tab="Tune"
    )
    app = press(app, "Tune")
    variants = view(app).variants.by_label
    [found] = [label for label, each in variants.items() if each.name == "user-knn tuned"]
    monkeypatch.delattr(Experiment, "tune")
    other = rerun(app.number_input(key="seed").set_value(5))
    assert "was tuned for another split" in said(other)
    assert not other.warning
    app = press(rerun(app.number_input(key="seed").set_value(0)), "Recommend")
    assert address(app)["methods"] == [found]
    assert address(go(app, "recommend"))["named"] == [f"user-knn tuned~{found}"]


def test_a_plugin_without_explanations_is_offered_and_says_so(monkeypatch, textbook):
    monkeypatch.setitem(METHODS, "mine", Mine)
    app = visit("predict", data="textbook", method="mine", user="User1", item="ItemA")
    own = textbook.values[textbook.position("User1", "ItemA")]
    assert numbers(app)["mine"] == f"{(textbook.values.sum() - own) / 10:.6f}"
    assert "mine gives scores only" in said(app)
    assert app.button_group(key="explained-Your plugin").options == ["mine"]


def test_the_picker_offers_every_method_once():
    groups = visit("evaluate", data="textbook", methods="bias").button_group
    offered = [
        name.split()[0] for g in groups if g.key.startswith("compared") for name in g.options
    ]
    assert [name.replace("\\", "") for name in offered] == rec.method_names()


def test_a_links_name_does_not_take_over_one_that_the_browser_has():
    own, linked = View(), View()
    own.variants.keep("item-knn:k=1", "nearest")
    linked.variants.keep("item-knn:k=2", "nearest")
    linked.recognise(own.visitor)
    names = {label: each.name for label, each in linked.variants.by_label.items()}
    assert names == {"item-knn:k=1": "nearest", "item-knn:k=2": "nearest 2"}


def test_a_books_formula_is_one_choice_on_a_small_table():
    app = visit("predict", data="aggarwal", method="user-knn")
    preset = app.selectbox(key="explained-book-user-knn-preset")
    book = next(name for name in preset.options if name.startswith("aggarwal"))
    app = rerun(preset.set_value(book))
    assert address(app)["method"] == [f"user-knn:preset={book}"]
