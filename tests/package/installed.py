"""The wheel, in a new environment, from another folder. It downloads, so it runs only by name."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile

import pytest

import recengine as rec
from recengine.runtime.locations import PROJECT
from tests.browser import driver
from tests.browser.conftest import browser, tab  # noqa: F401
from tests.tables import random_frame

STRAYS = [".streamlit/secrets.toml", "data/mine.csv", "mine.csv", "dashboard/__pycache__/x.nbi"]


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """The sdist and the wheel made from it, of a checkout with strays and a new module."""
    copy = tmp_path_factory.mktemp("build") / "checkout"
    shutil.copytree(PROJECT, copy, ignore=shutil.ignore_patterns(".git", ".venv*", ".*_cache"))
    for name in (*STRAYS, "dashboard/new/module.py"):
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).touch()
    folder = copy.with_name("dist")
    subprocess.run([sys.executable, "-m", "build", "-n", "-o", folder, copy], check=True)
    return next(folder.glob("*.tar.gz")), next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def python(dist, tmp_path_factory):
    folder, uv = tmp_path_factory.mktemp("environment"), (sys.executable, "-m", "uv", "--quiet")
    subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    python = shutil.which("python", path=folder / ("Scripts" if os.name == "nt" else "bin"))
    pinned = "--python", python, "--constraint", PROJECT / "requirements.txt"
    subprocess.run([*uv, "pip", "install", *pinned, dist[1]], check=True)
    return python


def test_what_goes_along(dist):
    with tarfile.open(dist[0]) as sdist, zipfile.ZipFile(dist[1]) as wheel:
        sources, names = sdist.getnames(), wheel.namelist()
    tops = {name.partition("/")[0] for name in names}
    assert tops == {"recengine", f"recengine-{rec.__version__}.dist-info"}
    assert {"recengine/_app/data/README.md", "recengine/_app/dashboard/new/module.py"} <= {*names}
    assert [name for name in (*sources, *names) if name.endswith((*STRAYS, ".pyc"))] == []


def test_the_main_job(python, tab, tmp_path, monkeypatch):  # noqa: F811
    random_frame(0, users=60, items=40).to_csv(file := tmp_path / "club.csv", index=False)
    command = [shutil.which("recengine", path=os.path.dirname(python)), "evaluate", file.name]
    command += ["--methods", "bias", "item-knn", "--report", "report.html", "--json"]
    results = json.loads(subprocess.check_output(command, cwd=tmp_path))["results"]
    expected = rec.compare(rec.load(file), ["bias", "item-knn"]).table["rmse"]
    assert [each["rmse"] for each in results] == pytest.approx(list(expected))

    monkeypatch.setattr(driver, "PROJECT", tmp_path)  # the folder that the server starts in
    monkeypatch.setattr(sys, "executable", python)
    with driver.serve() as address:
        app = driver.App(tab, address).open().see("100,004")
        theme = tomllib.loads((PROJECT / ".streamlit/config.toml").read_text())["theme"]
        size = tab.evaluate("getComputedStyle(document.documentElement).fontSize")
        assert size == f"{theme['baseFontSize']}px"

        app.upload(file).see("club.csv").go("Predict")
        assert app.chart("The weight of each neighbour").locator(".bars .point").count() > 1
        assert "club.csv" in app.text
        app.go("Evaluate").chart("RMSE, with its 95% interval")
        for rmse in expected:
            tab.locator("td", has_text=f"{rmse:.4f}").first.wait_for(state="attached")
