import pytest

from recengine import progress
from recengine.runtime.threads import run_all


def test_results_keep_their_order_and_a_task_may_have_tasks():
    def row(first):
        return run_all(lambda second: first * second, range(20))

    assert run_all(row, range(30)) == [[a * b for b in range(20)] for a in range(30)]


@pytest.mark.parametrize("failing", range(4))
def test_an_error_in_any_task_is_raised(failing):
    with pytest.raises(ZeroDivisionError):
        run_all(lambda task: 1 / (task - failing), range(4))


def test_the_progress_inside_a_task_is_not_taken_for_that_of_all():
    heard = []
    with progress.watch(lambda done, _: heard.append(done)):
        run_all(lambda _: progress.report(0.123), range(10))
    assert heard == sorted(heard)
    assert 0.123 not in heard
