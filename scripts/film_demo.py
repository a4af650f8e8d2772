"""Makes the README's animation from the demo: `uv run python -m scripts.film_demo`.

The server and the page are the real ones. Their clocks move a frame at a time, so busy cores cost no smoothness.
"""

import io
import sys
import time
from collections.abc import Callable

from PIL import Image
from playwright.sync_api import Locator, Page

from scripts.scratch import scratch_home
from scripts.stepped_demo import shared_clock
from tests.browser.chromium import browser_context
from tests.needs import ROOT
from tests.support.server import Served

FILM = ROOT / "docs/images/demo.gif"
LARGEST_BYTES = 2_000_000
SIZE = {"width": 1280, "height": 800}
FRAME_MS = 60
# Real time in which the server reads what a step wrote, and the page hears of it.
SETTLE_MS = 80

# A shared worker would keep the real clock.
NO_WORKER = "delete window.SharedWorker"
# They would show the load of the filming.
NO_METERS = "document.styleSheets[0].insertRule('.meters { visibility: hidden }')"
# Playwright's clock leaves CSS alone.
STEP_ANIMATIONS = """(ms) => {
  for (const animation of document.getAnimations()) {
    const next = animation.playState === "running" ? 0 : animation.currentTime + ms;
    if (animation.playState === "finished") continue;
    animation.pause();
    if (next >= animation.effect.getComputedTiming().endTime) animation.finish();
    else animation.currentTime = next;
  }
}"""
# Screenshots have no pointer.
DRAW_POINTER = """([x, y, pressed]) => {
  const pointer = document.querySelector("#pointer") ?? document.body.appendChild(document.createElement("div"));
  pointer.id = "pointer";
  pointer.style.cssText = `position: fixed; z-index: 99999; pointer-events: none; left: ${x}px; top: ${y}px`;
  pointer.innerHTML = `<svg width="24" height="28" overflow="visible">
    <circle r="${pressed ? 17 : 0}" fill="#fff6" stroke="#fff" stroke-width="2"/>
    <path d="M0 0v21l5.5-5 3.5 8 3.5-1.5-3.5-8h7.5z" fill="#fff" stroke="#000" stroke-width="1.5"/></svg>`;
}"""


class Camera:
    def __init__(self, page: Page, clock: memoryview) -> None:
        self.page, self.clock = page, clock
        self.frames: list[Image.Image] = []
        self.pointer = (SIZE["width"] * 0.4, 68.0)

    def step(self) -> None:
        self.clock[0] += FRAME_MS / 1000
        self.page.wait_for_timeout(SETTLE_MS)
        self.page.clock.run_for(FRAME_MS)
        self.page.evaluate(STEP_ANIMATIONS, FRAME_MS)

    def shoot(self, pressed: bool = False) -> None:
        self.step()
        self.page.evaluate(DRAW_POINTER, [*self.pointer, pressed])
        self.frames.append(Image.open(io.BytesIO(self.page.screenshot())).convert("RGB"))

    def hold(self, seconds: float) -> None:
        for _ in range(round(seconds * 1000 / FRAME_MS)):
            self.shoot()

    def until(self, target: Locator, each_frame: Callable[[], None]) -> None:
        for _ in range(10_000 // FRAME_MS):
            if target.is_visible():
                return
            each_frame()
        sys.exit(f"The page never showed {target}")

    def click(self, target: Locator, steps: int = 12) -> None:
        box, (x, y) = target.bounding_box(), self.pointer
        across, down = box["x"] + box["width"] / 2 - x, box["y"] + box["height"] / 2 - y
        for step in range(1, steps + 1):
            eased = (step / steps) ** 2 * (3 - 2 * step / steps)
            self.pointer = x + across * eased, y + down * eased
            self.shoot()
        self.page.mouse.move(*self.pointer)
        self.hold(0.25)
        self.shoot(pressed=True)
        self.page.mouse.click(*self.pointer)


def tell_story(camera: Camera) -> None:
    page = camera.page
    title = page.get_by_role("link", name="Speed up overdue invoices").first
    approve = page.get_by_role("button", name="Approve once")
    camera.until(title, camera.step)
    page.evaluate(NO_METERS)
    for control in (page.get_by_text("Team files").first, page.get_by_text("1 min", exact=True)):
        control.click(force=True)
    for _ in range(16):
        camera.step()
    camera.until(approve, camera.shoot)
    camera.hold(2)
    camera.click(title)
    camera.until(page.locator(".pane-editor .cm-line").first, camera.step)
    camera.hold(2.4)
    camera.click(approve)
    camera.hold(3.8)
    camera.click(page.get_by_role("link", name="Wall").first)
    camera.until(page.get_by_text("Team files").first, camera.step)
    camera.hold(2.4)


def as_gif(frames: list[Image.Image]) -> bytes:
    """One palette and no dithering, so that a frame stores only the pixels that changed."""
    samples = frames[:: len(frames) // 8]
    sheet = Image.new("RGB", (SIZE["width"], SIZE["height"] * len(samples)))
    for place, frame in enumerate(samples):
        sheet.paste(frame, (0, SIZE["height"] * place))
    palette = sheet.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(gif := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=FRAME_MS, loop=0, optimize=True)
    return gif.getvalue()


def main() -> None:
    with scratch_home() as home:
        (clock_file := home / "clock").write_bytes(bytes(8))
        clock = shared_clock(clock_file)
        clock[0] = time.time()
        launcher = [sys.executable, ROOT / "scripts/stepped_demo.py", clock_file]
        with (
            browser_context(viewport=SIZE) as context,
            Served("--allow-control", "--no-stream-mode", command="demo", launcher=launcher) as server,
        ):
            server.sessions()
            context.add_init_script(NO_WORKER)
            page = context.new_page()
            page.clock.install(time=clock[0] - 60)
            page.clock.pause_at(clock[0])
            page.goto(f"{server.address}/wall#token={server.token}")
            tell_story(camera := Camera(page, clock))
    gif = as_gif(camera.frames)
    if len(gif) > LARGEST_BYTES:
        sys.exit(f"The film has {len(gif):,} bytes, over the {LARGEST_BYTES:,} that a clone should carry")
    FILM.write_bytes(gif)
    print(f"{FILM.name}: {len(camera.frames) * FRAME_MS / 1000:.1f} s, {len(gif):,} bytes")


if __name__ == "__main__":
    main()
