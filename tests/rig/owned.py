"""Real agents as sessions that the server owns.

serve_agents(rig, "claude")
agent = Owned(rig, "claude")
agent.prompt("Make a folder")
agent.reply(agent.asking("mkdir made"))
agent.approve()
"""

import json
import os

from scripts import fetch
from tests.rig.claude import setup
from tests.rig.claude.driver import Claude
from tests.rig.codex.driver import Codex
from tests.rig.conversation import Conversation
from tests.rig.dsh.driver import Dsh, native_cache
from tests.rig.gemini.driver import Gemini
from tests.rig.opencode.driver import OpenCode
from tests.rig.qwen.driver import Qwen
from tests.rig.stage import NODE, NODE_CACHE

DRIVERS = {"claude": Claude, "codex": Codex, "dsh": Dsh, "gemini": Gemini, "qwen": Qwen, "opencode": OpenCode}
PROGRAMS = {
    "claude": ("claude-agent-acp", fetch.CLAUDE_ACP),
    "codex": ("codex-acp", fetch.CODEX_ACP),
    "dsh": ("dsh", fetch.DSH),
    "gemini": ("gemini", fetch.GEMINI),
    "qwen": ("qwen", fetch.QWEN),
    "opencode": ("opencode", fetch.OPENCODE),
}
PASSED = {
    "claude": [*NODE_CACHE],
    "codex": [*NODE_CACHE, "RIG_KEY"],
    "gemini": [*NODE_CACHE],
    "qwen": [*NODE_CACHE],
    "opencode": ["npm_config_offline"],
}


def install_agents(rig, *names):
    """Puts them on the scenario's PATH and sets them up. Returns the config tables that they need."""
    folder = rig.folder / "agents"
    if not folder.exists():
        folder.mkdir()
        (folder / "node").symlink_to(NODE)
        rig.environment["PATH"] = f"{folder}{os.pathsep}{rig.environment['PATH']}"
    for name in names:
        program, release = PROGRAMS[name]
        if not (folder / program).exists():
            (folder / program).symlink_to(rig.program(release))
            rig.environment.update(_prepare(rig, name))
            rig.model.asides.add(DRIVERS[name].aside)
    return "".join(f"[agents.{name}]\npass_env = {json.dumps(PASSED[name])}\n" for name in names if name in PASSED)


def serve_agents(rig, *names, config="", **variables):
    return rig.serve_control(config + "\n" + install_agents(rig, *names), **variables)


def _prepare(rig, name):
    if name == "claude":
        setup.prepare_home(rig)
        return setup.variables(rig)
    if name == "codex":
        Codex.prepare(rig, model="gpt-5.5")
        return {}
    if name == "dsh":
        # A link, since the server would not pass the variable on.
        (unpacked := native_cache(fetch.DSH) / "pkg").mkdir(parents=True, exist_ok=True)
        (rig.home / ".cache").mkdir(exist_ok=True)
        (rig.home / ".cache" / "pkg").symlink_to(unpacked)
        return {"DSH_TELEMETRY_MODE": "DISABLED", "DEEPSEEK_BASE_URL": rig.model.url, "DEEPSEEK_API_KEY": setup.KEY}
    variables = DRIVERS[name].prepare(rig)
    if name == "qwen":
        path, url = rig.home / ".qwen" / "settings.json", variables["OPENAI_BASE_URL"]
        names = (variables["OPENAI_MODEL"], "qwen3-vl-plus")
        models = [{"id": model, "baseUrl": url, "envKey": "OPENAI_API_KEY"} for model in names]
        path.write_text(json.dumps(json.loads(path.read_text()) | {"modelProviders": {"openai": models}}))
    return variables


class Owned(Conversation):
    """The first `prompt` starts it, with `launch` as more fields. For a start from elsewhere, see `awaits`."""

    def __init__(self, rig, name, **launch):
        super().__init__(rig, DRIVERS[name])
        self.name, self.launch, self.native_id = name, launch, None
        self.tools = self.agent.tools

    def awaits(self, text):
        """Makes the model answer this prompt from this script."""
        self.script.cues.append(text)
        return text

    def adopt(self, session_id):
        self.native_id = session_id.partition(":")[2]

    def prompt(self, text, **fields):
        if self.native_id:
            return self.act("send", text=self.awaits(text), **fields)
        launch = {"agent": self.name, "workspace": str(self.rig.workspace), **self.launch, **fields}
        receipt = self.rig.server.act("start", text=self.awaits(text), **launch)
        self.adopt(receipt["session"])
        return receipt

    def asking(self, command):
        """A call that the default preset asks about. `command` must change something."""
        return getattr(self.tools, "run_with_permission", self.tools.run)(command)

    def act(self, kind, /, **fields):
        return self.rig.server.act(kind, session=self.id, **fields)

    def request(self):
        return self.rig.server.request_of(self.id)

    def approve(self):
        return self.act("approve", request=self.request()["id"])

    def reject(self, reason=""):
        return self.act("reject", request=self.request()["id"], reason=reason)
