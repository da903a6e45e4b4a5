"""No command destroys a file, or ends in a traceback for what goes wrong around it."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pandas as pd
import pytest

from recengine.runtime.files import write_file
from tests.evaluation.helpers import run
from tests.tables import FILES

posix = pytest.mark.skipif(sys.platform != "linux", reason="uses a limit on files and /dev/full")
EVALUATE = "evaluate", FILES / "clean.csv", "--methods", "global-mean", "item-mean"


def process(*words, stdout=subprocess.PIPE, **more):
    command = [sys.executable, "-B", "-m", "recengine", *map(str, words)]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, **more)


@contextmanager
def small_disk():
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@posix
@pytest.mark.parametrize(
    "words",
    [
        (*EVALUATE, "--results"),
        (*EVALUATE, "--predictions"),
        (*EVALUATE, "--report"),
        ("recommend", FILES / "clean.csv", "--all", "--method", "popular", "--output"),
        ("inspect", FILES / "clean.csv", "--cleaned"),
    ],
    ids=lambda words: words[-1],
)
def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path, words, capsys):
    (old := tmp_path / "old.csv").write_text("as it was")
    with small_disk():
        outcomes = [run(*words, file)[0] for file in (old, tmp_path / "new.csv")]
    assert all(outcome.startswith("Error: Cannot write") for outcome in outcomes)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("old.csv", "as it was")
    ]


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_never_written_over_under_another_name(tmp_path, link):
    (file := tmp_path / "ratings.csv").write_bytes(before := (FILES / "clean.csv").read_bytes())
    link(file, other := tmp_path / "other.csv")
    assert "would write over" in run("evaluate", file, "--results", other)[0]
    assert "would write over" in run("recommend", file, "--all", "--output", other)[0]
    assert file.read_bytes() == before


@posix
def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path):
    (file := tmp_path / "private").touch(0o600)
    (link := tmp_path / "link").symlink_to(file)
    write_file(link, b"new")
    assert (file.read_bytes(), file.stat().st_mode & 0o777, link.is_symlink()) == (
        b"new",
        0o600,
        True,
    )


@posix
def test_a_closed_pipe_loses_no_file(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    ended = process(*EVALUATE, "--results", tmp_path / "results.csv", stdout=writing)
    os.close(writing)
    assert (ended.stderr, len(pd.read_csv(tmp_path / "results.csv"))) == (b"", 2)


@posix
def test_a_full_output_is_one_sentence():
    with open("/dev/full", "wb") as full:
        ended = process("inspect", "sample:textbook", stdout=full)
    assert ended.stderr == b"Error: Cannot write the output: No space left on device.\n"


def test_a_name_that_the_terminal_cannot_show_is_escaped(tmp_path):
    (file := tmp_path / "r.csv").write_text(
        "user,item,rating\na,千と,4\nb,千と,3\nb,x,1\n", "utf-8"
    )
    ended = process(
        "predict",
        file,
        "a",
        "千と",
        "--method",
        "bias",
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert (ended.returncode, rb"\u5343\u3068" in ended.stdout) == (0, True)


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_lists_for_programs_start_with_their_first_word(tmp_path, suffix):
    run(
        "recommend",
        "sample:textbook",
        "--all",
        "--method",
        "popular",
        "-o",
        file := tmp_path / f"l.{suffix}",
    )
    assert file.read_bytes().startswith(b"user,rank" if suffix == "csv" else b'{"user":"User')
