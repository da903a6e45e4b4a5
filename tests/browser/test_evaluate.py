import json
import re
import shlex
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

import recengine as rec
from tests.browser.driver import AS_A_HOST, App, serve
from tests.tables import FILES, random_frame

RMSE_CHART = "RMSE, with its 95% interval"


@pytest.fixture
def file(tmp_path):
    random_frame(1, users=40, items=30).to_csv(path := tmp_path / "club.csv", index=False)
    return path


def open_tab(app, name):
    app.page.get_by_role("tab", name=name).click()
    return app.settle()


def press(app, name):
    app.page.get_by_role("button", name=name).first.click()
    return app


def row(app, label):
    """The first table's row for a method, from the copy that is kept for screen readers."""
    cell = app.page.locator("td", has_text=re.compile(f"^{re.escape(label)}$"))
    return app.page.get_by_test_id("stDataFrame").first.locator("tr", has=cell).locator("td")


def rmse_shown(app, label):
    return row(app, label).nth(1).text_content()


def download(app, name):
    with app.page.expect_download() as started:
        press(app, name)
    return started.value


def test_rows_appear_and_cancel_keeps_them_and_adding_runs_one_method(tab, file, tmp_path):
    def runs():
        return (tmp_path / "runs").read_text().split()

    (gate := tmp_path / "knn-mean").touch()
    with serve(("tests.browser.gated", tmp_path, *AS_A_HOST[1:])) as address:
        app = App(tab, address).open().upload(file)
        tab.get_by_test_id("stTopNavLink").filter(has_text="Evaluate").click()
        app.see(re.compile(r"knn-mean \(\d+ of \d+\)"))
        expected = rec.compare(rec.load(file), ["bias", "knn-mean"]).table["rmse"]
        assert rmse_shown(app, "bias") == f"{expected[0]:.4f}"
        assert not row(app, "knn-mean").count()

        press(app, "Cancel").see("Cancelled before these were done: knn-mean").settle()
        assert runs()[-2:] == ["knn-mean", "stopped"]
        assert "bias" in app.chart(RMSE_CHART).text_content()

        gate.unlink()
        press(app, "Start again").settle()
        assert rmse_shown(app, "knn-mean") == f"{expected[1]:.4f}"
        assert runs().count("bias") == 1

        before = runs()
        press(app, "Set parameters").settle()
        (k := tab.get_by_test_id("stPopoverBody").get_by_role("spinbutton").first).fill("1")
        k.press("Enter")
        press(app.settle(), "Add to the comparison").settle()
        assert runs() == [*before, "item-knn:k=1"]
        assert rmse_shown(app, "item-knn:k=1") != rmse_shown(app, "item-knn")


def test_tuning_can_be_cancelled_and_its_result_joins_and_repeats(app, file):
    open_tab(app.open().upload(file).go("Evaluate"), "Tune").choose("Method to tune", "user-knn")
    app.page.get_by_text("5 min", exact=True).click()
    press(press(app.settle(), "Tune"), "Cancel").see("Tuning was cancelled").settle()
    app.page.get_by_text("5 s", exact=True).click()
    press(app.settle(), "Tune").see("The trials of user-knn:tuned=").settle()
    label = re.search(r"user-knn:tuned=\d+", app.text)[0]
    shown = rmse_shown(open_tab(app, "Results"), label)

    command = open_tab(app, "Take it away").page.get_by_test_id("stCode").first.inner_text()
    words = [sys.executable, "-m", *shlex.split(command[command.rindex("recengine e") :]), "--json"]
    printed = json.loads(subprocess.check_output(words, cwd=file.parent))["results"][-1]
    assert (printed["method"], f"{printed['rmse']:.4f}") == (label, shown)


def test_a_miss_links_to_its_explanation(app):
    open_tab(app.open("/evaluate"), "Misses").choose("Method", "user-knn")
    title, user = re.search(r"\n(.+)\nUser (\S+) gave", app.text).groups()
    press(app, "Explain").page.get_by_role("heading", name="Predict", exact=True).wait_for()
    assert f"User: {user} ·" in app.settle().text
    assert f"Item: {title}" in app.text
    assert app.picked("Method to explain") == "user-knn"


def test_downloads_have_the_pages_figures_and_the_report_needs_no_network(app, tmp_path):
    app.open().upload(FILES / "literal-names.csv").go("Evaluate")
    shown = rmse_shown(app, "bias")
    assert "<b>Bold</b>\nUser" in open_tab(app, "Misses").text
    open_tab(app, "Take it away")
    results = pd.read_csv(download(app, "Results (CSV)").path(), index_col="method")
    predictions = pd.read_csv(download(app, "Predictions (CSV)").path())
    assert f"{results['rmse']['bias']:.4f}" == shown
    assert f"{predictions.eval('(bias - rating) ** 2').mean() ** 0.5:.4f}" == shown
    assert "'=1+1" in set(predictions["item"])

    download(app, "Report (HTML)").save_as(report := tmp_path / "report.html")
    page, asked = app.page.context.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(report.as_uri())
    page.locator(".main-svg").last.wait_for()
    assert page.locator("figure:has(.main-svg)").count() == page.locator("figure").count() > 6
    assert {shown, "<b>Bold</b>"} <= set(page.locator("td").all_inner_texts())
    assert asked == [report.as_uri()]


def test_a_test_file_of_ones_own(app, file, tmp_path):
    (test := tmp_path / "held.csv").write_text("user,item,rating\nu1,new,1\nu2,i1,5\nu3,i1,?\n")
    app.open().upload(file).go("Evaluate").choose("Hold out", "A test file of your own")
    app.upload(test).see("Your own 2 test ratings").see("In the test file: Left out 1 row")
    expected = rec.compare(rec.load(file), ["bias"], test=rec.load(test)).table["rmse"][0]
    assert rmse_shown(app, "bias") == f"{expected:.4f}"
    app.go("Data").go("Evaluate").reload().see("Testing on held.csv").settle()
    assert "--test held.csv" in open_tab(app, "Take it away").text


def test_a_class_gets_a_leaderboard_and_the_best_method_a_file(app, file, tmp_path):
    app.open().upload(file).open(f"/evaluate{app.link[1:]}&methods=bias&tab=Leaderboard")
    model = rec.load_model(download(app, "Download the model").path())
    assert (model.label, len(model.ratings)) == ("bias", len(pd.read_csv(file)))

    with zipfile.ZipFile(download(app, "Training ratings and pairs").path()) as task:
        assert task.namelist() == ["train.csv", "pairs.csv"]
        train, pairs = (pd.read_csv(task.open(name)) for name in task.namelist())
    answers = {
        "ana": pairs.assign(prediction=train["rating"].mean()),
        "bo": pairs.assign(prediction=1),
        "cy": pairs.assign(prediction=3)[1:],
    }
    for name, rows in answers.items():
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    app.upload([tmp_path / f"{name}.csv" for name in answers]).see("cy failed").settle()
    expected = rec.compare(rec.load(file), ["global-mean"]).table["rmse"][0]
    assert rmse_shown(app, "ana") == f"{expected:.4f}" < rmse_shown(app, "bo")
    assert rmse_shown(app.reload(), "ana") == f"{expected:.4f}"
