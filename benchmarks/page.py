"""The session page under load: opening a long session, scrolling it, following a busy one, and standing idle.

    uv run python -m benchmarks.page [open] [scroll] [follow] [idle] [tail]

All of it runs in a scratch home. A session is open when its last reply is painted.
That time is the browser's own, by the Element Timing API. The heap is read after a full collection.
"""

import argparse
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browser_cpu import browser_cpu
from benchmarks.paint import WATCH_PAINTS, show
from benchmarks.scratch import scratch_home
from tailtower.demo.claude_log import ClaudeLog
from tests.browser.chromium import browser_context
from tests.support.server import Served, wait_until

PARTS = ("open", "scroll", "follow", "idle", "tail")
STEPS_IN_A_TURN = 10
OPENINGS = 10
SCROLLED_FRAMES, PIXELS_A_FRAME = 900, 100
FOLLOWED_TURNS, HEAP_READINGS = 300, 6
REST_READINGS = 2
SOURCE = "".join(f"value_{number} = {number}\n" for number in range(200))

CLICK = """(link, text) => {
  delete painted[text];
  const at = performance.timeOrigin + performance.now();
  link.click();
  return at;
}"""
# A headless browser hides no tab, so the page is only told that it is hidden.
HIDE = """() => {
  Object.defineProperty(document, "hidden", { value: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
SCROLL = """async (pane, [frames, pixels]) => {
  const times = [];
  for (let frame = 0; frame <= frames; frame++) {
    times.push(await new Promise(requestAnimationFrame));
    pane.scrollTop -= pixels;
  }
  return times.slice(1).map((time, place) => time - times[place]);
}"""


def write_turn(log: ClaudeLog, number: int, pause: float = 0) -> str:
    """About 50 events of the usual kinds. Returns the last reply."""
    log.prompt(f"Task {number}")
    for step in range(STEPS_IN_A_TURN):
        log.wait(3)
        time.sleep(pause)
        log.think(f"Step {step} depends on what the last one found.")
        if step % 2:
            log.say(f"Step {number}.{step}: the **total** in `cart.py` is rounded twice.\n\n- one\n- two")
        if step % 3 == 0:
            log.result(log.edit(f"part_{step}.py", SOURCE, "value_7 = 7", f"value_7 = {number}"))
        elif step % 3 == 1:
            output = "".join(f"\x1b[32mpassed\x1b[0m test_{test}\n" for test in range(30))
            log.result(log.run(f"pytest tests/test_{step}.py"), output, exit_code=int(step == 4))
        else:
            log.result(log.read(f"part_{step}.py", SOURCE))
    log.end(last := f"Task {number} is done")
    return last


def count_events(server: Served, log: ClaudeLog) -> int:
    return int(server.events(log.id, limit=1)[0]["seq"]) + 1


def spread(times: list[float]) -> str:
    high = statistics.quantiles(times, n=20, method="inclusive")[-1]
    return f"median {statistics.median(times):.0f} ms, 95th percentile {high:.0f} ms, most {max(times):.0f} ms"


def opening(page: Page, server: Served, log: ClaudeLog, last_reply: str) -> None:
    """From the start of the navigation, so the page's own loading counts."""
    times = []
    for _ in range(1 + OPENINGS):
        page.goto("about:blank")
        page.goto(f"{server.address}/sessions/{log.id}#token={server.token}")
        page.wait_for_function("(text) => text in painted", arg=last_reply, polling=200)
        times.append(page.evaluate("(text) => painted[text] - performance.timeOrigin", last_reply))
        page.wait_for_timeout(500)
    print(f"Loading the page on it: {times[0]:.0f} ms in a new browser, then {spread(times[1:])}")


def switching(page: Page, log: ClaudeLog, other: ClaudeLog, last_reply: str) -> None:
    """From a click in the picker."""
    times = []
    for _ in range(OPENINGS):
        page.locator(f"a[href$='{other.native_id}']").click()
        page.get_by_text("Task 0 is done").wait_for()
        page.wait_for_timeout(500)
        clicked = page.locator(f"a[href$='{log.native_id}']").evaluate(CLICK, last_reply)
        page.wait_for_function("(text) => text in painted", arg=last_reply, polling=200)
        times.append(page.evaluate("(text) => painted[text]", last_reply) - clicked)
    print(f"Opening it from the picker: {spread(times)}")


