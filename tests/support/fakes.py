"""Owned sessions of the fake agent, in a scratch home."""

import json
import re

import psutil

from tests.support import fake_agent
from tests.support.server import wait_until

CONTROL = ("--no-stream-mode", "--allow-control")
FAKES = {"fake": (), "mute": ("--mute",), "broken": ("--broken",)}


def configure(home, control="", more=""):
    agents = [f"{name}.command = {json.dumps(fake_agent.command(*flags))}" for name, flags in FAKES.items()]
    (folder := home / ".config" / "tailtower").mkdir(parents=True, exist_ok=True)
    (home / "work").mkdir(exist_ok=True)
    lines = ["[control]", 'workspaces = ["~/work"]', control, "[agents]", *agents, more]
    (folder / "config.toml").write_text("\n".join(lines))
    return {"TAILTOWER_CONFIG_DIR": str(folder)}


class Fake:
    def __init__(self, server, text, agent="fake", **fields):
        self.server, self.id = server, start(server, text, agent, **fields)["session"]

    def act(self, kind, /, **fields):
        return self.server.act(kind, session=self.id, **fields)

    def expect(self, holds=lambda _: True, **fields):
        return self.server.wait_for(holds, id=self.id, **fields)

    def says(self, pattern):
        def replies():
            return "\n".join(event["text"] for event in self.server.events(self.id) if event["kind"] == "reply")

        return wait_until(lambda: re.search(pattern, replies()), describe=replies)

    def child(self):
        return psutil.Process(int(self.says(r"Child: (\d+)\n")[1]))


def start(server, text, agent, **fields):
    return server.act("start", agent=agent, workspace="~/work", text=text, **fields)
