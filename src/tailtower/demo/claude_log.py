"""Writes a Claude Code transcript."""

import difflib
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

import msgspec

from tailtower.demo.agent_log import AgentLog, Block, Json, ToolCall, hunk, todo_list
from tailtower.demo.claude_status import VERSION, Status, StatusFile
from tailtower.model.events import Tokens

ERRORS = {401: "authentication_failed", 402: "billing_error", 429: "rate_limit"}


class ClaudeLog(AgentLog):
    source = "claude"

    def __init__(
        self,
        home: Path,
        cwd: str | Path,
        *,
        model: str = "claude-opus-5-6",
        mode: str = "default",
        branch: str = "main",
        at: float | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(home, cwd, model, mode, at, seed)
        self.branch = branch
        self._slug = re.sub(r"[^A-Za-z0-9]", "-", self.cwd)[:200]
        self.path = home / ".claude/projects" / self._slug / f"{self.native_id}.jsonl"
        self._session = self.native_id
        self._subagents = self.path.with_suffix("") / "subagents"
        self._is_subagent = False
        self._last_line: str | None = None
        self._prompt_id = self._uuid()
        self._prompted = self.now
        self._jobs = 0
        self._status: Status = "idle"
        self._status_file: StatusFile | None = None

    def run(self, command: str, description: str = "") -> ToolCall:
        return self.call("Bash", {"command": command} | ({"description": description} if description else {}))

    def read(self, path: str, content: str) -> ToolCall:
        path, lines = self._absolute(path), content.split("\n")
        file = {"filePath": path, "content": content, "numLines": len(lines), "startLine": 1, "totalLines": len(lines)}
        numbered = "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, 1))
        return self.call("Read", {"file_path": path}, numbered, {"type": "text", "file": file})

    def edit(self, path: str, original: str, old: str, new: str) -> ToolCall:
        path, (start, before, after) = self._absolute(path), hunk(original, old, new)
        # Left to itself, difflib may start an added block at the closing bracket above it.
        same = len(list(takewhile(bool, map(str.__eq__, before, after))))
        rest = list(difflib.unified_diff(before[same:], after[same:], n=len(before)))[3:]
        lines = [f" {line}" for line in before[:same]] + rest
        patch = {"oldStart": start, "oldLines": len(before), "newStart": start, "newLines": len(after), "lines": lines}
        details = {"filePath": path, "oldString": old, "newString": new, "originalFile": original}
        arguments = {"file_path": path, "old_string": old, "new_string": new}
        output = f"The file {path} has been updated successfully."
        return self.call("Edit", arguments, output, details | {"structuredPatch": [patch], "replaceAll": False})

    def create(self, path: str, content: str) -> ToolCall:
        path = self._absolute(path)
        details: Json = {
            "type": "create",
            "filePath": path,
            "content": content,
            "structuredPatch": [],
            "originalFile": None,
        }
        output = f"File created successfully at: {path}"
        return self.call("Write", {"file_path": path, "content": content}, output, details)

    def search(self, pattern: str, matches: str) -> ToolCall:
        arguments = {"pattern": pattern, "output_mode": "content"}
        return self.call("Grep", arguments, matches, {"mode": "content", "content": matches})

    def todos(self, items: Sequence[str], done: int) -> None:
        todos = [todo | {"activeForm": todo["content"]} for todo in todo_list(items, done)]
        output = "Todos have been modified successfully."
        self.result(self.call("TodoWrite", {"todos": todos}, output, {"newTodos": todos}))

    def start_job(self, command: str, description: str) -> tuple[ToolCall, Path]:
        """Runs a command in the background. Its output is whatever you append to the path."""
        job = f"b{self._hex(8)}"
        path = self.home / ".tmp/claude-0" / self._slug / self._session / "tasks" / f"{job}.output"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        arguments = {"command": command, "description": description, "run_in_background": True}
        output = f"Command running in background with ID: {job}. Output is being written to: {path}."
        details = {"stdout": "", "stderr": "", "backgroundTaskId": job, "backgroundOutputPath": str(path)}
        call = self.call("Bash", arguments, output, details)
        self.result(call)
        self._jobs += 1
        return call, path

    def finish_job(self, call: ToolCall, exit_code: int = 0) -> None:
        """The CLI's notice, which starts a turn."""
        self._jobs -= 1
        status = "failed" if exit_code else "completed"
        ending = f"failed with exit code {exit_code}" if exit_code else "completed (exit code 0)"
        tags = {
            "task-id": call.details["backgroundTaskId"], "tool-use-id": call.id,
            "output-file": call.details["backgroundOutputPath"], "status": status,
            "summary": f'Background command "{call.input["description"]}" {ending}',
        }  # fmt: skip
        body = "".join(f"<{tag}>{text}</{tag}>\n" for tag, text in tags.items())
        text = f"<task-notification>\n{body}</task-notification>"
        self._start_turn(text, "task-notification", promptSource="system", turnOrigin="task_notification")

    def delegate(self, description: str, prompt: str, model: str | None = None) -> tuple[ToolCall, Self]:
        agent = f"a{self._hex(16)}"
        arguments = {"description": description, "prompt": prompt, "subagent_type": "general-purpose"}
        call = self.call("Agent", arguments, "", {"status": "completed", "prompt": prompt, "agentId": agent})
        child = self._relative(model or self.model)
        child.native_id, child.path = agent, self._subagents / f"agent-{agent}.jsonl"
        child._session, child._subagents, child._is_subagent = self._session, self._subagents, True
        meta = {"agentType": "general-purpose", "description": description, "toolUseId": call.id, "spawnDepth": 1}
        self._subagents.mkdir(parents=True, exist_ok=True)
        child.path.with_suffix(".meta.json").write_bytes(msgspec.json.encode(meta | {"requestShape": "foreground"}))
        child.prompt(prompt)
        return call, child

    def fork(self) -> Self:
        fork = self._relative(self.model)
        records = [msgspec.json.decode(line) for line in self.path.read_bytes().split(b"\n")[:-1]]
        for record in records:
            record["sessionId"] = fork._session
            if record["type"] == "user":
                record["promptId"] = fork._prompt_id
            elif record["type"] == "assistant":
                record.setdefault("requestSessionId", self._session)
        fork._write(*records)
        fork._last_line, fork.context = self._last_line, self.context
        return fork

    def title(self, text: str) -> None:
        self._write({"type": "ai-title", "aiTitle": text, "sessionId": self._session})

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self._write({"type": "permission-mode", "permissionMode": mode, "sessionId": self._session})

    def ask_permission(self, call: ToolCall) -> None:
        self.set_status("waiting", "permission prompt")

    def approve(self, call: ToolCall) -> None:
        self.set_status("busy")

    def fail(self, http_status: int) -> None:
        content = [{"type": "text", "text": f"API Error: {http_status}"}]
        message = _message(self._uuid(), "<synthetic>", content, "stop_sequence", Tokens())
        # Anthropic reports a lack of credit as HTTP 400.
        error, status = ERRORS.get(http_status, "server_error"), 400 if http_status == 402 else http_status
        self._write(
            self._line("assistant", message=message, error=error, isApiErrorMessage=True, apiErrorStatus=status)
        )
        self.set_status("idle")

    def attach(self) -> Self:
        self._status_file = StatusFile(self.home, self._session, self.cwd, backdated=self.at is not None)
        self.set_status(self._status)
        return self

    def set_status(self, status: Status, waiting_for: str | None = None) -> None:
        self._status = status
        if self._status_file:
            self._status_file.write(status, self.now, waiting_for)

    def close(self) -> None:
        if self._status_file:
            self._status_file.path.unlink(missing_ok=True)
            self._status_file = None

    def _write_prompt(self, text: str) -> None:
        if self._is_subagent:
            self._write(self._user(text))
        else:
            self.set_mode(self.mode)
            self._start_turn(text, "human", promptSource="typed", turnOrigin="human")

    def _start_turn(self, text: str, origin: str, **fields: str) -> None:
        # The first prompt keeps the id that a fork gave to its copied lines.
        if self.truth["turns"] > 1 or origin != "human":
            self._prompt_id = self._uuid()
        self._prompted = self.now
        self.set_status("busy")
        self._write(self._user(text, permissionMode=self.mode, origin={"kind": origin}, **fields))

    def _split_prompt(self, cached: int, fresh: int, output: int) -> Tokens:
        uncached = min(fresh, self.random.randrange(2, 12))
        return Tokens(input=uncached, output=output, cache_read=cached, cache_write=fresh - uncached)

    def _write_reply(self, blocks: list[Block], call: ToolCall | None, tokens: Tokens) -> None:
        content: list[Json] = [
            {"type": kind, kind: text} | ({"signature": self._hex(200)} if kind == "thinking" else {})
            for kind, text in blocks
        ]
        if call:
            call.id = f"toolu_{self._hex(24)}"
            content.append({"type": "tool_use", "id": call.id, "name": call.name, "input": call.input})
        reply, stop = self._hex(24), "tool_use" if call else "end_turn"
        messages = (_message(f"msg_{reply}", self.model, [block], stop, tokens) for block in content)
        lines = [
            self._line("assistant", message=message, apiBlockIndex=index, requestId=f"req_{reply}")
            for index, message in enumerate(messages)
        ]
        if not call and not self._is_subagent:
            lines.append(
                self._line("system", subtype="turn_duration", durationMs=int((self.now - self._prompted) * 1000))
            )
        self._write(*lines)
        if not call:
            self.set_status("shell" if self._jobs else "idle")

    def _write_result(self, call: ToolCall, output: str, exit_code: int) -> None:
        details: Json | str = call.details
        if exit_code:
            output = f"Exit code {exit_code}\n{output}" if call.name == "Bash" else output
            details = f"Error: {output}"
        elif call.name == "Bash":
            details = {"stdout": output, "stderr": "", "interrupted": False} | call.details
        block = {"tool_use_id": call.id, "type": "tool_result", "content": output, "is_error": exit_code != 0}
        self._write(self._user([block], toolUseResult=details))

    def _write_compaction(self, before: int) -> None:
        sizes = {"trigger": "auto", "preTokens": before, "postTokens": self.context}
        self._write(self._line("system", subtype="compact_boundary", compactMetadata=sizes))

    def _relative(self, model: str) -> Self:
        seed = self.random.getrandbits(64)
        return type(self)(self.home, self.cwd, model=model, mode=self.mode, branch=self.branch, at=self.at, seed=seed)

    def _user(self, content: str | list[Json], **fields: Any) -> Json:
        return self._line("user", promptId=self._prompt_id, message={"role": "user", "content": content}, **fields)

    def _line(self, kind: str, **fields: Any) -> Json:
        parent, self._last_line = self._last_line, self._uuid()
        stamp = datetime.fromtimestamp(self.now, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        agent = {"agentId": self.native_id} if self._is_subagent else {}
        return {
            "parentUuid": parent, "isSidechain": self._is_subagent, **agent, "type": kind, **fields,
            "uuid": self._last_line, "timestamp": stamp, "userType": "external", "entrypoint": "cli", "cwd": self.cwd,
            "sessionId": self._session, "version": VERSION, "gitBranch": self.branch,
        }  # fmt: skip

    def _write(self, *records: Json) -> None:
        self._append(msgspec.json.Encoder().encode_lines(records))


def _message(reply: str, model: str, content: list[Json], stop: str, tokens: Tokens) -> Json:
    usage = {
        "input_tokens": tokens.input, "cache_creation_input_tokens": tokens.cache_write,
        "cache_read_input_tokens": tokens.cache_read, "output_tokens": tokens.output,
        "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0}, "service_tier": "standard",
        "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": tokens.cache_write},
        "inference_geo": "", "speed": "standard",
    }  # fmt: skip
    return {
        "id": reply, "type": "message", "role": "assistant", "model": model, "content": content,
        "stop_reason": stop, "stop_sequence": None, "usage": usage,
    }  # fmt: skip
