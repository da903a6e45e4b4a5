import sys

import numpy as np
import pytest

from benchmarks.generated import generate
from benchmarks.predicting import accuracy
from benchmarks.race import race
from benchmarks.suite import Case


def test_generated_ratings_are_distinct_and_long_tailed():
    rows = generate(20_000, 600, 400)
    assert len(rows.drop_duplicates(["user", "item"])) == 20_000
    assert set(rows["rating"]) == {1, 2, 3, 4, 5}
    counts = rows["item"].value_counts()
    assert counts.max() > 5 * counts.median()


def test_contenders_are_scored_on_the_same_rows():
    pytest.importorskip("surprise")
    case = Case("small", generate(4_000, 120, 90), sys.executable)
    ours, theirs = race(case, "item-knn", ["surprise"])
    assert np.isclose(ours["rmse"], theirs["rmse"], atol=0.06)
    assert (ours["library"], theirs["library"]) == ("recengine", "surprise")


def test_accuracy_with_an_items_file_tries_new_items(tmp_path):
    rows = generate(3_000, 100, 100).astype({"user": "str", "item": "str"})
    rows["rating"] += rows["item"].astype(int) % 2 * 2
    items = tmp_path / "items.csv"
    items.write_text("item,kind\n" + "".join(f"{n},kind {n % 2}\n" for n in range(101)))
    case = Case("small", rows, sys.executable, ["bayes:sweeps=20"], items)
    _, _, bias, bayes = accuracy(case)
    assert (bayes["held out"], bayes["items file"], bias["method"]) == ("items", "yes", "bias")
    assert bayes["rmse"] < bias["rmse"] - 0.2
