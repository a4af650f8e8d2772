import pytest
from playwright.sync_api import expect

from tests.rig.claude import Claude
from tests.rig.dsh import Dsh
from tests.rig.fixtures import rig

__all__ = ["rig"]
pytestmark = [pytest.mark.browser, pytest.mark.agents]


def test_real_agents_stand_side_by_side(rig, page):
    claude, dsh, tests = Claude(rig), Dsh(rig), rig.slow_command("tests")
    claude.prompt("Ship it")
    claude.reply(claude.tools.run_with_permission("mkdir out"))
    dsh.prompt("Run the tests")
    dsh.reply(dsh.tools.run(tests.command))
    tests.wait_until_running()
    page.goto(f"{rig.server.address}/board#token={rig.server.token}")
    one, other = (page.locator(f".card[data-id^='{source}:']") for source in ("claude", "dsh"))
    expect(one.locator(".band strong, .detail")).to_have_text(["Needs permission", "mkdir out"])
    expect(other.locator(".band strong, .detail")).to_have_text(["Working · Run", tests.command])
    expect(page).to_have_title("(1) tailtower")

    dsh.kill()
    claude.interrupt()
    expect(other.locator(".band strong")).to_have_text("Crashed")
    expect(one.locator(".band strong")).to_have_text("Interrupted")

    claude.prompt("Add a tax")
    claude.reply(claude.tools.ask("Which rate?", "Standard", "Reduced"))
    expect(one.locator(".band strong")).to_have_text("Has a question")
    page.keyboard.press("Alt+i")
    expect(page.locator(".wait .question")).to_have_text("Which rate?")
    expect(page.locator(".wait li")).to_contain_text(["Standard", "Reduced"])
