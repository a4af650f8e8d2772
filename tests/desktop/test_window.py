"""The real HUD in a real window, under a window manager, with a real server, tray and notification service."""

import subprocess
import time

import httpx
import psutil
import pytest

from tailtower.config.folders import config_path, data_dir, write_private
from tailtower.demo.claude_log import ClaudeLog
from tailtower.desktop.place import MARGIN, Place, remember, remembered
from tests.support.desktop import HEIGHT, WIDTH, Desktop
from tests.support.server import Served, run, wait_until

pytestmark = pytest.mark.server
WARN, INFO, DANGER = "#ffc457", "#7cc7ff", "#ff8078"


@pytest.fixture
def desktop(tmp_path):
    with Desktop(tmp_path) as started:
        yield started


def at_work(desktop, home, prompt):
    log = desktop.enter_context(ClaudeLog(home, "/srv/shop").attach())
    log.prompt(prompt)
    return log


def in_corner(desktop, card):
    x, y, width, height = desktop.box(card)
    return (x + width, y + height) == (WIDTH - MARGIN, HEIGHT - MARGIN)


def has_ended(process):
    return not psutil.pid_exists(process.pid) or process.status() == psutil.STATUS_ZOMBIE


def test_the_card_stays_on_top_unfocused_and_is_dragged_clicked_and_closed(desktop, home):
    remember(Place(5000, 3000, grows_up=True))
    first = at_work(desktop, home, "First")
    with Served() as server:
        hud = desktop.hud()
        card = desktop.card("1 working")
        wait_until(lambda: in_corner(desktop, card))

        desktop.start("xmessage", "-title", "editor", "-geometry", f"{WIDTH}x{HEIGHT}+0+0", "text")
        editor = wait_until(lambda: desktop.window("^editor$"))
        desktop.ask("xdotool", "windowactivate", "--sync", editor, "windowraise", editor)
        assert desktop.stack() == [editor, card]
        hints = desktop.ask("xprop", "-id", card, "_NET_WM_STATE", "WM_HINTS", "WM_PROTOCOLS", "_NET_FRAME_EXTENTS")
        wanted = ["_NET_WM_STATE_ABOVE", "_NET_WM_STATE_SKIP_TASKBAR", "input focus: False", "= 0, 0, 0, 0"]
        assert [one for one in wanted if one not in hints] == []
        assert "4294967295" in desktop.ask("xprop", "-id", card, "_NET_WM_DESKTOP")

        second = at_work(desktop, home, "Second")
        second.ask_permission(second.run("rm -r build"))
        desktop.card("1 needs you · 1 working")
        wait_until(lambda: desktop.shows(card, WARN) and in_corner(desktop, card))

        x, y, width, height = desktop.box(card)
        steps = ["mousemove", x + 100, y + 20, "mousedown", 1, "mousemove", 400, 300, "mousemove", 200, 120]
        desktop.ask("xdotool", *steps, "mouseup", 1)
        wait_until(lambda: remembered() == Place(100, 100, grows_up=False))
        wait_until(lambda: desktop.box(card) == (100, 100, width, height))

        desktop.click(200, 100 + height - 18)
        wait_until(desktop.opened)
        desktop.click(300, 120)
        wait_until(lambda: len(desktop.opened()) > 1)
        pages, codes = zip(*(address.split("#code=") for address in desktop.opened()), strict=True)
        assert pages == tuple(f"{server.address}/sessions/{log.id}" for log in (first, second))
        assert server.token not in codes
        bearer = {"Authorization": f"Bearer {codes[0]}"}
        tries = [httpx.post(f"{server.address}/api/sign-in", json={}, headers=bearer, trust_env=False) for _ in "12"]
        assert [answer.status_code for answer in tries] == [200, 401]
        assert int(desktop.ask("xdotool", "getactivewindow")) == editor

        assert "already running" in run("hud", check=False).stderr

        desktop.click(200, 120, button=3)
        x, y, _, height = desktop.box(wait_until(lambda: desktop.window("^tailtower menu$")))
        desktop.ask("xdotool", "mousemove", x + 20, y + height - 30)
        desktop.click(x + 30, y + height - 15)
        assert hud.wait(20) == 0

        desktop.hud()
        assert desktop.box(desktop.card("needs you"))[:2] == (100, 100)
        assert int(desktop.ask("xdotool", "getactivewindow")) == editor


