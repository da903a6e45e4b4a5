import threading
import time

import numpy as np
import pytest

import recengine as rec
from dashboard.server.job_queue import JobQueue
from dashboard.server.jobs import Runner
from dashboard.server.store import Store
from recengine import progress
from recengine.runtime.estimates import Estimate, admitted

LONG, QUICK = Estimate(1e6, 60), Estimate(1e6, 0.1)


class Server:
    def __init__(self, megabytes=10):
        self.store, self.gate, self.started = Store(megabytes * 10**6), threading.Event(), []
        self.runner = Runner(self.store, JobQueue(self.store, long_at_once=1, most_seconds=100))

    def start(self, name, cost, *, held_back=True):
        def work():
            with admitted(cost, name):
                self.started.append(name)
                assert not held_back or self.gate.wait(30)
            return name

        return self.runner.ask("visitor", name, work, 60)


def until(condition):
    for _ in range(3_000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("It never happened")


def test_long_work_takes_turns_and_quick_work_passes_it():
    server = Server()
    first = server.start("first", LONG)
    until(lambda: first.remark == "about 60 s and 1 MB")
    second = server.start("second", LONG)
    until(lambda: second.remark == "waiting, with 1 long job ahead")
    assert server.start("quick", QUICK, held_back=False).future.result(30) == "quick"
    server.gate.set()
    assert second.future.result(30) == "second"
    assert server.started == ["first", "quick", "second"]


def test_work_waits_for_memory_and_results_make_way_for_it():
    server = Server()
    server.store["old"] = np.zeros(5 * 10**6, np.uint8)
    server.start("first", Estimate(7e6, 0))
    until(lambda: server.started)
    assert server.store.used == 7e6
    second = server.start("second", Estimate(7e6, 0))
    until(lambda: second.remark == "waiting for memory")
    server.gate.set()
    assert second.future.result(30) == "second"
    assert server.store.used < 1_000


def test_work_that_nobody_waits_for_leaves_the_queue():
    server = Server()
    server.start("first", LONG)
    until(lambda: server.started)
    second = server.start("second", LONG)
    server.runner.cancel("visitor", "second")
    with pytest.raises(progress.Cancelled):
        second.future.result(30)
    server.gate.set()
    assert server.start("third", LONG).future.result(30) == "third"
    assert server.started == ["first", "third"]


@pytest.mark.parametrize(
    ("cost", "words"),
    [(Estimate(11e6, 0), "needs about 11 MB.*room for 10 MB"), (Estimate(0, 101), "allows 100 s")],
)
def test_what_can_never_run_is_refused_with_the_figure(cost, words):
    with pytest.raises(rec.InputError, match=words):
        Server().start("huge", cost).future.result(30)


def test_a_comparison_loses_only_the_method_without_room(movielens):
    def compare():
        return rec.compare(movielens, ["bias", "svd:factors=500"])

    bias, svd = Server(30).runner.ask("visitor", "key", compare, 60).future.result(60).outcomes
    assert bias.scores is not None
    assert svd.interrupted
    assert "room for 30 MB" in svd.failure
