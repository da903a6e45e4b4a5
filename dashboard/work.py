"""How a page gets a result: from the store, or through the runner with a progress bar."""

import hashlib
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from functools import partial
from typing import Any, ParamSpec, TypeVar

import streamlit as st

from dashboard import view
from dashboard.jobs import PATIENCE, RUNNER, Job
from dashboard.store import STORE
from dashboard.text import literal
from recengine.methods.registry import AnyMethod, method
from recengine.progress import Cancelled
from recengine.ratings import Ratings

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_QUIET_SECONDS = 0.5
_POLL_SECONDS = 0.15


def run(
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """`function(*args, **kwargs)`, computed once for all visitors. Do not change the result."""
    key = function.__module__, function.__qualname__, _key(args), _key(kwargs)
    return keyed(key, partial(function, *args, **kwargs))


def keyed(
    key: Hashable, compute: Callable[[], Result], doing: str = "Working", patience: float = PATIENCE
) -> Result:
    """The result for a key that names all it depends on. If it is cancelled, the page ends here.

    The work is in another thread and this loop only redraws, so a click is answered at once.
    """
    state, name = view.current(), hashlib.sha256(repr(key).encode()).hexdigest()
    if name in state.cancelled:
        st.info("Cancelled.", icon=":material/cancel:")
        st.button("Start again", key=f"again-{name}", on_click=state.cancelled.discard, args=[name])
        st.stop()

    def ask() -> Job:
        return RUNNER.ask(state.visitor, key, compute, patience)

    def cancel() -> None:
        state.cancelled.add(name)
        RUNNER.cancel(state.visitor, key)

    job, place = ask(), st.empty()
    if wait([job.future], _QUIET_SECONDS).not_done:
        with place.container(horizontal=True, vertical_alignment="bottom"):
            bar = st.progress(0.0, doing)
            st.button("Cancel", key=f"cancel-{name}", on_click=cancel)
        while wait([job.future], _POLL_SECONDS).not_done:
            bar.progress(min(job.done, 1.0), literal(job.doing or doing))
            job = ask()
        place.empty()
    try:
        return job.future.result()
    except Cancelled:  # this page fell silent for so long that the job gave up
        st.rerun()


def fitted(ratings: Ratings, label: str) -> AnyMethod:
    """The shared, fitted model for a label such as "item-knn:k=20". For use inside a job."""
    return STORE.remember(("model", ratings.digest, label), lambda: method(label).fit(ratings))


def _key(argument: Any) -> Hashable:
    """Ratings count by a digest of all their content; all else must be hashable by value."""
    if isinstance(argument, Ratings):
        return argument.digest
    if isinstance(argument, dict):
        return tuple((name, _key(value)) for name, value in sorted(argument.items()))
    if isinstance(argument, list | tuple):
        return tuple(map(_key, argument))
    return argument
