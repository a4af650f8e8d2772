"""The service shows no control token, so a pairing is the page's way to control."""

import pytest
from playwright.sync_api import expect

from tailtower.app import pairing
from tailtower.autostart import service
from tailtower.config.folders import config_path, write_private
from tailtower.control.hook.place import hook_dir, write_program
from tailtower.demo.claude_log import ClaudeLog
from tests.browser.asker import Asker
from tests.support.server import free_port, wait_until
from tests.support.service import managed

pytestmark = pytest.mark.browser


def test_a_browser_paired_before_a_restart_approves_after_it(home, tmp_path, monkeypatch, page):
    write_private(config_path(), f"[server]\nport = {free_port()}\nallow_control = true\nstream_mode = false".encode())
    write_program()
    with managed(tmp_path / "manager", monkeypatch), ClaudeLog(home, "/work/shop").attach() as log:
        log.prompt("Count")
        before = service.install()
        monkeypatch.setattr(pairing, "on_terminal", lambda: True)
        page.goto(pairing.offer_browser(before.address, public=False, control=True, ask=lambda _: True).link)
        expect(page.get_by_role("heading", name="Count")).to_be_visible()

        after = service.restart()
        assert after.pid != before.pid
        wait_until(lambda: list(hook_dir().glob("*.address")))
        page.goto(f"{after.address}/inbox")
        (agent := Asker(log)).ask(command="make")
        try:
            page.get_by_role("button", name="Approve once").click()
            assert agent.decision() == {"behavior": "allow"}
        finally:
            agent.close()
