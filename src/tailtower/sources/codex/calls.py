"""The part of the decoder that pairs tool calls with their ends.

A call ends with its item, or failing that with its output. A script counts as the calls that it makes. They are opened
one at a time under the script's id, since their items have ids that match nothing.
"""

import re
from typing import Any

from msgspec.structs import replace

from tailtower.model.events import Call, Notice, Outcome, Result, Todos, seq_of
from tailtower.sources.codex import tools
from tailtower.sources.codex.records import Item, PatchEnd, ToolCall, ToolOutput
from tailtower.sources.codex.scripts import steps_of
from tailtower.sources.codex.state import CodexState
from tailtower.sources.decoder import Decoder
from tailtower.sources.parsing import parse_arguments, text_at

MOST_UNSETTLED = 8
NESTED_ID = "exec-"
_OUTCOMES: dict[str, Outcome] = {"completed": "ok", "declined": "rejected"}
_PRINTED_PROCESS = re.compile(r'"session_id": ?(\d+)')
_SPAWNED = re.compile(r'"agent_id": ?"([\w-]+)"')


class CallDecoder(Decoder[CodexState]):
    state_type = CodexState

    def call(self, data: ToolCall) -> None:
        state, key = self.state, data.call_id or ""
        state.answered = True
        self.continue_turn()
        if data.name == "exec" and data.input is not None:
            state.scripts[key] = steps_of(data.input) or [("exec", {"script": data.input})]
            self._next_step(key)
            return
        given = data.action or ({"input": data.input} if data.input is not None else data.arguments)
        name = data.name or data.type.removesuffix("_call")
        self._open(key, name, parse_arguments(given) if isinstance(given, str) else given)
        if not data.call_id:  # The provider ran it, and no output follows.
            self.close_call(key, "ok")

    def output(self, data: ToolOutput) -> None:
        state, key = self.state, data.call_id or ""
        in_script, opened = state.scripts.pop(key, None) is not None, state.calls.get(key)
        if opened is None:
            return
        text = data.output if isinstance(data.output, str) else "".join(part.text for part in data.output)
        said = tools.read_output(text, opened.action)
        outcome, running = said.outcome, said.running
        if in_script and outcome == "ok" and opened.action in ("command", "edit"):
            # With no item, it is still running or the script never came to it.
            printed = _PRINTED_PROCESS.search(said.text)
            running = printed[1] if printed else running and key
            outcome = "ok" if running and opened.action == "command" else "unknown"
        result = self._close(key, outcome)
        if opened.action == "command" and running:
            result.changes = ()
            self.start_job(running, opened)
        elif opened.action == "command" and outcome in ("cancelled", "unknown"):
            state.unsettled = dict([*state.unsettled.items(), (opened.target, replace(result))][-MOST_UNSETTLED:])
        elif opened.action == "job" and said.exit_code is not None:
            self.end_job(str((opened.arguments or {}).get("session_id")), "completed", said.exit_code)
        elif opened.tool == "spawn_agent" and (child := _SPAWNED.search(text)):
            result.subagent = f"{self.log.source}:{child[1]}"
        result.output, result.exit_code = said.text, said.exit_code

    def command_ended(self, item: Item) -> None:
        state, command = self.state, tools.command_line(item.command)
        outcome, output = _OUTCOMES.get(item.status, "failed"), item.aggregated_output or ""
        if item.source == "user_shell":
            self.emit(Notice(f"!{command}\n{output}"))
            return
        key = item.id if item.id in state.calls else self._unmatched_command(item, command, outcome)
        if key is not None:
            result = self._close(key, outcome)
            result.output, result.exit_code = output, item.exit_code
            self._next_step(key)

    def files_changed(self, item: Item) -> None:
        changes = tools.applied(item.changes, self.state.cwd)
        key = item.id if item.id in self.state.calls else None
        if key is None and item.id.startswith(NESTED_ID) and (item.status == "completed" or self.state.scripts):
            step = Call("apply_patch", "edit", changes[0].path if changes else "")
            key = self._open_step("edit") or self._computed_step(item.id, step)
        if key is not None:
            result = self._close(key, _OUTCOMES.get(item.status, "failed"))
            result.changes = changes if result.outcome == "ok" else ()
            result.target = result.target or next(iter(item.changes), "")
            self._next_step(key)

    def patch_ended(self, data: PatchEnd) -> None:
        status = data.status or ("completed" if data.success else "failed")
        self.files_changed(Item("FileChange", data.call_id, status=status, changes=data.changes))

    def subagent_changed(self, item: Item) -> None:
        if item.id in self.state.calls and item.agent_thread_id:
            self._close(item.id, "ok").subagent = f"{self.log.source}:{item.agent_thread_id}"

    def _unmatched_command(self, item: Item, command: str, outcome: Outcome) -> str | None:
        """An end that names no open call may settle a job or an early result. Returns the call to close, if any."""
        state, job_id = self.state, str(item.process_id)
        if job_id not in state.jobs:
            if (step := self._open_step("command", command)) is not None:
                return step
            job_id = next((name for name, job in state.jobs.items() if job.label == command), "")
        if job_id:
            self.end_job(job_id, "completed" if outcome == "ok" else "failed", item.exit_code)
            return next((key for key, call in state.calls.items() if call.action == "job"), None)
        if early := state.unsettled.pop(command, None):
            # What a person cut short stays so, however it went on.
            outcome = "cancelled" if early.outcome == "cancelled" and outcome != "rejected" else outcome
            self.emit(replace(early, outcome=outcome, exit_code=item.exit_code, output=item.aggregated_output or ""))
            return None
        if item.id.startswith(NESTED_ID):
            return self._computed_step(item.id, Call("exec_command", "command", command))
        return None

    def _open(self, key: str, name: str, arguments: dict[str, Any]) -> Call:
        call = tools.describe(name, arguments, self.state.cwd, self.detail)
        self.open_call(key, call, arguments if call.action in ("todo", "job") else None)
        if self.state.asks_person and arguments.get("sandbox_permissions") == "require_escalated":
            self.state.escalated = self.facts.hints["escalated"] = key
        return call

    def _close(self, key: str, outcome: Outcome) -> Result:
        call, result = self.close_call(key, outcome)
        if call.action == "todo" and outcome == "ok" and "plan" in (call.arguments or {}):
            self.emit(Todos(tools.plan_of(call.arguments or {})))
        if key == self.state.escalated:
            self.forget_escalation()
        return result

    def forget_escalation(self) -> None:
        self.state.escalated = None
        self.facts.hints.pop("escalated", None)

    def _next_step(self, key: str) -> None:
        steps = self.state.scripts.get(key)
        while steps:
            call = self._open(key, *steps.pop(0))
            if call.action in ("command", "edit") or not steps:
                return
            self._close(key, "ok" if call.action == "todo" else "unknown")  # Nothing marks its end.

    def _open_step(self, action: str, target: str | None = None) -> str | None:
        steps = ((key, self.state.calls.get(key)) for key in self.state.scripts)
        return next(
            (key for key, call in steps if call and call.action == action and target in (None, call.target)), None
        )

    def _computed_step(self, item_id: str, call: Call) -> str:
        """The key of a call that the script's text did not spell out, or that overtook the open one."""
        state = self.state
        for steps in state.scripts.values():
            for index, (name, arguments) in enumerate(steps):
                if name == call.tool and (call.action == "edit" or text_at(arguments, "cmd") == call.target):
                    self._open(item_id, *steps.pop(index))
                    return item_id
        key = self._open_step(call.action, "") or self._open_step("other", "exec")
        if key and (placeholder := state.calls[key].id):
            call.seq, call.time = seq_of(placeholder), state.calls[key].time
        self.open_call(key or item_id, call)
        return key or item_id
