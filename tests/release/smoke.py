"""A built tailtower, used with no Python on PATH: `SMOKE_PROGRAM=build/tailtower/tailtower pytest` this file."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from tailtower import __version__
from tailtower.cli import COMMANDS
from tailtower.control.hook.place import hook_dir
from tailtower.tower.backlog import POOL_BYTES
from tests.chat.messenger.scripted import KEY, Scripted, call
from tests.chat.notify.test_push import service  # noqa: F401
from tests.chat.serving import serving
from tests.chat.stand_ins.every import STAND_INS
from tests.chat.stand_ins.telegram import Telegram
from tests.needs import program
from tests.support import fakes
from tests.support.page import assert_whole
from tests.support.server import COMMAND, Served, run, wait_until
from tests.support.tower import RECORDINGS, append, claude_path, claude_prompt, claude_reply, install

PROGRAM = Path(os.environ["SMOKE_PROGRAM"]).absolute()
FROM_SOURCE = [*COMMAND]
standalone = pytest.mark.skipif(not PROGRAM.with_name("_internal").exists(), reason="not the standalone program")
unix = pytest.mark.skipif(sys.platform == "win32", reason="needs tmux or sh")


@pytest.fixture(autouse=True)
def programs(home, tmp_path, monkeypatch):
    """The only folder on PATH."""
    (folder := tmp_path / "bin").mkdir()
    if sys.platform != "win32":
        (folder / "tmux").symlink_to(program("tmux", package="tmux"))
    monkeypatch.setenv("PATH", str(folder))
    COMMAND[:] = [str(PROGRAM)]
    yield folder
    COMMAND[:] = FROM_SOURCE


@pytest.fixture
def tmux(monkeypatch):
    def tmux(*words):
        return subprocess.run(["tmux", *words], capture_output=True, text=True, check=False).stdout

    with tempfile.TemporaryDirectory(dir="/tmp") as short:
        monkeypatch.setenv("TMUX_TMPDIR", short)
        yield tmux
        tmux("kill-server")


def test_version():
    assert run("--version").stdout == f"{__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_loads(command):
    assert f"tailtower {command}" in run(command, "--help").stdout


@standalone
def test_nothing_that_is_imported_late_is_missing():
    printed = run("--run-script", Path(__file__).with_name("every_import.py")).stdout
    assert re.fullmatch(r"\d{3,} modules\n", printed), printed


def test_the_demo_has_its_page():
    with Served(command="demo") as server:
        assert_whole(server.client)
        server.wait_for(state="working")


@pytest.mark.parametrize("agent", sorted(path.name for path in RECORDINGS.iterdir()))
def test_a_source_reads_as_it_does_from_source(agent, home):
    install(min((RECORDINGS / agent).glob("*/home")).parent, home)

    def listed(command):
        printed = subprocess.check_output([*command, "sessions", "--all", "--json"])
        return sorted((one["id"], one["title"], one["cost_usd"]) for one in json.loads(printed))

    built = listed(COMMAND)
    for folder in home.glob("**/tailtower"):
        shutil.rmtree(folder)
    assert built
    assert built == listed(FROM_SOURCE)


def test_workers_read_a_large_scan(home):
    text = {"type": "text", "text": "word " * (POOL_BYTES // 10_000)}
    for log in range(40):
        replies = (claude_reply(f"r{log}-{n}", block=text) for n in range(100))
        append(claude_path(home, f"s{log}"), claude_prompt(f"Task {log}"), *replies)

    def has_worker():
        with contextlib.suppress(psutil.Error):
            children = psutil.Process(server.process.pid).children(recursive=True)
            return any("--multiprocessing-fork" in child.cmdline() for child in children)

    with Served() as server:
        wait_until(has_worker)
        assert [one["tokens"]["output"] for one in server.sessions()] == [100] * 40
    assert "Task 39" in run("search", "Task 39").stdout


def test_it_starts_itself_in_the_background(monkeypatch):
    monkeypatch.setenv("TAILTOWER_SERVER_PORT", "0")
    started = run("start").stdout
    server = psutil.Process(int(re.search(r"pid (\d+)", started)[1]))
    try:
        assert run("start").stdout == started
    finally:
        server.kill()


def test_the_dsh_plugin_is_told_how_to_run_it(home):
    append(home / ".dsh/profiles/web/package.json", {"dsh": {"profile": {"bundles": []}}})
    run("dsh-plugin", "install")
    command = json.loads(next(home.glob(".dsh/**/installed.json")).read_bytes())["command"]
    assert subprocess.check_output([*command, "--version"], text=True) == f"{__version__}\n"


@unix
def test_top(home, tmux):
    append(claude_path(home), claude_prompt("Tidy the shop"), claude_reply("r"))
    tmux("new-session", "-d", "-x", "100", str(PROGRAM), "top", "--all")
    wait_until(lambda: "Tidy the shop" in tmux("capture-pane", "-p"), describe=lambda: tmux("capture-pane", "-p"))


@unix
def test_the_hook_carries_an_approval(home):
    run("hook", "install")
    (entry,) = json.loads((home / ".claude/settings.json").read_text())["hooks"]["PermissionRequest"][0]["hooks"]
    append(claude_path(home), claude_prompt("hi"))
    status = {"pid": os.getpid(), "sessionId": "s1", "status": "waiting", "statusUpdatedAt": 1}
    append(home / f".claude/sessions/{os.getpid()}.json", status)
    with Served(*fakes.CONTROL) as server:
        wait_until(lambda: list(hook_dir().glob("*.address")))
        with subprocess.Popen(entry["command"], shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
            try:
                hook.stdin.write(b'{"session_id": "s1", "tool_name": "Bash", "tool_input": {"command": "make"}}')
                hook.stdin.close()
                run("approve", "s1", "--request", server.request_of("claude:s1")["id"], input=server.token)
                assert b'"allow"' in hook.stdout.read()
            finally:
                hook.kill()


@unix
@pytest.mark.parametrize("own_path", [None, "/opt/mine"])
def test_tmux_and_its_agent_inherit_nothing_of_the_bundle(home, programs, tmux, monkeypatch, own_path):
    if own_path:
        monkeypatch.setenv("LD_LIBRARY_PATH", own_path)
    monkeypatch.setenv("TAILTOWER_CONFIG_DIR", fakes.configure(home)["TAILTOWER_CONFIG_DIR"])
    tmux_program = (programs / "tmux").resolve()
    (programs / "tmux").unlink()
    for name, then in (("tmux", f'exec {tmux_program} "$@"'), ("claude", "exit 1")):
        (programs / name).write_text(f'#!/bin/sh\n/usr/bin/env > "{home}/{name}.env"\n{then}\n')
        (programs / name).chmod(0o700)
    done = run("run", "--agent", "claude", "-w", home / "work", check=False)
    assert (home / "claude.env").exists(), done.stderr
    seen = {name: (home / f"{name}.env").read_text() for name in ("tmux", "claude")}
    assert re.findall(r".*(?:_internal|_PYI_|_ORIG=).*", "".join(seen.values())) == []
    assert re.findall(r"^LD_LIBRARY_PATH=(.*)", seen["tmux"], re.M) == [own_path] * bool(own_path)


@pytest.mark.parametrize("platform", STAND_INS, ids=lambda kind: kind.platform)
def test_a_chat_channel_lists_an_agent(home, platform):
    with platform() as phone, serving(home, phone) as server:
        fakes.Fake(server, "say hello").expect(state="ready")
        phone.ask("list", "say hello")


def test_a_picture_the_messenger_and_push(home, service):  # noqa: F811
    with Telegram() as phone, contextlib.closing(Scripted()) as model:
        more = f'[messenger]\nmodel = "small"\nbase_url = "{model.url}/v1"\napi_key = "{KEY}"\n'
        with serving(home, phone, more=f'{more}[notify]\ndelay_seconds = 0\npush = ["{service.url}"]') as server:
            agent = fakes.Fake(server, "run make")
            wait_until(lambda: service.taken)
            phone.say(f"shot {agent.id}")
            assert phone.expect_image().image.startswith(b"\x89PNG")
            model.will(call("list_sessions"), "All is well.")
            phone.ask("what is going on?", "All is well")


@standalone
@pytest.mark.skipif(sys.platform != "linux", reason="needs X11")
def test_the_hud_shows_its_card(tmp_path, monkeypatch):
    from tests.support.desktop import Desktop

    monkeypatch.setenv("PATH", os.defpath)  # For X's own programs.
    with Desktop(tmp_path) as desktop, Served() as server:
        desktop.hud("--port", server.port)
        assert desktop.card()
