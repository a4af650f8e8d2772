"""The half of the decoder that pairs calls with results: call i of step s is answered by step s + 1 + i."""

import os
from typing import Any

from msgspec import field

from tailtower.model.events import Call, Change, Outcome, Result, Todos
from tailtower.sources import changes
from tailtower.sources.antigravity import texts, tools
from tailtower.sources.antigravity.order import Order
from tailtower.sources.antigravity.steps import Step, ToolCall, uncut
from tailtower.sources.decoder import Decoder, DecoderState, OpenCall
from tailtower.sources.parsing import text_at

MOST_KEPT = 32


class AntigravityState(DecoderState):
    """Calls go by their result's index. `early` results wait for their call, each with its twin's offset if it is cut.

    `lapsed` calls were given up on. `parts` holds the `seq` of each event of the newest planner step.
    `next_index` is the first index beyond that step's results. `asked` is when the model last got something to answer.
    """

    order: Order = field(default_factory=Order)
    full_offset: int = 0
    early: dict[int, tuple[Step, int | None]] = {}
    lapsed: dict[str, OpenCall] = {}
    planner: int = -1
    reply: str = ""
    parts: dict[str, int] = {}
    next_index: int = 0
    asked: float = 0.0
    reply_asked: float = 0.0
    faulted: bool = False
    wants_review: bool = False
    parent: str | None = None
    command_folder: str | None = None
    file_folder: str | None = None
    checklist: str = ""


