from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tests.browser.chromium import OUTSIDE_NAME, chromium, new_context
from tests.conftest import make_home
from tests.support.server import Served

expect.set_options(timeout=20_000)

REPORT_VIOLATIONS = """
addEventListener("securitypolicyviolation", (e) => { throw new Error(`${e.violatedDirective}: ${e.blockedURI}`) })
"""


@pytest.fixture
def log(home):
    """A live session with its first turn open."""
    with ClaudeLog(home, "/work/shop", seed=1).attach() as log:
        log.prompt("Fix the checkout total")
        yield log


@pytest.fixture
def server(home):
    with Served() as server:
        yield server


@pytest.fixture
def start_again(server):
    """Starts a new server where the stopped one was."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(Served(port=server.port))


@pytest.fixture
def locale():
    return "en-US"


@pytest.fixture
def device():
    return {}


@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    """Not for the whole session: while Playwright runs, no other event loop can."""
    with ExitStack() as running:
        with pytest.MonkeyPatch.context() as monkeypatch:
            make_home(tmp_path_factory.mktemp("playwright") / "home", monkeypatch)
            browser = running.enter_context(chromium())
        yield browser


@pytest.fixture
def context(home, browser, locale, device, request):
    """A fresh profile in which no page may throw, break its content security policy or ask anything of another host."""
    # With no GPU, drawing what moves for show costs more than all else in a test.
    motion = "no-preference" if request.node.get_closest_marker("motion") else "reduce"
    with new_context(browser, locale=locale, reduced_motion=motion, **device) as context:
        errors, requests = [], []
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("weberror", lambda event: errors.append(str(event.error)))
        context.on("request", lambda sent: requests.append(sent.url))
        yield context
        cookies = context.cookies()
    assert errors == []
    assert [url for url in requests if not url.startswith(("http://127.0.0.1:", f"http://{OUTSIDE_NAME}:"))] == []
    assert cookies == []


@pytest.fixture
def page(context):
    return context.new_page()


@pytest.fixture
def show(page, server):
    """Opens a session, signed in, and waits for its events."""

    def show(log, tab=page):
        tab.goto(f"{server.address}/sessions/{log.id}#token={server.token}")
        expect(tab.locator(".entry").first).to_be_attached()

    return show
