import re
import time

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tests.browser.crowd import COMMAND, crowd
from tests.browser.test_board import set_hidden
from tests.support.server import Served, wait_until

pytestmark = pytest.mark.browser

# Headless Chromium has no desktop to notify.
DESKTOP = """window.Notification = class {
  static permission = "granted";
  static requestPermission = async () => "granted";
  constructor(title, { body }) { notified(`${title} | ${body}`) }
}"""
ALWAYS_HIDDEN = "Object.defineProperty(document, 'hidden', { value: true })"


def test_it_shows_each_wait_once_with_exactly_what_is_asked(home, page):
    with crowd(home) as logs, Served("--no-stream-mode") as server:
        editor, planner = logs["Round the totals"], logs["Profile the search"]
        editor.prompt("Round them up")
        _, child = editor.delegate("Help", "Help out")
        editor.ask_permission(child.edit("total.py", "floor\n", "floor", "ceil"))
        time.sleep(0.005)  # So that the two waits have an order.
        planner.prompt("Plan it")
        planner.ask_permission(planner.call("ExitPlanMode", {"plan": "## Steps\n\n1. Add an index"}))
        page.goto(f"{server.address}/inbox#token={server.token}")
        waits = page.locator(".wait")
        kinds = ["Needs permission", "Has a question", "Out of credit", "Needs permission", "Needs plan approval"]
        expect(waits).to_contain_text(kinds)
        expect(page).to_have_title("(5) tailtower")
        expect(page.locator("link[rel=icon]")).to_have_attribute("href", re.compile("%3E5%3C"))
        expect(waits.first.locator(".exact")).to_have_text(COMMAND)
        expect(waits.first).to_contain_text(re.compile(r"\d:\d\d.*sure · seen in its status file", re.DOTALL))
        expect(waits.nth(1).locator("li")).to_have_text(["Standard · 20 percent", "Reduced · 5 percent"])
        expect(waits.nth(3).locator(".diff pre .added")).to_have_text("+ceil")
        expect(waits.nth(3)).to_contain_text("asked by a subagent")
        expect(waits.nth(4).get_by_role("listitem")).to_have_text("Add an index")
        expect(page.locator(".clash code")).to_have_text("cart.py")
        expect(page.locator(".clash .name")).to_have_text(["Drop the old carts", "Green suite"])

        logs["Drop the old carts"].set_status("busy")
        expect(waits).to_have_count(4)
        expect(page).to_have_title("(4) tailtower")


def test_one_notification_for_a_wait_from_the_background_and_never_again(home, log, server, start_again, context):
    notes = []
    context.expose_binding("notified", lambda _, note: notes.append(note))
    context.add_init_script(DESKTOP)
    tabs = first, second = context.new_page(), context.new_page()

    def expect_waits(count):
        for tab in tabs:
            expect(tab).to_have_title(f"({count}) tailtower" if count else "tailtower")

    def expect_notes(*titles):
        wait_until(lambda: first.title() and len(notes) >= len(titles))
        assert notes == [f"Needs permission: Bash | {title} · api · Claude Code" for title in titles]

    def waiting(title):
        other = ClaudeLog(home, "/work/api").attach()
        other.prompt(title)
        other.ask_permission(other.run("make"))
        return other

    for tab in tabs:
        tab.goto(f"{server.address}/inbox#token={server.token}")
        expect(tab.get_by_text("Nothing needs you")).to_be_visible()
    first.get_by_role("switch", name="Notifications").click()
    expect(second.get_by_role("switch")).to_be_checked()
    set_hidden(first, True)
    log.ask_permission(log.run("deploy --prod"))
    expect_waits(1)
    expect(second.locator(".wait .request")).to_contain_text("Bash")
    expect(second.locator(".wait")).to_contain_text("--no-stream-mode")
    expect(second.locator(".wait")).not_to_contain_text("deploy")

    set_hidden(second, True)
    with waiting("Unseen"):
        expect_waits(2)
        expect_notes("Unseen")
        server.stop()
        expect(first.locator(".link")).to_have_text("Offline")
        start_again()
        context.add_init_script(ALWAYS_HIDDEN)
        first.reload()
        for tab in tabs:
            expect(tab.locator(".link")).to_have_text("Live")
        with waiting("Later"):
            expect_waits(3)
            expect_notes("Unseen", "Later")


def test_an_unsure_wait_is_listed_but_not_announced(log, server, page):
    # This agent's waits are always sure, so the server's answer is a stand-in.
    log.ask_permission(log.run("make"))
    sure = server.wait_for(state="needs_you")
    sessions = [
        sure | {"id": f"claude:{how}", "title": how, "attention": sure["attention"] | {"certainty": how}}
        for how in ("unsure", "probable")
    ]
    notes = []
    page.route("**/api/sessions?*", lambda route: route.fulfill(json={"sessions": sessions, "total": 2}))
    page.expose_binding("notified", lambda _, note: notes.append(note))
    page.add_init_script(f"{DESKTOP}; localStorage['tailtower.notify'] = true; {ALWAYS_HIDDEN}")
    page.goto(f"{server.address}/inbox#token={server.token}")
    expect(page.locator(".wait .band")).to_contain_text(["unsure", "probable"])
    wait_until(lambda: page.title() and notes)
    assert notes == ["Needs permission: Bash | probable · shop · Claude Code"]
