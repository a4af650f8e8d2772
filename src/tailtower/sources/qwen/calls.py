"""The half of the decoder that pairs tool calls with results, and follows todos and jobs."""

import re

import msgspec

from tailtower.model.events import JobStatus, Outcome, Result, Todos, Usage
from tailtower.sources import genai
from tailtower.sources.decoder import Decoder, DecoderState, OpenCall
from tailtower.sources.parsing import parse_or, text_at
from tailtower.sources.qwen.records import CallResult, Display
from tailtower.sources.tools import Tool, describe_call, todo_items

TOOLS = {
    "run_shell_command": Tool("command", "command"),
    "read_file": Tool("read", "file_path"),
    "edit": Tool("edit", "file_path"),
    "replace": Tool("edit", "file_path"),
    "write_file": Tool("edit", "file_path"),
    "notebook_edit": Tool("edit", "notebook_path"),
    "glob": Tool("search", "pattern"),
    "grep_search": Tool("search", "pattern"),
    "list_directory": Tool("search", "path"),
    "web_search": Tool("web", "query"),
    "web_fetch": Tool("web", "url"),
    "agent": Tool("subagent", "description"),
    "task": Tool("subagent", "description"),
    "todo_write": Tool("todo"),
    "ask_user_question": Tool("question", "questions"),
    "exit_plan_mode": Tool("plan", "plan"),
    "task_stop": Tool("job", "task_id"),
}
_DISPLAY = msgspec.json.Decoder(Display)
_JOB = re.compile(r"Background shell started\.\nid: (\S+)\n(?:pid: .*\n)?output file: (.+)")
_JOB_FIELD = re.compile(r"^<(task-id|status|exit-code)>([\w-]{1,100})</", re.MULTILINE)
_JOB_ENDS: dict[str, JobStatus] = {"completed": "completed", "failed": "failed", "cancelled": "killed"}


class QwenState(DecoderState):
    """`reports`: this log has telemetry. `answered`: it has told of the end of the reply that comes next.

    `unreported` is the last usage taken from a reply for want of telemetry. `copy_open`: a copied turn is open.
    """

    model: str | None = None
    reports: bool = False
    answered: bool = False
    unreported: Usage | None = None
    copy_open: bool = False


class CallDecoder(Decoder[QwenState]):
    state_type = QwenState

    def call(self, asked: genai.FunctionCall) -> None:
        arguments = asked.args if isinstance(asked.args, dict) else {}
        call = describe_call(TOOLS.get(asked.name), asked.name, arguments, self.state.cwd, self.detail)
        self.open_call(asked.id or asked.name, call, arguments if call.action in ("todo", "job") else None)

    def result(self, response: genai.FunctionResponse, about: CallResult) -> bool:
        """Returns whether a person stopped the call."""
        text, outcome = genai.response_text(response), _outcome(response, about)
        call_id = next((key for key in (response.id, about.call_id) if key in self.state.calls), response.name)
        call, result = self.close_call(call_id, outcome)
        if self.detail:
            result.output = text
        if call.action == "command":
            self._ran(call, result, text, about)
        elif call.action == "subagent":
            if (display := parse_or(_DISPLAY, about.result_display, Display())).subagent_session_ready:
                result.subagent = f"{self.log.source}:{display.subagent_name}-{call_id}"
        elif outcome == "ok" and call.action == "edit":
            genai.add_edit(result, about.result_display, self.state.cwd)
        elif outcome == "ok" and call.action == "todo":
            self.emit(Todos(todo_items(call.arguments or {})))
        elif outcome == "ok" and call.action == "job":
            self.end_job(text_at(call.arguments or {}, "task_id"), "killed")
        return _cancelled(text, about)

    def end_notified_jobs(self, text: str) -> None:
        for notification in text.split("<task-notification>")[1:]:
            fields = dict(reversed(_JOB_FIELD.findall(notification)))
            code = fields.get("exit-code", "")
            if status := _JOB_ENDS.get(fields.get("status", "")):
                self.end_job(fields.get("task-id", ""), status, int(code) if code.isdecimal() else None)

    def _ran(self, call: OpenCall, result: Result, text: str, about: CallResult) -> None:
        display = parse_or(_DISPLAY, about.result_display, Display())
        if display.type == "shell_result":
            result.exit_code = display.exit_code
            result.output = display.output or ("" if display.exit_code is not None else result.output)
        elif job := _JOB.match(text):
            self.start_job(job[1], call, job[2])
        else:
            result.exit_code = genai.exit_code_in(text)
        # Older releases call any command that ran a success.
        if result.exit_code and result.outcome == "ok":
            result.outcome, result.changes = "failed", ()


def _cancelled(text: str, about: CallResult) -> bool:
    return about.status == "cancelled" if about.status else text.startswith(genai.CANCELLED)


def _outcome(response: genai.FunctionResponse, about: CallResult) -> Outcome:
    # In a subagent's file a result has no status.
    if about.status in (None, "success") and not response.response.get("error"):
        return "ok"
    text = genai.response_text(response)
    return (
        "rejected" if about.error_type == "execution_denied" else genai.failure_outcome(text, _cancelled(text, about))
    )
