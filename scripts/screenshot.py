"""Makes the manual's pictures of the page from the demo: `uv run python -m scripts.screenshot`."""

import sys

from playwright.sync_api import Page

from scripts.scratch import scratch_home
from tests.browser.chromium import browser_context
from tests.needs import ROOT
from tests.support.server import Served

IMAGES = ROOT / "docs" / "images"
LARGEST_BYTES = 400_000
SETTLE_MS = 1200


def save(page: Page, name: str) -> None:
    page.wait_for_timeout(SETTLE_MS)
    picture = page.screenshot()
    if len(picture) > LARGEST_BYTES:
        sys.exit(f"{name} has {len(picture):,} bytes, over the {LARGEST_BYTES:,} that a clone should carry")
    (IMAGES / name).write_bytes(picture)


def main() -> None:
    with scratch_home(), browser_context(device_scale_factor=1.25) as context, Served(command="demo") as server:
        busy = server.wait_for(lambda session: session["jobs"] and session["todo"])
        page = context.new_page()
        page.goto(f"{server.address}/sessions/{busy['id']}#token={server.token}")
        page.locator(".job-output").wait_for()
        page.locator(".pane-editor").get_by_text("toLocaleDateString").first.wait_for(timeout=120_000)
        page.locator(".block[data-tone=good] .spinner .icon").wait_for(timeout=120_000)
        save(page, "session.png")
        page.goto(f"{server.address}/board")
        page.locator(".excerpt").first.wait_for()
        save(page, "board.png")


if __name__ == "__main__":
    main()
