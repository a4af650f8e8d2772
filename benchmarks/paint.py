"""From a line appended to a log until the browser has painted it, during the first scan and after it.

    uv run python -m benchmarks.paint HISTORY

HISTORY is a home folder, such as history.py writes. It is only read: the live log and the cache go to a
scratch home. The time of the paint is the browser's own, by the Element Timing API.
"""

import argparse
import random
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.scratch import scratch_home
from tailtower.demo.claude_log import ClaudeLog
from tests.browser.chromium import browser_context
from tests.support.server import Served, run

WATCH_PAINTS = """
window.painted = {};
new MutationObserver(() => {
  for (const text of document.querySelectorAll(".markdown p:not([elementtiming])")) {
    text.setAttribute("elementtiming", text.textContent);
  }
}).observe(document, { childList: true, subtree: true });
new PerformanceObserver((entries) => {
  for (const { identifier, renderTime } of entries.getEntries()) {
    painted[identifier] ??= performance.timeOrigin + renderTime;
  }
}).observe({ type: "element" });
"""
EARLIER_STEPS = 100
LINES_AFTER_SCAN = 60


def append_lines(page: Page, log: ClaudeLog, more: Callable[[int], bool]) -> list[float]:
    """Milliseconds for each line. The pauses are uneven, so as not to fall in step with the browser's frames."""
    pauses, written = random.Random(1), {}
    while more(len(written)):
        text = f"Line {log.size}"
        log.say(text)
        written[text] = time.time() * 1000
        log.result(log.run("pnpm test"), "ok")
        time.sleep(pauses.uniform(0.1, 0.2))
    page.wait_for_function("(texts) => texts.every((text) => text in painted)", arg=list(written))
    painted = page.evaluate("painted")
    return [painted[text] - at for text, at in written.items()]


@contextmanager
def live_session() -> Iterator[ClaudeLog]:
    """A session in mid-turn, in a new scratch home."""
    with scratch_home() as home, ClaudeLog(home, "/work/shop").attach() as log:
        log.prompt("Fix the tests")
        for step in range(EARLIER_STEPS):
            log.say(f"Earlier step {step}")
            log.result(log.run("pnpm test"), "a line of output\n" * 10)
        yield log


def show(page: Page, server: Served, log: ClaudeLog) -> None:
    page.goto(f"{server.address}/sessions/{log.id}#token={server.token}")
    page.locator(".markdown").last.wait_for()


def measure(page: Page, history: Path) -> tuple[list[float], list[float]]:
    with live_session() as log:
        for source in ("claude", "dsh"):
            run("config", "set", f"sources.{source}.folders", f"['{history}/.{source}']")
        with Served() as server:
            show(page, server, log)
            scanning = append_lines(page, log, lambda _: server.get("/api/sessions", limit=0)["indexing"] is not None)
            if server.get("/api/sessions", limit=0)["total"] < 2:
                raise SystemExit(f"No session was found in {history}")
            return scanning, append_lines(page, log, lambda count: count < LINES_AFTER_SCAN)


def report(name: str, times: list[float]) -> None:
    if len(times) < 20:
        print(f"{name}: only {len(times)} lines, too few for a percentile; use more rounds or a larger history")
        return
    median, high = statistics.median(times), statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(
        f"{name}: median {median:.0f} ms, 95th percentile {high:.0f} ms, most {max(times):.0f} ms, {len(times)} lines"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="starts without a cache")
    arguments = parser.parse_args()
    with scratch_home(), browser_context() as context:
        context.add_init_script(WATCH_PAINTS)
        page = context.new_page()
        rounds = [measure(page, arguments.history.resolve()) for _ in range(arguments.rounds)]
    report("During the first scan", [one for scanning, _ in rounds for one in scanning])
    report("After it", [one for _, settled in rounds for one in settled])


if __name__ == "__main__":
    main()
