"""The real Claude Code: in a terminal, and in print mode."""

import copy
import json
import re
import time
import uuid
from contextlib import suppress

import psutil

from scripts.fetch import CLAUDE
from tests.rig.agent import Agent
from tests.rig.claude import setup, tools
from tests.rig.script import Refusal, Reply

TITLE = "Scripted title"
# A key that comes sooner after a dialog opens goes into the input box. Nothing on the screen shows when that ends.
DIALOG_GUARD_SECONDS = 1


class Claude(Agent):
    """In tmux. `mode` is a `--permission-mode`; `may_bypass` puts bypass among the modes of Shift+Tab."""

    source = "claude"
    tools = tools
    no_credit = Refusal(400, "invalid_request_error", "Your credit balance is too low. Scripted provider text.")
    retries = setup.RETRIES
    job_pattern = r"with ID: (\w+)"
    subagent_header = "x-claude-code-agent-id"

    def __init__(self, rig, mode="manual", may_bypass=False, fork_of=None, **variables):
        super().__init__(rig)
        setup.prepare_home(rig)
        self.pane = None
        self.mode = mode
        self.variables = {**setup.variables(rig), **variables}
        self.command = [rig.program(CLAUDE)]
        if may_bypass:
            self.command = [*setup.unprivileged(rig, *self.command), "--allow-dangerously-skip-permissions"]
        self.native_id = str(uuid.uuid4())
        history = ["--resume", fork_of.native_id, "--fork-session"] if fork_of else []
        self.start(*history, "--session-id", self.native_id)

    @staticmethod
    def aside(request):
        wants_title = not request.body.get("tools") and "title" in json.dumps(request.body.get("output_config"))
        return Reply(json.dumps({"title": TITLE})) if wants_title else None

    def start(self, *arguments):
        command = [*self.command, "--permission-mode", self.mode, *arguments]
        self.pane = self.rig.tmux.open(command, self.variables)
        self.process = self.pane.process
        self.wait_for_status("idle")
        self.pane.see("❯")

    def status(self):
        """Claude Code's own status file."""
        with suppress(FileNotFoundError, ValueError):
            return json.loads((self.rig.home / ".claude" / "sessions" / f"{self.process.pid}.json").read_bytes())
        return {}

    def wait_for_status(self, status):
        self.rig.until(lambda: self.status().get("status") == status, f"Claude Code to be {status}")

    def send(self, text):
        self.pane.paste(text)
        self.rig.until(lambda: text in self.input_box(), f"{text!r} in the input box")
        self.pane.press("Enter")
        self.rig.until(lambda: text not in self.input_box(), f"{text!r} to be taken")

    def input_box(self):
        boxes = re.findall(r"^─+.*\n❯(.*)$", self.pane.screen(), re.MULTILINE)
        return boxes[-1] if boxes else ""

    def choose(self, label):
        """Picks the option of the open dialog that begins with `label`."""
        pattern = rf"(\d)\. {re.escape(label)}"
        number = self.rig.until(lambda: re.search(pattern, self.pane.screen()), f"the option {label!r}")[1]
        self._press_in_dialog(number)

    def approve(self):
        self.choose("Yes")

    def reject(self):
        self.pane.see("Do you want to")
        self._press_in_dialog("Escape")

    def interrupt(self):
        self.pane.press("Escape")

    def switch_to_bypass(self):
        def footer():
            return self.pane.screen().rsplit("\n", 1)[-1]

        while "bypass permissions on" not in (before := footer()):
            self.pane.press("BTab")
            self.rig.until(lambda: footer() != before, "the next mode")

    def plan_file(self):
        """Where the model is told to write its plan."""
        return re.search(r"/\S+/plans/\S+\.md", self.wait_for_request().heard)[0]

    def compact(self, summary):
        self.send("/compact")
        self.summarize(summary)

    def summarize(self, summary):
        """Answers a request for a summary. That is no reply in the transcript, so its tokens are not counted."""
        assert "<summary>" in self.wait_for_request().heard
        self.script.cues.append(summary)
        self.reply(f"<summary>{summary}</summary>", logged=False)

    def move_on(self, command):
        """Leaves this session for a new one, by `/clear` or `/branch`, and returns the old one."""
        old = copy.copy(self)
        self.send(command)
        self.rig.until(lambda: self.status().get("sessionId") not in (None, old.native_id), "a new session")
        Agent.__init__(self, self.rig)
        self.native_id = self.status()["sessionId"]
        self.rig.conversations[self.rig.conversations.index(self)] = old
        return old

    def fork(self):
        return type(self)(self.rig, self.mode, fork_of=self, **self.variables)

    def resume(self):
        self.start("--resume", self.native_id)

    def report(self):
        return [*super().report(), *self._own_view()]

    def _own_view(self):
        return [("screen", f"{self.pane.screen()}\nstatus file: {self.status()}")] if self.pane else []

    def _press_in_dialog(self, key):
        time.sleep(DIALOG_GUARD_SECONDS)
        self.pane.press(key)


class ClaudePrint(Claude):
    """`claude -p`: each prompt is a process of its own, which ends with its turn."""

    def start(self, *arguments):
        self.arguments = arguments
        self.output = self.rig.folder / f"print-{self.native_id}.txt"
        self.output.touch()

    def send(self, text):
        command = [*self.command, "--permission-mode", self.mode, *self.arguments, "-p", text]
        environment = {**self.rig.environment, **self.variables}
        with self.output.open("ab") as output:
            child = self.rig.family.start(
                command, cwd=self.rig.workspace, env=environment, stdout=output, stderr=output
            )
        self.process = psutil.Process(child.pid)
        self.resume()

    def turn(self, prompt, answer):
        self.prompt(prompt)
        self.reply(answer)
        self.wait_for_exit()

    def _own_view(self):
        return [("output", self.output.read_text(encoding="utf-8"))]
