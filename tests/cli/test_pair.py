"""`tailtower pair`, with its QR code read by an independent decoder."""

import contextlib
import io
import json
import sys

import pytest
import zxingcpp
from rich.console import Console
from rich.terminal_theme import DEFAULT_TERMINAL_THEME, MONOKAI
from rich.text import Text

from tailtower.app.pairing import offer_browser, pair_own_browser
from tailtower.cli.qr import print_qr
from tailtower.config.folders import config_path, data_dir, write_private
from tailtower.model.errors import TailtowerError
from tailtower.store.browsers import BrowserStore
from tailtower.store.chat import ChatStore, Pairing
from tailtower.store.durable import open_durable
from tests import needs
from tests.support.server import Served, run

PUBLIC = "https://tower.example"
SCALE = 4


def scanned(printed, theme):
    """What a camera reads off a terminal of this theme. The quiet zone must be four light modules wide."""
    rows, console = [], Console()
    for line in Text.from_ansi(printed.rstrip("\n")).split("\n"):
        for inked in ("▀█", "▄█"):
            row = []
            for at, character in enumerate(line.plain):
                style = line.get_style_at_offset(console, at)
                ink = style.color.get_truecolor(theme) if style.color else theme.foreground_color
                ground = style.bgcolor.get_truecolor(theme) if style.bgcolor else theme.background_color
                row.append((ink if character in inked else ground).green)
            rows.append(row)
    edges = [*rows[:4], *rows[-4:], *(row[:4] + row[-4:] for row in rows)]
    assert min(map(min, edges)) > 200
    pixels = bytes(value for row in rows for _ in range(SCALE) for value in row for _ in range(SCALE))
    return zxingcpp.read_barcode(memoryview(pixels).cast("B", (len(rows) * SCALE, len(rows[0]) * SCALE))).text


@contextlib.contextmanager
def typing(answer):
    keyboard, terminal = needs.terminal()
    with open(keyboard, "wb", buffering=0) as typed, open(terminal) as stdin:
        typed.write(answer)
        yield stdin


def trade(server, link):
    headers = {"Authorization": f"Bearer {link.partition('/#pair=')[2]}"}
    return server.client.post("/api/pair", json={"name": "Phone"}, headers=headers).json()


@pytest.mark.parametrize("theme", [MONOKAI, DEFAULT_TERMINAL_THEME], ids=["dark", "light"])
def test_the_qr_code_scans(monkeypatch, capsys, theme):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-256color")
    offer = offer_browser(PUBLIC, public=True, control=False)
    print_qr(offer.qr)
    assert scanned(capsys.readouterr().out, theme) == offer.link


@pytest.mark.server
def test_a_phone_is_paired_listed_and_revoked():
    with Served("--public-url", PUBLIC) as server:
        link, _, picture = run("pair").stdout.partition("\n")
        assert (link.startswith(f"{PUBLIC}/#pair=tt_"), scanned(picture, MONOKAI)) == (True, link)
        phone = trade(server, link)
        name, headers = f"browser:{phone['browser']['id']}", {"Authorization": f"Bearer {phone['token']}"}
        with typing(b"y\n") as stdin:
            granted = run("pair", "--control", "--local", "--json", stdin=stdin)
        link = json.loads(granted.stdout)["link"]
        assert (link.startswith(server.address), trade(server, link)["browser"]["control"]) == (True, True)
        assert f"{name} · Phone · read-only" in run("pair", "--list").stdout
        assert server.client.get("/api/info", headers=headers).status_code == 200
        assert run("pair", "--revoke", name).stdout == f"Revoked {name} (Phone)\n"
        assert server.client.get("/api/info", headers=headers).status_code == 401


@pytest.mark.server
def test_the_demo_pairs_in_its_own_database():
    with Served("--public-url", PUBLIC, command="demo") as server:
        assert trade(server, run("pair").stdout.partition("\n")[0])["browser"]["control"] is False
    with contextlib.closing(BrowserStore(data_dir())) as store:
        assert store.browsers() == []


def test_a_chat_code_stays_the_first_line():
    chat = b'[chat.telegram]\ntoken = "1:made-up"\n'
    write_private(config_path(), chat)
    assert list(json.loads(run("pair", "--json").stdout)) == ["code"]
    only = run("pair", "--browser")
    assert (only.stdout.startswith("http://127.0.0.1:8787/#pair="), "--public-url" in only.stderr) == (True, True)
    write_private(config_path(), chat + f'[server]\npublic_url = "{PUBLIC}"'.encode())
    code, link, *_ = run("pair").stdout.split("\n")
    with (
        contextlib.closing(open_durable(data_dir())) as database,
        contextlib.closing(BrowserStore(data_dir())) as store,
    ):
        assert ChatStore(database).pair(code, Pairing("telegram", "7", "7", True, 0))
        browser = store.pair(link.removeprefix(f"{PUBLIC}/#pair="), "token", "Phone", "page")
    listed = json.loads(run("pair", "--list", "--json").stdout)
    assert [(one["platform"], one["sender"]) for one in listed] == [("telegram", "7"), ("browser", browser.id)]


def test_control_is_granted_by_a_person_alone(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    with pytest.raises(TailtowerError, match="needs a person"):
        pair_own_browser("http://127.0.0.1:8787")
    with typing(b"\ny\n") as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        with pytest.raises(TailtowerError, match="no control was granted"):
            pair_own_browser("http://127.0.0.1:8787")
        assert capsys.readouterr().out == ""
        monkeypatch.setattr("tailtower.app.pairing.open_browser", lambda link: False)
        pair_own_browser("http://127.0.0.1:8787")
    with contextlib.closing(BrowserStore(data_dir())) as store:
        assert store.pair(capsys.readouterr().out.strip().partition("#pair=")[2], "token", "", "page").control
