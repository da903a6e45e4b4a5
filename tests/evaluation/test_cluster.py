"""Comparing and tuning on a scheduler and worker processes."""

import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

pytest.importorskip("distributed")

import recengine as rec
from dashboard.evaluate import choices
from recengine import progress
from recengine.evaluation.cluster import connection
from recengine.evaluation.experiment import Entry
from recengine.methods.registry import METHODS
from tests.dashboard.evaluate.test_page import TABS, Page
from tests.evaluation.cluster import Beacon, Cluster, Gate, Log, until
from tests.evaluation.helpers import Noisy, dated_frame, dated_ratings, figures, quick, run

FOLDS = {"split": "k-fold", "folds": 3}


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    return shared_cluster.staff(2)


@pytest.fixture
def gate(tmp_path):
    yield (gate := Gate(tmp_path))
    gate.open()


@pytest.fixture
def meanwhile():
    pool = ThreadPoolExecutor()
    yield pool.submit
    pool.shutdown(wait=False)


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{held.getsockname()[1]}"


def assert_same(one, other):
    if hasattr(one, "trials"):
        pd.testing.assert_frame_equal(one.trials, other.trials, check_exact=True)
        assert one.model.label == other.model.label
        one, other = one.comparison, other.comparison
    pd.testing.assert_frame_equal(figures(one.table), figures(other.table), check_exact=True)
    pd.testing.assert_frame_equal(one.predictions(), other.predictions(), check_exact=True)


def test_every_method_gives_the_local_figures(cluster):
    given = dated_ratings(0), [*map(quick, rec.method_names()), "bias:tuned=12"], 5
    there = rec.compare(*given, scheduler=cluster.address, **FOLDS)
    assert there.table["failure"].isna().all()
    assert_same(there, rec.compare(*given, **FOLDS))


def test_files_and_a_papers_protocol_give_the_local_figures(cluster):
    ratings, options = dated_ratings(0), {"split": "users", "metrics": ["mrr", "gini", "mae"]}
    [(_, test)] = rec.split(ratings, "users")
    methods = ["bias:tuned=2,tuned_for=mrr@3", rec.predictions(test.to_frame().assign(rating=3))]
    there = rec.compare(ratings, methods, scheduler=cluster.address, **options)
    assert there.table["mae"].notna().all()
    assert_same(there, rec.compare(ratings, methods, **options))


@pytest.mark.parametrize("name", ["user-knn", "similarity-sum"])
def test_tuning_gives_the_local_trials(cluster, name):
    given = dated_ratings(0), name, 19, 2
    assert_same(rec.tune(*given, scheduler=cluster.address), rec.tune(*given))


def test_a_timed_search_repeats_without_the_cluster(cluster):
    timed = rec.tune(dated_ratings(0), "bias", seconds=0.5, scheduler=cluster.address, **FOLDS)
    assert_same(timed, rec.tune(dated_ratings(0), "bias", len(timed.trials), **FOLDS))


def test_the_data_goes_to_each_worker_once_and_does_not_stay(cluster, tmp_path):
    ratings, arrivals = replace(dated_ratings(0)), Log(tmp_path / "arrivals")
    vars(ratings)["beacon"] = Beacon(arrivals)
    rec.compare(ratings, ["bias:tuned=15", "user-knn"], scheduler=cluster.address, **FOLDS)
    assert sorted(arrivals.pids()) == sorted(cluster.workers)
    until(lambda: not cluster.holds_data())


@pytest.mark.parametrize(
    "work",
    [
        lambda model, **where: rec.compare(dated_ratings(0), [model, "user-knn"], **FOLDS, **where),
        lambda model, **where: rec.tune(dated_ratings(0), model, 15, **where),
    ],
    ids=["compare", "tune"],
)
def test_a_worker_that_is_killed_midway_changes_nothing(cluster, gate, meanwhile, work):
    running = meanwhile(work, gate.model, scheduler=cluster.address)
    cluster.kill(gate.holding(2)[0])
    gate.open()
    assert_same(running.result(), work("bias"))


def test_the_run_outlives_every_worker_that_had_the_data(cluster, gate, meanwhile):
    methods = [gate.model, gate.model]
    running = meanwhile(rec.compare, dated_ratings(0), methods, scheduler=cluster.address)
    for pid in set(gate.holding(2)):
        cluster.kill(pid)
    gate.open()
    cluster.staff(2)
    assert_same(running.result(), rec.compare(dated_ratings(0), methods))


def test_workers_are_not_given_up_while_another_thread_counts_them(cluster, monkeypatch):
    connected = connection.Connection(cluster.address, None)
    with connected.client as client:
        count, answers = client.nthreads, []

        def count_slowly():
            connected.require_alive()
            answers.append(count())
            return answers[-1]

        monkeypatch.setattr(connection, "SECONDS_FOR_A_NEW_WORKER", 0)
        monkeypatch.setattr(client, "nthreads", count_slowly)
        until(lambda: connected.require_alive() or answers)
    assert len(answers[0]) == 2


def test_progress_comes_from_inside_a_fit_and_cancel_stops_the_workers(cluster, gate):
    def cancel(done, doing):
        if done > 0 and len(set(gate.reached.pids())) == 2:
            assert (doing, cluster.holds_data()) == ("bias:tuned=40", True)
            raise progress.Cancelled

    with progress.watch(cancel), pytest.raises(progress.Cancelled):
        rec.compare(dated_ratings(0), [Entry(gate.model, 40)], scheduler=cluster.address)
    until(lambda: sorted(gate.left.pids()) == sorted(gate.reached.pids()))
    until(lambda: not cluster.holds_data())
    assert len(gate.reached.pids()) < 10


