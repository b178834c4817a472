import re
import shutil
from urllib.parse import quote

import numpy as np
import pytest

from tests.support.machine import recording

TIMEOUT_MS = 60_000


class Console:
    """One tab. Each error in it, and each request to another origin, goes into `faults`."""

    def __init__(self, page):
        self.page, self.url = page, None
        self.faults, self.expected = [], []
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("dialog", lambda alert: self.faults.append(alert.message) or alert.dismiss())
        page.on("console", self._logged)
        page.on("request", self._requested)

    def _logged(self, message):
        """Chromium also logs each failed request. A test names the ones that it brings about."""
        expected = any(text in message.text for text in self.expected)
        if message.type in ("error", "warning") and not expected:
            self.faults.append(message.text)

    def _requested(self, request):
        if not re.match(rf"data:|(blob:)?{re.escape(self.url)}/", request.url):
            self.faults.append(request.url)

    def open(self, server, *segments):
        """As from a link: the page is loaded only if it is not this server's console already.

        The last view stays until the next has loaded, and must not be taken for it.
        """
        address = f"{server.url}/#/{'/'.join(quote(part, safe='') for part in segments)}"
        leaving = self.url == server.url and self.page.url != address
        last = self.page.query_selector("#view > *") if leaving else None
        self.url = server.url
        self.page.goto(address)
        if last:
            last.wait_for_element_state("hidden")

    def press(self, name):
        """The button with this name, in the topmost dialog if there is one."""
        self.scope().get_by_role("button", name=name).first.click()

    def fill(self, label, text):
        self.scope().get_by_label(label, exact=True).fill(text)

    def scope(self):
        dialogs = self.page.locator("dialog")
        return dialogs.last if dialogs.count() else self.page.locator("main")

    def panel(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def tab_to(self, control):
        for _ in range(200):
            self.page.keyboard.press("Tab")
            if control.evaluate("element => element === document.activeElement"):
                return
        pytest.fail("The keyboard does not reach it.")


@pytest.fixture(scope="module")
def tab():
    """For a module only: Playwright keeps an event loop running, which other tests cannot share."""
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("chromium is not on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 768, "height": 1024}, timezone_id="Asia/Tokyo")
        page.set_default_timeout(TIMEOUT_MS)
        page.clock.install()
        yield Console(page)
        browser.close()


@pytest.fixture
def console(tab):
    """At a tablet's width. The test fails if the page met an error, or ends wider than that."""
    tab.faults, tab.expected = [], []
    yield tab
    assert tab.faults == []
    assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def saved(tmp_path):
    """Saves a recording as a text file that does not state its rate."""

    def save(kind, seed, duration=0.5):
        path = tmp_path / f"{kind}-{seed}.csv"
        np.savetxt(path, recording(kind, seed, duration).samples)
        return path

    return save