def scrolling(page: Page, server: Served, log: ClaudeLog) -> None:
    for view in ("Chat", "Log"):
        page.goto("about:blank")
        show(page, server, log)
        page.get_by_role("button", name=view, exact=True).click()
        page.wait_for_timeout(1000)
        pane = page.get_by_role("region", name=view, exact=True).last
        frames = pane.evaluate(SCROLL, [SCROLLED_FRAMES, PIXELS_A_FRAME])
        turns = log.truth["turns"] - int(pane.locator(".prompt p").first.inner_text().split()[-1])
        slow = sum(frame > 25 for frame in frames)
        print(f"Scrolling {view} back {turns} turns: frames {spread(frames)}; {slow} of {len(frames)} over 25 ms")


def following(page: Page, server: Served, log: ClaudeLog) -> None:
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")
    for number in range(1, FOLLOWED_TURNS + 1):
        last_reply = write_turn(log, number, pause=0.01)
        page.get_by_text(last_reply, exact=True).wait_for()
        if number % (FOLLOWED_TURNS // HEAP_READINGS) == 0:
            page.wait_for_timeout(1000)
            tools.send("HeapProfiler.collectGarbage")
            now = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
            held = f"heap {now['JSHeapUsedSize'] / 1e6:.1f} MB, {now['Nodes']:,} nodes"
            print(f"Following, after {count_events(server, log):,} events: {held}", flush=True)


def resting(page: Page, log: ClaudeLog) -> None:
    """The least of several readings each. A new turn before each keeps Tail awake, and so blinking."""
    for hidden in (False, True):
        readings: dict[bool, list[float]] = {True: [], False: []}
        for shown in (True, False) * REST_READINGS:
            page.evaluate("(shown) => localStorage.setItem('tailtower.tail', shown)", shown)
            write_turn(log, 0)
            page.reload()
            page.locator(".tail[data-pose=resting]" if shown else ".cm-content").wait_for()
            if hidden:
                page.evaluate(HIDE)
            readings[shown].append(browser_cpu(page))
        with_tail, without = min(readings[True]), min(readings[False])
        print(f"At rest{', hidden' * hidden}: {with_tail:.2f}% of a core with Tail, {without:.2f}% without", flush=True)


def long_session(home: Path, events: int, parts: list[str]) -> None:
    log = ClaudeLog(home, home / "shop", at=time.time() - 86_400, seed=1)
    last_reply = [write_turn(log, number) for number in range(events // 50)][-1]
    other = ClaudeLog(home, home / "shop", at=time.time() - 86_400, seed=2)
    write_turn(other, 0)
    with Served() as server, browser_context() as context:
        wait_until(lambda: server.get("/api/sessions", limit=0)["indexing"] is None, timeout=120)
        print(f"A session of {count_events(server, log):,} events, {log.size / 1e6:.0f} MB", flush=True)
        if "open" in parts:
            page = context.new_page()
            page.add_init_script(WATCH_PAINTS)
            opening(page, server, log, last_reply)
            switching(page, log, other, last_reply)
            page.close()
        if "scroll" in parts:
            scrolling(context.new_page(), server, log)


def live_session(home: Path, parts: list[str]) -> None:
    with ClaudeLog(home, home / "shop", seed=2).attach() as log, Served() as server, browser_context() as context:
        write_turn(log, 0)
        page = context.new_page()
        show(page, server, log)
        if "follow" in parts:
            following(page, server, log)
        if "idle" in parts:
            page.wait_for_timeout(5000)
            print(f"Idle, with the meters shown: {browser_cpu(page):.1f}% of a core")
        if "tail" in parts:
            resting(page, log)


@contextmanager
def home_with_shop() -> Iterator[Path]:
    with scratch_home() as home:
        (home / "shop").mkdir()
        for step in range(STEPS_IN_A_TURN):
            (home / "shop" / f"part_{step}.py").write_text(SOURCE, "utf-8")
        yield home


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--events", type=int, default=50_000, help="about how many the long session has")
    arguments = parser.parse_args()
    parts = arguments.parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if {"open", "scroll"} & set(parts):
        with home_with_shop() as home:
            long_session(home, arguments.events, parts)
    if {"follow", "idle", "tail"} & set(parts):
        with home_with_shop() as home:
            live_session(home, parts)


if __name__ == "__main__":
    main()
