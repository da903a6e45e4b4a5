"""The manual's examples run, its links lead somewhere, and its reference is up to date."""

import re
import shlex

import pandas as pd
import pytest
from typer.testing import CliRunner

from recengine.cli import cli
from recengine.methods.reference import reference
from recengine.runtime.locations import PROJECT

PAGES = {page.name: page for page in [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]}
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page, *languages):
    found = _BLOCK.findall(PAGES[page].read_text("utf-8"))
    # tests/evaluation/test_cluster.py starts a scheduler; here there is none.
    return [code for kind, code in found if kind in languages and "scheduler" not in code]


def commands(page):
    lines = [line for block in blocks(page, "sh", "") for line in block.splitlines()]
    words = [shlex.split(line, comments=True) for line in lines]
    return [each[1:] for each in words if each[:1] == ["recengine"] and each[1] != "app"]


@pytest.fixture
def among_files(tmp_path, monkeypatch, movielens):
    """The files that the examples name, cut down to the best-known films to be quick."""
    rows = movielens.to_frame()
    rows = rows[rows.groupby("item")["user"].transform("size") >= 60]
    rows.to_csv(tmp_path / "ratings.csv", index=False)
    films = pd.read_parquet(PROJECT / "data" / "movielens-items.parquet")
    films.to_csv(tmp_path / "movies.csv", index=False)
    (tmp_path / "my-ratings.csv").write_text("item,rating\n1,5\n6,2\n")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
@pytest.mark.usefixtures("among_files")
def test_python_examples_run(page):
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert "rec" in names


@pytest.mark.parametrize("words", [w for page in PAGES for w in commands(page)], ids=" ".join)
@pytest.mark.usefixtures("among_files")
def test_commands_run(words):
    assert CliRunner().invoke(cli, words, catch_exceptions=False).exit_code == 0


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_what_the_methods_declare():
    assert PAGES["reference.md"].read_text("utf-8").endswith(reference() + "\n")
