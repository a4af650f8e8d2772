"""What the drivers of Gemini CLI and Qwen Code share: a Node program in tmux that relaunches itself as a child."""

import json
import time
import uuid

from tests.rig.agent import Agent
from tests.rig.conversation import Subagent
from tests.rig.processes import is_alive
from tests.rig.stage import NODE

# Enter that comes sooner after other input is taken for part of a paste.
PASTE_GUARD_SECONDS = 0.3
QUIET = {
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


class InkAgent(Agent):
    """A driver sets `release`, `relaunches` and `asks` (words of its dialog), and has `prepare` and `subagent_ids`."""

    unreported_tokens = ("cache_write",)

    def __init__(self, rig, *flags, fork_of=None):
        super().__init__(rig)
        self.pane, self.flags = None, flags
        self.variables = self.prepare(rig)
        self.native_id = str(uuid.uuid4())
        self.start(
            *(("--resume", fork_of.native_id, "--fork-session") if fork_of else ("--session-id", self.native_id))
        )

    @staticmethod
    def put(rig, name, content):
        path = rig.home / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(content))

    def start(self, *arguments):
        self.pane = self.rig.tmux.open([NODE, self.rig.program(self.release), *self.flags, *arguments], self.variables)
        self.pane.see("Type your message")
        self.process = self.pane.process
        for _ in range(self.relaunches):
            (self.process,) = self.process.children()

    def send(self, text):
        self.pane.press("C-e", "C-u")  # An interrupt puts the old prompt back.
        self.pane.see("Type your message")
        self.pane.press("-l", text)
        self.rig.until(lambda: "Type your message" not in self.pane.screen(), f"{text!r} in the input box")
        self.rig.until(self._submit, f"{text!r} to be taken")

    def _submit(self):
        # A busy program reads Enter together with the text, and takes it for part of a paste.
        self.press_when_settled("Enter")
        time.sleep(PASTE_GUARD_SECONDS)
        return "Type your message" in self.pane.screen() or not is_alive(self.process)

    def press_when_settled(self, key):
        time.sleep(PASTE_GUARD_SECONDS)
        self.pane.press(key)

    def approve(self):
        self.pane.see(self.asks)
        self.press_when_settled("Enter")

    def reject(self):
        self.pane.see(self.asks)
        self.press_when_settled("Escape")

    def interrupt(self):
        self.press_when_settled("Escape")

    def resume(self):
        self.start("--resume", self.native_id)

    def subagent(self, task):
        return OnlySubagent(self, task)

    def report(self):
        return [*super().report(), ("screen", self.pane.screen() if self.pane else "")]


class OnlySubagent(Subagent):
    @property
    def native_id(self):
        """From its file's name: the requests to the model do not hold it."""
        return next(iter(self.agent.subagent_ids()), None)
