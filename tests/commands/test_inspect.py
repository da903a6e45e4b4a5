import json
import subprocess
import sys

from typer.testing import CliRunner

import recengine as rec
from recengine.cli import cli
from recengine.reading.options import OPTIONS, command_line_options, flag
from tests.tables import FILES


def inspect(*arguments):
    return CliRunner().invoke(cli, ["inspect", *map(str, arguments)])


def python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)


def test_inspect_tells_what_was_decided_and_left_out():
    said = inspect(FILES / "bad-rows.csv").stdout
    assert said.startswith("75 ratings by 12 users of 8 items")
    assert "The scale is 1 to 5" in said
    assert "no user (line 14)" in said


def test_inspect_as_json():
    found = json.loads(inspect(FILES / "bad-rows.csv", "--json").stdout)
    assert (found["ratings"], found["scale"], found["layout"]) == (75, [1, 5], "long")
    assert sorted(line for each in found["changes"] for line in each["lines"]) == [11, 12, 13, 14]


def test_the_options_of_load_reproduce_on_the_command_line(tmp_path):
    file, saved = FILES / "votes.csv", tmp_path / "cleaned.csv"
    ratings = rec.load(file, unrated=[-1], scale=(-2, 2), header=True, min_item_ratings=6)
    assert ratings.report.name == "votes.csv"
    options = command_line_options(ratings.report.options)
    assert inspect(file, *options, "--cleaned", saved).exit_code == 0
    assert rec.load(saved).digest == ratings.digest != rec.load(file).digest
    assert "Cannot write" in str(inspect(file, "--cleaned", saved).exception)


def test_a_doubt_is_one_sentence_with_its_option():
    run = python("-m", "recengine", "inspect", FILES / "wide-zeros.csv")
    assert (run.returncode, run.stdout, run.stderr.count("\n")) == (1, "", 1)
    assert "--unrated" in run.stderr


def test_help_lists_every_option_without_loading_the_engine():
    run = python("-X", "importtime", "-m", "recengine", "inspect", "--help")
    assert all(flag(name) in run.stdout for name in OPTIONS)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"pandas", "numba", "numpy", "pyarrow"}
