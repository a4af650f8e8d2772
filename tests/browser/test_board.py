import re

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tests.browser.crowd import card, crowd, finished
from tests.browser.test_looks import THEMES, VIOLATIONS, add_axe, choose
from tests.support.server import Served, run

pytestmark = pytest.mark.browser

BANDS = {
    "Drop the old carts": "Needs permission",
    "Add a tax": "Has a question",
    "Translate the docs": "Out of credit or quota",
    "Migrate the database": "Crashed",
    "Profile the search": "Failed",
    "Rewrite it in Rust": "Interrupted",
    "Green suite": "Working · Run",
    "Round the totals": "Finished, not yet seen",
}
TOO_WIDE = """() => [...document.querySelectorAll("main :is(.tile, button, select), .top-bar > *")]
  .filter((e) => e.checkVisibility() && e.getBoundingClientRect().right > innerWidth).map((e) => e.outerHTML)"""

CLICK_BOTH = "(buttons) => buttons.forEach((button) => button.click())"


@pytest.fixture
def logs(home, request, page):
    with crowd(home) as logs:
        page.goto(request.getfixturevalue("server").url)
        expect(page.locator(".card .band strong")).to_contain_text(list(BANDS.values()))
        yield logs


def set_hidden(page, hidden):
    """Headless tabs are always visible, so the browser's word for it is replaced."""
    page.evaluate(
        """(value) => {
          Object.defineProperty(document, "hidden", { value, configurable: true });
          document.dispatchEvent(new Event("visibilitychange"));
        }""",
        hidden,
    )


def test_each_way_of_standing_looks_different_and_the_filters_find_it(logs, page):
    titles = page.locator(".card h3")
    expect(titles).to_have_text([*BANDS, "Two days old"])
    expect(page.locator(".group h2")).to_have_text(["Needs you", "api", "shop", "archive"])
    counts = ["3 Needs you", "1 Crashed", "1 Failed", "1 Interrupted", "1 Working", "2 Not yet seen"]
    expect(page.locator(".state-counts button")).to_have_text(counts)
    shapes = {card(page, title).locator(".band .icon").get_attribute("class") for title in BANDS}
    assert len(shapes) == len(BANDS)
    live = ("Drop the old carts", "Add a tax", "Translate the docs", "Green suite", "Round the totals")
    assert len({card(page, title).locator(".own-colour").get_attribute("style") for title in live}) == len(live)
    busy = card(page, "Green suite")
    for fact in ("./soak --hours 2", "› Make the suite pass", "Claude Code · claude-opus", "main", "BYPASS", "$"):
        expect(busy).to_contain_text(fact)
    expect(busy.locator(".figures")).to_contain_text(re.compile(r"Context\d"))
    expect(busy).to_contain_text("cart.py also edited by “Drop the old carts”")
    expect(card(page, "Drop the old carts")).to_contain_text("cart.py also edited by “Green suite”")

    page.get_by_label("Filter the board").fill("SUITE pass")
    expect(titles).to_have_text(["Green suite"])
    page.get_by_role("button", name="Clear the filters").click()
    page.get_by_label("Project").select_option(label="api")
    expect(titles).to_have_count(3)
    page.get_by_label("Agent", exact=True).select_option("claude")
    expect(titles).to_have_count(2)
    page.get_by_role("button", name="1 Failed").click()
    expect(titles).to_have_text(["Profile the search"])
    page.get_by_role("button", name="Clear the filters").click()

    busy.hover()
    place = busy.bounding_box()
    logs["Make the suite pass"].set_status("waiting", "permission prompt")
    expect(busy).to_contain_text("Needs permission")
    assert busy.bounding_box() == place
    page.locator(".brand").hover()
    expect(page.locator("[data-tier=waiting] .card")).to_have_count(4)
    logs["Make the suite pass"].set_status("busy")

    page.get_by_label("Hide finished sessions").select_option("never")
    expect(titles).to_have_text([*BANDS, "Two days old", "Ten days old"])
    page.get_by_label("Hide finished sessions").select_option("1d")
    expect(titles).to_have_text(list(BANDS))
    assert "1d" in run("config", "get", "board.hide_after").stdout


def test_a_cleared_filter_stays_cleared_when_another_is_chosen_in_the_same_frame(logs, page):
    page.get_by_label("Filter the board").fill("profile")
    expect(page.locator(".card")).to_have_count(1)
    buttons = [page.get_by_role("button", name=name).element_handle() for name in ("Clear the filters", "0 Needs you")]
    page.evaluate(CLICK_BOTH, buttons)
    expect(page.locator(".card")).to_have_count(3)


def test_the_digest_tells_what_is_new_until_it_is_seen(logs, server, page):
    entry = page.locator(".digest-entry", has=page.get_by_role("link", name="Green suite"))
    for fact in (
        "Working",
        "cart.py",
        "+2 −1",
        "pytest -q",
        "exit 1",
        "1 failed call",
        "$",
        "BYPASS",
        "One test fails",
    ):
        expect(entry).to_contain_text(fact)
    expect(entry).to_contain_text("also edited by")

    done, again = logs["Round the totals"], card(page, "Round the totals")
    again.click()
    server.wait_for(id=done.id, unseen=False)
    page.keyboard.press("Alt+a")
    expect(page.locator("dialog").locator(again).locator(".band")).to_contain_text("Ready")
    expect(entry).to_be_visible()
    expect(page.locator(".digest")).not_to_contain_text("Round the totals")
    page.get_by_role("radio", name="1h").check()
    expect(page.locator(".digest")).to_contain_text("Totals are rounded.")
    page.keyboard.press("Escape")

    set_hidden(page, True)
    done.prompt("Round the totals again")
    done.end("Rounded again.")
    expect(page.get_by_text("Rounded again.").first).to_be_visible()
    server.wait_for(id=done.id, unseen=True)
    set_hidden(page, False)
    server.wait_for(id=done.id, unseen=False)

    page.get_by_role("link", name="Board").click()
    page.get_by_role("button", name="Mark all as seen").click()
    expect(card(page, "Two days old")).to_have_attribute("data-standing", "finished")
    assert [one["title"] for one in server.sessions() if one["unseen"]] == ["Ten days old"]


