import pytest
from playwright.sync_api import expect

from tests.browser.test_requests import button, visit
from tests.rig.claude import Claude, setup
from tests.rig.dsh import Dsh
from tests.rig.fixtures import rig
from tests.rig.owned import Owned, serve_agents

__all__ = ["rig"]
pytestmark = [pytest.mark.browser, pytest.mark.agents]


@pytest.mark.motion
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


def test_a_real_agent_is_approved_rejected_and_answered_from_the_page(rig, page):
    setup.prepare_home(rig)
    rig.tailtower("hook", "install")
    server = rig.serve_control()
    claude, cart, card = Claude(rig), rig.workspace / "cart.py", page.locator(".request[data-request]")
    claude.prompt("Tidy the shop")
    claude.reply(claude.tools.run_with_permission("mkdir out"))
    claude.expect(state="needs_you")
    visit(page, server, f"sessions/{claude.id}")
    expect(card.locator(".asked-command")).to_have_text("mkdir out")
    button(card, "Approve once").click()
    rig.until((rig.workspace / "out").is_dir, "the approved command to run")

    page.keyboard.press("Alt+w")
    claude.reply(claude.tools.read(cart))
    claude.reply(claude.tools.edit(cart, "item.price", "item.net"))
    expect(card.locator(".diff pre .added")).to_contain_text("item.net")
    card.get_by_role("textbox").fill("Prices stay gross")
    button(card, "Reject").click()
    assert "Prices stay gross" in claude.wait_for_request().heard
    assert "item.price" in cart.read_text()

    page.keyboard.press("Alt+i")
    claude.reply(claude.tools.ask("Which rate?", "Standard", "Reduced"))
    card.get_by_role("textbox", name="Your own answer").fill("Seven percent")
    button(card, "Answer").click()
    assert "Seven percent" in claude.wait_for_request().heard

    claude.reply(claude.tools.run_with_permission("mkdir more"))
    expect(card.locator(".asked-command")).to_have_text("mkdir more")
    claude.approve()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()


def test_an_owned_agent_is_rejected_and_approved_from_the_inbox(rig, page):
    server = serve_agents(rig, "dsh")
    dsh, card = Owned(rig, "dsh"), visit(page, server, "inbox").locator(".request[data-request]")
    dsh.prompt("Make two folders")
    for name, answer in (("refused", "Reject"), ("allowed", "Approve once")):
        dsh.reply(dsh.asking(f"mkdir {name}"))
        expect(card.locator(".asked-command")).to_have_text(f"mkdir {name}")
        button(card, answer).click()
        dsh.wait_for_request()
    assert (rig.workspace / "allowed").is_dir()
    assert not (rig.workspace / "refused").exists()
