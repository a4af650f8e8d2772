"""The page in Chromium: from the start of a navigation, or from a click, to the frame that shows something useful."""

from playwright.sync_api import Page

from benchmarks.scale.bench import Bench, Row
from benchmarks.server import Server
from tailtower.demo.claude_log import ClaudeLog
from tests.browser.chromium import browser_context

PATIENCE_MILLISECONDS = 60_000
# It is asked before each frame.
SHOWN_AT = "(selector) => document.querySelector(selector) && performance.now()"
CLICK = "(button) => (button.click(), performance.now())"


def measure(bench: Bench, server: Server, live: ClaudeLog) -> None:
    token = server.client.headers["Authorization"].removeprefix("Bearer ")
    views = {
        "First page, in a new browser": ("/", ".session-row, .card"),
        "Board": ("/board", ".card"),
        "Wall": ("/wall", ".agent-head"),
        "Inbox": ("/inbox", ".inbox .wait"),
        "Usage": ("/usage", ".usage-table tbody tr"),
        "Search": ("/search?q=timeout", ".hit"),
        "The largest session": (f"/sessions/{bench.largest.id}", ".markdown"),
    }
    live.ask_permission(call := live.run("make deploy"))
    with browser_context() as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        for feature, (path, selector) in views.items():
            page.goto("about:blank")
            with bench.row("Page", feature) as row:
                page.goto(f"{str(server.client.base_url).rstrip('/')}{path}#token={token}", wait_until="commit")
                _note_paint(page, row, selector)
        with bench.row("Page", "The next 3 s on it"):
            page.wait_for_timeout(3000)
        with bench.row("Page", "Its changes") as row:
            _note_paint(page, row, ".changes", page.get_by_role("button", name="Changes", exact=True).evaluate(CLICK))
        with bench.row("Page", "Its replay") as row:
            _note_paint(page, row, ".replay-track", page.locator(".replay-button").evaluate(CLICK))
    live.approve(call)
    live.result(call)


def _note_paint(page: Page, row: Row, selector: str, since: float = 0) -> None:
    row.seconds = (page.wait_for_function(SHOWN_AT, arg=selector).json_value() - since) / 1000
    heap = page.context.new_cdp_session(page).send("Runtime.getHeapUsage")["usedSize"]
    row.note = f"the page's heap {heap / 1e6:.0f} MB"
