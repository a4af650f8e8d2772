"""Pairing this machine's browser, with control."""

import contextlib

from tailtower.app.background import watching_server
from tailtower.app.pairing import pair_own_browser
from tailtower.config.folders import data_dir
from tailtower.model.language import t
from tailtower.onboarding.screen import Screen
from tailtower.store.browsers import BrowserStore


def pair_browser(screen: Screen) -> None:
    running = watching_server()
    if running is None:
        screen.note(
            t(
                "No server runs. Later: `tailtower pair --control --local`",
                "服务器未运行。之后可运行 `tailtower pair --control --local`",
            )
        )
        return
    if not running.allows_control or running.in_stream_mode:
        screen.note(
            t(
                "The page can only read, which needs no pairing. "
                "To steer from it, the server needs control and the level `secrets`.",
                "页面目前只读，无需配对。要在页面上控制，服务器需开启控制并使用 `secrets` 级别。",
            )
        )
        return
    with contextlib.closing(BrowserStore(data_dir())) as store:
        for browser in store.browsers():
            if browser.control:
                screen.done(t(f"`{browser.name}` has control.", f"`{browser.name}` 已有控制权。"))
    screen.will(
        t(
            "This opens a one-time link. The browser that opens it can approve requests and run agents as you, "
            "also after a restart, until `tailtower pair --revoke`.",
            "这一步会打开一个一次性链接。打开它的浏览器能以你的身份批准请求、运行智能体，"
            "重启后依然有效，直到 `tailtower pair --revoke`。",
        )
    )
    if screen.agrees(t("Pair this browser, with control?", "配对本机浏览器并授予控制权？")):
        pair_own_browser(running.address, ask=lambda _: True)  # The person has just been asked.
        screen.note(t("`tailtower pair --list` shows who is paired.", "`tailtower pair --list` 可查看已配对的设备。"))
