"""The real OpenCode, in a terminal."""

import json

from scripts.fetch import OPENCODE
from tests.rig.agent import Agent
from tests.rig.opencode import tools
from tests.rig.script import Refusal, Reply

TITLE = "Scripted title"
SWITCHED_OFF = ("MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "AUTOUPDATE", "SHARE", "CLAUDE_CODE")
SESSION_HEADER = "x-session-affinity"


class OpenCode(Agent):
    """In tmux. `permission` is its config's table of that name."""

    source = "opencode"
    tools = tools
    no_credit = Refusal(402, "insufficient_quota", "Scripted provider text: pay up.")
    unreported_tokens = ("cache_write",)
    subagent_header = SESSION_HEADER

    def __init__(self, rig, *arguments, permission=None):
        super().__init__(rig)
        self.pane = None
        self.variables = self.prepare(rig, permission)
        self.start(*arguments)

    @staticmethod
    def prepare(rig, permission=None):
        model = {"reasoning": True, "limit": {"context": 200_000, "output": 8000}}
        options = {"baseURL": f"{rig.model.url}/v1", "apiKey": "made-up"}
        models = {
            "scripted": model,
            "second": {**model, "modalities": {"input": ["text", "image"], "output": ["text"]}},
        }
        config = {
            "model": "lab/scripted",
            "enabled_providers": ["lab"],
            "provider": {"lab": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": models}},
            "permission": permission or {},
        }
        variables = {f"OPENCODE_DISABLE_{name}": "1" for name in SWITCHED_OFF}
        # It would fetch its plugin kit at every start.
        return variables | {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "npm_config_offline": "true"}

    @staticmethod
    def aside(request):
        return Reply(TITLE) if not request.body.get("tools") and "Generate a title" in request.heard else None

    def start(self, *arguments):
        self.pane = self.rig.tmux.open([self.rig.program(OPENCODE), *arguments], self.variables)
        self.process = self.pane.process
        self.pane.see("ctrl+p")

    def prompt(self, text, heard_as=None):
        super().prompt(text, heard_as)
        self.native_id = self.native_id or self.wait_for_request().headers[SESSION_HEADER]

    def send(self, text):
        self.pane.paste(text)
        self.pane.see(text)
        self.pane.press("Enter")

    def approve(self):
        self.pane.see("Allow once")
        self.pane.press("Enter")

    def reject(self):
        self.pane.see("Allow once")
        self.pane.press("Escape")

    def interrupt(self):
        self.pane.see("esc interrupt")
        self.pane.press("Escape")
        self.pane.see("again to interrupt")
        self.pane.press("Escape")

    def compact(self, summary):
        self.prompt("/compact", heard_as="Do not mention the summary process")
        self.wait_for_request()
        self.script.cues.append(summary)
        self.reply(summary)

    def fork(self):
        return type(self)(self.rig, "--session", self.native_id, "--fork")

    def resume(self):
        self.start("--session", self.native_id)

    def report(self):
        log = self.rig.home / ".local/share/opencode/log/opencode.log"
        views = [("screen", self.pane.screen()), ("its log", log.read_text("utf-8")[-3000:])] if self.pane else []
        return [*super().report(), *views]
