"""The other real terminal programs, from `run` to `end` and back."""

import psutil
import pytest

from tests.rig.codex.driver import TIPS_HOST, Codex
from tests.rig.owned import Owned
from tests.rig.processes import is_alive
from tests.rig.terminals import command, install_terminals

pytestmark = pytest.mark.agents
# Otherwise Codex would start a daemon, which looks for updates.
CONFIGS = {"codex": 'terminal = ["codex", "--no-daemon"]\n'}


@pytest.mark.parametrize("name", ["gemini", "qwen", "opencode", "codex"])
def test_run_send_approve_reject_stop_and_end(rig, name):
    rig.model.refused_quietly.add(TIPS_HOST)
    rig.serve_control(install_terminals(rig, name) + CONFIGS.get(name, ""))
    Codex.prepare(rig)  # With its older model, its terminal opens on a question.
    agent = Owned(rig, name)
    agent.report = lambda: [("screen", rig.tmux.run("capture-pane", "-p", check=False) or "")]
    started = rig.server.act("run", agent=name, workspace=str(rig.workspace), text=agent.awaits("--version"))
    assert started["outcome"] == "delivered"
    agent.adopt(started["session"])

    agent.reply(agent.asking("mkdir made"))
    assert (agent.request()["channel"], agent.request()["command"]) == ("tmux", "mkdir made")
    assert agent.act("send", status=409, text="1", wait=0.5)["obstacle"] == "dialog_open"
    assert not (rig.workspace / "made").exists()
    agent.approve()
    rig.until((rig.workspace / "made").exists, "the approved command")
    agent.reply(agent.asking("mkdir unwanted"))
    assert agent.request()["command"] == "mkdir unwanted"
    agent.reject()
    rig.until(lambda: agent.session()["state"] not in ("working", "needs_you"), "the turn to end")

    assert command(rig, "send", agent.id, agent.awaits("!touch ran"))["outcome"] == "delivered"
    agent.wait_for_request()
    assert agent.act("stop")["outcome"] == "done"
    assert agent.prompt("/help\nwith two lines, see @READ", wait=20)["outcome"] == "delivered"
    agent.wait_for_request()
    assert agent.prompt("And one in mid-turn", wait=20)["outcome"] == "queued"
    assert [prompt["text"].strip() for prompt in agent.events("prompt")][-1] == "\\/help\nwith two lines, see @READ"
    assert not [name for name in ("ran", "unwanted") if (rig.workspace / name).exists()]
    assert agent.session()["steering"]["alert"] is None

    process = psutil.Process(agent.session()["pid"])
    agent.act("end")
    assert not is_alive(process)
    rig.until(lambda: agent.session()["steering"]["can"].count("takeover") and not agent.session()["pid"], "its end")
    assert agent.act("takeover")["outcome"] == "done"
    assert agent.prompt("Back again" + "".join(f"\nrow {row}" for row in range(70)), wait=20)["outcome"] == "delivered"
