import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tests.support.server import wait_until

pytestmark = pytest.mark.browser


def size(page, pane, extent="width"):
    return page.locator(f".pane-{pane}").bounding_box()[extent]


def becomes(page, pane, pixels, extent="width"):
    wait_until(lambda: abs(size(page, pane, extent) - pixels) < 3, describe=lambda: str(size(page, pane, extent)))


def strip(page, pane):
    return page.locator(f".pane-{pane} > .strip")


def drag(page, name, dx=0, dy=0):
    box = page.get_by_role("separator", name=f"Resize {name}").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + dx, y + dy, steps=2)
    page.mouse.up()


def test_splitters_move_by_pointer_and_keys_and_the_layout_is_remembered(log, page, show):
    log.result(log.run("make"))
    show(log)
    tree, chat, console = size(page, "tree"), size(page, "chat"), size(page, "console", "height")
    assert size(page, "editor") > 650
    drag(page, "Files", dx=80)
    drag(page, "Console", dy=-100)
    drag(page, "Chat", dx=300)
    becomes(page, "chat", 420)
    handle = page.get_by_role("separator", name="Resize Chat")
    handle.press("ArrowLeft")
    wider = 420 + page.locator(".layout").bounding_box()["width"] * 0.02
    becomes(page, "chat", wider)

    page.reload()
    becomes(page, "tree", tree + 80)
    becomes(page, "chat", wider)
    becomes(page, "console", console + 100, "height")
    handle.dblclick()
    becomes(page, "chat", chat)
    handle.dblclick()
    expect(strip(page, "chat")).to_be_visible()
    page.get_by_role("separator", name="Resize Files").press("Enter")
    expect(strip(page, "tree")).to_be_focused()
    page.reload()
    expect(page.locator(".strip")).to_have_text(["Files", "Chatthinking"])


def test_a_collapsed_pane_counts_what_it_holds_or_has_missed(log, page, show):
    log.result(log.run("make"))
    job, _ = log.start_job("make docs", "Build the docs")
    show(log)
    for name in ("Files", "Console", "Chat"):
        page.get_by_role("button", name=f"Collapse {name}").click()
    expect(page.locator(".strip")).to_have_count(3)
    log.result(log.edit("a.py", "a\n", "a", "b"))
    log.result(log.run("make test"), exit_code=1)
    log.end("It fails")
    for pane, badge in {"tree": "1 touched", "console": "1 failed", "chat": "1 new"}.items():
        expect(strip(page, pane).locator(".badge")).to_have_accessible_name(badge)
    log.finish_job(job, exit_code=2)
    log.end("So do the docs")
    expect(strip(page, "console").locator(".badge")).to_have_accessible_name("2 failed")
    strip(page, "chat").press("Enter")
    expect(page.get_by_role("button", name="Collapse Chat")).to_be_focused()
    page.keyboard.press("Enter")
    expect(strip(page, "chat")).to_have_text("Chat")


def test_the_console_is_a_strip_then_rises_for_a_command_and_steps_back_for_an_edit(log, page, show):
    show(log)
    layout, active = page.locator(".layout"), page.locator(".pane[data-active]")
    height = layout.bounding_box()["height"]
    expect(strip(page, "console")).to_contain_text("no commands")
    command = log.run("make")
    becomes(page, "console", height * 0.62, "height")
    expect(active).to_contain_class("pane-console")
    expect(active.locator(".active-tag")).to_have_text("active")
    log.result(command)
    edit = log.edit("a.py", "a\n", "a", "b")
    expect(active).to_contain_class("pane-editor")
    becomes(page, "console", height * 0.34, "height")
    log.result(edit)

    log.run("make again")
    expect(layout).to_have_attribute("data-console", "raised")
    page.locator(".pane-console").get_by_role("switch").click()
    expect(layout).to_have_attribute("data-console", "docked")
    expect(active).to_contain_class("pane-console")


