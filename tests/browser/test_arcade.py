import re
import time

import pytest
from playwright.sync_api import expect

from tailtower.demo.claude_log import ClaudeLog
from tests.browser.test_looks import THEMES, VIOLATIONS, add_axe, choose
from tests.support.server import wait_until

pytestmark = [pytest.mark.browser, pytest.mark.motion]

GAMES = 10
# How many different pictures the field shows in a fifth of a second.
PICTURES = """async (canvas) => {
  const seen = new Set();
  for (let frame = 0; frame < 12; frame++) {
    await new Promise(requestAnimationFrame);
    seen.add(canvas.toDataURL());
  }
  return seen.size;
}"""
SET_HIDDEN = """(value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
CORNER = "(canvas) => canvas.getContext('2d').getImageData(0, 0, 1, 1).data.join()"


@pytest.fixture
def thinker(home):
    """An agent that has been thinking for half a minute."""
    with ClaudeLog(home, "/work/shop", seed=1, at=time.time() - 30).attach() as log:
        log.prompt("Fix the checkout total")
        yield log


def turn_to(arcade, game):
    for _ in range(GAMES):
        if (shown := arcade.get_attribute("data-game")) == game:
            return
        arcade.get_by_role("button", name="Next game").dispatch_event("click")
        expect(arcade).not_to_have_attribute("data-game", shown)
    pytest.fail(f"{game} is not among the games")


def test_a_handover_on_the_wall(thinker, home, page, server):
    page.goto(f"{server.address}/wall#token={server.token}")
    arcade, keys = page.locator(".arcade"), page.keyboard
    field, notice = arcade.locator("canvas"), arcade.locator(".arcade-notice")
    expect(arcade).to_have_attribute("data-player", "tail")
    turn_to(arcade, "blocks")
    wait_until(lambda: field.evaluate(PICTURES) > 1)
    keys.press("n")
    arcade.get_by_role("button", name="Play").click()
    expect(arcade.get_by_role("application", name="You play Blocks")).to_be_focused()

    keys.press("?")
    keys.press("Space")
    expect(arcade.locator("[data-figure=score] dd")).not_to_have_text("0")
    expect(page.get_by_role("dialog")).to_have_count(0)
    keys.press("Control+k")
    expect(page.get_by_role("dialog").locator("input")).to_be_focused()
    keys.type("n n")
    expect(page.get_by_role("dialog").locator("input")).to_have_value("n n")
    keys.press("Escape")
    expect(notice).to_have_text("PausedResume")
    notice.get_by_role("button").click()

    with ClaudeLog(home, "/work/other", seed=2).attach() as other:
        other.prompt("Deploy")
        call = other.run("make deploy")
        other.ask_permission(call)
        expect(notice).to_contain_text("An agent needs you")
        keys.press("Space")
        other.result(call)
        other.end("Done")
    expect(notice).to_have_text("PausedResume")
    expect(arcade).to_be_focused()
    notice.get_by_role("button").click()

    wait_until(lambda: keys.press("Space") or "Game over" in notice.text_content())
    expect(notice).to_contain_text(re.compile(r"Score \d+ · A new best"))
    expect(notice.get_by_role("button")).to_be_enabled()
    keys.press("Space")
    expect(notice).to_be_empty()
    keys.press("n")
    expect(arcade).not_to_have_attribute("data-game", "blocks")

    keys.press("Escape")
    expect(arcade).to_have_attribute("data-player", "tail")
    expect(page).to_have_url(f"{server.address}/wall")
    keys.press("Escape")
    expect(page).not_to_have_url(f"{server.address}/wall")


def test_it_holds_still_until_asked_and_keeps_a_best_score_in_every_theme(thinker, page, show):
    page.add_init_script("localStorage['tailtower.best.runner'] ??= '{junk'")
    page.route("**/assets/flap-*", lambda route: route.abort())
    page.emulate_media(reduced_motion="reduce")
    show(thinker)
    page.get_by_role("button", name="A game?").click()
    arcade = page.locator(".arcade")
    field, best = arcade.locator("canvas"), arcade.locator("[data-figure=best] dd")
    expect(arcade.get_by_role("application")).to_be_focused()
    turn_to(arcade, "flap")
    expect(arcade).to_contain_text("This game did not load")
    turn_to(arcade, "runner")
    expect(best).to_have_text(re.compile(r"^[1-9]"))
    page.evaluate(SET_HIDDEN, True)
    page.evaluate(SET_HIDDEN, False)
    expect(arcade).to_have_attribute("data-player", "paused")
    assert field.evaluate(PICTURES) == 1
    assert page.evaluate("localStorage['tailtower.best.runner']") == best.inner_text()
    choose(page, "best.runner", "98765")
    expect(best).to_have_text("98765")

    add_axe(page)
    grounds = set()
    for theme in THEMES:
        choose(page, "theme", theme)
        grounds.add(field.evaluate(CORNER))
        assert page.evaluate(VIOLATIONS.replace("axe.run(", "axe.run('.arcade', ")) == [], theme
    assert len(grounds) == len(THEMES)

    choose(page, "language", "zh")
    arcade.get_by_role("button", name="交还").click()
    expect(arcade.get_by_role("application")).to_have_accessible_name("Tail 在玩跑酷")
    assert field.evaluate(PICTURES) == 1
