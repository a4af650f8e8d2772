import pytest
from playwright.sync_api import expect

from tests.browser.test_requests import button, visit
from tests.rig.fixtures import rig
from tests.rig.owned import Owned, serve_agents
from tests.support.fleet import Nats, configure_member, member, wait_for_members

__all__ = ["rig"]
pytestmark = [pytest.mark.browser, pytest.mark.agents]


def test_a_real_agent_is_approved_from_another_members_page_after_nats_and_a_member_are_killed(rig, page, tmp_path):
    with Nats(tmp_path / "nats") as nats:
        table = f'[fleet]\nurl = "{nats.url}"\nname = "cloud"\nsteered_by = ["laptop"]\nheartbeat_seconds = 1\n'
        serve_agents(rig, "dsh", config=table)
        homes = [configure_member(tmp_path / name, name, nats.url) for name in ("laptop", "desk")]
        with member(homes[0], "--allow-control") as laptop, member(homes[1]) as desk:
            dsh, card = Owned(rig, "dsh"), visit(page, laptop, "inbox").locator(".request[data-request]")
            dsh.prompt("Make two folders")
            dsh.reply(dsh.asking("mkdir first"))
            desk.wait_for(id=f"{dsh.id}@cloud", state="needs_you")
            expect(card.locator(".asked-command")).to_have_text("mkdir first")
            button(card, "Approve once").click()
            rig.until((rig.workspace / "first").is_dir, "the approved command to run")

            nats.kill()
            desk.process.kill()
            laptop.wait_for(id=f"{dsh.id}@cloud", reason="unreachable")
            dsh.reply(dsh.asking("mkdir second"))
            dsh.request()
            expect(card).to_have_count(0)
            nats.start()
            expect(card.locator(".asked-command")).to_have_text("mkdir second")
            button(card, "Approve once").click()
            rig.until((rig.workspace / "second").is_dir, "the approved command to run")
            wait_for_members(laptop, "desk", reachable=False)
