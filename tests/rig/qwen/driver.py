"""The real Qwen Code, in tmux."""

import json

from scripts.fetch import QWEN
from tests.rig.ink import QUIET, InkAgent
from tests.rig.qwen import tools
from tests.rig.script import Refusal


class Qwen(InkAgent):
    source = "qwen"
    release = QWEN
    relaunches = 2
    tools = tools
    asks = "Yes, allow once"
    no_credit = Refusal(402, "insufficient_balance", "Scripted provider text: no credit.")

    @staticmethod
    def aside(request):
        return None

    @classmethod
    def prepare(cls, rig):
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "memory": {"enableManagedAutoMemory": False},
            "ui": {"enableFollowupSuggestions": False},
        }
        cls.put(rig, ".qwen/settings.json", QUIET | settings)
        url = f"{rig.model.url}/v1"
        return {"OPENAI_API_KEY": "made-up", "OPENAI_BASE_URL": url, "OPENAI_MODEL": "qwen3-coder-plus"}

    def subagent_ids(self):
        files = self.rig.home.glob(f".qwen/projects/*/subagents/{self.native_id}/agent-*.jsonl")
        return [path.stem.removeprefix("agent-") for path in files]

    def fork(self):
        fork = Qwen(self.rig, *self.flags, fork_of=self)
        entry = self.rig.home / ".qwen" / "sessions" / f"{fork.process.pid}.json"
        self.rig.until(entry.exists, "the fork to register")
        fork.native_id = json.loads(entry.read_bytes())["sessionId"]
        return fork