class CallDecoder(Decoder[AntigravityState]):
    state_type = AntigravityState

    def describe(self, tool_call: ToolCall) -> tuple[Call, dict[str, Any]]:
        """The call, and what its result will need of its arguments."""
        state, arguments = self.state, tool_call.args or {}
        common = tools.common_arguments(tool_call.name, arguments)
        cwd = text_at(arguments, "Cwd")
        call = tools.call_of(tool_call.name, arguments, common, state.command_folder, self.detail)
        if cwd:
            state.command_folder = tools.widened(state.command_folder, cwd)
        elif call.action in ("read", "edit"):
            state.file_folder = tools.widened(state.file_folder, call.target, is_file=True)
        elif folder := text_at(arguments, "DirectoryPath"):
            state.file_folder = tools.widened(state.file_folder, folder)
        self.facts.cwd, self.facts.cwd_guessed = state.command_folder or state.file_folder, True
        about = arguments.get("ArtifactMetadata")
        kept = {"cwd": cwd, "review": isinstance(about, dict) and about.get("RequestFeedback") is True}
        return call, kept | {"checklist": common} if tools.is_checklist(call.target) else kept

    def result(self, step: Step, whole: Step, twin_offset: int | None) -> None:
        state, slot = self.state, str(step.step_index)
        if slot in state.calls or slot in state.lapsed or step.step_index < state.next_index:
            self._answer(whole)
            return
        state.early[step.step_index] = step, twin_offset
        if len(state.early) > MOST_KEPT:
            self.release(min(state.early) + 1)

    def release(self, before: int) -> None:
        """Results that came early, now that their calls have come or never will."""
        for index in sorted(index for index in self.state.early if index < before):
            step, twin_offset = self.state.early.pop(index)
            self._answer(step if twin_offset is None else uncut(step, self.log.path, twin_offset)[0])

    def give_up_on_calls(self) -> None:
        state = self.state
        for slot in list(state.calls):
            state.lapsed[slot] = self._close(slot, "unknown")[0]
        while len(state.lapsed) > MOST_KEPT:
            del state.lapsed[next(iter(state.lapsed))]

    def task_reports(self, task_id: str, text: str) -> bool:
        """Whether the message was a task's end. A command's end is a second result of its call."""
        ended, job = texts.TASK_END.match(text), self.state.jobs.get(task_id)
        if ended is None:
            if job and job.output_path is None:  # A timer says only that it rang, or was called off.
                self.end_job(task_id, "killed" if text.startswith("Your scheduled timer was cancel") else "completed")
            return False
        if ended[1] != "finished":
            self.end_job(task_id, "killed")
            return job is not None
        code, output = texts.exit_of(texts.unstamped(text[ended.end() :])[0])
        outcome: Outcome = "failed" if code or output.startswith(texts.TOOL_ERROR) else "ok"
        if job:
            self.end_job(task_id, "failed" if outcome == "failed" else "completed", code)
            tool = "run_command" if job.output_path else "schedule"
            result = self.emit(Result(job.call, tool, tools.TOOLS[tool].action, job.label, outcome))
            result.seconds, self.state.asked = max(0.0, self.state.time - job.time), self.state.time
        else:  # The step that sent it to the background is missing.
            result = self._close(task_id.rpartition("task-")[2], outcome)[1]
        result.exit_code, result.output = code, output
        return True

    def _close(self, slot: str, outcome: Outcome) -> tuple[OpenCall, Result]:
        state = self.state
        if slot not in state.calls and slot in state.lapsed:
            state.calls[slot] = state.lapsed.pop(slot)
        kept = state.calls[slot].arguments if slot in state.calls else None
        state.cwd, state.asked = text_at(kept or {}, "cwd") or state.command_folder, state.time
        return self.close_call(slot, outcome)

    def _answer(self, step: Step) -> None:
        state, slot = self.state, str(step.step_index)
        text, began, ended = texts.unstamped(step.content or "")
        state.time = max(state.time, ended)
        text, outcome, code = text or step.error or "", _outcome(step, text), None
        known = state.calls.get(slot) or state.lapsed.get(slot)
        if outcome == "ok" and (known is None or known.action == "command"):
            code, text = texts.exit_of(text)
            code = code if step.exit_code is None else step.exit_code
        call, result = self._close(slot, "failed" if code else outcome)
        result.exit_code, result.output = code, text
        if began and ended:
            result.seconds = max(0.0, ended - began)
        if call.id is None:
            result.tool = result.target = step.type.lower()
        if outcome != "ok" or code is not None:
            return
        if step.status == "RUNNING" and (task := texts.BACKGROUND.match(text)):
            self._start_task(call, task[1], task[2])
        elif call.action == "edit":
            self._edited(call, result, text)
        elif call.action == "job" and (killed := texts.TASK_KILLED.match(text)):
            self.end_job(killed[1], "killed")
        elif call.action == "subagent" or call.id is None:
            for child in texts.subagents_of(text):
                result.subagent = result.subagent or f"{self.log.source}:{child}"
                self.facts.subagents.append(child)

    def _start_task(self, call: OpenCall, task_id: str, step: str) -> None:
        jobs = self.state.jobs
        self.end_job(task_id, "killed")  # After a rewind, an id is used again.
        if len(jobs) >= MOST_KEPT:  # Some tasks never report.
            self.end_job(next(iter(jobs)), "completed")
        if call.tool == "schedule":
            self.start_job(task_id, OpenCall(call.id, call.tool, call.action, "Timer", call.time))
        else:
            generated = os.path.dirname(os.path.dirname(self.log.path))
            self.start_job(task_id, call, os.path.join(generated, "tasks", f"task-{step}.log"))

    def _edited(self, call: OpenCall, result: Result, text: str) -> None:
        state, kept = self.state, call.arguments or {}
        state.wants_review |= bool(kept.get("review"))
        if tools.is_artifact(call.target):
            result.changes = ()
        elif text.startswith("Created file"):
            result.changes = (Change(call.target, "create"),)
        elif self.detail and (diff := texts.diff_of(text)):
            result.changes = (changes.from_hunks(call.target, diff),)
        if "checklist" in kept:
            state.checklist = tools.edited(state.checklist, kept["checklist"])
            self.emit(Todos(tools.todos_of(state.checklist)))


def _outcome(step: Step, text: str) -> Outcome:
    if step.status == "CANCELED":
        return "cancelled"
    if step.status == "ERROR" or text.startswith(texts.TOOL_ERROR):
        return "rejected" if texts.DENIAL in text or texts.DENIAL in (step.error or "") else "failed"
    return "failed" if step.type == "ERROR_MESSAGE" else "ok"