@pytest.mark.motion
def test_the_console_covers_neither_the_edit_nor_what_a_person_asked_for(home, page, show):
    text = "".join(f"line {number}.\n" for number in range(60))
    (home / "shop").mkdir()
    (home / "shop/a.txt").write_text(text.replace("line 15.", "the change"))
    log = ClaudeLog(home, home / "shop")
    log.prompt("Change it")
    log.result(log.edit("a.txt", text, "line 15.", "the change"))
    show(log)
    layout, change = page.locator(".layout"), page.locator(".cm-line", has_text="the change")
    expect(change).to_be_in_viewport()
    command = log.run("make")
    becomes(page, "console", layout.bounding_box()["height"] * 0.62, "height")
    expect(change).to_be_in_viewport(ratio=0.9)
    page.locator(".pane-editor").get_by_role("button", name="Changes").click()
    expect(layout).to_have_attribute("data-console", "docked")
    log.result(command)
    log.run("make again")
    expect(page.locator(".pane-console")).to_contain_text("make again")
    expect(layout).to_have_attribute("data-console", "docked")


def test_defaults_follow_the_width_until_a_person_chooses(log, page, show):
    log.result(log.run("make"))
    show(log)
    root, layout = page.locator("html"), page.locator(".layout")
    defaults = [
        (2560, "20.8px", "right", 0, "picker"),
        (1920, "18.4px", "right", 0, "picker"),
        (1440, "16px", "right", 0, "picker rail"),
        (900, "16px", "below", 2, "picker rail"),
    ]
    for width, font, dock, strips, picker in defaults:
        page.set_viewport_size({"width": width, "height": 900})
        expect(root).to_have_css("font-size", font)
        expect(layout).to_have_attribute("data-dock", dock)
        expect(page.locator(".strip")).to_have_count(strips)
        expect(page.locator(".picker")).to_have_class(picker)

    page.get_by_role("button", name="Settings").click()
    page.get_by_role("radio", name="90%").click()
    page.set_viewport_size({"width": 2560, "height": 900})
    page.reload()
    expect(root).to_have_css("font-size", "14.4px")
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("button", name="Reset the layout").click()
    expect(root).to_have_css("font-size", "20.8px")


def test_on_a_phone_the_panes_are_tabs_and_an_edit_brings_the_editor_forward(log, page, show):
    log.result(log.edit("a.py", "a\n", "a", "b"))
    page.set_viewport_size({"width": 390, "height": 800})
    show(log)
    tabs = page.get_by_role("navigation", name="Panes")
    expect(page.locator(".pane")).to_have_class(["pane pane-chat"])
    page.locator(".pane-chat .line-counts").last.click()
    expect(page.locator(".pane")).to_have_class(["pane pane-editor"])
    log.end("Done")
    tabs.get_by_role("button", name="Chat 1 new").click()
    expect(page.get_by_text("Done", exact=True).last).to_be_visible()


def test_a_narrow_page_with_only_talk_gives_the_chat_the_room(log, page, show):
    page.set_viewport_size({"width": 900, "height": 800})
    show(log)
    box = page.locator(".layout").bounding_box()
    becomes(page, "chat", box["height"] * 0.62, "height")
    assert size(page, "chat") > box["width"] * 0.9
    log.result(log.run("make"))
    becomes(page, "chat", 420)


def test_skeletons_and_progress_show_until_the_events_come(log, server, page):
    held = []
    page.route("**/events?*", lambda route: held.append(route))  # noqa: PLW0108  (Playwright cannot wrap a builtin)
    page.goto(f"{server.address}/sessions/{log.id}#token={server.token}")
    expect(page.get_by_role("progressbar", name="Loading the session")).to_have_attribute("value", "2")
    expect(page.locator(".pane > .skeleton")).to_have_count(4)
    wait_until(lambda: page.title() and held)
    for route in held:
        route.continue_()
    page.unroute_all()
    expect(page.locator(".skeleton, .loading")).to_have_count(0)
