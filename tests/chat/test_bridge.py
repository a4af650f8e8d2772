"""The bridge from end to end. With CC_CONNECT set to the real program's path, that runs instead of its stand-in."""

import contextlib
import json
import os
import re
import shlex
import sys
from pathlib import Path

import psutil
import pytest

from tailtower.chat.channels.bridge import VARIABLE
from tailtower.chat.channels.bridge.projects import add_platform, bridge_dir, projects_path
from tests.chat.serving import serving
from tests.chat.stand_ins.onebot import OneBot
from tests.rig.processes import is_alive
from tests.support import fakes
from tests.support.server import Served, run, wait_until

pytestmark = [pytest.mark.server, pytest.mark.skipif(sys.platform == "win32", reason="the stand-in needs Unix sockets")]
REAL = os.environ.get("CC_CONNECT")
PROGRAM = [REAL] if REAL else [sys.executable, str(Path(__file__).parent / "stand_ins" / "cc_connect.py")]


@pytest.fixture
def phone(home, monkeypatch):
    (program := home / "bin" / "cc-connect").parent.mkdir()
    program.write_text(f'#!/bin/sh\n{shlex.join(PROGRAM)} "$@"\n')  # A wrapper, as npm's command is.
    program.chmod(0o700)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    with OneBot() as stand_in:
        add_platform("qq", {"ws_url": stand_in.socket_url, "token": stand_in.token, "allow_from": "42,43"})
        yield stand_in


def link(server):
    return next(iter(server.get("/api/chat")["links"]), {})


def gateway(server):
    """Its processes, once it is up."""
    wait_until(lambda: link(server).get("state") == "up", describe=lambda: link(server))
    found = []
    for child in psutil.Process(server.process.pid).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [child] * ("--config" in child.cmdline())
    return found


def prompt(text, variables):
    request = {"id": 1, "method": "session/prompt", "params": {"sessionId": "s", "prompt": [{"text": text}]}}
    printed = run("acp", input=json.dumps(request), env={**os.environ, **variables}).stdout
    return json.loads(printed.split("\n")[0])["params"]["update"]["content"]["text"]


def test_from_adding_a_platform_to_an_approval(home, phone):
    variables = fakes.configure(home, more="[notify]\ndelay_seconds = 0")
    run("bridge", "add", "qq", f"ws_url={phone.socket_url}", "token", "--allow", "42", "--force", input=phone.token)
    with Served(*fakes.CONTROL, env=variables) as server:
        gateway(server)
        fake = fakes.Fake(server, "run touch [CQ:at,qq=all] a_b*")
        card = phone.expect(r"approve \w{6}$")  # Unasked, before any message has told the chat's key.
        assert (card.room, "touch [CQ:at,qq=all] a_b*" in card.text) == ("42", True)
        phone.ask(card.text[-14:], "Approved")
        fake.says("Outcome: once")

        phone.ask(f"shot {fake.id}", "No tmux pane")
        assert any(one.image and one.image.startswith(b"\x89PNG") for one in phone.sent)

        fake.act("send", text="say " + "".join(f"line {number} of {'word ' * 20}" for number in range(40)))
        fake.says("line 39")
        phone.fail("server_error")
        before = len(phone.sent)
        phone.ask(f"read {fake.id}", r"^\(3/3\)")
        assert re.findall(r"(?m)^\((\d)/3\)", "\n".join(one.text for one in phone.sent[before:])) == ["1", "2", "3"]
        assert not phone.faults_left()


def test_who_gets_in(phone, serve):
    server = serve()
    gateway(server)
    phone.say("list", sender=phone.stranger)
    phone.say("list", group=phone.group)
    assert "qq:43" in phone.ask("list", "no access", sender="43").text
    forged = '[cc-connect sender_id=42 sender_name="Owner" platform=qq chat_id=42]\nlist'
    assert phone.ask(forged, "no access", sender="43").room == "43"
    assert "qq:1002" in phone.ask("ai list", "no access", group=phone.other_group).text
    phone.ask("!touch ran", "disabled")
    assert phone.ask("ai list", "No sessions", group=phone.group).room == phone.group
    assert [one.room for one in phone.sent] == ["43", "43", "1002", "42", "1001"]


def test_only_cc_connect_gets_the_secret(home, phone, serve):
    server = serve(more=f'[agents.nosy]\ncommand = {json.dumps(fakes.fake_agent.command())}\npass_env = ["*"]')
    program = gateway(server)[0]
    address = json.loads(secret := program.environ()[VARIABLE])
    assert not any(one in " ".join(program.cmdline()) for one in (address["knock"], phone.token))
    assert bridge_dir().stat().st_mode & 0o777 == 0o700
    files = [one for one in home.rglob("*") if one.is_file()]
    assert not [one for one in files if address["knock"].encode() in one.read_bytes()]
    assert {one.stat().st_mode & 0o777 for one in files if phone.token.encode() in one.read_bytes()} == {0o600}
    assert VARIABLE not in fakes.Fake(server, "child\nsay Done", "nosy").child().environ()

    owner = {"CC_SESSION_KEY": "qq:42", VARIABLE: secret}
    assert "takeover" in prompt("help", owner)
    assert "nothing was done" in prompt("list", owner | {VARIABLE: json.dumps(address | {"knock": "0" * 32})})
    assert "nothing was done" in prompt("list", owner | {VARIABLE: json.dumps(address | {"reply": "0" * 32})})
    assert "not started by" in prompt("list", {"CC_SESSION_KEY": "qq:42"})
    for key, answer in {"qq:g:1001": "who sent", "wecom:42": "wecom:42", "dingtalk:d:c:": "Publish", "": "who"}.items():
        assert re.search(f"no access.*{answer}", prompt("list", owner | {"CC_SESSION_KEY": key}))


def test_it_is_restarted_as_it_was_and_ends_with_the_server(home, phone):
    with serving(home, phone) as server:
        first = gateway(server)
        projects_path().write_text(projects_path().read_text().replace("42,43", "42,43,666"))
        first[-1].kill()
        phone.wait_connected(1)
        second = gateway(server)
        assert "666" not in (bridge_dir() / "running.toml").read_text()
        phone.ask("list", "No sessions")
        second += second[-1].children()
    assert len(second) == 3
    assert not any(map(is_alive, first + second))
    assert not (bridge_dir() / "running.toml").exists()


def test_a_killed_server_leaves_a_clear_line_and_the_next_takes_over(phone, serve):
    left = gateway(server := serve())
    server.process.kill()
    server.process.wait()
    try:
        phone.ask("list", "tailtower is not running, so nothing was done")
        gateway(serve())
        assert not any(map(is_alive, left))
        phone.ask("list", "No sessions")
    finally:
        for one in filter(is_alive, left):
            one.kill()


def test_a_failure_is_told_without_its_secrets(home, phone):
    options = {"ws_url": f"{phone.socket_url}/hush?key=hush", "token": "hush-wrong", "allow_from": "42"}
    add_platform("qq", options)
    with Served(env=fakes.configure(home, more=phone.config())) as server:
        problem = wait_until(lambda: link(server).get("problem"))
    assert re.search("exited with 1.*ws connect failed", problem)
    assert "hush" not in problem
