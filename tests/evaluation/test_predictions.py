import io
import zipfile

import numpy as np
import pandas as pd
import pytest

import recengine as rec
from recengine.evaluation.experiment import Entry, Experiment
from recengine.evaluation.handout import handout, zipped
from tests.evaluation.helpers import SPLITS, dated_ratings, figures
from tests.tables import FILES

RATINGS = dated_ratings(0)


def answers(seed=0, ratings=RATINGS, **options):
    rows = rec.compare(ratings, ["bias"], seed, **options).predictions()
    return rows[["user", "item"]].assign(prediction=rows["bias"])


def lists(seed=0, n=10):
    [(train, _)] = rec.split(RATINGS, seed=seed)
    return rec.method("popular").fit(train).recommend(train.users, n)


def file(data, name="ana.csv"):
    opened = io.BytesIO(data.encode() if isinstance(data, str) else data)
    opened.name = name
    return opened


def same_figures(table):
    first, second = figures(table).drop(columns=["method", "fell_back", "note"]).to_numpy()
    return pd.Series(first).astype(float).equals(pd.Series(second).astype(float))


@pytest.mark.parametrize("options", [*SPLITS, {"split": "users"}, {"split": "items"}], ids=str)
def test_a_methods_own_predictions_get_its_figures_in_any_order(options):
    theirs = rec.predictions(answers(**options).sample(frac=1, random_state=0))
    assert same_figures(rec.compare(RATINGS, ["bias", theirs], **options).table)


def test_a_methods_own_lists_get_its_figures():
    theirs = rec.predictions(lists(n=20).sample(frac=1, random_state=0).eval("rank = rank - 1"))
    assert same_figures(rec.compare(RATINGS, ["popular", theirs], n=[3, 10]).table)


@pytest.mark.parametrize(
    "saved",
    [
        lambda rows: rows.to_csv(),
        lambda rows: rows.to_csv(index=False, header=False),
        lambda rows: rows.to_csv(index=False, sep=";", decimal=",").encode("utf-16"),
        lambda rows: (
            rows.set_axis(["uid", "iid", "est"], axis=1).assign(r_ui=1).to_csv(index=False)
        ),
        lambda rows: rows.set_axis(["userId", "movieId", "rating"], axis=1).to_csv(index=False),
        lambda rows: (
            rows.assign(timestamp=5, fold=1).rename(columns={"prediction": "mine"}).to_csv()
        ),
        lambda rows: rows.to_json(orient="records", double_precision=15),
        lambda rows: rows.to_parquet(),
    ],
)
def test_files_as_people_save_them(saved):
    table = rec.compare(RATINGS, ["bias", rec.predictions(file(saved(answers())))]).table
    assert list(table["method"]) == ["bias", "ana"]
    assert table["rmse"][1] == pytest.approx(table["rmse"][0])


@pytest.mark.parametrize(
    ("made", "message"),
    [
        (lambda: answers()[3:], "It lacks 3 of the"),
        (lambda: pd.concat([answers(), answers()[:2]]), "repeat a pair: 2, such as"),
        (lambda: pd.concat([answers(), answers()[:1].assign(item="?")]), "not asked for: 1"),
        (lambda: answers(seed=1), "made for another split"),
        (lambda: answers().assign(prediction=np.nan), 'without a number in "prediction"'),
        (lambda: answers().assign(prediction=np.inf), 'without a number in "prediction"'),
        (lambda: answers()[["user", "item"]], "It needs the columns"),
        (lambda: answers().assign(prediction2=1), "could be the prediction"),
        (lambda: answers()[:0], "no rows"),
        (lambda: lists(seed=1), "made for another split"),
        (lambda: lists()[100:], "has no list for"),
        (lambda: lists().assign(rank=1), "repeat a user's rank"),
        (lambda: lists().assign(item=lambda rows: "x" + rows["item"]), "id that the data lacks"),
        (lambda: file(b""), "empty"),
        (lambda: "absent.csv", "Cannot open"),
    ],
)
def test_a_faulty_file_is_named_and_the_others_are_judged(made, message):
    table = rec.compare(RATINGS, [rec.predictions(made()), rec.predictions(answers())]).table
    assert message in table["failure"][0]
    assert list(table["rmse"].notna()) == [False, True]


def test_a_zip_holds_a_class_and_no_two_have_one_name():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in ("ana/answers.csv", "ben/answers.csv", "bias.csv", "rating.csv"):
            archive.writestr(name, answers().to_csv(index=False))
    result = rec.compare(RATINGS, ["bias", rec.predictions(packed)])
    assert list(result.predicted) == [
        "bias",
        "ana/answers",
        "ben/answers",
        "bias (2)",
        "rating (2)",
    ]


def test_files_of_one_name_are_not_one_to_a_cache():
    one, same, other = (Entry.of(rec.predictions(answers(seed))).key for seed in (0, 0, 1))
    assert one == same != other


def test_predictions_have_no_lists():
    table = rec.compare(RATINGS, [rec.predictions(answers()), "popular"]).table
    assert "holds no lists" in table["note"][0]
    only_lists = rec.compare(RATINGS, rec.predictions(answers()), metrics="ndcg")
    assert "only lists are judged" in only_lists.table["failure"][0]


def test_awkward_ids_come_back_from_the_handout():
    ratings = rec.load(FILES / "literal-names.csv")
    folds = Experiment(ratings, split="k-fold").folds
    pairs = zipfile.ZipFile(io.BytesIO(zipped(handout(folds)))).read("pairs.csv").decode()
    head, *rows = pairs.splitlines()
    theirs = file("\n".join([f"{head},prediction", *(f"{row},3" for row in rows)]))
    result = rec.compare(ratings, rec.predictions(theirs), split="k-fold")
    assert result.table["mae"][0] == pytest.approx(np.abs(ratings.values - 3).mean())


def test_the_handout_gives_no_answer_away():
    folds = Experiment(RATINGS, split="users").folds
    tables = handout(folds)
    assert list(tables) == ["train.csv", "history.csv", "pairs.csv", "test.csv"]
    assert list(tables["pairs.csv"]) == ["user", "item", "timestamp"]
    assert sum(len(tables[f"{name}.csv"]) for name in ("train", "history", "test")) == len(RATINGS)
    assert list(handout(folds, for_lists=True)["pairs.csv"]) == ["user"]
    assert list(handout(Experiment(RATINGS, likes_from=4).folds)["pairs.csv"]) == ["user"]