def test_failures_are_those_of_a_local_run(cluster):
    class Unstable(Noisy):
        def learn(self, ratings):
            self._mean = ratings.mean / (self.parameters.noise <= 0.5)

    given = dated_ratings(0), ["bias", Unstable(noise=1), Entry(Unstable(), 12)]
    there = rec.compare(*given, scheduler=cluster.address)
    assert list(there.table["failure"].notna()) == [False, True, False]
    assert there.outcomes[2].searches[0].trials["rmse"].isna().any()
    assert_same(there, rec.compare(*given))


@pytest.mark.parametrize("words", [("evaluate", "--methods"), ("tune", "--trials=3", "--method")])
def test_the_commands_use_it_and_never_name_it(cluster, words, tmp_path, gate, monkeypatch):
    monkeypatch.setitem(METHODS, "bias", type(gate.model))
    gate.open()
    dated_frame(0).to_csv(file := tmp_path / "ratings.csv", index=False)
    more = "--scheduler", cluster.address, "--json", "--report", tmp_path / "report.html"
    status, printed = run(words[0], file, *words[1:], "bias", *more)
    assert status == 0
    assert set() < set(gate.reached.pids()) <= set(cluster.workers)
    assert json.loads(printed)["results"][0]["rmse"] > 0
    said = printed + (tmp_path / "report.html").read_text()
    assert cluster.address.removeprefix("tcp://") not in said
    assert "--scheduler" not in said


def test_the_page_runs_methods_at_once_and_never_names_it(cluster, gate, meanwhile, monkeypatch):
    monkeypatch.setenv("RECENGINE_SCHEDULER", cluster.address)
    entries = [Entry(gate.model), Entry(gate.model.unfitted(sweeps=3))]
    monkeypatch.setattr(choices, "methods", lambda *_: entries)
    both = meanwhile(lambda: (gate.holding(2), gate.open())[0])
    page = Page(dated_ratings(71))
    assert page.tab("Results").dataframe
    assert set(both.result()) == set(cluster.workers)
    for name in TABS:
        app = page.tab(name)
        said = [each.value for each in (*app.markdown, *app.caption, *app.code, *app.error)]
        assert cluster.address.removeprefix("tcp://") not in str(said)


def test_the_page_says_that_nobody_answers_and_stores_no_failure(closed_port, monkeypatch):
    monkeypatch.setattr(connection, "SECONDS_TO_ANSWER", 0.3)
    monkeypatch.setenv("RECENGINE_SCHEDULER", closed_port)
    page = Page(dated_ratings(72))
    monkeypatch.setattr(choices, "methods", lambda *_: ["bias"])
    (error,) = page.tab("Results").error
    assert "No Dask scheduler answers" in error.value
    assert "127" not in error.value
    monkeypatch.delenv("RECENGINE_SCHEDULER")
    assert not page.tab("Results").error
    assert page.app.dataframe


def test_a_cluster_that_is_unfit_or_goes_away(tmp_path, gate, meanwhile, monkeypatch):
    monkeypatch.setattr(connection, "SECONDS_FOR_A_FIRST_WORKER", 0.2)
    monkeypatch.setattr(connection, "SECONDS_FOR_A_NEW_WORKER", 0.2)
    (tmp_path / "recengine.py").write_text("raise ModuleNotFoundError('recengine')")
    with Cluster(tmp_path) as cluster:

        def compare(*methods):
            return rec.compare(dated_ratings(0), ["bias", *methods], scheduler=cluster.address)

        with pytest.raises(rec.InputError, match="has no workers"):
            compare()
        cluster.staff(1, cwd=tmp_path)
        with pytest.raises(rec.InputError, match=r"A worker .* has no recengine"):
            compare()
        (tmp_path / "recengine.py").write_text("__version__ = '0.0.1'")
        with pytest.raises(rec.InputError, match=rf"has recengine 0.0.1, .* {rec.__version__}"):
            compare()
        cluster.kill(*cluster.workers)

        cluster.staff(1)
        running = meanwhile(compare, gate.model)
        cluster.kill(*gate.holding(1))
        assert "All workers" in running.result().table["failure"][1]

        cluster.staff(1)
        running = meanwhile(compare, gate.model)
        gate.holding(2)
        cluster.scheduler.kill()
        assert running.result().table["failure"][1] == connection.LOST


@pytest.mark.parametrize(
    "address", ["", "localhost", "http://127.0.0.1:1", "127.0.0.1:99999", "a b:1", 8786]
)
def test_a_malformed_address(address, textbook):
    with pytest.raises(rec.InputError, match="tcp://HOST:PORT"):
        rec.compare(textbook, scheduler=address)


def test_nobody_answers(closed_port, monkeypatch):
    monkeypatch.setattr(connection, "SECONDS_TO_ANSWER", 0.3)
    with pytest.raises(rec.InputError, match="No Dask scheduler answers"):
        rec.tune(dated_ratings(0), scheduler=closed_port)


def test_the_extra_is_missing(closed_port, textbook, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(rec.InputError, match='extra "dask"'):
        rec.compare(textbook, scheduler=closed_port)


def test_without_a_scheduler_dask_is_not_imported():
    script = (
        "import sys, recengine as rec, recengine.cli, dashboard.evaluate.running;"
        "rec.tune(rec.sample('movielens'), 'item-mean', 2);"
        "rec.compare(rec.sample('textbook'), 'item-mean');"
        "print({'dask', 'distributed'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
