"""The real Gemini CLI, in tmux."""

import json

from scripts.fetch import GEMINI
from tests.rig.gemini import tools
from tests.rig.ink import QUIET, InkAgent
from tests.rig.script import Refusal, Reply


class Gemini(InkAgent):
    source = "gemini"
    release = GEMINI
    relaunches = 1
    tools = tools
    asks = "Allow once"
    no_credit = Refusal(402, "FAILED_PRECONDITION", "Scripted provider text: no credit.")

    @staticmethod
    def aside(request):
        if any(tool.get("functionDeclarations") for tool in request.body.get("tools", ())):
            return None
        compressing = "state_snapshot" in json.dumps(request.body)
        return Reply("<state_snapshot>Short.</state_snapshot>" if compressing else "Scripted title")

    @classmethod
    def prepare(cls, rig):
        settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-pro"}}
        cls.put(rig, ".gemini/settings.json", QUIET | settings | {"tools": {"useRipgrep": False}})
        cls.put(rig, ".gemini/trustedFolders.json", {str(rig.workspace): "TRUST_FOLDER"})
        return {"GEMINI_API_KEY": "made-up", "GOOGLE_GEMINI_BASE_URL": rig.model.url}

    def subagent_ids(self):
        return [path.stem for path in self.rig.home.glob(f".gemini/tmp/*/chats/{self.native_id}/*.jsonl")]
