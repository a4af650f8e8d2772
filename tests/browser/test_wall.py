import re
import time

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tests.browser.test_looks import LEAST_CONTRAST, THEMES, VIOLATIONS, WITH_TEXT, add_axe, choose
from tests.browser.workspace import Agent, item

pytestmark = pytest.mark.browser

FILES = {"src/cart.py": "total = 0\n", "src/tax.py": "rate = 0\n", ".git/HEAD": "ref: refs/heads/main\n"}
SPILLS = """() => [...document.querySelectorAll(".wall-bar, .agent-head, .agent-foot, .scoreboard, .agent-strip")]
  .filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.className)"""


@pytest.fixture
def hire(home):
    """Starts a live agent, whose last line is `ago` seconds old."""
    logs = []

    def hire(title, folder="shop", files=None, ago=None):
        logs.append(ClaudeLog(home, home / folder, at=ago and time.time() - ago).attach())
        agent = Agent(logs[-1], files)
        agent.log.title(title)
        return agent

    yield hire
    for log in logs:
        log.close()


def open_wall(page, server):
    page.goto(f"{server.address}/inbox#token={server.token}")
    expect(page.locator(".link")).to_contain_text("Live")
    page.keyboard.press("Alt+w")
    expect(page).to_have_url(f"{server.address}/wall")


def place(page, title):
    return page.get_by_role("article", name=title)


def test_a_pane_follows_its_agent_until_pinned_in_each_layout(page, server, hire):
    open_wall(page, server)
    expect(page.get_by_role("heading", name="No agent is active")).to_be_visible()
    agent = hire("Cart", files=FILES)
    log, pane = agent.log, place(page, "Cart")
    code, console, chat = (pane.locator(part) for part in (".cm-content", ".staged-console", ".staged-chat"))
    expect(chat).to_contain_text("Fix the checkout total")

    log.think("Rounding, <b>surely</b>.")
    agent.edit("src/cart.py", "0", "1")
    expect(code).to_have_text("total = 1")
    expect(code).to_be_visible()
    expect(pane.locator(".caption")).to_have_text("ThinkingRounding, <b>surely</b>.")
    log.say("Now the tests.")
    call = log.run("make test")
    expect(console).to_contain_text("make test")
    expect(code).to_be_hidden()
    expect(pane.locator(".caption")).to_have_text("Now the tests.")
    log.result(call, "1 broken", exit_code=1)
    log.result(log.run("make lint"))
    expect(pane.locator(".scoreboard li")).to_have_text(
        ["edits 1", "commands 2", "failures 1", "streak 1", re.compile(r"tok/s \S+")]
    )
    expect(pane.locator(".agent-context")).to_contain_text(re.compile(r"\d%"))
    expect(pane.locator(".tier")).to_have_text("Asks")
    expect(code).to_be_visible()

    pane.get_by_role("button", name="Chat").press("Enter")
    log.run("make slow")
    expect(chat).to_contain_text("make slow")
    expect(console).to_have_count(0)
    pane.get_by_role("button", name="Auto").click()
    expect(console).to_contain_text("make slow")

    page.get_by_role("radio", name="SPLIT").click()
    expect(code).to_be_visible()
    assert pane.locator(".file-head").bounding_box()["y"] < console.bounding_box()["y"]
    page.get_by_role("radio", name="Side").click()
    expect(pane.locator(".staged-side")).to_contain_text("Now the tests.")
    expect(console).not_to_contain_text("Now the tests.")
    page.get_by_role("radio", name="Console").click()
    expect(console).to_contain_text("Now the tests.")
    expect(pane.locator(".caption, .staged-side")).to_have_count(0)


def test_silence_rest_and_need_look_different_in_every_theme(page, server, hire):
    hire("Slow", ago=10)
    hire("Stuck", ago=320)
    hire("Building", ago=320).log.run("make world")
    resting = hire("Resting", files=FILES, ago=120)
    resting.edit("src/cart.py", "0", "1")
    resting.log.end()
    asking = hire("Asking", ago=900)
    asking.edit("src/cart.py", "1", "2")
    asking.log.ask_permission(asking.log.run("make deploy"))
    page.add_init_script(WITH_TEXT)
    open_wall(page, server)

    expect(place(page, "Slow").locator(".doing")).to_have_text(re.compile(r"waiting on the model\d:\d\d"))
    expect(place(page, "Stuck").locator(".doing")).to_have_text(re.compile(r"stalled\?[56]:\d\d"))
    expect(place(page, "Building").locator(".doing")).to_have_text(re.compile(r"Run: make world[56]:\d\d"))
    expect(page.locator(".agent-strip h2")).to_have_text(["Resting"])
    expect(page.locator(".wanted .agent-head h2")).to_have_text(["Asking"])
    expect(place(page, "Asking")).to_have_css("border-left-color", "rgb(255, 164, 28)")
    expect(place(page, "Asking").locator(".needs-tag")).to_have_text("Needs you")
    page.get_by_role("button", name="1 needs you").click()
    expect(place(page, "Asking")).to_be_focused()
    expect(page.locator(".team-file")).to_contain_text("Collision")

    add_axe(page)
    for theme in THEMES:
        choose(page, "theme", theme)
        ratio, html = page.evaluate(LEAST_CONTRAST)
        assert ratio >= 4.5, (theme, html)
    assert page.evaluate(VIOLATIONS) == []
    page.set_viewport_size({"width": 390, "height": 844})
    for language in ("zh", "en"):
        choose(page, "language", language)
        assert page.evaluate(SPILLS) == [], language

    place(page, "Resting").get_by_role("button", name="Open its pane").press("Enter")
    expect(place(page, "Resting").locator(".cm-content")).to_be_in_viewport()
    place(page, "Resting").get_by_role("button", name="Auto").click()
    expect(page.locator(".agent-strip")).to_have_count(1)
    resting.log.at = None
    resting.log.prompt("One more thing")
    expect(page.locator(".agent-strip")).to_have_count(0)


