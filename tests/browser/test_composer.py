"""The composer and the switches, on an agent that does as its prompt says."""

import base64
import json

import pytest
from playwright.sync_api import expect

from tests.browser.controls import PIXEL, controls
from tests.browser.crowd import card
from tests.browser.test_looks import CUT_OFF, LEAST_CONTRAST, THEMES, choose
from tests.rig.fixtures import rig
from tests.support import fake_agent

__all__ = ["controls", "rig"]
pytestmark = pytest.mark.browser

PRESS_ENTER = "(box, more) => box.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true, ...more }))"
AGENT = """
[agents.{name}]
label = "{name}"
command = {command}
preset = "ask"
presets.ask = {{ label = "Ask first", tier = "asks", mode = "ask" }}
presets.full = {{ label = "Full access", tier = "bypass", mode = "full" }}
"""


@pytest.fixture
def server(rig):
    flags = {"blind": (), "seeing": ("--images",), "broken": ("--broken",)}
    tables = (AGENT.format(name=name, command=json.dumps(fake_agent.command(*more))) for name, more in flags.items())
    return rig.serve_control("".join(tables))


@pytest.fixture
def start(rig, server, page):
    def start(agent, text):
        session = server.act("start", agent=agent, workspace=str(rig.workspace), text=text)["session"]
        server.wait_for(id=session, state="ready")
        page.goto(f"{server.address}/sessions/{session}#token={server.token}")
        return session

    return start


def prompts(server, session):
    return [event["text"] for event in server.events(session) if event["kind"] == "prompt"]


def test_only_a_plain_enter_sends_and_a_command_needs_asking_for(server, start, page, controls):
    session, sent = start("blind", "Hello"), []
    page.on("request", lambda request: request.url.endswith("/actions") and sent.append(request.post_data_json))
    controls.box.press("Enter")
    controls.box.fill("你好")
    for more in ({"isComposing": True}, {"keyCode": 229}, {"repeat": True}):
        controls.box.evaluate(PRESS_ENTER, more)
    controls.box.press("Shift+Enter")
    page.keyboard.type("again")
    controls.box.evaluate(f"(box) => [1, 2].forEach(() => ({PRESS_ENTER})(box))")
    expect(controls.box).to_have_value("")
    assert prompts(server, session) == ["Hello", "你好\nagain"]
    controls.box.press("ArrowUp")
    expect(controls.box).to_have_value("你好\nagain")

    for text, asked in (("/first", False), ("!second", True), (" /third", False)):
        controls.box.fill(text)
        # Not `set_checked`, which looks before the page has drawn its next frame.
        switch = page.get_by_role("switch", name="Run as a command")
        if switch.is_checked() != asked:
            switch.click()
        expect(switch).to_be_checked(checked=asked)
        controls.box.press("Enter")
        expect(controls.box).to_have_value("")
    assert [action["as_command"] for action in sent] == [False, False, True, False]


def test_a_draft_outlasts_a_failure_and_stays_with_its_session(server, start, page, controls):
    blind = start("blind", "First")
    controls.hand_over("paste", "shot.png")
    expect(controls.problem).to_have_text("This agent takes no images from here.")
    page.route("**/api/actions", lambda route: route.abort(), times=1)
    controls.send("For the first")
    expect(controls.problem).to_contain_text("did not answer")
    assert server.act("stop", status=409, session=blind)["stock"]
    refusal = server.act("send", status=409, session=blind, images=[{"media_type": "image/png", "data": PIXEL}])
    assert refusal == {"error": "blind takes no images from here", "obstacle": "no_images"}

    start("seeing", "Second")
    controls.box.fill("For the second")
    controls.hand_over("drop", "dropped.png")
    expect(controls.composer.get_by_role("img")).to_have_count(1)
    with page.expect_file_chooser() as chooser:
        controls.button("Attach images").click()
    chooser.value.set_files({"name": "chosen.png", "mimeType": "image/png", "buffer": base64.b64decode(PIXEL)})
    expect(controls.composer.get_by_role("img")).to_have_count(2)
    controls.hand_over("drop", "notes.pdf", "application/pdf")
    expect(controls.problem).to_contain_text("notes.pdf is not a PNG")

    page.locator(".session-row", has_text="First").click()
    expect(controls.box).to_have_value("For the first")
    assert prompts(server, blind) == ["First"]
    page.go_back()
    expect(controls.box).to_have_value("For the second")
    controls.button("Remove dropped.png").click()
    with page.expect_request("**/api/actions") as request:
        controls.box.press("Enter")
    assert request.value.post_data_json["images"] == [{"media_type": "image/png", "data": PIXEL}]
    expect(controls.box).to_have_value("")
    assert "For the second" not in page.evaluate("JSON.stringify(localStorage)")

    # A stand-in for the server's answer: no agent loses a message on demand.
    receipt = {"session": blind, "outcome": "unconfirmed", "obstacle": None}
    page.route("**/api/actions", lambda route: route.fulfill(json=receipt), times=1)
    controls.send("Lost on the way")
    expect(controls.box).to_have_value("")
    page.reload()
    expect(controls.receipt).to_contain_text("Unconfirmed")
    controls.button("Put it back").click()
    expect(controls.box).to_have_value("Lost on the way")

    controls.send("die")
    expect(controls.problem).to_contain_text("seeing")
    expect(controls.button("Resume")).to_be_visible()


