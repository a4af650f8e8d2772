"""The CPU that one of Tail's games costs, in the editor's corner of a session that is thinking.

    uv run python -m benchmarks.games

The page's main thread is the browser's own figure, for the game's logic and its drawing calls.
The whole browser adds painting, which without a GPU is done by the CPU.
"""

import time

from playwright.sync_api import Page, expect

from benchmarks.browser_cpu import cpu_meter
from benchmarks.scratch import scratch_home
from tailtower.demo.claude_log import ClaudeLog
from tests.browser.chromium import browser_context
from tests.support.server import Served

SECONDS = 5
GAMES = 10


def measure(page: Page, label: str) -> None:
    page.wait_for_timeout(1500)
    used = cpu_meter(page)
    before = used()
    time.sleep(SECONDS)
    main_thread, whole = ((after - earlier) / SECONDS for after, earlier in zip(used(), before, strict=True))
    print(f"{label:20} main thread {main_thread:5.1%} of a core, whole browser {whole:5.1%}")


def play_all(page: Page) -> None:
    arcade = page.locator(".arcade")

    def turn() -> str:
        shown = arcade.get_attribute("data-game") or ""
        arcade.get_by_role("button", name="Next game").click()
        expect(arcade).not_to_have_attribute("data-game", shown)
        return arcade.get_attribute("data-game") or ""

    for _ in range(GAMES):
        measure(page, f"Tail, {turn()}")
        expect(arcade.locator(".arcade-notice")).to_be_empty()
    while turn() != "blocks":
        pass
    arcade.get_by_role("button", name="Play").click()
    measure(page, "A person, blocks")
    expect(arcade.locator(".arcade-notice")).to_be_empty()
    arcade.get_by_role("application").blur()
    measure(page, "Paused")
    arcade.get_by_role("button", name="Close the game").click()
    measure(page, "No game")


def main() -> None:
    with scratch_home() as home, ClaudeLog(home, "/work/shop", at=time.time() - 30).attach() as log:
        log.prompt("Think it over.")
        with Served() as server, browser_context() as context:
            page = context.new_page()
            page.goto(f"{server.address}/sessions/{log.id}#token={server.token}")
            play_all(page)


if __name__ == "__main__":
    main()