def test_the_team_tree_the_timeline_and_the_session_page_know_the_others(page, server, hire):
    cart, tax, other = hire("Cart", files=FILES), hire("Tax"), hire("Blog", "blog", FILES)
    cart.edit("src/cart.py", "0", "1")
    tax.edit("src/tax.py", "0", "1")
    other.edit("src/cart.py", "0", "1")
    open_wall(page, server)
    tree = page.get_by_role("region", name="Team files")
    expect(tree.locator("summary strong")).to_have_text(["blog", "shop"])
    shop = tree.locator("details").last
    shared = shop.locator(".team-file", has_text="cart.py")
    expect(shop.locator(".name")).to_have_text(["cart.py", "tax.py"])
    expect(page.get_by_text("Collision")).to_have_count(0)

    tax.edit("src/cart.py", "1", "2")
    tax.edit("src/tax.py", "1", "2")
    tax.log.result(tax.log.run("make"), exit_code=1)
    expect(tree.locator("[data-collides] .name")).to_have_text(["cart.py"])
    expect(shared.locator(".edits")).to_have_text("2")
    expect(page.locator("article:has(.collides)")).to_have_count(2)
    expect(shared.get_by_role("button", name=re.compile(r"Cart \(has it open\)"))).to_be_visible()
    shared.get_by_role("button", name=re.compile(r"Tax$")).click()
    expect(place(page, "Tax").locator(".cm-content")).to_have_text("total = 2")
    expect(place(page, "Tax").locator(".cm-content")).to_be_visible()
    expect(shared.locator(".agent-number:not(.hollow)")).to_have_count(2)

    expect(page.locator(".lane")).to_have_count(3)
    expect(page.locator(".lane", has_text="Tax").get_by_role("img")).to_have_accessible_name(
        re.compile("edit 3, failure 1")
    )
    other.log.run("make serve")
    lane = page.locator(".lane", has_text="Blog").get_by_role("img", name="command 1")
    place(page, "Blog").get_by_role("button", name="Chat").click()
    page.wait_for_timeout(1500)
    lane.click(position={"x": lane.bounding_box()["width"] - 1, "y": 8})
    expect(place(page, "Blog").get_by_role("button", name="Console")).to_have_attribute("aria-pressed", "true")

    place(page, "Cart").get_by_role("link", name="Cart").click()
    expect(page.locator(".neighbours a")).to_have_text(["ATax"])
    expect(page.locator(".neighbours .chip")).to_have_text("Collision: src/cart.py")
    expect(item(page, "tax.py")).to_have_accessible_description(re.compile("edited by Tax$"))
    expect(item(page, "tax.py").locator(".agent-number")).to_have_text("A")
    expect(item(page, "cart.py")).to_have_accessible_description(re.compile("edited by Tax · Collision"))
    add_axe(page)
    assert page.evaluate(VIOLATIONS) == []


def test_an_edit_scrolls_its_own_editor_and_not_the_wall(page, server, hire):
    page.set_viewport_size({"width": 390, "height": 700})
    open_wall(page, server)
    long_file = "".join(f"value_{number} = 0\n" for number in range(300))
    for title in ("One", "Two", "Three", "Four"):
        last = hire(title, folder=title, files={"long.py": long_file})
        expect(place(page, title).locator(".staged-chat")).to_contain_text("Fix the checkout total")

    last.edit("long.py", "value_250 = 0", "value_250 = 1")
    edited = place(page, "Four").get_by_text("value_250 = 1")
    expect(edited).to_be_attached()
    assert page.locator(".wall-body").evaluate("wall => wall.scrollTop") == 0
    place(page, "Four").scroll_into_view_if_needed()
    expect(edited).to_be_in_viewport()
