"""The installed hook, run as an agent runs it, beside the real server and stand-ins for it."""

import contextlib
import itertools
import json
import os
import socket
import subprocess
import sys

import pytest

from tailtower.control.hook.place import PROGRAM, hook_dir
from tailtower.control.hook.settings import all_settings
from tests.support.server import Served, wait_until
from tests.support.tower import append, claude_path, claude_prompt

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Unix sockets and sh")
EVENT = {"session_id": "s1", "tool_name": "Bash", "tool_input": {"command": "mkdir made"}}


@pytest.fixture
def start(home):
    settings = all_settings()[0]
    settings.install()
    with contextlib.ExitStack() as cleanup:

        def start(event=EVENT):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            hook = cleanup.enter_context(subprocess.Popen(settings.commands()[0], shell=True, **pipes))
            hook.stdin.write(event if isinstance(event, bytes) else json.dumps(event).encode())
            hook.stdin.close()
            return hook

        yield start


@pytest.fixture
def stand_in(start, monkeypatch):
    """Listens where an address file says that a server does."""
    monkeypatch.chdir(hook_dir())
    address = {"socket": "1-a.sock", "knock": "knock", "reply": "reply", "exemptions": {"claude": [["agent_id"], {}]}}
    (card := hook_dir() / "1-a.address").write_text(json.dumps(address))
    card.chmod(0o600)
    with socket.create_server("1-a.sock", family=socket.AF_UNIX) as listener:
        listener.settimeout(20)
        yield listener


def outcome(hook):
    return hook.wait(20), hook.stdout.read()


def status(home, **fields):
    (folder := home / ".claude" / "sessions").mkdir(exist_ok=True)
    (folder / f"{os.getpid()}.json").write_text(json.dumps({"pid": os.getpid(), "sessionId": "s1", **fields}))


def test_it_decides_nothing_with_no_server_or_no_program(start):
    assert outcome(start()) == (0, b"")
    (hook_dir() / PROGRAM).unlink()
    assert outcome(start(b"")) == (0, b"")


@pytest.mark.parametrize(
    ("said", "heard", "printed"),
    [
        (b"reply\n{}\n", ["knock", "mkdir made", "taken"], b"{}\n"),
        (b"reply\n{", ["knock", "mkdir made"], b""),
        (b"a guess\n{}\n", ["knock"], b""),
    ],
)
def test_it_believes_only_a_whole_decision_from_who_knows_the_secret(start, stand_in, said, heard, printed):
    hook = start()
    with stand_in.accept()[0] as line, line.makefile() as lines:
        line.sendall(said)
        line.shutdown(socket.SHUT_WR)
        assert [part in text for part, text in zip(heard, lines, strict=True)] == [True] * len(heard)
    assert outcome(hook) == (0, printed)


def test_it_does_not_call_for_a_subagent_bad_input_or_an_open_folder(start, stand_in):
    for event in ({**EVENT, "agent_id": "a1"}, b"", b"\xff{"):
        assert outcome(start(event)) == (0, b"")
    hook_dir().chmod(0o777)
    assert outcome(start()) == (0, b"")
    stand_in.setblocking(False)
    with pytest.raises(BlockingIOError):
        stand_in.accept()


def test_it_gives_up_on_a_silent_server(start, stand_in):
    assert outcome(start()) == (0, b"")


@pytest.mark.server
def test_a_server_without_control_does_not_listen(start, home):
    append(claude_path(home), claude_prompt("hi"))
    status(home, status="waiting")
    with Served() as server:
        server.wait_for(state="needs_you")
        assert outcome(start()) == (0, b"")
        assert sorted(os.listdir(hook_dir())) == ["installed.json", PROGRAM]


@pytest.mark.server
def test_the_server_holds_a_hook_only_while_a_dialog_shows(start, home):
    append(claude_path(home), claude_prompt("hi"))
    status(home, status="busy")
    (hook_dir() / "4194999-dead.address").touch()
    (hook_dir() / PROGRAM).write_text("print('from an older release')")
    with Served("--allow-control", "--no-stream-mode") as server:
        wait_until(lambda: list(hook_dir().glob(f"{server.process.pid}-*.address")))
        assert hook_dir().stat().st_mode & 0o777 == 0o700
        for event in (EVENT, {"session_id": 7}, {**EVENT, "session_id": "unknown"}):
            assert outcome(start(event)) == (0, b"")

        status(home, status="waiting", statusUpdatedAt=1)
        hook = start({**EVENT, "tool_name": "Write", "tool_input": {"file_path": "/big", "content": "x\n" * 500_000}})
        assert server.request_of("claude:s1")["changes"][0]["added"] == 500_000
        moments = itertools.count(2)  # Another dialog takes its place.
        wait_until(lambda: status(home, status="waiting", statusUpdatedAt=next(moments)) or hook.poll() is not None)
        assert outcome(hook) == (0, b"")

        hook = start({**EVENT, "tool_input": {"command": "echo \ud83d"}})
        assert server.request_of("claude:s1")["command"] == "echo \ufffd"
    assert outcome(hook) == (0, b"")
    assert sorted(os.listdir(hook_dir())) == ["installed.json", PROGRAM]
