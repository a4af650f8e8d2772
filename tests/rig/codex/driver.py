"""The real Codex: in a terminal, with or without its daemon, and as `codex exec`."""

import json
from contextlib import contextmanager

import psutil

from scripts.fetch import CODEX
from tests.rig.agent import Agent
from tests.rig.codex import tools
from tests.rig.script import Refusal, Reply
from tests.rig.tmux import OUTSIDE

BYPASS = "--dangerously-bypass-approvals-and-sandbox"
# The terminal asks for a tip of the day, and no setting stops it.
TIPS_HOST = "raw.githubusercontent.com:443"
CONFIG = """
model = "{model}"
model_provider = "rig"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = {{ plugins = false, apps = false, shell_snapshot = false }}
tools.update_plan.enabled = true
tui.show_tooltips = false
projects."{workspace}".trust_level = "trusted"

[model_providers.rig]
name = "rig"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "RIG_KEY"
request_max_retries = 0
stream_max_retries = 0
"""


class Codex(Agent):
    """In tmux, where `hide_pane` takes tmux's variables away, as in any other terminal."""

    source = "codex"
    tools = tools
    no_credit = Refusal(429, "usage_limit_reached", "Scripted provider text: the limit is reached.")
    retries = 0
    subagent_header = "x-client-request-id"
    unreported_tokens = ("cache_write",)

    def __init__(self, rig, *arguments, release=CODEX, model="gpt-6.2-sol", hide_pane=False):
        super().__init__(rig)
        self.pane = None
        self.home = self.prepare(rig, model)
        self.command = [*(OUTSIDE if hide_pane else ()), rig.program(release)]
        self.start(*arguments)

    @staticmethod
    def prepare(rig, model="gpt-6.2-sol"):
        home = rig.home / ".codex"
        home.mkdir(exist_ok=True)
        rig.environment["RIG_KEY"] = "made-up"
        (home / "config.toml").write_text(CONFIG.format(model=model, workspace=rig.workspace, url=rig.model.url))
        return home

    @staticmethod
    def aside(request):
        wanted = json.dumps(request.body.get("text", {}).get("format"))
        if "outcome" in wanted:
            return Reply(json.dumps({"outcome": "allow"}))
        thread = request.headers.get(Codex.subagent_header, "")
        return Reply(json.dumps({"title": f"Title {thread[-6:]}"})) if "title" in wanted else None

    def start(self, *arguments):
        self.rig.model.refused_quietly.add(TIPS_HOST)
        self.pane = self.rig.tmux.open([*self.command, *arguments], {"RIG_KEY": "made-up"})
        self.process = self.pane.process
        self.pane.see("›")

    def prompt(self, text, heard_as=None):
        super().prompt(text, heard_as)
        if self.native_id is None:
            self.native_id = self.wait_for_request().headers[self.subagent_header]

    def send(self, text):
        self.pane.paste(text)
        self.pane.see(f"› {text}")
        self.pane.press("Enter")

    def approve(self):
        self.pane.see("Would you like to")
        self.pane.press("y")

    def reject(self):
        self.pane.see("Would you like to")
        self.pane.press("Escape")

    def interrupt(self):
        self.pane.press("Escape")

    def resume(self):
        self.start("resume", self.native_id)

    def report(self):
        return [*super().report(), *([("screen", self.pane.screen())] if self.pane else [])]


class CodexExec(Codex):
    """Each prompt is a process of its own, which ends with its turn."""

    def start(self, *arguments):
        self.arguments = arguments

    def send(self, text):
        resume = ["resume", self.native_id] if self.native_id else []
        arguments = [word for word in self.arguments if not resume or word.startswith("-")]
        command = [*self.command, "exec", "--skip-git-repo-check", *arguments, *resume, text]
        child = self.rig.family.start(command, cwd=self.rig.workspace, env=self.rig.environment)
        self.process = psutil.Process(child.pid)

    def turn(self, prompt, answer):
        self.prompt(prompt)
        self.reply(answer)
        self.wait_for_exit()


@contextmanager
def running_daemon(rig):
    """A terminal would start one itself, but also copy the program and look for updates."""
    link = Codex.prepare(rig) / "app-server-control/app-server-control.sock"
    command = [rig.program(CODEX), "app-server", "--listen", "unix://"]
    daemon = rig.family.start(command, env=rig.environment, cwd=rig.home)
    rig.until(link.exists, "the daemon's socket")
    socket = link.resolve()  # In /tmp whatever TMPDIR says, under a name made from the home's path.
    try:
        yield psutil.Process(daemon.pid)
    finally:
        for leftover in (socket, socket.with_suffix(".lock")):
            leftover.unlink(missing_ok=True)
