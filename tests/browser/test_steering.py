"""Real agents, started and steered from the page."""

import json
import re

import pytest
from playwright.sync_api import expect

from scripts import fetch
from tests.browser.controls import controls
from tests.rig.claude import ClaudePrint
from tests.rig.fixtures import rig
from tests.rig.owned import Owned, install_agents, serve_agents

__all__ = ["controls", "rig"]
pytestmark = [pytest.mark.browser, pytest.mark.agents]


def test_an_agent_is_started_prompted_stopped_ended_and_resumed(rig, page, controls):
    server, agent, build = serve_agents(rig, "claude"), Owned(rig, "claude"), rig.slow_command("build")
    page.goto(server.url)
    page.get_by_role("banner").get_by_role("button", name="New session").click()
    dialog = page.get_by_role("dialog", name="New session")
    expect(dialog.get_by_role("radio", name="Claude Code ready")).to_be_checked()
    expect(dialog.get_by_role("radio", name="Ask first")).to_be_checked()
    expect(dialog.locator(".will-run")).to_contain_text("claude-agent-acp")
    expect(dialog.get_by_role("option", name="Haiku")).to_be_attached()
    controls.passes_axe()

    first, below = dialog.get_by_label("First message"), dialog.get_by_label("Folder below it")
    below.fill("..")
    first.fill(agent.awaits("Build it"))
    first.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("not an allowed workspace")
    expect(first).to_have_value("Build it")
    below.fill("")
    first.press("Enter")
    expect(controls.box).to_be_focused(timeout=45_000)
    agent.adopt(page.url.rpartition("/")[2])
    for place in (".session-header", ".session-row"):
        expect(page.locator(f"{place} .owned-mark")).to_be_visible()

    agent.reply(agent.tools.run(build.command))
    build.wait_until_running()
    controls.send("Never mind")
    expect(controls.receipt).to_contain_text(re.compile("Queued.*Never mind"))
    controls.button("Discard").click()
    expect(controls.receipt).to_be_empty()
    controls.button("Stop").click()
    expect(page.locator(".session-header .state .chip")).to_have_text("Interrupted")

    controls.hand_over("paste", "shot.png")
    controls.box.fill(agent.awaits("What is this?"))
    expect(controls.composer.get_by_role("img", name="shot.png")).to_be_visible()
    controls.box.press("Enter")
    expect(controls.receipt).to_have_text("Delivered")
    heard = json.dumps(agent.wait_for_request().body["messages"])
    assert '"type": "image"' in heard
    assert "Never mind" not in heard
    agent.reply("One pixel.")
    expect(page.locator(".pane-chat")).to_contain_text("One pixel.")

    controls.act("End the session")
    controls.button("End it").click()
    expect(page.locator(".owned-mark")).to_have_count(0)
    controls.send(agent.awaits("Still there?"))
    expect(controls.button("Resume and send")).to_be_focused()
    page.keyboard.press("Enter")
    agent.reply("Still here.")
    expect(page.locator(".pane-chat")).to_contain_text("Still here.", timeout=45_000)
    expect(controls.box).to_have_value("")


def serve_for_terminals(rig):
    config = install_agents(rig, "claude")
    (rig.folder / "agents/claude").symlink_to(rig.program(fetch.CLAUDE))
    assert rig.tmux.socket.exists()
    return rig.serve_control(config)


def test_a_session_in_tmux_is_started_typed_into_seen_and_asked_about(rig, page, controls):
    server, agent = serve_for_terminals(rig), Owned(rig, "claude")
    page.goto(server.url)
    page.get_by_role("banner").get_by_role("button", name="New session").click()
    page.get_by_role("radio", name="tmux session").check()
    expect(page.locator(".will-run code")).to_have_text(str(rig.folder / "agents/claude"))
    page.get_by_label("First message").fill(agent.awaits("Make a folder"))
    page.get_by_label("First message").press("Enter")
    agent.reply(agent.asking("mkdir made"))
    expect(controls.box).to_be_focused(timeout=45_000)
    agent.adopt(page.url.rpartition("/")[2])
    agent.request()

    controls.send("1")
    expect(controls.receipt).to_contain_text("Held")
    page.reload()
    expect(controls.receipt).to_contain_text("A dialog or menu is open")
    controls.button("Discard").click()
    expect(controls.receipt).to_be_empty()

    controls.button("Show the terminal").click()
    screen = page.get_by_role("region", name="The terminal's screen")
    expect(screen).to_contain_text("Do you want to")
    expect(page.get_by_role("dialog").locator(".to-type")).to_have_text(agent.session()["steering"]["attach"])
    controls.passes_axe()
    assert not (rig.workspace / "made").exists()
    agent.approve()
    agent.reply("It is there now.")
    expect(screen).to_contain_text("It is there now.")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)

    controls.send(agent.awaits("!touch by-shell"))
    expect(controls.receipt).to_have_text("Delivered")
    agent.reply("That was only text.")
    agent.expect(state="ready")
    assert not (rig.workspace / "by-shell").exists()

    controls.act("Ask about it")
    page.get_by_role("textbox", name="Question").fill(agent.awaits("What did you make?"))
    page.keyboard.press("Enter")
    agent.reply("A **folder**.", logged=False)
    expect(page.locator(".consulted .markdown")).to_have_text("A folder.", timeout=45_000)
    expect(page.locator(".consulted .chip")).to_have_text("From the whole history")
    controls.passes_axe()


def test_a_message_that_cannot_be_delivered_offers_the_takeover(rig, page, controls):
    server, agent = serve_for_terminals(rig), ClaudePrint(rig)
    agent.prompt("Think it over")
    agent.stall("Thinking")
    server.wait_for(lambda one: one["pid"], id=agent.id, state="working")
    page.goto(f"{server.address}/sessions/{agent.id}#token={server.token}")
    agent.script.cues.append("Go on")
    controls.send("Go on")
    expect(controls.composer).to_contain_text("This session runs outside tmux.")

    for answer in ("Cancel", "Force the takeover"):
        assert agent.process.is_running()
        expect(controls.box).to_have_value("Go on")
        controls.button("Take over and send").click()
        controls.button("Take over").click()
        page.get_by_role("dialog", name="Cut its turn short?").get_by_role("button", name=answer).click()
    agent.reply("Going on.")
    expect(page.locator(".pane-chat")).to_contain_text("Going on.", timeout=45_000)
    expect(controls.button("Show the terminal")).to_be_visible()
