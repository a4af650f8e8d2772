"""Real agents, started and steered from the page."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.controls import controls
from tests.rig.fixtures import rig
from tests.rig.owned import Owned, serve_agents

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
