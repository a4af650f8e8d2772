"""The real dsh: over ACP, and in its web profile, which alone has questions, plans, commands and forks."""

import copy
import json
import os
import re
import subprocess
import sys
import uuid

import httpx
import psutil

from scripts.fetch import DSH
from tests import needs
from tests.rig.acp import AcpClient
from tests.rig.agent import Agent
from tests.rig.dsh import tools
from tests.rig.script import Refusal, Reply

TITLE = "Scripted title"


def native_cache(release):
    """Without one, it unpacks 80 MB of its own program into each home."""
    return needs.TOOLS / "cache" / release.folder.name / os.environ.get("PYTEST_XDIST_WORKER", "main")


class Dsh(Agent):
    """`rows` overrides the config of the profile's rows, by id. `variables` are added to its environment."""

    source = "dsh"
    tools = tools
    no_credit = Refusal(402, "unknown_error", "Insufficient Balance. Scripted provider text.")
    retries = 1
    job_pattern = r"\bbash-[0-9a-f]+\b"
    subagent_header = "x-deepseek-harness-session-id"

    def __init__(self, rig, release=DSH, rows=None, folder=None, **variables):
        super().__init__(rig)
        if sys.platform == "linux":
            needs.program("bwrap", package="bubblewrap")
        self.unreported_tokens = () if release == DSH else ("cache_write",)
        self.output = rig.folder / f"dsh-{uuid.uuid4()}.txt"
        self.output.touch()
        patch = self.output.with_suffix(".json")
        rows = {"llm-deepseek": {"retryPolicy": {"mode": "normal", "maxRetries": self.retries}}, **(rows or {})}
        patch.write_text(json.dumps([{"id": row, "config": config} for row, config in rows.items()]))
        self.folder = str(folder or rig.workspace)
        self.program = rig.program(release)
        self.patch = ["--patch", patch]
        self.environment = {
            **rig.environment,
            "DSH_HOME": str(rig.home / ".dsh"),
            "DSH_TELEMETRY_MODE": "DISABLED",
            "PKG_NATIVE_CACHE_PATH": str(native_cache(release)),
            "DEEPSEEK_BASE_URL": rig.model.url,
            "DEEPSEEK_API_KEY": "made-up-key-that-opens-nothing-at-all",
            **variables,
        }
        self.connect()
        self.native_id = self.new_session()

    @staticmethod
    def aside(request):
        wants_title = not request.body.get("tools") and "x-deepseek-harness-compact" not in request.headers
        return Reply(TITLE) if wants_title else None

    def start(self, profile, *arguments, **pipes):
        command = [self.program, "--profile", profile, *self.patch, *arguments]
        with self.output.open("wb") as output:
            streams = {"stdout": output, "stderr": output, **pipes}
            child = self.rig.family.start(command, cwd=self.folder, env=self.environment, **streams)
        self.process = psutil.Process(child.pid)
        return child

    def connect(self):
        self.acp = AcpClient(self.rig, self.start("acp", stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.open_prompt = None

    def new_session(self):
        return self.acp.call("session/new", cwd=self.folder, mcpServers=[])["sessionId"]

    def send(self, text):
        # It takes no second prompt until it has answered the first, which may be just after the log says so.
        if self.open_prompt:
            self.acp.response(self.open_prompt)
        content = [{"type": "text", "text": text}]
        self.open_prompt = self.acp.begin("session/prompt", sessionId=self.native_id, prompt=content)

    def approve(self):
        self.acp.decide("allow_once")

    def reject(self):
        self.acp.decide("reject_once")

    def interrupt(self):
        self.acp.notify("session/cancel", sessionId=self.native_id)

    def resume(self):
        self.connect()
        self.acp.call("session/resume", sessionId=self.native_id, cwd=self.folder, mcpServers=[])

    def report(self):
        return [*super().report(), ("output of dsh", self.output.read_text(encoding="utf-8"))]


class DshWeb(Dsh):
    """Driven through the calls that its own page makes. Approvals are answered over ACP only."""

    def connect(self):
        self.start("web", "--no-open", "--port", "0")
        printed = self.rig.until(lambda: re.search(r"(http://\S+?)/\S*\s", self.output.read_text()), "dsh's address")
        self.address = printed[1]
        self.cookies = httpx.get(printed[0].strip(), trust_env=False, timeout=60).cookies

    def call(self, method, **arguments):
        body = {"type": "client-request", "rpcId": str(uuid.uuid4()), "method": method, "payload": {"args": arguments}}
        response = httpx.post(
            f"{self.address}/api/{method}", json=body, cookies=self.cookies, trust_env=False, timeout=60
        )
        result = response.raise_for_status().json()["result"]
        assert result["ok"], f"{method}: {result}"
        return result.get("value")

    def new_session(self):
        return self.call("session/create", request={"cwd": self.folder})["sessionId"]

    def send(self, text, mode="queue"):
        request = {"requestId": str(uuid.uuid4()), "sessionId": self.native_id, "mode": mode}
        self.call("session/prompt", request={**request, "content": [{"type": "text", "text": text}]})

    def command(self, line):
        return self.call("commands/execute", agentId=self.native_id, line=line, submittedAttachments=[])

    def interrupt(self):
        self.call("session/cancel", request={"sessionId": self.native_id})

    def switch_to_bypass(self):
        self.command("/permission danger-full-access")

    def compact(self, summary):
        self.reply(summary)
        self.command("/compact")

    def fork(self):
        """The fork lives in the same process."""
        fork = copy.copy(self)
        Agent.__init__(fork, self.rig)
        fork.native_id = self.call("session/fork", request={"sessionId": self.native_id})["sessionId"]
        return fork

    def resume(self):
        """The next prompt opens the session again."""
        self.connect()
