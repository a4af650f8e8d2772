"""Times the board on 10,000 sessions of the last six days: `uv run python -m benchmarks.board`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.scratch import scratch_home
from tailtower.demo.claude_log import ClaudeLog
from tests.browser.chromium import browser_context
from tests.support.server import Served, wait_until

SESSIONS, PROJECTS, SECONDS_APART = 10_000, 200, 50


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{name}: {time.perf_counter() - start:.2f} s", flush=True)


def measure(server: Served, live: ClaudeLog) -> None:
    with browser_context() as context:
        page = context.new_page()
        page.set_default_timeout(120_000)

        def until(selector: str, text: str) -> None:
            page.wait_for_function(
                "([selector, text]) => document.querySelector(selector)?.textContent.includes(text)",
                arg=[selector, text],
            )

        with timed("Open, to the first cards"):
            page.goto(f"{server.address}/board#token={server.token}")
            until(".card", "Working")
        with timed("From there, to complete counts"):
            until(".state-counts", f"{SESSIONS:,}")
        with timed("A wait, from its log to its card"):
            live.ask_permission(live.run("make"))
            until(".card", "Needs permission")
        with timed("Filter by text"):
            page.fill(".board input[type=search]", f"task-{SESSIONS - 1}")
            until(".card", f"task-{SESSIONS - 1}")
        page.fill(".board input[type=search]", "")
        with timed("Mark all as seen"):
            page.click(".mark-all")
            until(".state-counts", f"{SESSIONS:,} Finished")


def main() -> None:
    with scratch_home() as home:
        for number in range(SESSIONS):
            at = time.time() - 3600 - number * SECONDS_APART
            log = ClaudeLog(home, f"/work/project-{number % PROJECTS}", at=at)
            log.prompt(f"Do task-{number}")
            log.end("Done.")
        with ClaudeLog(home, "/work/shop").attach() as live, Served() as server:
            live.prompt("Keep busy")
            wait_until(lambda: not server.get("/api/sessions", limit=0)["indexing"], timeout=300)
            measure(server, live)


if __name__ == "__main__":
    main()
