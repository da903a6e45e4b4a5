"""A real server and a real Chromium. These tests skip without a browser, but never in CI."""

import os
import shutil

import pytest

from tests.browser.driver import App, serve

# No page lives long enough for compiled scripts or an emulated graphics card to pay.
_THRIFTY = [
    "--js-flags=--no-turbofan --no-maglev --no-sparkplug --min-semi-space-size=64"
    " --initial-old-space-size=512",
    "--disable-gpu",
]


def _skip_or_fail(reason):
    if os.environ.get("CI"):
        pytest.fail(f"{reason}, and CI must run the browser tests")
    pytest.skip(reason)


@pytest.fixture(scope="session")
def browser():
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _skip_or_fail("Playwright is not installed")
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    with sync_playwright() as playwright:
        path = next(found, playwright.chromium.executable_path)
        if not os.path.exists(path):
            _skip_or_fail("Chromium is not installed")
        yield playwright.chromium.launch(executable_path=path, args=_THRIFTY)


@pytest.fixture(scope="session")
def server(browser):
    with serve() as address:
        yield address


@pytest.fixture
def tab(browser):
    # Animations would take a quarter of the browser's time.
    context = browser.new_context(viewport={"width": 1400, "height": 2400}, reduced_motion="reduce")
    yield context.new_page()
    context.close()


@pytest.fixture
def app(tab, server):
    """A new visitor to the shared server."""
    return App(tab, server)
