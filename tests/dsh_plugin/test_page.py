"""The pill in dsh's own page. It is one scenario, since dsh takes long to start."""

import re
import time

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import browser_context
from tests.rig.dsh.driver import TITLE
from tests.rig.dsh.page import DshPage
from tests.support.server import Served

pytestmark = [pytest.mark.agents, pytest.mark.browser]
expect.set_options(timeout=20_000)

MARKUP = "<img src=x onerror=alert(1)>"
BLUE, GREEN, RED, AMBER = "rgb(22, 96, 196)", "rgb(10, 122, 64)", "rgb(192, 38, 29)", "rgb(150, 84, 0)"
# Stands in for other tabs that hold their connections.
TAKE_EVERY_SEAT = """async () => {
  const freed = new Promise((free) => { window.freeSeats = free; });
  for (const seat of [1, 2]) navigator.locks.request(`tailtower-pill-${seat}`, () => freed);
}"""
SET_HIDDEN = """(value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
SEATS_HELD = "async () => (await navigator.locks.query()).held.filter((one) => /tailtower/.test(one.name)).length"


@pytest.fixture
def page():
    with browser_context() as context:
        errors = []
        context.on("weberror", lambda event: errors.append(str(event.error)))
        context.clock.install()
        yield context.new_page()
    assert errors == []


def shows(agent, line, colour=None):
    expect(agent.line).to_have_text(re.compile(f"^{re.escape(line).replace('m:ss', r'[0-9]+:[0-9]{2}')}$"))
    if colour:
        expect(agent.line.locator(".tt-mark")).to_have_css("color", colour)


def test_a_session_from_start_to_end(rig, page):
    agent, tests, survey = DshPage(rig, page), rig.slow_command("tests"), rig.slow_command("survey")
    agent.prompt("Fix the total")
    shows(agent, "● Thinking · step 1 · m:ss", BLUE)

    agent.reply(agent.tools.todos({"Look": "completed", MARKUP: "in_progress", "Test": "pending"}))
    agent.reply(agent.tools.read("cart.py"))
    agent.reply(agent.tools.read("README.md"))
    agent.reply(agent.tools.run(f"echo '{MARKUP}'"))
    agent.reply(agent.tools.run(tests.command))
    shows(agent, "● Run: bin/tests · step 5 · m:ss · todo 1/3", BLUE)
    tests.finish(exit_code=1)
    shows(agent, "✗ Thinking · last call failed · step 6 · m:ss · todo 1/3", RED)

    expect(agent.card).to_be_hidden()
    agent.pill.hover()
    expect(agent.card.locator("p")).to_have_text(MARKUP)
    expect(agent.card).to_be_visible()
    expect(agent.card.locator(".tt-target")).to_have_text(["cart.py", "README.md", f"echo '{MARKUP}'", "bin/tests"])
    expect(agent.card.locator(".tt-mark")).to_have_text(["✓", "✓", "✓", "✗"])
    expect(agent.pill.locator("img")).to_have_count(0)

    # A hidden tab holds no connection, and the clock needs none.
    assert page.evaluate(SEATS_HELD) == 1
    page.evaluate(SET_HIDDEN, True)
    rig.until(lambda: page.evaluate(SEATS_HELD) == 0, "the tab to give up its connection")
    page.clock.fast_forward("01:00:00")
    expect(agent.line.locator("time")).to_have_text(re.compile(r"^1:0\d:\d\d$"))

    # With no seat it still follows, and an answer corrects its clock.
    page.evaluate(TAKE_EVERY_SEAT)
    page.evaluate(SET_HIDDEN, False)
    agent.reply(agent.tools.run_with_permission("true"))
    shows(agent, "! Needs permission: bash · step 6 · m:ss · todo 1/3", AMBER)
    page.evaluate("freeSeats()")
    page.get_by_role("button", name="Allow once").click()

    rig.stop_server()
    shows(agent, "○ tailtower is offline")
    expect(agent.line).to_have_css("border-top-style", "dashed")
    rig.server = Served()
    shows(agent, "● Thinking · step 7 · m:ss · todo 1/3", BLUE)

    child = agent.subagent("Survey the shop")
    agent.reply(agent.tools.delegate(child, "Survey"))
    child.reply(agent.tools.run(survey.command))
    shows(agent, "● Thinking · step 8 · m:ss · todo 1/3 · 1 subagent")
    expect(agent.card.locator("li").last).to_contain_text("SurveyRun: bin/survey")

    page.get_by_role("button", name="1 subagent").click()
    page.get_by_role("treeitem").filter(has_text="Survey").last.click()
    shows(agent, "● Run: bin/survey · step 1 · m:ss", BLUE)
    page.get_by_role("button", name=TITLE, exact=True).click()

    agent.choose_in_settings("English", "中文")
    shows(agent, "● 思考中 · 第 8 步 · m:ss · 待办 1/3 · 1 个子智能体")
    agent.choose_in_settings("中文", "English")

    survey.finish()
    child.reply("Two files.")
    shows(agent, "● Thinking · step 8 · m:ss · todo 1/3")
    agent.reply("Waiting for the survey.")
    agent.reply("Fixed.")
    shows(agent, "✓ last turn · 9 steps · m:ss", GREEN)
    status = agent.session()["status"]
    page_ahead = page.evaluate("Date.now() / 1000") - time.time()
    page.clock.pause_at(status["turn_started"] + status["seconds"] + page_ahead + 8)
    assert agent.line.is_visible()
    page.clock.fast_forward(2000)
    expect(agent.pill).to_have_count(0)