def test_the_tray_counts_and_news_is_told_once_as_plain_masked_text(desktop, home):
    write_private(config_path(), b'[privacy]\nliterals = ["Falcon"]')
    desktop.tray()
    desktop.dunst()
    old = at_work(desktop, home, "Waiting already")
    old.ask_permission(old_call := old.run("ls"))
    with Served():
        desktop.hud()
        desktop.card("1 needs you")
        tray = desktop.window("^panel$")
        wait_until(lambda: desktop.shows(tray, WARN))

        new = at_work(desktop, home, "<b>Ship</b> Falcon & \x1b[31mgo")
        new.ask_permission(call := new.run("make"))
        wait_until(desktop.notifications_shown)
        desktop.ask("dunstctl", "action", 0)
        assert f"/sessions/{new.id}#code=" in wait_until(desktop.opened)[0]

        for log, waiting in ((old, old_call), (new, call)):
            log.approve(waiting)
        card = desktop.card("2 working")
        wait_until(lambda: desktop.shows(tray, INFO) and not desktop.shows(tray, WARN))
        wait_until(lambda: desktop.notifications_shown() == 0)
        ((title, body),) = desktop.notifications_closed()
        assert title == "Needs permission: Bash"
        assert body.startswith("&lt;b&gt;Ship&lt;/b&gt; ▓")
        assert body.endswith(" &amp; go · shop · Claude Code")

        x, y, _, _ = desktop.box(tray)
        desktop.click(x + 10, y + 10)
        wait_until(lambda: card not in desktop.stack())
        desktop.ask("xdotool", "mousemove", x + 18, y + 18, "click", 1)
        wait_until(lambda: "SKIP_TASKBAR" in desktop.ask("xprop", "-id", card, "_NET_WM_STATE"))
        wait_until(lambda: card in desktop.stack())


def test_it_follows_the_privacy_rules_and_outlives_the_server_that_it_started(desktop, home):
    write_private(config_path(), b"[server]\nport = 0\nredact = 'off'")
    log = ClaudeLog(home, "/srv/shop", at=time.time() - 60)
    log.prompt("Write to ada@lovelace.dev")
    log.fail(429)
    hud = desktop.hud()
    card = desktop.card("Failed")
    (started,) = psutil.Process(hud.pid).children()
    try:
        wait_until(lambda: desktop.shows(card, DANGER))
        unmasked = desktop.pixels(card)
        write_private(config_path(), b"[server]\nport = 0\nredact = 'stream'")
        # Any update carries the new rules. Without one, the next heartbeat does.
        log.title("Write to ada@lovelace.dev")
        masked = wait_until(lambda: (now := desktop.pixels(card)) != unmasked and now)
    finally:
        started.kill()
    assert (data_dir() / "server.log").read_text() == ""
    desktop.card("No server")
    with Served():
        wait_until(lambda: desktop.pixels(card) == masked)


def test_started_by_the_setting_it_ends_when_the_server_is_killed(desktop):
    with Served(env={**desktop.env, "TAILTOWER_HUD_WITH_SERVE": "true"}) as server:
        (hud,) = wait_until(psutil.Process(server.process.pid).children)
        desktop.card("All quiet")
        server.process.kill()
        wait_until(lambda: has_ended(hud))


def test_a_display_that_refuses_is_one_line(desktop):
    hud = desktop.hud(env={"DISPLAY": f"{desktop.env['DISPLAY']}.9"}, stderr=subprocess.PIPE)
    (line,) = hud.communicate(timeout=20)[1].splitlines()
    assert line.startswith("tailtower: the HUD cannot open a window: could not connect to display")
    assert hud.returncode == 1
    assert not list(data_dir().glob("run/*.json"))