def test_full_access_is_confirmed_at_a_start_a_switch_and_a_resume(rig, server, page, controls):
    def confirm(yes):
        question = page.get_by_role("dialog", name="Give it full access?")
        question.get_by_role("button", name="Give full access" if yes else "Cancel").click()
        expect(question).to_have_count(0)

    (rig.workspace / "api").mkdir()
    page.goto(server.url)
    expect(page.get_by_role("main").get_by_role("button", name="New session", exact=True)).to_be_visible()
    page.keyboard.press("Alt+n")
    first = page.get_by_label("First message")
    page.get_by_role("radio", name="broken").check()
    first.fill("settings")
    first.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("broken")
    page.get_by_role("radio", name="blind").check()
    page.get_by_label("Folder below it").fill("api")
    page.get_by_label("Model").select_option(label="Fake Large")
    page.get_by_role("radio", name="Full access").check()
    controls.button("Start").click()
    confirm(False)
    assert server.sessions() == []
    controls.button("Start").click()
    confirm(True)
    expect(page.locator(".pane-chat .markdown")).to_contain_text("fake-large")
    session = server.wait_for(cwd=str(rig.workspace / "api"), permission_tier="bypass")["id"]

    def switch(what, to):
        controls.composer.get_by_role("button", name=f"Switch {what}:").click()
        page.get_by_role("dialog").get_by_role("button", name=to).click()

    switch("model", "Fake Small")
    expect(controls.composer).to_contain_text("Fake Small")
    switch("mode", "Ask first")
    server.wait_for(id=session, permission_tier="asks")
    expect(page.get_by_role("dialog")).to_have_count(0)
    switch("mode", "Full access")
    confirm(True)
    server.wait_for(id=session, permission_tier="bypass")

    page.get_by_role("link", name="Board").click()
    expect(card(page, "settings").locator(".owned-mark")).to_have_text("owned")
    card(page, "settings").get_by_role("button", name="Actions").click()
    expect(page.locator(".why-not > div", has_text="Stop the turn")).to_contain_text("No turn is running")
    page.get_by_role("button", name="End the session").click()
    controls.button("End it").click()
    expect(page.locator(".owned-mark, dialog")).to_have_count(0)
    card(page, "settings").get_by_role("button", name="Actions").click()
    page.get_by_role("button", name="Resume").click()
    confirm(True)
    expect(controls.box).to_be_focused()
    server.wait_for(id=session, owned=True)


def test_the_controls_can_be_read_in_every_theme_and_fit_a_phone(start, page, controls):
    start("seeing", "Hello")
    controls.send("hang")
    expect(controls.button("Stop")).to_be_visible()
    controls.send("Afterwards")
    expect(controls.receipt).to_contain_text("Queued")
    controls.box.fill("/compact")
    controls.hand_over("drop", "notes.pdf", "application/pdf")
    expect(controls.problem).to_be_visible()
    for theme in THEMES:
        choose(page, "theme", theme)
        ratio, html = page.evaluate(LEAST_CONTRAST)
        assert ratio >= 4.5, (theme, html)
    controls.passes_axe()
    page.set_viewport_size({"width": 390, "height": 800})
    for language in ("zh", "en"):
        choose(page, "language", language)
        assert page.evaluate(CUT_OFF) == []
        expect(page.locator(".composer .send")).to_be_in_viewport(ratio=0.99)
    controls.act("End the session")
    expect(controls.button("End it")).to_be_visible()
    controls.passes_axe()
    page.keyboard.press("Enter")
    expect(controls.button("End it")).to_have_count(0)
    expect(page.get_by_role("button", name="End the session")).to_be_focused()
    controls.passes_axe()


def test_a_new_privacy_rule_hides_an_answer_that_it_cannot_mask(rig, start, page, controls):
    start("blind", "say Hello")
    # Only a real agent can be asked, so the answer is a stand-in.
    answer = {"text": "The falcon is done.", "basis": "fork", "agent": None, "why": None}
    page.route("**/api/actions", lambda route: route.fulfill(json={"answer": answer}))
    expect(controls.box).to_be_visible()
    controls.act("Ask about it")
    page.get_by_role("textbox", name="Question").fill("What is done?")
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("falcon")
    with (rig.home / ".config/tailtower/config.toml").open("a") as config:
        config.write("[privacy]\npatterns = ['falcon']\n")
    expect(dialog).not_to_contain_text("falcon")
    controls.button("Show it as it was").click()
    expect(dialog).to_contain_text("falcon")
