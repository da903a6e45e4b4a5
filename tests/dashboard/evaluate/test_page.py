"""The Evaluate page without a browser."""

import json
import shlex
import sys

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import recengine as rec
from dashboard.evaluate import downloads, tuning
from dashboard.server.datasets import Dataset
from dashboard.server.uploads import File
from dashboard.state.links import TABS
from dashboard.state.view import UPLOADED, View
from recengine.evaluation import wording
from recengine.evaluation.experiment import Experiment
from recengine.evaluation.protocols import PROTOCOLS
from recengine.methods.baselines import UserMean
from recengine.methods.factors.bayes import Bayes
from recengine.runtime.estimates import Estimate
from recengine.runtime.export import to_csv
from recengine.runtime.locations import PROJECT
from tests.dashboard.test_pages import press, said
from tests.evaluation.helpers import dated_frame, dated_ratings, figures, run
from tests.tables import FILES, from_rows, random_frame, random_ratings


class Page:
    def __init__(self, ratings=None, **choices):
        self.state = View(choices=choices)
        if ratings is not None:
            self.state.use(UPLOADED, Dataset("mine.csv", ratings))
        self.app = AppTest.from_file(PROJECT / "app.py", default_timeout=120)
        self.app.session_state["view"] = self.state
        self.app.switch_page("pages/evaluate.py")

    def tab(self, name, **choices):
        self.state.choices |= {"evaluate-tab": name, **choices}
        assert not self.app.run().exception
        return self.app

    def tune(self):
        next(each for each in self.tab("Tune").button if each.label == "Tune").click().run()
        assert not self.app.exception
        return self.app


@pytest.fixture
def brief_tuning(monkeypatch):
    tune = tuning.tune_within
    monkeypatch.setattr(tuning, "tune_within", lambda *given: tune(*given[:-1], 0.2))


def assert_repeats(page):
    """Both the Python lines and the command give the figures in the page's tables."""
    shown = [each.value for each in page.tab("Results").dataframe]
    command, python = (each.value for each in page.tab("Take it away").code)
    exec(python, names := {})
    result = names["result"]
    assert len(shown) == len(result.metrics) > 0
    for table, metric in zip(shown, result.metrics, strict=True):
        timeless = [name for name in table if name not in ("Fit", "Predict", "Rank")]
        again = wording.readable(result, metric)
        assert again[timeless].to_numpy().tolist() == table[timeless].to_numpy().tolist()
    status, output = run(*shlex.split(command[command.rindex("recengine e") :])[1:], "--json")
    assert status == 0
    printed = pd.DataFrame(json.loads(output)["results"]).astype(result.table.dtypes)
    pd.testing.assert_frame_equal(figures(printed), figures(result.table), check_exact=True)
    return result


@pytest.mark.parametrize("source", ["movielens", "textbook"])
def test_the_lines_repeat_a_sample(source, monkeypatch):
    monkeypatch.chdir(PROJECT)
    page = Page(compared=["bias", "knn-mean", "item-knn"])
    page.state.use(source)
    assert_repeats(page)


@pytest.mark.parametrize(
    "choices",
    [
        {"split": "k-fold", "split-folds": 3, "seed": 7},
        {"split": "time", "split-test_share": 0.35, "ranking": True, "judged-length": 3},
        {"split": "latest", "split-per_user": 2},
    ],
    ids=str,
)
def test_the_lines_repeat_a_tuned_upload_that_was_read_with_options(
    choices, tmp_path, monkeypatch, brief_tuning
):
    monkeypatch.chdir(tmp_path)
    frame = dated_frame(0, values=(-1, 1, 2, 3, 4, 5)).rename(columns={"user": "who is it"})
    frame.to_csv("Ana's films.csv", index=False)
    options = {"user_column": "who is it", "unrated": -1, "scale": (0, 5), "min_item_ratings": 5}
    with open("Ana's films.csv", "rb") as upload:
        page = Page(rec.load(upload, **options), compared=["bias"], **choices)
    page.tune()
    assert assert_repeats(page).table["method"][1].startswith("bias:tuned=")


def test_the_lines_repeat_every_method(tmp_path, monkeypatch):
    monkeypatch.chdir(FILES)
    page = Page(rec.load("clean.csv"), compared=rec.method_names(), seed=3)
    assert assert_repeats(page).table["failure"].isna().all()


def test_the_lines_repeat_a_table_that_had_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = random_frame(0, values=(0, 0, 1, 2, 99)).replace({"u1": "Ana", "u2": "ana"})
    ratings = from_rows(frame)
    (tmp_path / "ratings.csv").write_bytes(to_csv(ratings.to_frame()))
    assert_repeats(Page(ratings, compared=["bias", "user-knn"]))


