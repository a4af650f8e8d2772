"""The real keeper and server, started from the written definition by a stand-in for the system's manager."""

import json
import os
import re
import socket
import sys

import psutil
import pytest

from tailtower.app.client import Client
from tailtower.app.running import find_running
from tailtower.autostart import service
from tailtower.autostart.files import Folder
from tailtower.autostart.launchd import Launchd
from tailtower.autostart.manager import UnavailableError
from tailtower.autostart.task import Task
from tailtower.autostart.variables import chosen_variables
from tailtower.cli.control_server import how_to_serve
from tailtower.config.folders import config_path, read_token_path, write_private
from tailtower.doctor.service import check_service
from tailtower.model.errors import TailtowerError
from tailtower.server.messages import Info
from tests import needs
from tests.chat.stand_ins.telegram import TOKEN, Telegram, refusal
from tests.support import fakes
from tests.support.server import Served, free_port, run, wait_until


def reaches(state, other_than=None):
    def find():
        return (keeping := Folder().keeping()) and keeping.phase == state and keeping.server != other_than

    wait_until(find, describe=Folder().log.read_text)
    return service.status()


@pytest.mark.server
def test_from_install_to_remove(home, manager, monkeypatch):
    odd, port = home / """a b'c"d%h$HOME&塔""", free_port()
    given = {"XDG_DATA_HOME": str(odd), "CODEX_HOME": str(odd / "codex"), "TAILTOWER_SERVER_PORT": str(port)}
    (browser := home / "browser").write_text(f"#!/bin/sh\ntouch {home}/opened\n")
    browser.chmod(0o755)
    for name, value in (given | {"ANTHROPIC_API_KEY": "made-up", "BROWSER": str(browser)}).items():
        monkeypatch.setenv(name, value)

    said = run("service", "install").stdout
    assert re.search(rf"Left out: ANTHROPIC_API_KEY\..*enable-linger.*running at \S+:{port} ", said, re.DOTALL)
    first = json.loads(run("service", "status", "--json").stdout)
    assert (first["state"], first["enabled"], first["problem"]) == ("running", True, None)
    variables = psutil.Process(first["pid"]).environ()
    assert (given | {"PATH": os.environ["PATH"]}).items() <= variables.items()
    assert not {"ANTHROPIC_API_KEY", "XDG_CACHE_HOME"} & set(variables)
    assert (service.plan().changes, service.install().pid) == ([], first["pid"])

    info = Client(find_running(port)).get("/api/info", Info)
    assert (info.background, info.restart, info.lock.command) == (True, "tailtower init", "tailtower init")
    assert "--replace` for now, or `tailtower init`" in how_to_serve()

    psutil.Process(first["pid"]).kill()
    second = reaches("running", other_than=first["pid"])
    assert check_service().findings[0].text == f"It is running at http://127.0.0.1:{port} (pid {second.pid})"

    with Served("--replace", port=port) as by_hand:
        assert reaches("standing_by").pid == by_hand.process.pid
    last = psutil.Process(reaches("running").pid)
    assert run("start").stdout.endswith(f"(pid {last.pid})\n")
    assert "ended by signal 9" in run("service", "log").stdout

    assert service.remove()
    assert not last.is_running()
    assert (service.status().state, service.remove(), os.path.exists(first["unit"])) == ("not_installed", False, False)
    assert (manager.journal(), (home / "opened").exists()) == ("", False)


@pytest.mark.server
def test_a_taken_port_and_a_broken_config_are_named_and_waited_out(manager, monkeypatch):
    monkeypatch.setattr(service, "system_manager", Launchd)
    with socket.create_server(("127.0.0.1", 0)) as other:
        write_private(config_path(), f"[server]\nport = {other.getsockname()[1]}".encode())
        found = service.install()
        assert (found.state, "is in use by another program" in found.problem) == ("failing", True)
        write_private(config_path(), b"[server\n")
        assert "config.toml:1: this is not valid TOML" in service.restart().problem
        assert check_service().findings[0].level == "problem"
    write_private(config_path(), b"[server]\nport = 0")
    assert reaches("running").problem is None
    assert service.remove()


@pytest.mark.server
def test_a_killed_keeper_leaves_no_server_behind(manager, monkeypatch):
    monkeypatch.setattr(service, "system_manager", Task)
    monkeypatch.setenv("TAILTOWER_SERVER_PORT", "0")
    server = psutil.Process(service.install().pid)
    Folder().keeping().process().kill()
    wait_until(lambda: not server.is_running() or server.status() == psutil.STATUS_ZOMBIE)
    assert service.status().state == "stopped"
    assert service.remove()
    assert service.status().state == "not_installed"


