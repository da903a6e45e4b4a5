"""Starting the dashboard, and using it as a visitor does."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from recengine.runtime.locations import PROJECT

AS_A_PERSON = ("recengine", "app", "--no-browser", "--port")
AS_A_HOST = (
    *("streamlit", "run", "app.py"),
    *("--server.address=127.0.0.1", "--server.headless=true", "--server.port"),
)


@contextmanager
def serve(command=AS_A_PERSON, log=None, **settings):
    """Yields the address of a new server. Waiting for it opens no page, so it is still cold."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    words, environment = [sys.executable, "-m", *command, str(port)], os.environ | settings
    process = subprocess.Popen(words, cwd=PROJECT, env=environment, stdout=log, stderr=log)
    try:
        for _ in range(600):
            assert process.poll() is None, "the server stopped"
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


class App:
    def __init__(self, page, address):
        self.page, self.address = page, address
        page.set_default_timeout(90_000)

    def open(self, path="/"):
        self.page.goto(self.address + path)
        self.page.locator("h1").wait_for()
        return self.settle()

    def go(self, title):
        """Change page by the navigation bar, which keeps the session."""
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).click()
        self.page.get_by_role("heading", name=title, exact=True).wait_for()
        return self.settle()

    def upload(self, path):
        self.page.locator("input[type=file]").first.set_input_files(path)
        return self.settle()

    def choose(self, label, option):
        """Pick an option of a selectbox."""
        self.page.get_by_role("combobox", name=label).first.click()
        self.page.get_by_role("option", name=option).first.click()
        return self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()
        return self.settle()

    def pick(self, picker, method):
        """Choose one method."""
        self.press(picker).page.get_by_role("radio", name=method).first.click()
        return self.settle()

    def picked(self, picker):
        return self.page.get_by_role("button", name=picker).first.inner_text().split()[-2]

    def search(self, label, text):
        box = self.page.get_by_role("searchbox", name=re.compile(f"^{label}"))
        box.fill(text)
        box.press("Enter")
        return self.settle()

    def reload(self):
        return self.open(self.link)

    @property
    def link(self):
        return self.page.url.removeprefix(self.address)

    def settle(self):
        """Wait until the script has been at rest for a moment, and check that it did not crash."""
        self.page.evaluate("window.lastBusy = Date.now()")
        self.page.wait_for_function(
            """() => {
                const idle = document.querySelector('[data-test-script-state="notRunning"]');
                if (!idle || document.querySelector('[data-testid="stSkeleton"]'))
                    window.lastBusy = Date.now();
                return Date.now() - window.lastBusy > 700;
            }"""
        )
        assert self.page.get_by_test_id("stException").count() == 0
        return self

    def see(self, text):
        self.page.get_by_text(text).first.wait_for(state="attached")
        return self

    def chart(self, alt):
        """The drawn chart with this description."""
        drawn = self.page.locator(f'[aria-label="{alt}"] .js-plotly-plot')
        drawn.locator(".main-svg").first.wait_for()
        return drawn

    @property
    def text(self):
        """All that the page says, less the invisible joiners that keep names from being links."""
        return self.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")
