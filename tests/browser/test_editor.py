import re
import shutil

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tests.browser.workspace import Agent, item, watch
from tests.needs import ROOT
from tests.support.server import Served

pytestmark = pytest.mark.browser

FILLER = "".join(f"const filler{number} = {number};\n" for number in range(200))
FILES = {
    "cart.ts": f'// (top\n{FILLER}export const total = sum([price("(")]);\n',
    "tax.py": "RATE = 1\n",
}
RECORDINGS = [
    "antigravity/cli-typed-results", "claude/basic-tools", "codex/basic", "dsh/plain", "gemini/basic",
    "opencode/basic", "qoder/cli-credits-only", "qwen/basic",
]  # fmt: skip
# Keeps each state of the code that the editor draws, since typing is over too soon to be polled.
RECORD = """(code) => {
  window.drawn = [];
  const note = () => drawn.push([code.querySelector(".line-fresh")?.textContent, !!code.querySelector(".typed")]);
  new MutationObserver(note).observe(code, { subtree: true, childList: true, characterData: true });
}"""
TOKEN_COLOUR = """(token) => {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(${token})`;
  return getComputedStyle(probe).color;
}"""


@pytest.mark.motion
def test_edits_are_followed_typed_and_coloured(home, page, server):
    agent = Agent(ClaudeLog(home, home / "shop"), FILES)
    watch(page, server, agent.log.id)
    editor = page.locator(".editor")
    fresh = editor.locator(".line-fresh")
    expect(editor).to_contain_text("No edits yet")

    agent.edit("cart.ts", "const total", "const sum2")
    expect(fresh).to_have_text('export const sum2 = sum([price("(")]);')
    expect(fresh).to_be_in_viewport()
    expect(editor.locator(".margin-fresh")).to_have_text("202 +")
    expect(editor.locator(".cm-content")).to_have_attribute("contenteditable", "false")
    expect(fresh.get_by_text("export")).to_have_css("color", page.evaluate(TOKEN_COLOUR, "--syntax-keyword"))
    for depth, brackets in enumerate(["()", "[]", "()"], 1):
        expect(fresh.locator(f".bracket-{depth}")).to_have_text(list(brackets))
    expect(fresh.locator(".bracket-2").first).to_have_css("color", page.evaluate(TOKEN_COLOUR, "--bracket-2"))

    editor.locator(".cm-content").evaluate(RECORD)
    name = "theSumOfAllThePricesInTheCart" * 3
    agent.edit("cart.ts", "sum2", name)
    whole = f'export const {name} = sum([price("(")]);'
    page.wait_for_function("() => drawn.some(([, glowing]) => glowing)")
    expect(editor.locator(".typed")).to_have_count(0)
    partial = {text for text, _ in page.evaluate("drawn") if text and text != whole}
    assert partial
    assert all(re.fullmatch(r"export const \w* = sum.*", text) for text in partial)

    for number in range(1, 150):
        agent.edit("tax.py", f"RATE = {number}\n", f"RATE = {number + 1}\n")
    # Typing them all, even at the fastest pace, would take longer than this may wait.
    expect(fresh).to_have_text("RATE = 150")
    expect(editor.locator(".file-path")).to_have_text("tax.py")


@pytest.mark.parametrize("writer", [ClaudeLog, DshLog])
def test_the_diffs_stand_in_for_a_file_that_cannot(writer, home, page, server):
    agent = Agent(writer(home, home / "shop"), FILES)
    agent.edit("tax.py", "RATE = 1", "RATE = '<b>2</b>'")
    (agent.folder / "tax.py").write_bytes(b"REWRITTEN = True\n")
    watch(page, server, agent.log.id)
    notice, code = page.locator(".editor-notice"), page.locator(".editor .cm-content")
    expect(notice).to_contain_text("no longer matches this edit. Showing what the session's diffs give.")
    expect(code).to_have_text("RATE = '<b>2</b>'")
    page.get_by_role("button", name="Show the file on disk").click()
    expect(code).to_have_text("REWRITTEN = True")
    page.locator(".follow-badge").click()

    agent.log.result(agent.log.create("never-written.py", "ghost = 1\n"))
    expect(code).to_have_text("ghost = 1")
    expect(notice).to_contain_text("not on disk")

    agent.create("../outside.py", "logged = 1\n")
    expect(code).to_have_text("logged = 1")
    expect(notice).to_contain_text("outside what tailtower may read")

    agent.remove("cart.ts")
    expect(item(page, "cart.ts")).to_have_attribute("title", re.compile("deleted"))
    expect(code).to_have_text("logged = 1")

    agent.create("brief.py", "brief = 1\n")
    agent.remove("brief.py")
    expect(notice).to_contain_text("The agent deleted this file.")
    expect(code).to_have_text("brief = 1")


