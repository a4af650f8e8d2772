"""Which tab may steer, and what the others see."""

import pytest
from playwright.sync_api import expect

from tailtower.config.folders import read_token_path
from tests.browser.test_looks import VIOLATIONS, add_axe
from tests.support.server import Served

pytestmark = pytest.mark.browser

CONTROL = ("--allow-control", "--no-stream-mode")
UNLOCK = "tailtower --allow-control --no-stream-mode --replace --port {}"


@pytest.mark.parametrize(("flags", "why"), [((), "only watching"), (("--allow-control",), "stream-safe")])
def test_a_watcher_sees_one_padlock_and_it_names_the_command(flags, why, log, context, page):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    with Served(*flags) as server:
        page.goto(server.url)
        padlock = page.get_by_role("button", name="(locked)")
        expect(padlock).to_have_attribute("title", f"Locked. To unlock: {UNLOCK.format(server.port)}")
        expect(page.locator("textarea, .to-new")).to_have_count(0)
        padlock.click()
        expect(page.get_by_role("dialog")).to_contain_text(why)
        page.get_by_role("button", name="Copy the command").click()
        expect(page.get_by_role("button", name="Copied")).to_be_visible()
        assert page.evaluate("navigator.clipboard.readText()") == UNLOCK.format(server.port)
        add_axe(page)
        assert page.evaluate(VIOLATIONS) == []


def test_control_stays_with_its_tab_and_a_restart_leaves_it_watching(home, log, context, page):
    box, other = page.get_by_role("textbox", name="Message"), context.new_page()
    with Served(*CONTROL) as server:
        page.goto(server.url)
        box.fill("Half a thought")
        page.reload()
        expect(box).to_have_value("Half a thought")
        assert page.evaluate("localStorage['tailtower.token']") == read_token_path().read_text().strip()
        assert server.token not in page.evaluate("JSON.stringify(localStorage)")

        other.goto(server.address)
        other.get_by_role("button", name="Actions (locked)").click()
        expect(other.get_by_role("dialog")).to_contain_text("This tab can only watch")
        other.close()

    with Served(*CONTROL, port=server.port) as again:
        page.get_by_role("button", name="Send (locked)").click()
        expect(box).to_have_value("Half a thought")
        expect(page.locator(".link")).to_have_text("Live")
        assert server.token not in page.evaluate("JSON.stringify(sessionStorage)")
        paste = page.get_by_label("Or paste the address")
        for pasted, answer in ((server.url, "not accepted"), (read_token_path().read_text(), "can only watch")):
            paste.fill(pasted.strip())
            paste.press("Enter")
            expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text(answer)
        paste.fill(again.url)
        paste.press("Enter")
        expect(page.get_by_role("button", name="Send", exact=True)).to_be_visible()
        assert again.token not in page.evaluate("JSON.stringify(localStorage)")

    with Served(port=server.port):
        expect(page.locator(".privacy")).to_contain_text("Stream")
        expect(box).to_have_count(0)


def test_the_empty_page_leads_to_what_a_first_session_needs(home, page):
    with Served(*CONTROL, env={"PATH": str(home)}) as server:
        page.goto(server.url)
        page.get_by_role("main").get_by_role("button", name="New session").click()
        dialog = page.get_by_role("dialog", name="New session")
        dialog.locator("[type=file]").dispatch_event("cancel")  # Bubbles, as from a chooser that is closed.
        dialog.get_by_role("radio", name="Codex missing").check()
        install = next(one["install"] for one in server.get("/api/agents")["agents"] if one["name"] == "codex")
        allow = """tailtower config set control.workspaces '["~/work"]'"""
        expect(dialog.locator(".to-type")).to_have_text([install, allow, UNLOCK.format(server.port)])
        expect(dialog.get_by_role("radio", name="tmux session")).to_have_count(0)
        expect(dialog.get_by_role("button", name="Start")).to_be_disabled()
        add_axe(page)
        assert page.evaluate(VIOLATIONS) == []
