"""qodercli's recipe against a stand-in, in real tmux, and what real agents cannot be made to do."""

import json
import sys
from pathlib import Path

import psutil
import pytest

from tests.rig.processes import is_alive
from tests.rig.terminals import command, refusal

pytestmark = pytest.mark.server
STAND_IN = Path(__file__).parents[2] / "support" / "fake_qodercli.py"


def test_a_stand_in_for_qodercli(rig):
    assert rig.tmux
    program = rig.folder / "qodercli"
    program.symlink_to(STAND_IN)
    server = rig.serve_control(f"[agents.qoder]\nterminal = {json.dumps([sys.executable, str(program)])}")
    assert "no such model" in refusal(rig, "run", "--agent", "qoder", "--model", "broken")
    assert not rig.tmux.run("list-panes", "-a", check=False)

    session = command(rig, "run", "--agent", "qoder", "/first")["session"]
    process = psutil.Process(server.wait_for(id=session, permission_tier="asks", state="ready")["pid"])
    pane = server.wait_for(id=session)["pane"]

    def send(text, **fields):
        return server.act("send", session=session, text=text, **fields)

    rig.tmux.run("send-keys", "-t", pane, "-l", "delete the")
    rig.until(lambda: "delete the" in server.get(f"/api/sessions/{session}/screen")["text"], "the draft")
    assert send("Too late", wait=0, status=409)["obstacle"] == "draft"
    assert send("After the draft")["obstacle"] == "draft"
    rig.tmux.run("send-keys", "-t", pane, "C-u")
    server.wait_for(id=session, last_prompt="After the draft")

    rig.tmux.run("set", "-w", "-t", pane, "synchronize-panes", "on")
    assert send("To every pane", wait=0, status=409)["obstacle"] == "copy_mode"
    rig.tmux.run("set", "-w", "-t", pane, "synchronize-panes", "off")
    assert send("Goes unheard")["outcome"] == "unconfirmed"

    command(rig, "end", session)
    rig.until(lambda: not is_alive(process), "it to end")
    command(rig, "takeover", session)
    assert command(rig, "send", session, "Back again")["outcome"] == "delivered"
    taken = [json.loads(line)["text"].strip() for line in (rig.home / "taken.jsonl").read_text().splitlines()]
    assert taken == ["\\/first", "After the draft", "Goes unheard", "Back again"]


def test_nothing_is_typed_into_the_shell_behind_an_agent(rig):
    server = rig.serve_control()
    shell = rig.tmux.open(["bash", "--norc"], {})
    shell.press("-l", f"{sys.executable} {STAND_IN} --session-id in-a-shell --prompt-interactive hello")
    shell.press("Enter")
    session = server.wait_for(lambda one: one["pane"], id="qoder:in-a-shell")
    shell.see("Type your message")
    process = psutil.Process(session["pid"])

    process.suspend()
    shell.see("Stopped")
    assert "suspended" in server.act("send", status=409, session=session["id"], text="touch ran")["error"]
    process.kill()
    rig.until(lambda: not is_alive(process), "it to die")
    assert server.act("send", status=409, session=session["id"], text="touch ran")["obstacle"] == "not_running"
    assert "touch" not in shell.screen()