def test_one_edit_one_turn_and_the_whole_session(home, page, server):
    agent = Agent(ClaudeLog(home, home / "shop"), FILES)
    agent.edit("tax.py", "RATE = 1", "RATE = 2")
    agent.edit("tax.py", "no such text", "FAILED")
    agent.log.end()
    agent.log.prompt("Go on")
    agent.create("long.txt", "x" * 7000 + "the end\n")
    agent.edit("tax.py", "RATE = 2", "RATE = 3")
    agent.log.end()
    watch(page, server, agent.log.id)
    views, editor = page.locator(".editor-views"), page.locator(".editor")
    head, lines = editor.locator(".file-head"), editor.locator(".line-removed, .line-added")

    views.get_by_role("button", name="Diff").click()
    expect(head).to_contain_text("One edit")
    expect(lines).to_have_text(["RATE = 2", "RATE = 3"])
    expect(editor.locator(".margin-removed, .margin-added")).to_have_text(["−", "1 +"])

    views.get_by_role("button", name="Changes").click()
    expect(head).to_contain_text("2 files · 3 edits+3 −2")
    expect(lines).to_have_text(["RATE = 1", "RATE = 2", "RATE = 2", "RATE = 3", re.compile("the end$")])
    editor.get_by_role("button", name="tax.py").click()
    expect(lines).to_have_count(1)
    editor.get_by_role("button", name="Open file").first.click()
    expect(editor.locator(".cm-content")).to_have_text("RATE = 3")

    page.get_by_role("button", name="Log", exact=True).click()
    page.locator(".turn-card").first.get_by_role("button").first.click()
    expect(head).to_contain_text("One turn")
    expect(lines).to_have_text(["RATE = 1", "RATE = 2"])


def test_a_new_privacy_rule_reaches_all_that_is_open(home, page, server):
    names = ("falcon", "heron", "osprey", "plover")
    agent = Agent(ClaudeLog(home, home / "shop"), {"falcon.py": "", "tax.py": ""})
    agent.create("heron.py", f"BIRDS = {names}\n")
    agent.log.end("The plover is in.")
    config = home / ".config/tailtower/config.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    watch(page, server, agent.log.id)
    main, code = page.get_by_role("main"), page.locator(".editor .cm-content")

    def mask_up_to(name):
        expect(code).to_contain_text(name)
        config.write_text(f"[privacy]\npatterns = {list(names[: names.index(name) + 1])}\n")
        expect(code).not_to_contain_text(name)
        expect(main).not_to_contain_text(name)

    expect(item(page, "falcon.py")).to_be_visible()
    mask_up_to("falcon")
    page.get_by_role("button", name="Log", exact=True).click()
    expect(page.locator(".turn-card")).to_contain_text("heron.py")
    mask_up_to("heron")
    page.locator(".editor-views").get_by_role("button", name="Changes").click()
    expect(page.locator(".changed-file")).to_be_visible()
    mask_up_to("osprey")
    page.get_by_role("button", name="Replay", exact=True).click()
    page.locator(".replay-bar").get_by_role("slider").press("End")
    expect(main).to_contain_text("The plover is in.")
    mask_up_to("plover")
    expect(page.locator(".replay-bar")).to_be_visible()


def test_a_click_pauses_following_for_thirty_seconds(home, page, server):
    agent = Agent(ClaudeLog(home, home / "shop").attach(), FILES)
    agent.edit("tax.py", "RATE = 1", "RATE = 2")
    page.clock.install()
    watch(page, server, agent.log.id)
    badge, path = page.locator(".follow-badge"), page.locator(".editor .file-path")
    expect(badge).to_have_text("Following")
    expect(path).to_have_text("tax.py")

    page.locator(".editor .cm-content").click()
    expect(badge).to_contain_text("Follow paused")
    agent.create("new.py", "new = 1\n")
    expect(item(page, "new.py")).to_be_visible()
    page.locator(".editor .cm-content").click()
    page.clock.fast_forward(20_000)
    expect(badge).to_contain_text("Follow paused")
    expect(path).to_have_text("tax.py")
    page.clock.fast_forward(10_000)
    expect(badge).to_have_text("Following", timeout=3000)  # The clock runs on, so a long wait would prove nothing.
    expect(path).to_have_text("new.py")

    badge.click()
    expect(badge).to_have_text("Follow off")
    agent.create("later.py", "later = 1\n")
    expect(item(page, "later.py")).to_be_visible()
    expect(path).to_have_text("new.py")
    badge.click()
    expect(path).to_have_text("later.py")


def test_every_source_fills_the_editor_from_its_log_alone(home, page):
    for recording in RECORDINGS:
        shutil.copytree(ROOT / "tests/recordings" / recording / "home", home, dirs_exist_ok=True)
    with Served() as server:
        editors = {session["source"]: session["id"] for session in server.sessions() if session["files_edited"]}
        assert len(editors) == len(RECORDINGS)
        for session_id in editors.values():
            watch(page, server, session_id)
            newest = server.get(f"/api/sessions/{session_id}/edits")["edits"][-1]["change"]["diff"]
            added = next(line[1:] for line in newest.split("\n") if line.startswith("+"))
            expect(page.locator(".editor .line-fresh").first).to_have_text(added)
            expect(page.locator(".editor-notice")).to_contain_text("not on disk")
