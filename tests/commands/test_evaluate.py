import json
import shlex

import pandas as pd
import pytest

import recengine as rec
from recengine.evaluation.reproducing import python_lines, sources_of
from recengine.methods.baselines import UserMean
from tests.dataset.test_events import MILK
from tests.evaluation.helpers import dated_frame, figures, run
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


def figures_of(printed):
    return figures(pd.DataFrame(printed["results"])).to_json()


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
        "--split users --history-share 0.5 --n 3 5 --metrics mrr rmse gini",
        "--split latest --ties together --history-only 1 --negatives 5",
        "--split time --include-seen --n 2,4",
        "--split items",
        "--protocol next-item",
    ],
)
def test_the_command_that_it_prints_repeats_it_from_the_same_folder(file, options):
    first = as_json("evaluate", file, "--methods", "bias:tuned=3", "user-knn", *options.split())
    again = as_json(*shlex.split(first["command"])[1:])
    plain = as_json("evaluate", file, "--methods", "bias:tuned=3", "user-knn")
    assert figures_of(again) == figures_of(first) != figures_of(plain)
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
        ("evaluate --n ten", "n must be a whole number"),
        ("evaluate --theirs a.csv --table a.csv", "would write over"),
        ("tune --range k", "Write a range as in"),
        ("split --output 'my ratings.csv'", "Cannot make the folder"),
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


def test_it_fails_where_nothing_could_be_judged():
    status, output = run("evaluate", FILES / "purchases.csv", "--methods", "bias")
    assert status == 1
    assert "mean nothing on counts" in output


def test_a_search_of_ones_own_is_repeated(file, tmp_path):
    dated_frame(1, density=0.1).to_csv(valid := tmp_path / "valid.csv", index=False)
    search = "--metric", "mrr@5", "--range", "k=2,4,8", "--validation", valid, "--trials", 3
    tuned = as_json("tune", file, "--method", "user-knn", *search)
    assert {trial["k"] for trial in tuned["trials"]} <= {2, 4, 8}
    assert figures_of(as_json(*shlex.split(tuned["command"])[1:])) == figures_of(tuned)


def test_a_class_is_judged_from_the_files_that_split_wrote(file, tmp_path):
    assert run("split", file, "--output", tmp_path / "class", "--seed", 3)[0] == 0
    train, pairs = (pd.read_csv(tmp_path / "class" / f"{name}.csv") for name in ("train", "pairs"))
    assert list(pairs) == ["user", "item", "timestamp"]
    answers = pairs.assign(prediction=train["rating"].mean())
    answers.to_csv(ana := tmp_path / "ana.csv", index=False)
    answers[1:].to_csv(ben := tmp_path / "ben.csv", index=False)
    asked = "evaluate", file, "--seed", 3, "--methods", "global-mean", "--theirs", ana
    printed = as_json(*asked, "--report", tmp_path / "report.html")
    assert column(printed, "method") == ["global-mean", "ana"]
    assert column(printed)[1] == pytest.approx(column(printed)[0])
    assert figures_of(as_json(*shlex.split(printed["command"])[1:])) == figures_of(printed)
    status, output = run(*asked, ben)
    assert status == 1
    assert "ben failed. It lacks 1 of the" in output
    assert "Too close to call" in output
    assert column(as_json(*asked[:4], "--theirs", ana, "--report", tmp_path / "r"), "method") == [
        "ana"
    ]


def test_tables_for_a_paper_and_each_users_scores_are_saved(file, tmp_path):
    saving = "--table", tmp_path / "t.tex", "--user-scores", tmp_path / "users.csv"
    printed = as_json("evaluate", file, "--methods", "popular", *saving)
    assert rf"\textbf{{{column(printed, 'ndcg')[0]:.4f}}}" in (tmp_path / "t.tex").read_text()
    assert pd.read_csv(tmp_path / "users.csv")["ndcg"].mean() == pytest.approx(
        column(printed, "ndcg")[0]
    )


def test_a_plugin_is_repeated(file, tmp_path):
    (plugin := tmp_path / "my.py").write_text("def three(train, pairs): return [3] * len(pairs)")
    printed = as_json("evaluate", file, "--plugin", plugin, "--methods", "three")
    assert shlex.split(printed["command"])[2:5] == [str(file), "--plugin", str(plugin)]


def test_several_files_are_repeated_by_the_command_and_in_python(file, monkeypatch):
    monkeypatch.chdir(file.parent)
    dated_frame(1).to_csv("more.csv", index=False)
    printed = as_json("evaluate", file, "more.csv", "--methods", "bias")
    assert figures_of(as_json(*shlex.split(printed["command"])[1:])) == figures_of(printed)

    ratings, options = (
        rec.load([file, "more.csv"]),
        {"protocol": "next-item", "exclude_seen": False},
    )
    first = rec.compare(
        ratings, ["bias:tuned=2,user_reg=1..9"], validation=rec.load(file), **options
    )
    exec(python_lines(first, sources_of(first.experiment)), names := {})
    pd.testing.assert_frame_equal(figures(names["result"].table), figures(first.table))


def test_a_split_of_counts_reads_back_as_counts_and_leaves_no_other_splits_file(tmp_path):
    MILK.to_csv(file := tmp_path / "orders.csv", index=False)
    words = "split", file, "--output", tmp_path / "out", "--split", "time"
    assert run(*words)[0] == 0
    train = rec.load(tmp_path / "out" / "train.csv")
    assert train.digest == rec.split(rec.load(file), "time")[0][0].digest
    (tmp_path / "out" / "history.csv").touch()
    assert "is from another split" in run(*words)[0]
