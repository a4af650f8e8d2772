import re
import time

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tests.browser.test_looks import VIOLATIONS, add_axe, choose
from tests.support.server import wait_until

pytestmark = pytest.mark.browser

HOSTILE = "😀😀 <img src=x onerror=alert(1)> the walrus sleeps"


def hold_next(page, pattern):
    """Keeps one request from the server. Returns a function that waits for it."""
    routes = []

    def hold(route):
        routes.append(route)

    page.route(pattern, hold, times=1)
    # Playwright hears of requests only while it is being called.
    return lambda: wait_until(lambda: page.evaluate("true") and routes)[0]


def wait_until_indexed(server):
    wait_until(lambda: len(server.get("/api/search", q="walrus")["hits"]) == 2)


@pytest.fixture
def old(home):
    """A session whose second turn lies far behind its end, and a newer one of another agent."""
    log = ClaudeLog(home, "/work/shop", at=time.time() - 40 * 86400, seed=1)
    for turn in range(150):
        log.prompt(HOSTILE if turn == 30 else f"Step {turn}")
        log.result(log.run("make"), "a narwhal in the output" if turn == 60 else "fine")
        log.end(f"Done with {turn}")
    other = DshLog(home, "/work/api", at=time.time() - 7200, seed=2)
    other.prompt("订单导出太慢")
    other.result(other.run("grep walrus src"))
    other.end()
    return log


def test_typing_finds_filters_scans_and_opens_a_session_at_the_hit(old, server, page):
    wait_until_indexed(server)
    page.goto(f"{server.address}/search?q=walrus#token={server.token}")
    field, hits = page.get_by_role("searchbox"), page.locator(".hit")
    expect(hits.locator(".snippet")).to_have_text(["grep walrus src", HOSTILE])
    expect(hits.locator("mark")).to_have_text(["walrus", "walrus"])
    expect(field).to_be_focused()
    add_axe(page)
    assert page.evaluate(VIOLATIONS) == []

    for label, value, found in (
        ("Agent", "Claude Code", HOSTILE),
        ("Project", "api", "grep"),
        ("Kind", "Prompt", "😀"),
    ):
        page.get_by_role("combobox", name=label).select_option(label=value)
        expect(hits).to_have_count(1)
        expect(hits).to_contain_text(found)
        page.get_by_role("button", name="Clear the filters").click()
        expect(hits).to_have_count(2)
    day = time.strftime("%Y-%m-%d", time.localtime(old.at))
    page.get_by_label("To", exact=True).fill(day)
    expect(page).to_have_url(f"{server.address}/search?q=walrus&until={day}")
    expect(hits).to_have_count(1)

    field.press("ArrowDown")
    page.keyboard.press("Enter")
    marked = page.locator(".entry[aria-current]")
    expect(marked).to_contain_text(HOSTILE)
    expect(marked).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("Done with 29")).to_be_in_viewport()
    page.get_by_role("button", name="Load later events").click()
    expect(page.locator(".passage").get_by_text("Done with 50")).to_be_attached()
    page.get_by_role("button", name="Jump to latest").click()
    expect(page.get_by_text("Done with 149")).to_be_in_viewport()

    page.go_back()
    expect(field).to_have_value("walrus")
    field.fill("narwhal")
    expect(page.get_by_role("heading", name="Nothing matches “narwhal”")).to_be_visible()
    held = hold_next(page, "**/api/search/scan?*")
    field.press("Shift+Enter")
    expect(page.get_by_role("progressbar")).to_be_visible()
    held()
    with page.expect_event("requestfailed", lambda request: "/scan" in request.url):
        page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped after")).to_be_visible()
    page.get_by_role("combobox", name="Kind").select_option(label="Tool output")
    expect(page.get_by_text(re.compile("Scanned . log"))).to_be_visible()
    hits.click()
    expect(marked.get_by_text("a narwhal in the output")).to_be_in_viewport()


def test_the_jump_list_a_composition_a_late_answer_and_an_index_that_is_off(home, old, server, page):
    wait_until_indexed(server)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{server.address}/board#token={server.token}")
    page.get_by_role("button", name="Search or jump").click()
    expect(page.get_by_role("combobox")).to_be_focused()
    page.keyboard.type("sleeps")
    page.get_by_role("option", name="the walrus sleeps").click()
    expect(page.locator(".entry[aria-current]")).to_be_in_viewport(ratio=1)

    held, asked = hold_next(page, "**/api/search?q=walrus&limit=40"), []
    page.keyboard.press("Control+k")
    page.get_by_role("combobox").fill("walrus")
    page.keyboard.press("Shift+Enter")
    field = page.get_by_role("searchbox")
    expect(field).to_be_focused()
    late = held()

    page.on("request", lambda request: asked.append(request.url) if "/api/search" in request.url else None)
    field.select_text()
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "daochu", "selectionStart": 6, "selectionEnd": 6})
    expect(field).to_have_value("daochu")
    assert page.url.endswith("q=walrus")
    keyboard.send("Input.insertText", {"text": "导出"})
    expect(page.locator(".hit mark").first).to_have_text("导出")
    late.continue_()
    choose(page, "theme", "paper")
    add_axe(page)
    assert page.evaluate(VIOLATIONS) == []
    expect(page.locator(".hits")).not_to_contain_text("walrus")
    assert not any("daochu" in url for url in asked)

    config = home / ".config/tailtower/config.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("[search]\nindex = false\n")
    wait_until(lambda: not server.get("/api/info")["search_index"])
    page.reload()
    expect(page.get_by_text("The index is switched off")).to_be_visible()
    field.press("Enter")
    expect(page.locator(".hit mark").first).to_have_text("导出")


def test_a_page_that_polls_hides_its_hits_anew_when_the_rules_change(home, old, server, page):
    page.add_init_script("delete window.SharedWorker")
    page.route("**/api/stream*", lambda route: None)
    wait_until_indexed(server)
    page.goto(f"{server.address}/search?q=walrus#token={server.token}")
    expect(page.locator(".link")).to_have_text("Polling")
    expect(page.locator(".snippet").last).to_contain_text("walrus sleeps")
    config = home / ".config/tailtower/config.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("[privacy]\nliterals = ['sleeps']\n")
    expect(page.locator(".snippet").last).to_contain_text("walrus ▓▓▓▓▓▓")
