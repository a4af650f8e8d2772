import os
import re

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tailtower.model.files import LARGEST_SHOWN_FILE
from tests.browser.workspace import Agent, item, watch
from tests.support.server import Served, run

pytestmark = pytest.mark.browser

FILES = {"src/hot.py": "n = 0\n", "src/cool.py": "n = 0\n", "old.py": "", ".env.example": "", "dist/app.js": ""}


def heat(row):
    return float(row.evaluate("(row) => row.style.getPropertyValue('--heat')"))


def test_marks_hidden_files_and_notices(home, page, server):
    agent = Agent(ClaudeLog(home, home / "shop"), FILES | {"huge.txt": "x" * (LARGEST_SHOWN_FILE + 1), "a.bin": "\0"})
    notices = {"huge.txt": "too large", "a.bin": "binary"}
    if hasattr(os, "mkfifo"):
        os.mkfifo(agent.folder / "pipe")
        (home / "private.txt").write_bytes(b"private")
        (agent.folder / "link").symlink_to(home / "private.txt")
        notices |= {"pipe": "not a regular file", "link": "outside what tailtower may read"}
    watch(page, server, agent.log.id)
    expect(item(page, "src")).to_have_attribute("aria-expanded", "false")

    for number in range(3):
        agent.edit("src/hot.py", f"n = {number}", f"n = {number + 1}")
    agent.edit("src/hot.py", "no such text", "")
    agent.remove("old.py")
    agent.edit("src/cool.py", "n = 0", "n = 1")
    hot, cool = item(page, "hot.py"), item(page, "cool.py")
    expect(cool).to_have_attribute("aria-selected", "true")
    expect(hot).to_have_attribute("title", re.compile(r"3 edits · last at \d\d:\d\d · 1 failure"))
    expect(hot.locator(".failures")).to_be_visible()
    expect(item(page, "old.py").locator(".name")).to_have_css("text-decoration-line", "line-through")
    assert heat(hot) > heat(cool) > heat(item(page, "a.bin")) == 0

    hidden = item(page, ".env.example").or_(item(page, "dist"))
    expect(hidden).to_have_count(0)
    page.get_by_role("switch", name="Hidden").click()
    expect(hidden).to_have_count(2)

    for name, notice in notices.items():
        item(page, name).click()
        expect(page.locator(".editor-notice")).to_contain_text(notice)


def test_a_large_folder_loads_when_opened_and_works_by_keyboard(home, page, server):
    agent = Agent(ClaudeLog(home, home / "shop"), {f"many/{number:04}.txt": f"n{number}" for number in range(5000)})
    listings = []
    page.on("request", lambda request: "/folder?" in request.url and listings.append(request.url))
    watch(page, server, agent.log.id)
    expect(item(page, "many")).to_be_visible()
    assert len(set(listings)) == 1

    tree = page.get_by_role("tree")
    tree.press("m")
    tree.press("ArrowRight")
    expect(item(page, "0000.txt")).to_have_attribute("aria-setsize", "5000")
    tree.press("End")
    expect(item(page, "4999.txt")).to_be_in_viewport()
    assert page.get_by_role("treeitem").count() < 100
    tree.press("ArrowUp")
    tree.press("Enter")
    expect(page.locator(".editor .cm-content")).to_have_text("n4998")
    tree.press("ArrowLeft")
    tree.press("ArrowLeft")
    expect(page.get_by_role("treeitem")).to_have_text(["shop", "many"])


def test_roots_and_ignored_names_come_from_config_and_masked_names_open(home, page):
    agent = Agent(ClaudeLog(home, home / "shop"), {"debug.log": "", "../library/ada@lovelace.dev": "opened"})
    run("config", "set", "files.ignore", '["*.log"]')
    run("config", "set", "files.roots.shared", home / "library")
    with Served() as server:
        watch(page, server, agent.log.id)
        expect(item(page, "shop")).to_contain_text("Nothing to show")
        item(page, "shared").click()
        masked = page.get_by_role("treeitem", level=2)
        masked.click()
        expect(page.locator(".editor .cm-content")).to_have_text("opened")
        expect(masked).not_to_contain_text("lovelace")
        page.get_by_role("switch", name="Hidden").click()
        expect(item(page, "debug.log")).to_be_visible()
