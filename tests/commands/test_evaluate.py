import json
import shlex

import pandas as pd
import pytest

import recengine as rec
from recengine.methods.baselines import UserMean
from tests.dataset.test_events import MILK
from tests.evaluation.helpers import dated_frame, run
from tests.tables import FILES


@pytest.fixture
def file(tmp_path):
    dated_frame(0).to_csv(path := tmp_path / "my ratings.csv", index=False)
    return path


def as_json(*arguments):
    status, output = run(*arguments, "--json")
    assert status == 0
    return json.loads(output)


def column(printed, name="rmse"):
    return [row[name] for row in printed["results"]]


def test_evaluate_prints_figures_verdict_and_protocol(file):
    status, output = run(
        "evaluate", file, "--methods", "bias", "item-knn:k=3", "--seed", 2, "-n", 3
    )
    expected = rec.compare(rec.load(file), ["bias", "item-knn:k=3"], 2, n=3)
    assert status == 0
    for text in (expected.verdict, expected.protocol, f"{expected.table['ndcg'][1]:.4f}"):
        assert text in output


@pytest.mark.parametrize(
    "options",
    [
        "--split k-fold --folds 3",
        "--split latest --per-user 2 --seed 5",
        "--split time --test-share 0.3 --liked 3 --n 4",
        "--min-item-ratings 8 --scale 0-5",
    ],
)
def test_the_command_that_it_prints_repeats_it_from_the_same_folder(file, options):
    first = as_json("evaluate", file, "--methods", "bias:tuned=3", "user-knn", *options.split())
    again = as_json(*shlex.split(first["command"])[1:])
    assert column(again) == column(first) != column(as_json("evaluate", file, "--methods", "bias"))
    assert again["protocol"] == first["protocol"]


def test_files_are_saved(file, tmp_path):
    saving = [f"--{name}={tmp_path / name}" for name in ("results", "predictions", "report")]
    printed = as_json("evaluate", file, "--methods", "bias", "knn-mean", *saving)
    assert list(pd.read_csv(tmp_path / "results")["rmse"]) == pytest.approx(column(printed))
    errors = pd.read_csv(tmp_path / "predictions").eval("bias - rating")
    assert errors.abs().mean() == pytest.approx(column(printed, "mae")[0])
    assert printed["verdict"] in (tmp_path / "report").read_text("utf-8")


def test_a_test_file_loses_no_row_to_the_options_for_training(file, tmp_path):
    (test := tmp_path / "test.csv").write_text("user,item,rating\nu1,new,1\nnew,i1,1\n")
    pd.read_csv(file).to_excel(book := tmp_path / "book.xlsx", sheet_name="May", index=False)
    options = "--sheet", "May", "--min-user-ratings", 5, "--test", test
    printed = as_json("evaluate", book, *options, "--methods", "bias")
    assert "Your own 2 test ratings" in printed["protocol"]
    assert column(as_json(*shlex.split(printed["command"])[1:])) == column(printed)


def test_a_failed_method_fails_the_command_but_keeps_the_others(file, monkeypatch):
    monkeypatch.setattr(UserMean, "learn", lambda *_: 1 / 0)
    status, output = run("evaluate", file, "--methods", "user-mean", "bias")
    assert status == 1
    assert "user-mean failed. ZeroDivisionError" in output
    assert "bias has RMSE" in output


def test_trials_repeats_a_timed_search(file):
    timed = as_json("tune", file, "--method", "bias", "--seconds", 0.1)
    again = as_json("tune", file, "--method", "bias", "--trials", len(timed["trials"]))
    assert (again["best"], again["trials"]) == (timed["best"], timed["trials"])
    assert column(as_json(*shlex.split(timed["command"])[1:])) == column(timed)
    assert "give --trials" in run("tune", file, "--seconds", 0.01)[1]


def test_counts_are_judged_by_ranking():
    status, output = run("evaluate", FILES / "play-counts.tsv")
    assert status == 0
    assert "nDCG" in output
    assert "RMSE" not in output
    assert "are counts" in run("evaluate", FILES / "play-counts.tsv", "--predictions", "p.csv")[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate --methods bais", 'Did you mean "bias"'),
        ("evaluate --folds 3", "belongs to the split k-fold"),
        ("evaluate --test absent.csv", "absent.csv"),
        ("evaluate --report absent/report.html", "a folder that exists"),
        ("evaluate --results 'my ratings.csv'", "would write over"),
        ("evaluate --results a.csv --predictions a.csv", "would write over"),
        ("tune --method global-mean", "no parameters to tune"),
        ("tune --trials 0", "from 1 to 1,000 trials"),
    ],
)
def test_refusals(file, monkeypatch, arguments, message):
    monkeypatch.chdir(file.parent)
    command, *options = shlex.split(arguments)
    assert message in run(command, file, *options)[0]


def test_a_cutoff_holds_out_the_later_events_and_is_repeated(tmp_path):
    MILK.to_csv(file := tmp_path / "orders.csv", index=False)
    _, output = run("evaluate", file, "--methods", "popular", "--cutoff", "2024-03-01", "--json")
    said = json.loads(output)
    assert "The 5 of 25 events from 2024-03-01 00:00 UTC on are held out." in said["protocol"]
    assert "--cutoff 2024-03-01" in said["command"]