@pytest.mark.server
def test_the_log_has_no_token_and_no_message(home, manager, monkeypatch):
    with Telegram() as phone:
        more = f'{phone.config()}\n[server]\nport = 0\nallow_control = true\nredact = "secrets"\n'
        for name, value in fakes.configure(home, more=more + "[notify]\ndelay_seconds = 0").items():
            monkeypatch.setenv(name, value)
        service.install()
        phone.wait_connected()
        phone.ask("run -a fake run make marzipan", "Start fake")
        phone.say("yes")
        phone.expect(r"(?s)make marzipan.*approve \w{6}$")
        # A platform that refuses, and repeats both the message and the address with the token in it.
        phone._text = lambda form: refusal(400, f"cannot take {form['text']} at /bot{TOKEN}/sendMessage")
        phone.say("marzipan?")
        lost = "a chat reply was lost: Telegram says: HTTP 400"
        wait_until(lambda: lost in Folder().log.read_text(), describe=Folder().log.read_text)
        with pytest.raises(TailtowerError, match="agents that are at work"):
            service.restart()
        log = Folder().log.read_text()
        assert service.remove(force=True)
    assert "with privacy secrets, control on" in log
    for private in (
        TOKEN.partition(":")[2],
        read_token_path().read_text().strip(),
        "token=",
        "marzipan",
        "cannot take",
    ):
        assert private not in log
    assert manager.journal() == ""


@needs.unix
def test_no_secret_is_kept(monkeypatch):
    kept = {
        "https_proxy": "http://proxy.example:3128",
        "LC_TIME": "de_DE.UTF-8",
        "CLAUDE_CONFIG_DIR": "/work/claude",
        "TAILTOWER_PRIVACY_LITERALS": '["Project Falcon"]',
        "TAILTOWER_MESSENGER_MODEL": "small",
    }
    left_out = {
        "HTTP_PROXY": "http://kim:hunter2@proxy.example",
        "OPENAI_API_KEY": "hunter2",
        "PORT": "3000",
        "TAILTOWER_AGENTS_DSH_COMMAND": f'["dsh", "--key", "ghp_{"a1B2c3D4e5F6" * 3}"]',
        "TAILTOWER_AGENTS_DSH_ENV": '{ NAME = "hunter2" }',
        "TAILTOWER_BRIDGE": "hunter2",
        "TAILTOWER_CHAT_TELEGRAM_TOKEN": "hunter2",
        "TAILTOWER_FLEET_URL": "nats://kim:hunter2@nats.example",
        "TAILTOWER_NOTIFY_PUSH": '["ntfy://hunter2"]',
    }
    for name, value in (kept | left_out | {"UNRELATED": "hunter2"}).items():
        monkeypatch.setenv(name, value)
    variables, names = chosen_variables()
    assert kept.items() <= variables.items()
    assert names == list(left_out)
    assert not re.search("hunter2|ghp_", str(variables))


@pytest.mark.parametrize("place", [".config/systemd/user", "elsewhere"])
def test_a_unit_that_is_not_ours_is_left_alone(home, manager, place):
    write_private(unit := home / place / "tailtower.service", b"[Service]\nExecStart=/bin/true\n")
    (manager.folder / "enabled").write_text(str(unit))
    for act in (service.install, service.restart, service.remove):
        with pytest.raises(TailtowerError, match="was not written by tailtower"):
            act()
    assert (service.status().state, unit.read_text()) == ("foreign", "[Service]\nExecStart=/bin/true\n")


def test_without_systemd_nothing_is_written_and_another_way_is_named(home, manager):
    (manager.folder / "absent").touch()
    with pytest.raises(UnavailableError, match=r"No medium found.*`tailtower start`.*wsl\.conf"):
        service.install()
    assert list(home.iterdir()) == []


def test_an_environment_in_a_cache_is_refused(home, manager, monkeypatch):
    write_private(home / "uv" / "CACHEDIR.TAG", b"")
    monkeypatch.setattr(sys, "prefix", str(home / "uv" / "archive-v0" / "a1b2"))
    with pytest.raises(TailtowerError, match=r"Install it first, as docs/install\.md says$"):
        service.install()
    assert not service.status().installed
