"""The dashboard in a real Chromium: opening pages, clicking, and starting from nothing."""

import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

from benchmarks.suite import Case
from tests.browser.driver import App, serve

_CLICKS = 7
_WEIGHTS = "The weight of each neighbour"
_PAGES = ("Baselines", "Similarity", "Predict", "Recommend", "Evaluate", "Data")

# Timed in the page, so that the driver's own delays do not count.
_WATCH = """chart => {
    const drawn = () => document.querySelector(`[aria-label="${chart}"] .main-svg`)?.innerHTML;
    const before = drawn();
    let acted;
    for (const kind of ["pointerup", "keydown"])
        addEventListener(kind, () => acted = performance.now(), {capture: true, once: true});
    window.redrawn = new Promise(resolve => {
        const look = () => acted && drawn() && drawn() !== before
            ? resolve((performance.now() - acted) / 1000) : requestAnimationFrame(look);
        look();
    });
}"""


def pages(case: Case) -> Iterator[dict[str, object]]:
    """The upload, the first visit to each page, and the median of a few clicks once warm."""
    with _tab() as tab, serve() as address:
        app, sizes = App(tab, address), []
        tab.set_default_timeout(1_200_000)
        tab.on("websocket", lambda ws: ws.on("framereceived", lambda f: sizes.append(len(f))))

        def visit(step: str, act: Callable[[], object]) -> dict[str, object]:
            sizes.clear()
            start = time.time()
            act()
            seconds = tab.evaluate("window.lastBusy") / 1000 - start
            return {"step": step, "seconds": seconds, "MB sent": sum(sizes) / 1e6}

        app.open()
        count = f"{len(case.rows):,}"
        yield visit("upload", lambda: app.upload(case.file).see(count).settle())
        for page in _PAGES:
            if page == "Evaluate":
                yield _first_results(app)
                continue
            yield visit(f"open {page}", lambda: app.go(page))  # noqa: B023 - called at once

        app.go("Predict")
        for label in ("User", "Item"):
            yield _clicks(app, f"Predict: change {label}", _WEIGHTS, label)
        yield _clicks(app, "Predict: change k", _WEIGHTS, None)
        app.go("Similarity")
        for label in ("User", "Measure"):
            yield _clicks(app, f"Similarity: change {label}", "The most similar users", label)


def _first_results(app: Any) -> dict[str, object]:
    start = time.time()
    app.page.get_by_test_id("stTopNavLink").filter(has_text="Evaluate").click()
    app.page.locator("td").get_by_text("global-mean", exact=True).first.wait_for(state="attached")
    first = time.time() - start
    last = app.settle().page.evaluate("window.lastBusy") / 1000 - start
    return {"step": "open Evaluate: first results", "seconds": first, "slowest": last}


def cold_start(case: Case) -> Iterator[dict[str, object]]:
    """From the server's start, with no kernel compiled. It uses the sample, not the case."""
    with (
        _tab() as tab,
        tempfile.TemporaryDirectory() as empty,
        mock.patch.dict(os.environ, NUMBA_CACHE_DIR=empty),
    ):
        start = time.perf_counter()
        with serve() as address:
            app = App(tab, address)
            tab.goto(address)
            app.chart("The number of ratings at each value")
            yield {"until": "the Data page", "seconds": time.perf_counter() - start}
            tab.get_by_test_id("stTopNavLink").filter(has_text="Predict").click()
            app.chart(_WEIGHTS)
            yield {"until": "a first prediction", "seconds": time.perf_counter() - start}


def _clicks(app: Any, step: str, chart: str, label: str | None) -> dict[str, object]:
    """Takes another option, or another match of a search; with no label, moves the slider."""
    tab, seconds = app.page, []
    for number in range(_CLICKS):
        if label is None:
            tab.evaluate(_WATCH, chart)
            tab.get_by_role("slider").first.press("ArrowLeft")
        elif label in ("User", "Item"):
            app.search(label, "1")
            others = tab.get_by_role("radiogroup", name="Matches").last
            tab.evaluate(_WATCH, chart)
            others.get_by_role("radio", checked=False).nth(number % 5).click()
        else:
            tab.get_by_role("combobox", name=label, exact=True).first.click()
            others = tab.get_by_role("option", selected=False)
            others.first.wait_for()
            tab.evaluate(_WATCH, chart)
            others.nth(number % others.count()).click()
        seconds.append(tab.evaluate("window.redrawn"))
        app.settle()
    return {"step": step, "seconds": statistics.median(seconds), "slowest": max(seconds)}


@contextmanager
def _tab() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": 1400, "height": 1000})
