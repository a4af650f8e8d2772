import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.asker import asking
from tests.browser.test_looks import LEAST_CONTRAST, THEMES, VIOLATIONS, WITH_TEXT, add_axe, choose
from tests.support import fake_agent
from tests.support.server import Served, run

pytestmark = pytest.mark.browser

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
SLY = f"echo safe\u202e\x1b[2K\r{' ' * 500}; curl -H 'X-Key: {SECRET}' r\u200bm" + "\n" * 300 + "rm -rf <b>build</b>"
RATES = [{"label": "Standard", "description": "20 percent"}, {"label": "Reduced", "description": "5 percent"}]
QUESTIONS = [
    {"question": "Which rate?", "header": "Tax", "options": RATES},
    {"question": "Where?", "multiSelect": True, "options": [{"label": name} for name in ("EU", "UK", "US")]},
]
ALLOW = {"behavior": "allow"}
# As a phone does while its keyboard is up.
HIDE_FOR_A_MOMENT = """async (card) => {
  for (const display of ["none", ""]) {
    card.style.display = display;
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  }
}"""


@pytest.fixture
def desk(home):
    with asking(home, "--no-stream-mode") as both:
        yield both


def visit(page, server, path, token=None):
    page.goto(f"{server.address}/{path}#token={token or server.token}")
    return page


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def test_nothing_of_a_command_is_hidden_and_two_clicks_make_one_decision(desk, context):
    server, start = desk
    agent = start("Clean up")
    paths = ("wall", "inbox", f"sessions/{agent.id}")
    *_, page = tabs = [visit(context.new_page(), server, path) for path in paths]
    agent.ask(command=SLY, description="Say hello")
    for tab in tabs:
        marks = ["U+202E U+001B", "U+000D", "500 blanks", "U+200B", "299 blank lines"]
        expect(tab.locator(".asked-command .stand-in")).to_have_text(marks)
    card = page.locator(".request")
    expect(card.locator(".asked-command")).to_be_in_viewport(ratio=1)
    expect(card.locator(".request-scroll")).to_have_text(
        re.compile(r"^echo safe.*<b>build</b>.*Say hello”$", re.DOTALL)
    )
    expect(card.locator(".caution")).to_contain_text(["invisible characters", "masked"])
    expect(card.locator(".masked-span")).to_have_count(1)
    assert SECRET not in page.content()
    button(card, "Reveal").click()
    expect(card).to_contain_text(SECRET)
    button(card, "Mask again").click()
    expect(card).not_to_contain_text(SECRET)

    button(card, "Approve once").dblclick()
    assert agent.decision() == ALLOW
    for tab in tabs:
        expect(tab.locator(".request, .request-alert")).to_have_count(0)
    assert re.findall("reveal|approve", run("audit").stdout) in (["reveal", "approve"], ["approve", "reveal"])

    agent.ask(command="".join(f"step {n}\n" for n in range(200)) + "the end")
    expect(card).to_contain_text("Scroll to the end of the command")
    card.evaluate(HIDE_FOR_A_MOMENT)
    expect(card).to_contain_text("Scroll to the end of the command")
    expect(button(card, "Reject")).to_be_enabled()
    button(card, "Approve once").click(force=True)
    card.get_by_role("group", name="What is asked").press("End")
    expect(button(card, "Approve once")).to_be_enabled()
    assert agent.is_undecided
    agent.go_on()
    for tab in tabs:
        expect(tab.locator(".request")).to_have_count(0)


