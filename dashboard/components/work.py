"""How a page gets a result: from the store, or through the runner with a progress bar."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import streamlit as st

from dashboard.components.text import literal
from dashboard.server.jobs import PATIENCE, RUNNER
from dashboard.server.store import STORE
from dashboard.state import view
from recengine import progress
from recengine.dataset.ratings import Ratings
from recengine.methods.base import AnyMethod
from recengine.methods.registry import method

_QUIET_SECONDS = 0.5
_POLL_SECONDS = 0.15
_FITTING: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()


class Task(NamedTuple):
    key: Hashable
    """Names all that the result depends on."""
    compute: Callable[[], Any]
    doing: str


def run[**Arguments, Result](
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """`function(*args, **kwargs)`, computed once for all visitors. Do not change the result."""
    key = function.__module__, function.__qualname__, key_of(args), key_of(kwargs)
    return keyed(key, partial(function, *args, **kwargs))


def keyed[Result](key: Hashable, compute: Callable[[], Result], doing: str = "Working") -> Result:
    """The result for a key that names all it depends on. If it is cancelled, the page ends here."""
    tasks = [Task(key, compute, doing)]
    if not (results := in_turn(tasks)):
        offer_restart(tasks, "Cancelled.")
        st.stop()
    return results[key]


def in_turn(
    tasks: Sequence[Task],
    meanwhile: Callable[[dict[Hashable, Any]], object] = lambda results: None,
    patience: float = PATIENCE,
) -> dict[Hashable, Any]:
    """The results by key, under one progress bar. After Cancel, only those that were done.

    During a wait, `meanwhile` may draw the results so far. The work is in another thread and
    this loop only redraws, so a click is answered at once.
    """
    state, name = view.current(), _name(tasks)
    results: dict[Hashable, Any] = {}
    for task in tasks:
        with suppress(KeyError):
            results[task.key] = STORE[task.key]
    # The place is kept even with nothing to wait for, so that what follows it does not move.
    place, bar = st.empty(), None
    pending = [] if name in state.cancelled else [each for each in tasks if each.key not in results]
    cancel = partial(_cancel, state, name, [task.key for task in pending])

    quiet_until = time.monotonic() + _QUIET_SECONDS
    for number, (key, compute, doing) in enumerate(pending):
        job, shown = RUNNER.ask(state.tab, key, compute, patience), False
        count = f" ({number + 1} of {len(pending)})" if len(pending) > 1 else ""
        while not job.future.done():
            if time.monotonic() > quiet_until:
                if bar is None:
                    box = place.container()
                    row = box.container(horizontal=True, vertical_alignment="bottom")
                    bar, below = row.progress(0.0, literal(doing)), box.empty()
                    row.button("Cancel", key=f"cancel-{name}", on_click=cancel)
                done = (number + min(job.done, 1.0)) / len(pending)
                remark = f": {job.remark}" if job.remark else ""
                bar.progress(done, literal((job.doing or doing) + count + remark))
                if not shown:
                    with below:
                        meanwhile(results)
                    shown = True
            # Cancel is handled in the page's next run, which starts before this one has stopped.
            if wait([job.future], _POLL_SECONDS).not_done and name not in state.cancelled:
                job = RUNNER.ask(state.tab, key, compute, patience)
        if job.future.exception() is not None:
            place.empty()
        try:
            results[key] = job.future.result()
        except progress.Cancelled:  # this page fell silent for so long that the job gave up
            st.rerun()
    if bar is not None:
        place.empty()
    return results


def offer_restart(tasks: Sequence[Task], message: str) -> None:
    """For tasks that were cancelled."""
    name, cancelled = _name(tasks), view.current().cancelled
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(literal(message), icon=":material/cancel:")
        st.button("Start again", key=f"again-{name}", on_click=cancelled.discard, args=[name])


def fitted(ratings: Ratings, label: str) -> AnyMethod:
    """The shared, fitted model for a label such as "item-knn:k=20". For use inside a job."""
    return kept(ratings, label, "all ratings", lambda: method(label).fit(ratings))


def kept(ratings: Ratings, label: str, part: Hashable, fit: Callable[[], AnyMethod]) -> AnyMethod:
    """The shared model that `fit` makes from this part of the ratings."""
    key = "model", ratings.digest, label, part
    fitting = _FITTING.setdefault(key, threading.Lock())
    with progress.step(0, 1, label):
        while not fitting.acquire(timeout=_POLL_SECONDS):  # another job is at this very fit
            progress.report(0.0)
        try:
            return STORE.remember(key, fit)
        finally:
            fitting.release()


def _cancel(state: view.View, name: str, keys: list[Hashable]) -> None:
    state.cancelled.add(name)
    for key in keys:
        RUNNER.cancel(state.tab, key)


def _name(tasks: Sequence[Task]) -> str:
    return str(hash(tuple(task.key for task in tasks)))


def key_of(argument: Any) -> Hashable:
    """Ratings count by a digest of all their content; all else must be hashable by value."""
    if isinstance(argument, Ratings):
        return argument.digest
    if isinstance(argument, dict):
        return tuple((name, key_of(value)) for name, value in sorted(argument.items()))
    if isinstance(argument, list | tuple):
        return tuple(map(key_of, argument))
    return argument
