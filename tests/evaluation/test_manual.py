"""A comparison keeps a method's failure to itself, so these pages need more than to run."""

import shlex
from pathlib import Path

import pandas as pd
import pytest

from tests.evaluation.helpers import run
from tests.test_docs import among_files, blocks  # noqa: F401

pytestmark = pytest.mark.usefixtures("among_files")


def followed(page):
    """The names that its Python leaves, and what each of its commands prints after that."""
    exec("\n".join(blocks(page, "python")), names := {})
    results = [run(*shlex.split(line)[1:]) for line in blocks(page, "console")]
    assert {status for status, _ in results} == {0}
    return names, [output for _, output in results]


def test_the_recipes_learn_and_the_plugin_runs():
    Path("my.py").write_text(blocks("own-methods.md", "python")[0].partition("ratings = ")[0])
    names, [output] = followed("own-methods.md")
    mean, *theirs = names["errors"].table["rmse"]
    assert max(theirs) < 0.95 * mean
    popular, als = names["lists"].table["ndcg"]
    assert als > popular
    assert "ahead of item_medians" in output


def test_the_class_gets_its_leaderboard():
    names, [_, output] = followed("leaderboard.md")
    table = names["board"].table.set_index("method")
    assert list(table["rmse"].notna()) == [True, True, True, False]
    assert table["failure"]["cem"].startswith("It lacks")
    assert f"{table['rmse']['ana']:.4f}" in output
    assert pd.read_csv("class/pairs.csv")[["user", "item"]].equals(
        pd.read_csv("ana.csv").iloc[:, :2]
    )
