"""The system's Chromium, for the browser tests, the paint benchmark and the screenshot."""

import os
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.needs import program

# It leads to loopback, but the browser takes it for another machine. Over plain http, only Tailscale may have control.
OUTSIDE_NAME = "tower.example.ts.net"
LOOPBACK_ONLY = f"--host-resolver-rules=MAP {OUTSIDE_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}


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
