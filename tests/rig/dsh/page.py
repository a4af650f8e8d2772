"""dsh with tailtower's plugin, and its own page in a browser."""

import os
import re

import httpx

from scripts.fetch import DSH_PAGE
from tests.rig.dsh.driver import Dsh


def install_plugin(rig, release):
    """By the documented command, before dsh has ever run."""
    folder = rig.folder / "dsh-on-path"
    folder.mkdir()
    (folder / "dsh").symlink_to(rig.program(release))
    variables = {"PATH": f"{folder}{os.pathsep}{rig.environment['PATH']}", "DSH_TELEMETRY_MODE": "DISABLED"}
    rig.tailtower("dsh-plugin", "install", variables=variables)


class DshPage(Dsh):
    """Prompts are typed into `page`. The session exists from the first."""

    def __init__(self, rig, page):
        install_plugin(rig, DSH_PAGE)
        self.page = page
        self.pill, self.line, self.card = (page.locator(f".tt-{part}") for part in ("pill", "line", "card"))
        super().__init__(rig, DSH_PAGE)

    def connect(self):
        self.start("web", "--no-open", "--port", "0")
        printed = self.rig.until(lambda: re.search(r"(http://[\d.:]+)\S*\s", self.output.read_text()), "dsh's address")
        self.address = printed[1]

    def new_session(self):
        body = {"type": "client-request", "rpcId": "1", "method": "workspace.create", "payload": {"path": self.folder}}
        httpx.post(f"{self.address}/api/workspace.create", json=body, trust_env=False, timeout=60).raise_for_status()
        self.page.goto(self.address)
        self.page.get_by_role("button", name="Continue").click()

    def send(self, text):
        self.page.locator("textarea:not([readonly])").fill(text)
        self.page.keyboard.press("Enter")
        self.native_id = self.native_id or self.wait_for_request().headers[self.subagent_header]

    def choose_in_settings(self, *labels):
        self.page.get_by_role("button", name=re.compile("^(Settings|设置)$")).click()
        for label in labels:
            self.page.get_by_text(label, exact=True).last.click()
        self.page.keyboard.press("Escape")
