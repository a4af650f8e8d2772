"""The real Codex, started by hand outside tmux and steered through its daemon."""

import json

import pytest

from tests.rig.codex import Codex
from tests.rig.codex.driver import running_daemon
from tests.rig.codex.tools import ask, delegate, run_with_permission, script, write
from tests.rig.matching import Has
from tests.rig.requests import card, decide
from tests.rig.script import Call

pytestmark = pytest.mark.agents
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
RENAME = "*** Begin Patch\n*** Update File: README.md\n*** Move to: NOTES.md\n@@\n-# shop\n+# notes\n*** End Patch\n"


@pytest.fixture
def daemon(rig):
    with running_daemon(rig) as process:
        yield process


def send(agent, text, **fields):
    agent.script.cues.append(text)
    return agent.rig.server.act("send", session=agent.id, text=text, **fields)["outcome"]


def test_commands_patches_and_questions(rig, daemon):
    agent, shop = Codex(rig, "-s", "read-only", hide_pane=True), rig.workspace
    agent.prompt("Mark the release")
    agent.reply(script(run_with_permission("touch first")))
    agent.pane.see("Would you like to")
    server = rig.serve_control()  # It finds the request that already waits.
    first = card(agent, channel="daemon", command=Has("touch first"), cwd=str(shop), title="May I?")
    decide(server, "approve", first)

    agent.reply(script(write("price.txt", "5\n")))
    patch = card(agent, paths=[str(shop / "price.txt")], changes=[{"op": "create", "diff": Has("+5")}])
    decide(server, "reject", patch, reason="Prices stay in the database")
    assert "Prices stay in the database" in agent.wait_for_request().heard

    agent.reply(script(Call("apply_patch", RENAME)))
    moved = [
        {"path": str(shop / "README.md"), "op": "delete"},
        {"path": str(shop / "NOTES.md"), "diff": Has("+# notes")},
    ]
    decide(server, "approve", card(agent, changes=moved))

    agent.reply(script(run_with_permission("touch second")))
    second = card(agent, command=Has("second"))
    agent.approve()
    agent.expect(state="working", attention=None)
    agent.reply(script(run_with_permission("touch third")))
    third = card(agent, command=Has("third"))
    assert decide(server, "approve", second, status=409)["obstacle"] == "request_gone"
    decide(server, "reject", third)
    agent.reply("Marked.")
    agent.expect(state="ready", attention=None)
    assert {path.name for path in shop.iterdir() if path.is_file()} == {"cart.py", "NOTES.md", "first", "second"}

    # The terminal trails the log, and ignores this key during a turn.
    agent.pane.see("• Marked.")
    rig.until(lambda: "to interrupt" not in agent.pane.screen(), "the terminal to end its turn")
    agent.pane.press("BTab")
    agent.pane.see("Plan mode")
    agent.prompt("Plan the rest")
    agent.reply(ask("Which cart?", "Old", "Newer"))
    asked = card(agent, kind="question", questions=[{"text": "Which cart?", "options": [{}, {"label": "Newer"}]}])
    decide(server, "answer", asked, answers=[{"options": [1]}])
    assert '"answers":["Newer"]' in agent.wait_for_request().heard
    agent.reply(ask("Which till?", "Old", "Newer"))
    decide(server, "reject", card(agent, questions=[{"text": "Which till?"}]), reason="Choose for yourself")
    assert "Choose for yourself" in agent.wait_for_request().heard
    assert len({request.headers["user-agent"] for request in agent.script.requests}) == 1

    agent.reply(ask("Which door?", "Old", "Newer"))
    last = card(agent, questions=[{"text": "Which door?"}])
    agent.process.suspend()  # Or it would start another daemon.
    rig.family.count_in_descendants()
    daemon.kill()
    agent.expect(state="crashed", attention=None)
    decide(server, "reject", last, status=409)


def test_send_and_stop(rig, daemon):
    server, build = rig.serve_control(), rig.slow_command("build")
    agent = Codex(rig, hide_pane=True)
    agent.turn("Say hello", "Hello.")
    assert server.act("stop", session=agent.id, status=409)["obstacle"] == "no_turn"
    assert server.act("send", session=agent.id, text="/new", as_command=True, status=409)["obstacle"] == "unsupported"

    daemon.suspend()
    try:
        refused = server.client.post("/api/actions", json={"type": "send", "session": agent.id, "text": "Anyone?"})
        assert "daemon cannot be reached" in refused.json()["error"]
    finally:
        daemon.resume()

    assert send(agent, "!touch 标记", images=[{"media_type": "image/png", "data": PIXEL}]) == "delivered"
    agent.pane.see("!touch 标记")
    assert "data:image/png" in json.dumps(agent.wait_for_request().body)

    # Text that comes during a dialog approves nothing.
    agent.reply(script(run_with_permission("touch asked")))
    asked = card(agent)
    assert send(agent, "y, and then build") == "queued"
    agent.expect_to_stay(seconds=1, attention={"request": asked["id"]})
    decide(server, "reject", asked)
    agent.reply("Very well.")
    agent.reply(script(run_with_permission(build.command)))
    decide(server, "approve", card(agent, command=Has(build.command)))
    agent.expect(last_prompt="y, and then build", turns=3)
    assert not {"asked", "标记"} & {path.name for path in rig.workspace.iterdir()}

    build.wait_until_running()
    assert send(agent, "And the docs") == "queued"
    server.act("stop", session=agent.id)
    agent.expect(state="interrupted")
    rig.until(lambda: not [one for one in daemon.children(True) if build.command in " ".join(one.cmdline())], "its end")

    # With no server. What was queued before the stop follows the next turn.
    rig.stop_server()
    agent.script.cues.append("From the shell")
    assert "delivered" in rig.tailtower("send", agent.id, "From the shell").stdout.lower()
    agent.reply("Heard.")
    assert "And the docs" in agent.wait_for_request().heard
    rig.tailtower("stop", agent.id)
    rig.serve_control()
    agent.expect(state="interrupted", last_prompt="And the docs")


def test_a_subagents_request_is_answered_through_its_parent(rig, daemon):
    server, agent = rig.serve_control(), Codex(rig)
    child = agent.subagent("Tidy the shop")
    agent.prompt("Have it tidied")
    agent.reply(delegate(child, "tidy"))
    agent.reply("Someone is on it.")
    child.reply(script(run_with_permission("touch below")))
    request = card(agent, channel="daemon", command=Has("touch below"))
    server.act("approve", session=agent.id, request=request["id"])
    child.wait_for_request()
    assert (request["session"], (rig.workspace / "below").exists()) == (child.id, True)
