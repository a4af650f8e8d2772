"""Writes a DeepSeek Harness log, in format v4."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO, Self

import msgspec

from tailtower.demo.agent_log import AgentLog, Block, Json, ToolCall, hunk, todo_list
from tailtower.model.events import Tokens

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PROVIDER = "deepseek-official"
FULL_ACCESS = "danger-full-access"
ERRORS = {401: "AUTH", 402: "QUOTA", 429: "RATE_LIMIT"}


class DshLog(AgentLog):
    """Each method appends one frame. The file appears with the first."""

    source = "dsh"

    def __init__(
        self,
        home: Path,
        cwd: str | Path,
        *,
        model: str = "deepseek-flash",
        mode: str = "workspace-write",
        at: float | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(home, cwd, model, mode, at, seed)
        self.path = home / ".dsh/sessions" / _project_key(self.cwd) / self.native_id / "session.v4.jsonl.zstd"
        self._header: Json = {
            "type": "session", "version": 4, "id": self.native_id, "createdAt": self._milliseconds(), "cwd": self.cwd,
            "isSeeded": False, "delegationDepth": 0,
        }  # fmt: skip
        self._rows: list[Json] = []
        self._seq = self._turn = self._step = 0
        self._announced_model: str | None = None
        self._lock: BinaryIO | None = None
        self._add_mode()

    def run(self, command: str, description: str = "") -> ToolCall:
        arguments = {"description": description or command, "command": command}
        return self.call("bash", arguments, "(no output)", {"cwd": self.cwd})

    def read(self, path: str, content: str) -> ToolCall:
        numbered = "\n".join(f"{number}: {line}" for number, line in enumerate(content.split("\n"), 1))
        output = f"<path>{self._absolute(path)}</path>\n<type>file</type>\n<content>\n{numbered}\n</content>"
        return self.call("read", {"file_path": path}, output, {"path": self._absolute(path)})

    def edit(self, path: str, original: str, old: str, new: str) -> ToolCall:
        full, (_, before, after) = self._absolute(path), hunk(original, old, new)
        meta = {"path": full, "diffs": [{"path": full, "oldText": "\n".join(before), "newText": "\n".join(after)}]}
        arguments = {"file_path": path, "old_string": old, "new_string": new}
        return self.call("edit", arguments, f"The file {full} has been updated successfully.", meta)

    def create(self, path: str, content: str) -> ToolCall:
        full = self._absolute(path)
        output = f"<path>{full}</path>\n<type>file</type>\n<content>\nCreated file\n</content>"
        meta = {"operation": "create", "path": full, "diffs": []}
        return self.call("write", {"file_path": path, "content": content}, output, meta)

    def search(self, pattern: str, matches: str) -> ToolCall:
        return self.call("grep", {"pattern": pattern}, matches)

    def todos(self, items: Sequence[str], done: int) -> None:
        todos = todo_list(items, done)
        call = self.call("todo_write", {"todos": todos}, "Updated todo list.")
        self._add("todo/write", todos=todos)
        self.result(call)

    def delegate(self, description: str, prompt: str, model: str | None = None) -> tuple[ToolCall, Self]:
        child = self._relative(
            model or self.model, origin="subagent", delegationDepth=self._header["delegationDepth"] + 1
        )
        arguments = {"description": description, "prompt": prompt}
        call = self.call("subagent", arguments, f"started subagent {child.native_id}")
        self._add("subagent/catalog", version=0, childId=child.native_id, mode="continuable", label=description)
        self._flush()
        child._add("subagent/descriptor", version=3, mode="continuable", provider="spawn", label=description)
        child._add("sandbox/mode", mode=self.mode, source="delegation")
        child._add("approval/policy", policy="never", source="delegation")
        if self._lock:
            child.attach()
        child.prompt(prompt)
        return call, child

    def fork(self) -> Self:
        fork = self._relative(self.model, isSeeded=True)
        fork._rows = [msgspec.json.decode(line) for line in zstd.decompress(self.path.read_bytes()).split(b"\n")[1:-1]]
        fork._seq, fork._turn, fork.context = self._seq, self._turn, self.context
        fork._add("session/end-seed", inherited=True)
        fork._flush()
        return fork

    def title(self, text: str) -> None:
        self._add("session/title", title=text, source={"kind": "provider"})
        self._flush()

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self._add_mode()
        self._flush()

    def ask_permission(self, call: ToolCall, reason: str = "Outside the workspace.") -> None:
        reason = f"escalate sandbox to {FULL_ACCESS}: {reason}"
        self._add("approval/asked", id=f"ask-{call.id}", toolName=call.name, callId=call.id, reason=reason)
        self._flush()

    def approve(self, call: ToolCall) -> None:
        self._add("approval/decided", id=f"ask-{call.id}", outcome="allowed-once")
        self._flush()

    def retry(self, http_status: int, attempt: int) -> None:
        """A request fails, and dsh will try it again."""
        failure = self._add_attempt(http_status)
        self._add("llm/retry", **self._place(), retry=attempt, maxRetries=5, delayMs=250 * 2**attempt, failure=failure)
        self._flush()

    def fail(self, http_status: int) -> None:
        self._end_turn(kind="error", error=self._add_attempt(http_status))
        self._flush()

    def attach(self) -> Self:
        self._flush()
        if sys.platform != "win32":
            import fcntl

            self._lock = self.path.with_name("session.lock").open("wb")
            fcntl.flock(self._lock, fcntl.LOCK_EX)
        return self

    def close(self) -> None:
        if self._lock:
            self._lock.close()
            self._lock = None

    def _write_prompt(self, text: str) -> None:
        self._turn, self._step = self._turn + 1, 1
        self._add("turn/start", turn=self._turn)
        self._add("step/start", **self._place())
        self._add_message("user/message", content=_text(text), source={"kind": "user"}, role="user", id=self._uuid())
        if self._announced_model != self.model:
            self._announced_model = self.model
            self._add("request/context", provider=PROVIDER, model=self.model, contextWindow=1_000_000)
        self._flush()

    def _write_reply(self, blocks: list[Block], call: ToolCall | None, tokens: Tokens) -> None:
        content = [{"type": "reasoning" if kind == "thinking" else "text", "text": text} for kind, text in blocks]
        if call:
            call.id, arguments = f"call_{self._hex(16)}", msgspec.json.encode(call.input).decode()
            content.append({"type": "tool-call", "id": call.id, "name": call.name, "arguments": arguments})
        source = {"kind": "model", "provider": PROVIDER, "model": self.model}
        message = {"role": "assistant", "content": content, "source": source, "id": self._uuid()}
        usage = {
            "inputTokens": tokens.input, "outputTokens": tokens.output, "cacheReadTokens": tokens.cache_read,
            "cacheWriteTokens": tokens.cache_write, "totalTokens": tokens.total,
        }  # fmt: skip
        # The real stream also repeats the blocks, in timed pieces.
        stream = [{"type": "chunk", "time": self._milliseconds(), "chunk": {"type": "usage", "usage": usage}}]
        self._add_message("assistant/message", **self._place(), message=message, usage=usage, stream=stream)
        if call:
            self._add("tool/call", **self._place(), callId=call.id, name=call.name, arguments=arguments)
        else:
            self._end_turn(kind="completed")
        self._flush()

    def _write_result(self, call: ToolCall, output: str, exit_code: int) -> None:
        if call.name == "bash":
            job = {"jobId": f"bash-{self._hex(16)}", "kind": "bash", "label": call.input["command"]}
            job["toolCall"] = {"callId": call.id, "rootCallId": call.id}
            self._add("job/registered", **job)
            self._add("job/settled", **job, status="completed", detail=f"exit code: {exit_code}")
            output += f"\n[exit code: {exit_code}]" if exit_code else ""
        failed = exit_code != 0 and call.name != "bash"
        message = {
            "role": "tool", "source": {"kind": "tool", "callId": call.id}, "toolCallId": call.id,
            "content": _text(output), "isError": failed, "id": self._uuid(),
        }  # fmt: skip
        meta = {"meta": call.details} if call.details and not failed else {}
        self._add_message("tool/result", **self._place(), message=message, **meta)
        self._add("step/end", **self._place())
        self._step += 1
        self._add("step/start", **self._place())
        self._flush()

    def _write_compaction(self, before: int) -> None:
        ids = {"compactionId": self._uuid(), "turn": self._turn}
        usage = {"inputTokens": 900, "outputTokens": 2900, "cacheReadTokens": before, "cacheWriteTokens": 0}
        self.truth.update(input=900, output=2900, cache_read=before)
        summary = _text("The work so far, in short.")
        self._add("compaction/start", **ids)
        self._add("compaction/summary", **ids, summary=summary, provider=PROVIDER, model=self.model, usage=usage)
        self._add("compaction/end", **ids)
        self._flush()

    def _relative(self, model: str, **header: Any) -> Self:
        log = type(self)(self.home, self.cwd, model=model, mode=self.mode, at=self.at, seed=self.random.getrandbits(64))
        log._header |= {"parentSession": self.native_id, **header}
        log._rows, log._seq = [], 0
        return log

    def _add_mode(self) -> None:
        self._add("permission/preset", preset=self.mode)
        self._add("sandbox/mode", mode=self.mode)
        self._add("approval/policy", policy="never" if self.mode == FULL_ACCESS else "ask")

    def _add_attempt(self, http_status: int) -> Json:
        failure = {"message": f"HTTP {http_status}", "code": ERRORS.get(http_status, "SERVER"), "status": http_status}
        chunk = {"type": "finish", "reason": {"kind": "error", "failure": failure}}
        stream = [{"type": "chunk", "time": self._milliseconds(), "chunk": chunk}]
        self._add("assistant/attempt", **self._place(), stream=stream)
        return failure

    def _end_turn(self, **reason: Any) -> None:
        self._add("step/end", **self._place())
        self._add("turn/end", turn=self._turn, reason=reason)

    def _add(self, event: str, /, **data: Any) -> None:
        self._rows.append({"type": event, "seq": self._seq, "time": self._milliseconds(), "data": data})
        self._seq += 1

    def _add_message(self, event: str, /, **data: Any) -> None:
        self._add(event, **data)
        self._rows[-1]["surfaceOp"] = "append"

    def _flush(self) -> None:
        rows, self._rows = self._rows, []
        frames = [rows] if self.size else [[self._header], rows]
        options: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
        lines = (msgspec.json.Encoder().encode_lines(frame) for frame in frames if frame)
        self._append(b"".join(zstd.compress(each, options=options) for each in lines))

    def _place(self) -> Json:
        return {"turn": self._turn, "step": self._step}

    def _milliseconds(self) -> int:
        return int(self.now * 1000)


def _text(text: str) -> list[Json]:
    return [{"type": "text", "text": text}]


def _project_key(cwd: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        return "~" + found[0].encode("utf-16-be").hex("~", 2).upper()

    dashed = re.sub(r"[/\\:]+", "-", cwd).strip("-")
    return "--" + re.sub(r"[^A-Za-z0-9._-]", escaped, dashed)[:200] + "--"