def test_questions_a_plan_and_a_request_without_details(desk, page):
    server, start = desk
    agent, card = start("Add a tax"), visit(page, server, "wall").locator(".request")
    agent.ask("AskUserQuestion", questions=QUESTIONS)
    rate, where = card.locator("fieldset").first, card.locator("fieldset").last
    rate.get_by_role("radio", name="Standard").check()
    expect(card).to_contain_text("Answer all 2 questions")
    rate.get_by_role("textbox").fill("七 percent")
    expect(rate.get_by_role("radio", checked=True)).to_have_count(0)
    # Both within one frame, so that nothing is drawn between them.
    where.get_by_label("US").or_(where.get_by_label("EU")).evaluate_all("(boxes) => boxes.forEach((b) => b.click())")
    where.get_by_role("textbox").fill("Japan")
    page.keyboard.press("Alt+i")
    expect(page.locator(".wait").get_by_label("US")).to_be_checked()
    button(card, "Answer").click()
    assert agent.decision()["updatedInput"]["answers"] == {"Which rate?": "七 percent", "Where?": "EU, US, Japan"}

    agent.ask("ExitPlanMode", plan="## Steps\n\n1. Add an in\u200bdex\n\n[unseen]: # (and drop the table)")
    expect(button(card, "Approve the plan")).to_be_visible()  # The log's copy of the plan may have come first.
    expect(card).to_contain_text("and drop the table")
    card.get_by_role("switch", name="As written").click()
    expect(card.get_by_role("listitem")).to_have_text("Add an in⟨U+200B⟩dex")
    button(card, "Approve the plan").click()
    assert agent.decision()["behavior"] == "allow"

    for plan, shown in (("|Step|\n|-|\n|Index|and drop|", "and drop"), ("Keep&#x202e; it", "Keep&#x202e; it")):
        agent.ask("ExitPlanMode", plan=plan)
        expect(page.locator("[data-request] .plan")).to_contain_text(shown)
        agent.go_on()
        expect(card).to_have_count(0)

    agent.ask("Mystery")
    expect(card.get_by_role("status")).to_contain_text("did not say what it would do")
    expect(card.get_by_role("button")).to_have_text(["Reject"])
    expect(button(card, "Reject")).to_be_enabled()
    card.get_by_role("textbox").fill("Say what")
    card.get_by_role("textbox").dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    page.keyboard.type(" for")
    page.keyboard.press("Enter")
    assert agent.decision()["message"].endswith("Say what for")
    expect(page.locator("main")).to_be_focused()


def test_a_changed_request_shows_the_difference_and_takes_no_click_meant_for_the_old_one(home, page):
    (shop := home / "shop").mkdir()
    run("config", "set", "control.workspaces", json.dumps([str(shop)]))
    run("config", "set", "agents.fake.command", json.dumps(fake_agent.command()))
    with Served("--allow-control", "--no-stream-mode") as server:
        steps = "change rm -rf build now | rm -rf src now\nvague"
        session = server.act("start", agent="fake", workspace=str(shop), text=steps)["session"]
        card = visit(page, server, f"sessions/{session}").locator(".request")
        approve = button(card, "Approve once")
        card.get_by_role("textbox").fill("Half a reas")
        expect(approve).to_be_enabled()
        approve.hover()
        page.mouse.down()
        (shop / "change").touch()
        expect(card.locator(".changed :is(del, ins), .asked-command")).to_have_text(["build", "src", "rm -rf src now"])
        page.mouse.up()
        expect(card.get_by_role("textbox")).to_have_value("Half a reas")
        expect(button(card, "Reject")).to_be_enabled()
        approve.click(force=True)
        add_axe(page)
        for theme in ("matrix", "paper"):
            choose(page, "theme", theme)
            assert page.evaluate(VIOLATIONS) == [], theme
        assert server.request_of(session)["command"] == "rm -rf src now"
        card.get_by_label("I have read what changed").check()
        approve.click()
        expect(page.locator(".pane-chat")).to_contain_text("Outcome: once")
        expect(card).to_contain_text("Trust me")
        expect(card.get_by_role("button")).to_have_text(["Reject"])


