import time

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tests.browser.test_looks import VIOLATIONS, add_axe
from tests.browser.workspace import Agent, watch

pytestmark = [pytest.mark.browser, pytest.mark.motion]

FILES = {"src/cart.py": "total = 0\n"}
RECORD_POSES = """
window.poses = [];
new MutationObserver(() => {
  const pose = document.querySelector(".tail")?.dataset.pose;
  if (pose && pose !== poses.at(-1)) poses.push(pose);
}).observe(document, { subtree: true, childList: true, attributes: true });
"""
# What a person may need, and lies under a part of Tail.
COVERED = """() => {
  const ours = ".tail, .tail-bubble, .tail-cabinet";
  const visible = (e) => e.checkVisibility({ visibilityProperty: true });
  const shown = (css) => [...document.querySelectorAll(css)].filter(visible);
  const inView = (e, x, y) => document.elementsFromPoint(x, y).includes(e);
  const needed = shown("button, a, .request, [role=alert], .chip").filter((e) => !e.closest(ours));
  return needed.filter((e) => shown(ours).some((part) => {
    const [a, b] = [e.getBoundingClientRect(), part.getBoundingClientRect()];
    const [left, right] = [Math.max(a.left, b.left), Math.min(a.right, b.right)];
    const [top, bottom] = [Math.max(a.top, b.top), Math.min(a.bottom, b.bottom)];
    const middle = [(left + right) / 2, (top + bottom) / 2];
    return right - left > 1 && bottom - top > 1 && inView(e, ...middle) && inView(part, ...middle);
  })).map((e) => e.outerHTML);
}"""


def thinker(home, title, seconds=0):
    """An agent that has edited a file, and then been silent for this long."""
    log = ClaudeLog(home, home / title, at=time.time() - seconds - 3.4 if seconds else None).attach()
    agent = Agent(log, FILES)
    log.title(title)
    log.think("Cents, I think.\nRounding, <b>surely</b>.")
    agent.edit("src/cart.py", "0", "1")
    log.at = None
    return log


def expect_pose(page, pose):
    """Since the last one expected. A reaction is too short to be polled for."""
    page.wait_for_function("(pose) => poses.includes(pose)", arg=pose, polling=50, timeout=20_000)
    page.evaluate("poses.length = 0")


def skip(page, seconds):
    """Leaves the clock stopped, or the server's next heartbeat would set it right."""
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + seconds)
    page.clock.run_for(100)


def command(page, name):
    page.keyboard.press("Control+k")
    page.get_by_role("combobox").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_role("combobox")).to_have_count(0)


def test_tail_reacts_to_news_thinks_stalls_calls_and_dozes(home, page, server):
    with thinker(home, "Cart") as log:
        page.clock.install()
        page.add_init_script(RECORD_POSES)
        scripts = []
        page.on("request", lambda request: scripts.append(request.url))
        watch(page, server, log.id)
        tail, bubble = page.locator(".tail"), page.locator(".tail-bubble")
        expect(page.locator(".cm-content")).to_have_text("total = 1")
        assert page.evaluate("poses") == ["thinking"]

        log.result(log.run("make test"), "no", exit_code=1)
        expect_pose(page, "failure")
        log.result(log.run("make test"), "ok")
        expect_pose(page, "success")
        skip(page, 5)
        expect(bubble.locator(".tail-line")).to_have_text("Rounding, <b>surely</b>.")
        expect(bubble.locator(".tail-clock")).to_contain_text("0:0")
        page.clock.resume()

        log.ask_permission(call := log.run("rm -r build"))
        expect_pose(page, "calling")
        tail.click()
        expect(page.locator(".request")).to_be_focused()
        log.approve(call)
        log.result(call)
        page.mouse.move(0, 0)
        expect_pose(page, "thinking")
        log.end()
        expect_pose(page, "finish")
        log.prompt("Thanks")
        expect_pose(page, "prompt")
        log.end()
        expect_pose(page, "resting")
        skip(page, 95)
        expect(tail).to_have_attribute("data-pose", "dozing")
        box = tail.bounding_box()
        page.mouse.move(box["x"] - 70, box["y"] + box["height"] / 2)
        page.clock.run_for(200)
        expect(tail).to_have_attribute("data-pose", "waking")
        expect(tail).to_have_css("--look-x", "-1.0")
        for clicks, pose in ((1, "petted"), (4, "dizzy")):
            page.mouse.click(box["x"] + 20, box["y"] + 20, click_count=clicks)
            page.clock.run_for(50)
            expect(tail).to_have_attribute("data-pose", pose)

        assert [url for url in scripts if "Arcade" in url] == []
        page.clock.resume()
        log.prompt("One more thing")
        expect(page.locator(".headline")).to_contain_text("Thinking")
        skip(page, 305)
        expect(bubble).to_contain_text("STALLED?")
        expect(tail).to_have_attribute("data-pose", "stalled")


