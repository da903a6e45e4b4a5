import threading

import pytest

from dashboard.server.jobs import Runner
from dashboard.server.store import Store
from recengine import progress


class Work:
    """Reports progress once it is let through its gate."""

    def __init__(self):
        self.started, self.gate, self.calls = threading.Event(), threading.Event(), 0

    def __call__(self):
        self.calls += 1
        with progress.step(1, 4, "Second of four"):
            self.started.set()
            assert self.gate.wait(30)
            progress.report(1.0)
        return "result"


@pytest.fixture
def runner():
    return Runner(Store(10_000))


def test_visitors_share_a_job_and_then_its_result(runner):
    work = Work()
    job = runner.ask("ana", "key", work, 60)
    assert work.started.wait(30)
    assert runner.ask("bo", "key", work, 60) is job
    assert (job.done, job.doing) == (0.25, "Second of four")
    runner.cancel("ana", "key")
    work.gate.set()
    assert job.future.result(30) == runner.ask("cy", "key", work).future.result(0) == "result"
    assert work.calls == 1


@pytest.mark.parametrize(
    "lose_interest",
    [
        lambda runner, work: runner.cancel("ana", "key"),
        lambda runner, work: runner.ask("ana", "key", work, patience=-1),
    ],
    ids=["cancelled", "abandoned"],
)
def test_work_that_nobody_wants_stops_and_can_start_again(runner, lose_interest):
    work = Work()
    job = runner.ask("ana", "key", work, 60)
    assert work.started.wait(30)
    lose_interest(runner, work)
    work.gate.set()
    with pytest.raises(progress.Cancelled):
        job.future.result(30)
    assert runner.ask("ana", "key", work, 60).future.result(30) == "result"


def test_a_failure_is_not_stored(runner):
    with pytest.raises(ZeroDivisionError):
        runner.ask("ana", "key", lambda: 1 / 0, 60).future.result(30)
    assert runner.ask("ana", "key", lambda: 1, 60).future.result(30) == 1
