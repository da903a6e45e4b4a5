"""The manual's examples run, its links lead somewhere, and its reference is up to date."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from starlette.testclient import TestClient
from typer.testing import CliRunner

from recengine.cli import cli
from recengine.methods.reference import reference
from recengine.recommending.serving.api import application
from recengine.recommending.serving.watching import Watched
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
    ours = [each[1:] for each in words if each[:1] == ["recengine"] and each[1] != "app"]
    return ours if page != "serving.md" else []  # those follow on one another, in a test below


@pytest.fixture
def among_files(tmp_path, monkeypatch, known_films):
    """The files that the examples name."""
    shutil.copytree(known_films, tmp_path, dirs_exist_ok=True)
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


def test_the_shops_walk(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    orders = pd.DataFrame(
        {
            "customer": random.integers(1, 30, 900),
            "product": [f"P{n}" for n in random.zipf(1.3, 900) % 25],
            "quantity": random.integers(1, 4, 900),
            "date": pd.date_range("2024-01-01", periods=900, freq="3h"),
        }
    )
    orders[:850].to_csv(tmp_path / "orders.csv", index=False)
    orders[850:].to_csv(tmp_path / "next-week.csv", index=False)
    products = {"product": [f"P{n}" for n in range(26)], "in_stock": [True, False] * 13}
    pd.DataFrame(products).to_csv(tmp_path / "catalogue.csv", index=False)
    monkeypatch.chdir(tmp_path)
    client = None
    for program, *words in map(shlex.split, blocks("serving.md", "sh")[0].splitlines()):
        if program == "curl":
            listed = client.get(words[0]).json()["items"]
        elif words[0] == "serve":
            client = TestClient(application(watched := Watched(Path(words[1]))))
        else:
            assert CliRunner().invoke(cli, words, catch_exceptions=False).exit_code == 0
    assert [int(each["item"][1:]) % 2 for each in listed] == [0, 0, 0]
    assert len(watched.answers.model.ratings.events()) == 850
    watched.refresh()
    assert len(watched.answers.model.ratings.events()) == 900