def test_a_game_on_the_wall_is_handed_over_paused_and_handed_back(home, page, server):
    with thinker(home, "Cart", seconds=30) as log, thinker(home, "Tax") as other:
        call = other.run("make deploy")
        with page.expect_request("**/Arcade*.js"):
            page.goto(f"{server.address}/wall#token={server.token}")
        game = page.get_by_role("article", name="Cart").locator(".arcade")
        expect(game).to_have_attribute("data-player", "tail")
        assert not page.evaluate("document.activeElement.closest('.arcade')")
        game.get_by_role("button", name="Play", exact=True).click()
        expect(game).to_have_attribute("data-player", "person")

        other.ask_permission(call)
        expect(game).to_have_attribute("data-player", "paused")
        expect(page.locator(".tail-pause")).to_be_visible()
        log.end()
        expect(page.locator(".doing").first).not_to_contain_text("waiting on the model")
        add_axe(page)
        assert page.evaluate(VIOLATIONS) == []
        for width in (390, 1440):
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate(COVERED) == []
        page.get_by_role("button", name="Play on").click()
        game.locator(".arcade-notice button").click()
        expect(game).to_have_attribute("data-player", "person")

        page.keyboard.press("Escape")
        expect(game).to_have_count(0)
        expect(page).to_have_url(f"{server.address}/wall")
        page.keyboard.press("Escape")
        expect(page.locator(".wall")).to_have_count(0)


def test_a_game_in_a_narrow_pane_steps_aside_for_its_own_agents_request(home, page, server):
    with thinker(home, "Cart", seconds=30) as log:
        page.goto(f"{server.address}/wall#token={server.token}")
        pane = page.get_by_role("article", name="Cart")
        game, stage = pane.locator(".arcade"), pane.locator(".agent-stage")
        game.get_by_role("button", name="Play", exact=True).click()
        page.set_viewport_size({"width": 600, "height": 900})
        expect(stage).to_be_hidden()

        log.ask_permission(call := log.run("rm -r build"))
        expect(stage.get_by_text("rm -r build").first).to_be_visible()
        expect(game).to_be_hidden()
        expect(pane).to_be_focused()
        log.approve(call)
        log.result(call)
        expect(game).to_be_visible()
        expect(game).to_have_attribute("data-player", "paused")


def test_a_game_leaves_a_reader_alone_and_tail_holds_still_or_goes(home, page, server):
    with thinker(home, "Cart", seconds=30) as log:
        page.emulate_media(reduced_motion="reduce")
        watch(page, server, log.id)
        tail, game = page.locator(".tail"), page.locator(".arcade")
        tail.click()
        expect(page.locator(".tail-clock")).to_contain_text("0:3")
        assert tail.evaluate("(tail) => tail.getAnimations({ subtree: true }).length") == 0
        expect(page.locator(".tail-game")).to_have_count(0)

        page.emulate_media(reduced_motion="no-preference")
        expect(game).to_be_visible()
        page.locator(".cm-line").first.click()
        expect(game).to_have_count(0)
        page.locator(".follow-badge").click()
        game.get_by_role("button", name="Close").click()
        expect(game).to_have_count(0)

        page.get_by_role("button", name="Changes", exact=True).click()
        page.set_viewport_size({"width": 390, "height": 700})
        command(page, "Play a game with Tail")
        expect(game).to_have_attribute("data-player", "person")
        assert page.evaluate(COVERED) == []
        page.set_viewport_size({"width": 390, "height": 420})  # As little room as a tall request leaves.
        page.locator("main").evaluate("(main) => main.scrollTo(0, main.scrollHeight)")
        expect(page.locator(".arcade-hint")).to_be_in_viewport(ratio=1)
        page.set_viewport_size({"width": 390, "height": 700})
        page.keyboard.press("Escape")
        expect(game).to_have_attribute("data-player", "tail")

        command(page, "Show or hide Tail")
        expect(page.locator(".tail, .tail-bubble, .arcade")).to_have_count(0)
        page.get_by_role("button", name="Settings").click()
        page.get_by_role("switch", name="Tail, the mascot").click()
        expect(tail).to_have_count(1)
