"""The commands that go through a server, with the fake agent."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.rig.processes import is_alive
from tests.support.fakes import CONTROL, Fake, configure
from tests.support.server import COMMAND, Served, run, wait_until

pytestmark = pytest.mark.server
on_unix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals and a pseudo-terminal")
KEY = "ghp" + "_" + "Zq7" * 12


@pytest.fixture
def server(home):
    configure(home)
    with Served(*CONTROL) as served:
        yield served


def refusal(*arguments, **options):
    done = run(*arguments, check=False, **{"input": "", **options})
    assert done.returncode == 1
    return done.stderr.splitlines()[-1]


def test_an_owned_session_is_steered_with_the_control_token(server, home):
    token, no_tmux = {"input": server.url}, {**os.environ, "PATH": ""}
    started = run("run", "Hello", "-w", home / "work", "--agent", "fake", "--json", env=no_tmux, **token)
    session = json.loads(started.stdout)["session"]
    server.wait_for(id=session, state="ready", owned=True)
    assert "not an allowed workspace" in refusal("run", "Hello", "-w", home, "--agent", "fake", env=no_tmux, **token)

    assert "control token" in refusal("send", session, "Hi")
    read_token = (home / ".local/share/tailtower/read-token").read_text()
    assert "control token" in refusal("send", session, "Hi", input=read_token)
    assert run("send", session, "-x\nhang", **token).stdout == f"Delivered: {session}\n"
    server.wait_for(id=session, state="working", last_prompt="-x\nhang")
    run("stop", session, **token)
    server.wait_for(id=session, state="interrupted")
    run("end", session, **token)
    server.wait_for(id=session, owned=False)
    assert f"tailtower takeover {session}" in refusal("send", session, "Hi")

    entries = json.loads(run("audit", session[:12], "--json").stdout)
    assert [(one["actor"], one["surface"], one["action"], one["outcome"]) for one in entries[:-1]] == [
        ("control token", "cli", action, outcome)
        for action, outcome in (("run", "delivered"), ("send", "delivered"), ("stop", "done"), ("end", "done"))
    ]
    assert run("audit", "-n", 1).stdout.splitlines()[1].split()[3:] == ["cli", "send", "not_running", session]
    assert refusal("end", session) == "tailtower: no process runs this session"
    assert "there is no agent 'nobody'" in refusal("run", "Hi", "-w", home / "work", "--agent", "nobody", env=no_tmux)


def test_requests_are_shown_whole_and_answered_with_the_control_token(server):
    fake, token = Fake(server, "run ls \x1b[2K\u202e; rm x\nrun make\nquestion"), {"input": server.token}
    request = server.request_of(fake.id)["id"]
    unnamed = run("approve", fake.id, check=False, **token)
    assert "  │ ls ⟨U+001B⟩[2K⟨U+202E⟩; rm x\n" in unnamed.stderr
    assert (unnamed.returncode, unnamed.stderr.split()[-1]) == (1, request)
    assert "control token" in refusal("approve", fake.id, "--request", request)
    run("approve", fake.id, "--request", request, **token)
    fake.says("Outcome: once")

    server.request_of(fake.id)
    assert "answered or withdrawn" in refusal("approve", fake.id, "--request", request, **token)
    run("reject", fake.id, **token)
    fake.says("Outcome: no")
    server.request_of(fake.id)
    assert "2. Blue" in run("answer", fake.id, "2", **token).stderr
    fake.says('Answer: {"colour": "Blue"}')


@on_unix
@pytest.mark.parametrize(("typed", "status"), [("y", 0), ("", 1)])
def test_on_a_terminal_the_masked_parts_are_shown_before_the_question(server, typed, status):
    import pty

    fake = Fake(server, f"run deploy --token {KEY}")
    server.request_of(fake.id)
    keyboard, terminal = pty.openpty()
    screen = bytearray()

    def see(text):
        while text not in screen:
            screen.extend(os.read(keyboard, 4096))

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen([*COMMAND, "approve", fake.id], start_new_session=True, **streams) as command:
        os.close(terminal)
        see(b"Control token")
        assert KEY.encode() not in screen
        os.write(keyboard, f"{server.token}\n".encode())
        see(b"[y/N]")
        os.write(keyboard, f"{typed}\n".encode())
    os.close(keyboard)
    assert (command.returncode, KEY.encode() in screen, server.token.encode() in screen) == (status, True, False)
    fake.expect(state="needs_you" if status else "ready")


@on_unix
def test_a_server_warns_before_its_working_agents_end(home, capfd):
    configure(home)
    with Served(*CONTROL) as server:
        fake = Fake(server, "hang")
        agent = psutil.Process(fake.expect(state="working")["pid"])
        assert "at work (1)" in refusal("serve", "--port", server.port, "--replace")
        server.process.send_signal(signal.SIGINT)
        wait_until(lambda: f"{fake.id}. Press Ctrl+C again" in capfd.readouterr().err)
        fake.expect(state="working")
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 0
        assert not is_alive(agent)
