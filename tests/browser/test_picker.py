import time

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog

pytestmark = pytest.mark.browser

WIDEN = "Widen or narrow the session list"


def finished(home, prompt, hours_ago):
    log = ClaudeLog(home, "/work/archive", at=time.time() - hours_ago * 3600)
    log.prompt(prompt)
    log.end()
    return log


def test_with_no_sessions_it_says_where_it_looked_until_one_starts(home, server, page):
    page.goto(server.url)
    expect(page.get_by_text("tailtower demo")).to_be_visible()
    expect(page.locator(".places")).to_contain_text(".claude")
    expect(page.locator(".places")).to_contain_text(".dsh")
    ClaudeLog(home, "/work/shop").prompt("The first of all")
    expect(page.get_by_role("heading", name="The first of all")).to_be_visible()


def test_a_wait_comes_first_but_not_under_the_pointer(home, log, page, show):
    with ClaudeLog(home, "/work/api", mode="bypassPermissions").attach() as newer:
        newer.prompt("Upgrade everything")
        show(newer)
        rows = page.locator(".session-row")
        expect(rows).to_contain_text(["BYPASS", "Fix the checkout total"])
        rows.first.hover()
        log.ask_permission(log.run("make"))
        expect(rows).to_contain_text(["Upgrade everything", "Needs permission"])
        page.locator("h1").hover()
        expect(rows).to_contain_text(["Needs permission", "Upgrade everything"])


def test_every_session_can_be_reached_by_scrolling_and_by_the_filter(home, request, page):
    logs = [finished(home, f"Task {number:03}", number + 1) for number in range(260)]
    request.getfixturevalue("show")(logs[0])
    expect(page.locator(".picker footer")).to_contain_text("260 sessions")
    titles = page.locator(".session-row .title")
    page.get_by_role("button", name=WIDEN).click()

    page.get_by_label("Filter sessions").fill("ARCHIVE task 259")
    expect(titles).to_contain_text(["Task 259"])
    page.get_by_label("Filter sessions").fill("")
    for shown in (50, 100, 200):
        expect(titles).to_have_count(shown)
        page.locator(".picker-list").evaluate("(list) => { list.scrollTop = list.scrollHeight }")
    expect(titles).to_have_text([f"Task {number:03}" for number in range(260)])


def test_empty_sessions_are_behind_a_switch(home, log, page, show):
    ClaudeLog(home, "/work/shop", at=time.time() - 3600).set_mode("default")
    show(log)
    expect(page.locator(".session-row")).to_have_count(1)
    page.get_by_role("button", name=WIDEN).click()
    page.get_by_role("switch", name="Show empty").click()
    expect(page.locator(".session-row")).to_contain_text(["Fix the checkout total", "Untitled session"])


def test_a_subagent_is_under_its_parent_and_one_click_away(log, page, show):
    _, child = log.delegate("Find the callers", "Look for total()")
    child.run("grep -r total")
    show(log)
    expect(page.locator(".session-row + .subagent-row")).to_contain_text("Find the callers")
    page.get_by_role("link", name="Open subagent").click()
    expect(page.locator(".prompt")).to_contain_text("Parent agent")
    page.get_by_role("link", name="Parent session").click()
    expect(page.get_by_role("heading", name="Fix the checkout total")).to_be_visible()


def test_the_keyboard_reaches_a_session(home, log, page, show):
    finished(home, "An older task", 2)
    show(log)
    expect(page.locator(".session-row")).to_have_count(2)
    page.get_by_role("button", name=WIDEN).press("Enter")
    page.get_by_label("Filter sessions").click()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="An older task")).to_be_visible()


def test_a_deleted_session_says_so(log, page, show):
    show(log)
    log.path.unlink()
    expect(page.get_by_text("This session cannot be shown")).to_be_visible()
    expect(page.locator(".session-row")).to_have_count(0)
