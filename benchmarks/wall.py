"""Frames a second on a wall of 16 busy agents, with effects off unless asked for.

    uv run python -m benchmarks.wall [--seconds 30] [--layout split] [--effects] [--no-tail] [--thinking]

Each agent writes a line at an even pace: it thinks, edits a real file, replies and runs a command, over and over.
With --thinking they all fall silent instead, in a window large enough for their Tails to want a game.
Frames are counted in the page. The main thread's CPU time is the browser's own figure, and other work hardly moves it.
"""

import argparse
import itertools
import multiprocessing
import statistics
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.browser_cpu import cpu_meter
from benchmarks.scratch import scratch_home
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.desk import Desk
from tests.browser.chromium import browser_context
from tests.support.server import Served

AGENTS = 16
FILES = 5
EARLIER_MOVES = 200
WARM_UP_SECONDS = 5
SOURCE = "".join(f"def step_{n}(cart):\n    return sum(line.price for line in cart) + {n}\n\n\n" for n in range(40))
OUTPUT = "\x1b[32m✓\x1b[0m a test that passes\n" * 12

COUNT_FRAMES = """(seconds) => new Promise((done) => {
  const times = [];
  const frame = (time) => {
    times.push(time);
    if (time - times[0] < seconds * 1000) requestAnimationFrame(frame);
    else done(times);
  };
  requestAnimationFrame(frame);
})"""
COMMANDS_SHOWN = """() => [...document.querySelectorAll("[data-score=commands] b")].map((b) => Number(b.textContent))"""


def work(log: ClaudeLog) -> Iterator[float]:
    """Yields once for each call and each result."""
    desk = Desk(log, {f"src/part_{n}.py": f"ROUND = 0\n{SOURCE}" for n in range(FILES)})
    log.prompt("Keep busy.")
    yield 0
    for step in itertools.count():
        done = step // FILES
        log.think(f"Step {step}: the total is off by a cent, so the rounding is the next thing to look at.")
        yield from desk.edit(f"src/part_{step % FILES}.py", f"ROUND = {done}\n", f"ROUND = {done + 1}\n")
        log.say(f"That was edit **{step}**. Now the tests.")
        yield from desk.run(f"pytest -k step_{step}", "Run the tests", OUTPUT, 0, exit_code=int(step % 7 == 6))


def keep_busy(home: Path, moves_a_second: float, parent: Connection) -> None:
    agents = [work(ClaudeLog(home, home / f"project-{number}").attach()) for number in range(AGENTS)]
    for number, agent in enumerate(agents):
        for _ in range(EARLIER_MOVES + (number % 4 if moves_a_second else 1)):
            next(agent)
    parent.send("ready")
    started = time.monotonic()
    for move, agent in enumerate(itertools.cycle(agents) if moves_a_second else ()):
        if parent.poll(max(0, started + move / AGENTS / moves_a_second - time.monotonic())):
            return
        next(agent)
    parent.recv()


def measure(page: Page, server: Served, seconds: float, thinking: bool) -> None:
    page.goto(f"{server.address}/wall#token={server.token}")
    page.locator(".agent-pane .cm-content").nth(AGENTS - 1).wait_for(state="attached", timeout=90_000)
    if thinking:
        page.locator(".arcade").first.wait_for(timeout=90_000)
    page.wait_for_timeout(WARM_UP_SECONDS * 1000)
    used = cpu_meter(page)
    commands, before = page.evaluate(COMMANDS_SHOWN), used()
    times = page.evaluate(COUNT_FRAMES, seconds)
    main_thread, whole = (after - earlier for after, earlier in zip(used(), before, strict=True))
    drawn = [after - earlier for after, earlier in zip(page.evaluate(COMMANDS_SHOWN), commands, strict=True)]
    if thinking:
        print(f"{page.locator('.tail-bubble').count()} bubbles, {page.locator('.arcade').count()} games")
    elif len(drawn) != AGENTS or not min(drawn):
        raise SystemExit(f"Not every pane kept up. New commands in each: {drawn}")
    gaps = [later - earlier for earlier, later in itertools.pairwise(times)]
    high = statistics.quantiles(gaps, n=20)[-1]
    print(f"{len(gaps) / sum(gaps) * 1000:.1f} frames a second; between frames: 95th percentile {high:.0f} ms")
    print(f"Main thread: {main_thread / len(gaps) * 1000:.1f} ms of CPU a frame, {main_thread / seconds:.0%} of a core")
    print(f"Whole browser: {whole / seconds:.0%} of a core. {sum(drawn)} commands were counted on the wall")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--pace", type=float, default=2, help="calls and results a second, for each agent")
    parser.add_argument("--layout", choices=("focus", "split"), default="focus")
    parser.add_argument("--effects", action="store_true", help="typing, glows and Tail's moves")
    parser.add_argument("--no-tail", action="store_true")
    parser.add_argument("--thinking", action="store_true", help="implies --effects")
    parser.add_argument("--screenshot", type=Path)
    arguments = parser.parse_args()
    pace, (width, height) = (0, (1920, 2400)) if arguments.thinking else (arguments.pace, (1920, 1200))
    with scratch_home() as home:
        ours, theirs = multiprocessing.Pipe()
        writer = multiprocessing.Process(target=keep_busy, args=(home, pace, theirs), daemon=True)
        writer.start()
        ours.recv()
        try:
            with Served() as server, browser_context(viewport={"width": width, "height": height}) as context:
                settings = {
                    "tailtower.strength": "60" if arguments.effects or arguments.thinking else "0",
                    "tailtower.tail": "false" if arguments.no_tail else "true",
                    "tailtower.wallLayout": arguments.layout,
                }
                context.add_init_script(f"Object.assign(localStorage, {settings})")
                page = context.new_page()
                measure(page, server, arguments.seconds, arguments.thinking)
                if arguments.screenshot:
                    page.screenshot(path=arguments.screenshot)
        finally:
            ours.send("stop")
            writer.join()


if __name__ == "__main__":
    main()