@pytest.mark.parametrize(
    ("ratings", "words"),
    [
        (lambda: rec.sample("textbook"), "each is held out in turn"),
        (lambda: from_rows([("a", n, n % 5) for n in range(9)]), "one user cannot show"),
        (lambda: random_ratings(0, values=(5,)), "nothing to learn"),
        (lambda: rec.load(FILES / "play-counts.tsv"), "only lists are judged"),
        (lambda: rec.load(FILES / "purchases.csv"), "only lists are judged"),
    ],
)
def test_every_tab_works_on_odd_tables_or_says_why_not(ratings, words, brief_tuning):
    page = Page(ratings())
    for name in TABS:
        app = page.tab(name)
        assert not app.error
        assert not app.warning
        assert words in said(app)
        tab = app.tabs[TABS.index(name)]
        assert tab.get("plotly_chart") or tab.info or tab.code or tab.button or tab.caption
    app = page.tune()
    assert app.get("plotly_chart") or "Tuning needs at least" in app.error[0].value


def test_one_failure_keeps_the_other_rows(monkeypatch):
    monkeypatch.setattr(UserMean, "learn", lambda *_: 1 / 0)
    app = Page(dated_ratings(31), compared=["user-mean", "bias"]).tab("Results")
    assert list(app.dataframe[0].value["Method"]) == ["bias"]
    assert "failed" in app.warning[0].value


def test_judging_lists_does_not_tune_again(monkeypatch, brief_tuning):
    page = Page(dated_ratings(32), compared=["bias"])
    page.tune()
    monkeypatch.delattr(Experiment, "tune")
    assert [len(each.value) for each in page.tab("Results", ranking=True).dataframe] == [2, 2]


def test_a_large_file_with_long_names_sends_little():
    random = np.random.default_rng(0)
    users, items = np.divmod(random.choice(3_000 * 2_000, 200_000, replace=False), 2_000)
    values = random.uniform(1, 5, len(users))
    long_names = [("x" * 300_000, f"{n}{'y' * 300_000}", 900, 1) for n in range(20)]
    frame = pd.DataFrame({0: users.astype(str), 1: items.astype(str), 2: values, 3: 0})
    ratings = from_rows(pd.concat([frame, pd.DataFrame(long_names)]))
    page = Page(ratings, compared=["bias", "item-mean", "item-knn"], split="time")
    for name in TABS:
        sent = [each.proto.ByteSize() for each in page.tab(name).main if each.proto is not None]
        assert len(sent) > 20
        assert sum(sent) < 100_000


def test_a_slow_method_shows_its_cost_and_waits_to_be_chosen(monkeypatch):
    monkeypatch.setattr(Bayes, "cost", lambda *_: Estimate(0, 200))
    app = Page(random_ratings(77, users=50)).tab("Results")
    assert any("**bayes** about 3 min" in each.value for each in app.caption)
    methods = set(app.dataframe[0].value["Method"])
    assert "als" in methods
    assert "bayes" not in methods


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_protocol_is_one_choice_and_its_lines_repeat_it(protocol, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = dated_frame(0)
    pd.concat([frame, frame.assign(timestamp=frame["timestamp"] + 9)[::3]]).to_csv(
        "a.csv", index=False
    )
    page = Page(rec.load("a.csv"), compared=["bias", "popular"], split=protocol)
    expected = rec.compare(rec.load("a.csv"), ["bias"], protocol=protocol)
    app = page.tab("Results")
    assert not app.error
    if app.tabs:
        assert assert_repeats(page).experiment.key == expected.experiment.key
    else:
        assert "cannot tell new items apart" in said(app)


def test_where_many_events_are_repeats_one_click_counts_them():
    frame = dated_frame(0).drop(columns="rating")
    again = frame.assign(timestamp=frame["timestamp"].max() + 9)
    app = Page(rec.load(pd.concat([frame, again]))).tab("Results")
    assert "In 50% of the events, someone comes back" in said(app)
    assert "a repeat can be a hit" in said(press(app, "Count repeats too"))


def test_files_join_the_comparison_and_a_wrong_one_stops_no_other():
    ratings = dated_ratings(33)
    page = Page(ratings, compared=["bias"])
    [(_, test)] = rec.split(ratings)
    truth = test.to_frame()[["user", "item", "rating"]].rename(columns={"rating": "prediction"})
    for name, rows in {
        "ana.csv": truth,
        "bias.csv": truth.assign(prediction=3),
        "cy.csv": truth[1:],
    }.items():
        page.state.for_this_data("handed in").things[name] = File(name, name, to_csv(rows))
    app = page.tab("Leaderboard")
    table = app.dataframe[0].value
    assert (table["Method"][0], table["RMSE"][0]) == ("ana", "0.0000")
    assert set(table["Method"]) == {"ana", "bias", "bias (2)"}
    assert "cy failed. It lacks 1 of" in said(app)
    for name in TABS:
        assert not page.tab(name).error


def test_the_command_starts_where_recengine_is_not_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(downloads.st, "get_option", lambda _: "127.0.0.1")
    assert shlex.split(downloads._as_typed("recengine evaluate"))[:2] == [sys.executable, "-m"]