def test_board_digest_and_inbox_pass_axe_and_fit_a_phone(logs, page):
    add_axe(page)
    expect(page.locator(".digest-entry").first).to_be_visible()
    for theme in THEMES:
        choose(page, "theme", theme)
        assert page.evaluate(VIOLATIONS) == [], theme
    page.set_viewport_size({"width": 390, "height": 844})
    expect(card(page, "Add a tax")).to_be_in_viewport(ratio=0.99)
    page.get_by_role("button", name="Options").click()
    assert page.evaluate(TOO_WIDE) == []
    choose(page, "language", "zh")
    page.get_by_role("radio", name="离开期间").check()
    expect(page.locator(".digest-entry").first).to_be_visible()
    assert page.evaluate(TOO_WIDE) == []
    page.keyboard.press("Alt+i")
    expect(page.locator(".wait")).to_have_count(3)
    assert page.evaluate(TOO_WIDE) == []
    assert page.evaluate(VIOLATIONS) == []


def test_one_active_agent_opens_at_once_and_a_long_history_is_all_on_the_board(home, log, request, page):
    for number in range(300):
        finished(home, f"Task {number:03}", 1 + number / 10)
    server = request.getfixturevalue("server")
    server.sessions()
    page.goto(server.url)
    expect(page.locator("main.session h1")).to_have_text("Fix the checkout total")
    page.keyboard.press("Alt+a")
    expect(page.get_by_role("button", name="300 Not yet seen")).to_be_visible()
    expect(page.locator(".card")).to_have_count(48)
    page.get_by_role("button", name="Mark all as seen").click()
    expect(page.get_by_role("button", name="300 Finished")).to_be_visible()
    page.get_by_label("Filter the board").fill("task 299 archive")
    expect(card(page, "Task 299")).to_be_visible()
    page.keyboard.press("ArrowDown")
    expect(page.locator(".card a").first).to_be_focused()
    card(page, "Task 299").get_by_role("link").focus()
    page.keyboard.press("Enter")
    expect(page.locator("main.session h1")).to_have_text("Task 299")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_reboot_is_not_shown_as_a_crash(log, server, page):
    # No test can restart the machine, so the server's answer is a stand-in.
    server.wait_for(id=log.id)
    listing = server.get("/api/sessions")
    listing["sessions"][0] |= {"state": "crashed", "reason": "rebooted"}
    page.route("**/api/sessions?*", lambda route: route.fulfill(json=listing))
    page.goto(server.url)
    expect(page.locator("[data-tier=past] .card[data-tone=plain]")).to_contain_text("Cut off by a reboot")
    expect(page.locator(".state-counts")).not_to_contain_text("Crashed")


def test_the_landing_waits_for_the_whole_list(home, log, server, page):
    held = []

    def hold(route):
        held.append(route)

    page.route("**/api/sessions?*", hold)
    page.goto(server.url)
    expect(page.locator(".link")).to_contain_text("Live")
    log.ask_permission(log.run("make"))
    expect(page).to_have_title(re.compile(r"^\(1\)"))
    with ClaudeLog(home, "/work/api").attach() as second:
        second.prompt("Profile the search")
        server.wait_for(id=second.id)
        held.pop().continue_()
        expect(page.locator(".card")).to_have_count(2)


def test_a_short_scan_reaches_an_open_board(home, log, page):
    for number in range(30):
        finished(home / "elsewhere", f"Task {number}", 1)
    with Served(env={"TAILTOWER_WATCH_NOTIFICATIONS": "false"}) as server:
        server.sessions()
        page.goto(f"{server.address}/board#token={server.token}")
        expect(page.locator(".card")).to_have_count(1)
        next((home / "elsewhere/.claude/projects").iterdir()).rename(home / ".claude/projects/-work-archive")
        expect(page.get_by_role("button", name="30 Not yet seen")).to_be_visible()


@pytest.mark.parametrize("block", ["| a | b |\n|---|---|\n" + "| 1 | 2 |\n" * 12, "```\n" + "code\n" * 12 + "```"])
def test_the_digest_cuts_any_reply_after_three_lines(log, server, page, block):
    log.end(f"Results:\n\n{block}")
    page.goto(f"{server.address}/board#token={server.token}")
    excerpt = page.locator("blockquote.excerpt")
    expect(excerpt).to_contain_text("Results:")
    assert excerpt.evaluate("e => e.clientHeight / parseFloat(getComputedStyle(e).lineHeight)") < 4


def test_a_new_privacy_rule_reaches_cards_that_are_held_under_the_pointer(home, log, server, page):
    page.goto(f"{server.address}/board#token={server.token}")
    heading = page.locator(".group h2")
    expect(heading).to_have_text("shop")
    config = home / ".config/tailtower/config.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    heading.hover()
    config.write_text("[privacy]\npatterns = ['shop', 'checkout']\n")
    expect(page.locator(".card h3")).not_to_contain_text("checkout")
    assert "shop" not in heading.text_content()