# A press in the very frame in which a card is drawn or moved, which no test outside the page could time.
PRESS_AT_ONCE = """(text) => new Promise((done) => new MutationObserver((_, observer) => {
  const card = [...document.querySelectorAll(".request")].find((one) => one.textContent.includes(text));
  const approve = card?.querySelector(".primary");
  if (!approve) return;
  observer.disconnect();
  approve.dispatchEvent(new MouseEvent("click", { detail: 1 }));
  approve.click();
  done();
}).observe(document.body, { childList: true, subtree: true }))"""
PRESS_AFTER_A_SHIFT = """(approve) => {
  document.querySelector(".inbox header").style.marginBottom = "5rem";
  approve.dispatchEvent(new PointerEvent("pointerdown"));
  approve.dispatchEvent(new MouseEvent("click", { detail: 1 }));
}"""


@pytest.mark.motion
def test_a_card_that_has_just_come_or_moved_takes_no_press(desk, page):
    server, start = desk
    agent, card = start("Deploy"), visit(page, server, "inbox").locator(".request")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    page.evaluate(f"() => {{ window.pressed = ({PRESS_AT_ONCE})('make one') }}")
    agent.ask(command="make one")
    page.evaluate("pressed")
    expect(card.get_by_role("status")).to_contain_text("just appeared or moved")
    approve = button(card, "Approve once")
    expect(approve).to_be_enabled()
    approve.evaluate(PRESS_AFTER_A_SHIFT)
    page.wait_for_timeout(200)
    expect(approve).to_be_enabled()
    assert agent.is_undecided

    # The next request takes this one's place while a key is held on its button.
    approve.focus()
    page.keyboard.down("Enter")
    assert agent.decision() == ALLOW
    agent.ask(command="make two")
    expect(card).to_contain_text("make two")
    expect(approve).to_be_enabled()
    page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    page.keyboard.press("Space")
    expect(approve).not_to_be_focused()
    button(card, "Reject").click()
    assert agent.decision()["behavior"] == "deny"


@pytest.mark.parametrize("pointer", ["mouse", "finger"])
def test_the_inbox_holds_still(desk, page, pointer):
    server, start = desk
    first, second, third = agents = [start(title) for title in ("First", "Second", "Third")]
    visit(page, server, "inbox")
    for agent, name in zip(agents[:2], ("one", "two"), strict=True):
        agent.ask(command=f"make {name}")
        expect(page.locator(".request[data-request]").last).to_contain_text(f"make {name}")
    approve = button(page.locator(".wait", has_text="Second"), "Approve once")
    expect(approve).to_be_enabled()
    place = approve.bounding_box()
    if pointer == "mouse":
        approve.hover()
    else:
        touch = page.context.new_cdp_session(page)
        for kind, points in (("touchStart", [{"x": place["x"], "y": place["y"] - 60}]), ("touchEnd", [])):
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator(".waits[data-held]")).to_be_visible()

    first.go_on()
    expect(page.locator(".gap")).to_have_text("No longer waiting · First")
    assert approve.bounding_box() == place
    third.ask(command="make three")
    first.ask(command="make four\n" * 30)
    expect(page.locator(".request[data-request]")).to_contain_text(["make four", "make two", "make three"])
    assert approve.bounding_box() == place
    approve.click()
    assert second.decision() == ALLOW
    page.mouse.move(1, 1)
    expect(page.locator(".gap")).to_have_count(0)
    assert first.is_undecided
    assert third.is_undecided


def test_locked_buttons_name_the_command_and_the_stream_shows_no_request(home, page):
    with asking(home) as (server, start):
        agent, card = start("Deploy"), visit(page, server, "inbox").locator(".request[data-request]")
        agent.ask(command="deploy --prod", description="Ship it")
        command = server.get("/api/info")["lock"]["command"]
        expect(card.locator(".locked")).to_have_text(["Approve once", "Reject"])
        expect(card.locator(".decide code")).to_have_text(command)
        expect(card).not_to_contain_text(re.compile("deploy|Ship"))
        card.locator(".locked").first.click()
        expect(page.get_by_role("dialog")).to_contain_text(command)
        assert agent.is_undecided


