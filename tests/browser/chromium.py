"""The system's Chromium, for the browser tests, the paint benchmark and the screenshot."""

import os
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.needs import program

LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def chromium():
    # The shell needs about a quarter less CPU.
    path = program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", package="chromium")
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        environment = {"HOME": home, "PATH": os.environ["PATH"]}
        with playwright.chromium.launch(executable_path=path, args=[LOOPBACK_ONLY], env=environment) as browser:
            yield browser


def new_context(browser, **options):
    return browser.new_context(**{"viewport": {"width": 1440, "height": 900}, "locale": "en-US", **options})


@contextmanager
def browser_context(**options):
    with chromium() as browser:
        yield new_context(browser, **options)
