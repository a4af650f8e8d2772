import time

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog

pytestmark = pytest.mark.browser


def test_each_shortcut_has_a_button_that_does_the_same(log, page, show):
    log.result(log.run("make"))
    show(log)
    effects = {
        "Ctrl+B": ".pane-tree > .strip",
        "Ctrl+J": ".pane-console > .strip",
        "Ctrl+.": ".pane-chat > .strip",
        "Ctrl+Shift+.": "[data-dock=below]",
        "Ctrl+K": "dialog.jump",
        "Alt+A": ".board",
        "Alt+W": "main.wall",
        "Alt+I": "main.inbox",
        "Alt+M": ".messenger",
        "Alt+U": "main.usage",
        "?": "dialog.keys",
    }
    for keys, effect in effects.items():
        page.locator(f"[title$='({keys})']").click()
        expect(page.locator(effect)).to_be_visible()
        if keys.startswith("Alt"):
            page.go_back()
            expect(page.locator(effect)).to_have_count(0)
            page.keyboard.press(keys)
            expect(page.locator(effect)).to_be_visible()
        page.keyboard.press(keys.replace("Ctrl", "Control").replace(".", "Period"))
        expect(page.locator(effect)).to_have_count(0)
    page.keyboard.press("?")
    expect(page.locator("dialog button kbd")).to_have_count(len([*effects, "Alt+N", "Alt+S"]))
    page.get_by_role("button", name="Show or hide the files Ctrl+B").click()
    expect(page.locator(effects["Ctrl+B"])).to_be_visible()

    page.keyboard.press("Control+Shift+Period")
    expect(page.locator("[data-dock=below]")).to_be_visible()
    page.keyboard.press("Control+j")
    expect(page.locator(".strip")).to_contain_text(["Files", "Console", "Chat"])


def test_keys_match_by_code_and_command_counts_on_a_mac(log, page, show):
    page.add_init_script("Object.defineProperty(navigator, 'platform', { value: 'MacIntel' })")
    show(log)
    body = page.locator("body")
    body.dispatch_event("keydown", {"key": "и", "code": "KeyB", "metaKey": True})
    expect(page.locator(".pane-tree > .strip")).to_have_attribute("title", "Expand Files (⌘B)")
    body.dispatch_event("keydown", {"key": "å", "code": "KeyA", "altKey": True})
    expect(page.get_by_role("dialog", name="All agents")).to_be_visible()


def test_jump_reaches_sessions_files_commands_and_themes(home, log, page, show):
    log.result(log.edit("first.py", "a\n", "a", "b"))
    log.result(log.edit("second.py", "a\n", "a", "b"))
    other = ClaudeLog(home, "/work/api", at=time.time() - 7200)
    other.prompt("Why so slow?")
    other.end()
    show(log)

    def jump(text, *keys):
        page.keyboard.press("Control+k")
        expect(page.get_by_role("combobox")).to_be_focused()
        page.keyboard.type(text)
        expect(page.get_by_role("option").first).to_contain_text(text, ignore_case=True)
        for key in (*keys, "Enter"):
            page.keyboard.press(key)
        expect(page.get_by_role("dialog")).to_have_count(0)

    jump(".py", "ArrowDown")
    expect(page.locator(".pane-editor")).to_contain_text("first.py")
    page.keyboard.press("Control+k")
    page.get_by_role("combobox").fill("settings")
    page.keyboard.press("Enter")
    expect(page.get_by_role("switch", name="Tail, the mascot")).to_be_visible()
    page.keyboard.press("Escape")
    jump("dracula")
    expect(page.locator("html")).to_have_attribute("data-theme", "dracula")
    jump("zoom in")
    expect(page.locator("html")).to_have_css("font-size", "18.4px")
    jump("slow?")
    expect(page.get_by_role("heading", name="Why so slow?")).to_be_visible()

    opener = page.get_by_role("button", name="Jump to anything")
    opener.press("Enter")
    page.get_by_role("combobox").fill("no such thing")
    expect(page.get_by_text("Nothing matches.")).to_be_visible()
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()