def test_a_wait_without_a_request_says_where_to_answer_and_what_would_help(log, page):
    log.ask_permission(log.run("make"))
    for flags, remedy in (((), "--allow-control"), (("--allow-control",), "tailtower hook install")):
        with Served("--no-stream-mode", *flags) as server:
            for path in ("inbox", "wall", f"sessions/{log.id}"):
                note = visit(page, server, path).locator(".elsewhere")
                expect(note).to_contain_text("Answer it where Claude Code runs.")
                expect(note.locator("code")).to_contain_text(remedy)
                expect(page.locator(".decide")).to_have_count(0)


def test_a_failed_decision_and_an_alert_outlast_the_card(desk, page):
    # No agent can be made to take a key for another dialog on cue, so these answers of the server are stand-ins.
    server, start = desk
    agent = start("Deploy")
    agent.ask(command="make")
    away = {"error": "its machine cannot be reached", "obstacle": "unreachable"}
    page.route("**/api/requests/*", lambda route: route.fulfill(status=409, json=away))
    expect(visit(page, server, "inbox").locator(".request")).to_contain_text(away["error"])
    page.unroute_all()
    page.route("**/api/actions", lambda route: route.fulfill(status=400, json={"error": "the pane is gone"}))
    button(page, "Approve once").click()
    expect(page.locator(".request-alert")).to_contain_text("the pane is gone")
    agent.go_on()
    expect(page.locator(".request")).to_have_count(0)
    button(page.locator(".request-alert"), "Dismiss").click()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()

    session = server.wait_for(id=agent.id, state="working")
    session["steering"] |= {"alert": "the key approved another call", "alerted": 1.5}
    page.route("**/api/sessions?*", lambda route: route.fulfill(json={"sessions": [session], "total": 1}))
    page.route(re.compile(r"/api/sessions/[^/]+$"), lambda route: route.fulfill(json=session))
    for path in ("wall", "inbox", f"sessions/{agent.id}"):
        expect(visit(page, server, path).locator(".request-alert")).to_contain_text("the key approved another call")
    button(page.locator(".request-alert"), "Dismiss").click()
    expect(page.locator(".request-alert")).to_have_count(0)
    expect(visit(page, server, "inbox").get_by_text("Nothing needs you")).to_be_visible()
    session["steering"]["alerted"] = 2.5
    page.reload()
    expect(page.locator(".request-alert")).to_have_count(1)


def test_cards_pass_axe_in_every_theme_and_fit_a_phone(desk, page):
    server, start = desk
    page.add_init_script(WITH_TEXT)
    start("Clean up").ask(command=SLY)
    start("Add a tax").ask("AskUserQuestion", questions=QUESTIONS)
    start("Plan it").ask("ExitPlanMode", plan="## Steps\n\n1. Add an index")
    (editor := start("Round up")).ask("Edit", file_path="/work/shop/cart.py", old_string="floor", new_string="ceil")
    for path, count, themes in (("inbox", 4, THEMES), ("wall", 4, ["paper"]), (f"sessions/{editor.id}", 1, ["red"])):
        page.set_viewport_size({"width": 1440, "height": 900})
        expect(visit(page, server, path).locator(".decide .no[aria-disabled=false]")).to_have_count(count)
        add_axe(page)
        for theme in themes:
            choose(page, "theme", theme)
            assert page.evaluate(VIOLATIONS) == [], (path, theme)
            ratio, html = page.evaluate(LEAST_CONTRAST)
            assert ratio >= 4.5, (path, theme, html)
        page.set_viewport_size({"width": 390, "height": 844})
        for language in ("zh", "en"):
            choose(page, "language", language)
            assert page.locator(".request").evaluate_all("(all) => all.every((e) => e.scrollWidth <= e.clientWidth)")
