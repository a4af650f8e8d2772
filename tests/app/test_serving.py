import os
import re
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from tailtower.config.folders import config_path, data_dir, write_private
from tailtower.demo.claude_log import ClaudeLog
from tests import needs
from tests.needs import program
from tests.support.server import COMMAND, Served, run, wait_until
from tests.support.tower import install

pytestmark = pytest.mark.server


def test_ctrl_c_stops_it_with_a_stream_open(capfd):
    with Served() as server, server.stream() as stream:
        stream.next()
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 0
    assert (capfd.readouterr().err, list(data_dir().glob("run/*"))) == ("", [])


def test_a_port_held_by_another_program():
    with socket.create_server(("127.0.0.1", 0)) as other:
        done = run("--no-open", "-p", other.getsockname()[1], check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.fullmatch(r"tailtower: port \d+ is in use by another program.*--port\n", done.stderr)


def test_a_port_held_by_ones_own_tailtower_can_be_opened_or_replaced():
    with Served() as first:
        first.sessions()
        refused = run("--no-stream-mode", "-p", first.port, check=False, stdin=subprocess.DEVNULL)
        assert refused.returncode == 1
        assert all(words in refused.stderr for words in ("privacy stream, not secrets", "tailtower open", "--replace"))
        keyboard, terminal = needs.terminal()
        with open(keyboard, "wb", buffering=0) as typed, open(terminal) as stdin:
            typed.write(b"\n")
            asked = run("-p", first.port, stdin=stdin)
        assert ("[r]eplace" in asked.stderr, asked.stdout.startswith(f"{first.address}/#code=")) == (True, True)
        with Served("--replace", "--no-stream-mode", port=first.port) as second:
            assert (first.process.wait(20), second.get("/api/info")["privacy"]) == (0, "secrets")


def test_the_unlock_command_keeps_the_port_and_a_public_url_that_it_does_not_show():
    address = "https://anns-mac.example.org"
    with Served("--public-url", address) as first:
        command = first.get("/api/info")["lock"]["command"]
        start = f"tailtower --allow-control --no-stream-mode --replace --port {first.port} --public-url"
        assert command == f"{start} same"
        with Served(*command.replace(f"--port {first.port}", "").split()[1:], port=first.port) as second:
            info = second.get("/api/info")
    assert (info["lock"], info["public_url"], info["restart"]) == (None, address, f"{start} {address}")
    assert "give --public-url the address" in run(*command.split()[1:], check=False).stderr


@pytest.mark.parametrize("by", ["open", "serve"])
def test_the_browser_gets_a_single_use_code_and_never_a_token(home, monkeypatch, by):
    browser, opened = home / "browser", home / "opened"
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" > {opened}.new && mv {opened}.new {opened}\n')
    browser.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(browser))
    with Served(opens=by == "serve") as server:
        if by == "open":
            run("open")
        wait_until(opened.exists)
        address, _, code = opened.read_text().partition("/#code=")
        answer = server.client.post("/api/sign-in", json={}, headers={"Authorization": f"Bearer {code}"})
        assert (address, code != server.token, answer.json()["token"]) == (server.address, True, server.token)


def test_no_token_goes_to_a_stranger_on_a_dead_servers_port():
    with Served() as server:
        server.process.kill()
        server.process.wait()
    with socket.create_server(("127.0.0.1", server.port)) as stranger:
        done = run("open", check=False)
        stranger.setblocking(False)
        with pytest.raises(BlockingIOError):
            stranger.accept()
    assert (done.returncode, "no tailtower is running" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("text", "advice"),
    [(b"[server]\nprot = 1", "server.port"), (b"\n[sources.cluade]\nfolders = []", "sources.claude")],
)
def test_a_broken_config_stops_the_start(text, advice):
    write_private(config_path(), text)
    done = run("--no-open", "-p", 0, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert re.search(f"config.toml:2: .*{advice}", done.stderr)


def test_the_demo_shows_made_up_agents_only_and_leaves_nothing(home, tmp_path):
    install("claude/killed", home)
    scratch = tmp_path / "tmp"
    scratch.mkdir()
    with Served(command="demo", env={"TMPDIR": str(scratch)}) as server:
        for fields in (
            {"state": "working"},
            {"state": "needs_you"},
            {"state": "failed"},
            {"permission_tier": "bypass"},
        ):
            server.wait_for(**fields)
        assert not any(session["id"].startswith("claude:d7e0") for session in server.sessions())
    assert (list(scratch.iterdir()), (data_dir() / "tailtower.db").exists()) == ([], False)


@pytest.mark.skipif(sys.platform != "linux", reason="strace is for Linux")
def test_the_server_opens_no_connection_and_listens_on_loopback_only(home, tmp_path):
    trace = tmp_path / "trace"
    strace = [
        program("strace", package="strace"),
        "-fqq",
        "-o",
        trace,
        "-e",
        "trace=connect,bind,sendmsg,sendmmsg,sendto",
    ]
    install("dsh/plain", home)
    log = ClaudeLog(home, "/w")
    with Served(launcher=[*strace, *COMMAND]) as server:
        log.prompt("https://example.com/")
        log.end()
        server.wait_for(id=log.id, state="ready")
        assert all(server.events(session["id"]) for session in server.sessions())
        assert server.client.get("/").status_code == server.client.get("/api/openapi.json").status_code == 200
        (run_file,) = data_dir().glob("run/*.json")
        os.kill(int(run_file.stem.partition("-")[2]), signal.SIGTERM)
        server.process.wait(20)
    addressed = [line for line in trace.read_text().splitlines() if "sa_family=AF_INET" in line]
    assert len(addressed) == 1
    assert re.search(r'bind\(.*inet_addr\("127\.0\.0\.1"\)', addressed[0])


def test_a_stalled_subscriber_is_cut_off(home, capfd):
    impatient = "import tailtower.app.web_server as w, tailtower.cli as c; w.STALLED_SECONDS = 0.2; c.main()"
    log = ClaudeLog(home, "/w")
    log.prompt("go")
    with Served(launcher=[sys.executable, "-c", impatient]) as server, socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.connect(("127.0.0.1", server.port))
        request = (
            f"GET /api/stream?session={log.id} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.token}"
        )
        stalled.sendall(f"{request}\r\n\r\n".encode())
        assert stalled.recv(12) == b"HTTP/1.1 200"

        def is_cut_off():
            for _ in range(50):
                log.end("word " * 1500)
            peers = [connection.raddr for connection in psutil.Process(server.process.pid).net_connections()]
            return stalled.getsockname() not in peers

        wait_until(is_cut_off)
    assert capfd.readouterr().err == ""
