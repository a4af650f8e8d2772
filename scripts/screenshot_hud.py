"""Makes the HUD's picture, in English and Chinese, from made-up logs: `uv run python -m scripts.screenshot_hud`."""

import time
from contextlib import ExitStack
from pathlib import Path

from scripts.scratch import scratch_home
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tests.needs import ROOT
from tests.support.desktop import Desktop
from tests.support.server import Served

SCALE, BORDER = 2, 28
TODOS = ["Find the cause", "Write a failing test", "Round in one place", "Fix the refund path", "Update the docs"]


def write_logs(home: Path, alive: ExitStack) -> None:
    now = time.time()
    shop = alive.enter_context(ClaudeLog(home, "/srv/shop", at=now - 98).attach())
    shop.prompt("Totals are a cent off")
    shop.todos(TODOS, 3)
    for call, seconds, exit_code in (
        (lambda: shop.run("pnpm test cart"), 19, 1),
        (lambda: shop.edit("src/cart/total.ts", "round(a)\n", "round(a)", "cents(a)"), 0.4, 0),
    ):
        made = call()
        shop.wait(seconds)
        shop.result(made, exit_code=exit_code)
    shop.ask_permission(shop.run("pnpm db:migrate"))
    api = alive.enter_context(DshLog(home, "/srv/api", at=now - 251).attach())
    api.prompt("Add rate limits to the API")
    api.run("go test ./...")
    docs = ClaudeLog(home, "/srv/docs", at=now - 160)
    docs.prompt("Check every link")
    docs.wait(72)
    docs.end()


def main() -> None:
    with scratch_home() as home, ExitStack() as alive:
        write_logs(home, alive)
        with Served() as server, Desktop(home, SCALE) as desktop:
            server.sessions()
            desktop.start("xcompmgr")
            desktop.start("xmessage", "-geometry", "4000x3000+0+0", "-bg", "#5b6878", "-buttons", "", "")
            for language in ("en_US", "zh_CN"):
                hud = desktop.hud(env={"LANG": f"{language}.UTF-8"})
                card = desktop.card("1")
                time.sleep(1)
                x, y, width, height = desktop.box(card)
                crop = f"{width + 2 * BORDER}x{height + 2 * BORDER}+{x - BORDER}+{y - BORDER}"
                desktop.ask("import", "-silent", "-window", "root", "-crop", crop, home / f"{language}.png")
                hud.terminate()
                hud.wait()
            pictures = home / "en_US.png", home / "zh_CN.png"
            desktop.ask("convert", *pictures, "+append", "+repage", "-strip", ROOT / "docs" / "images" / "hud.png")


if __name__ == "__main__":
    main()
