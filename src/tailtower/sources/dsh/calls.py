"""The half of the decoder that pairs tool calls with results, approvals and jobs."""

import re
from typing import Any, Literal

import msgspec
from msgspec import field
from msgspec.structs import replace

from tailtower.model.events import Approval, Change, Compaction, JobStatus, Outcome, Result
from tailtower.sources import changes
from tailtower.sources.decoder import Decoder, DecoderState, OpenCall
from tailtower.sources.dsh.permissions import Permissions
from tailtower.sources.dsh.records import ApprovalChange, Block, EditMeta, JobChange, ToolCall, ToolResult
from tailtower.sources.parsing import parse_arguments, parse_or, text_at
from tailtower.sources.tools import Tool, describe_call

TOOLS = {
    "bash": Tool("command", "command"),
    "pwsh": Tool("command", "command"),
    "read": Tool("read", "file_path"),
    "edit": Tool("edit", "file_path"),
    "write": Tool("edit", "file_path"),
    "grep": Tool("search", "pattern"),
    "glob": Tool("search", "pattern"),
    "web_search": Tool("web", "queries"),
    "web_fetch": Tool("web", "url"),
    "subagent": Tool("subagent", "description"),
    "subagent_fork": Tool("subagent", "description"),
    "todo_write": Tool("todo"),
    "ask_user_question": Tool("question", "questions"),
    "exit_plan_mode": Tool("plan", "plan"),
    "job_output": Tool("job"),
    "job_kill": Tool("job"),
    "job_list": Tool("job"),
}

# Output may hold such text too, so each is looked for only at the end of a result.
_COMMAND_END = re.compile(r"(?:^|\n)\[(?:exit code: (-?\d{1,10})|killed by signal: \w+|timed out after \d+ms)\]\Z")
_JOB_END = re.compile(r"(?:^|\n)\[status: (completed|killed|failed)(?:, exit code: (-?\d{1,10}))?[^\n\]]*\]\Z")
_JOB_STARTED = re.compile(r"started background job (\S+)")
_JOB_NOTICE = re.compile(r"background job (\S+) .*finished \[status: (\w+)([^\[\]]*)\]", re.DOTALL)
_EXIT_DETAIL = re.compile(r"exit code: (-?\d{1,10})")
_SUBAGENT_STARTED = re.compile(r"started subagent ([\w-]+)")
_END_LENGTH = 120
_JOB_ENDS: dict[str | None, JobStatus] = {"completed": "completed", "killed": "killed"}
_DECISIONS: dict[str | None, Literal["approved", "rejected"]] = {"allowed-once": "approved", "rejected": "rejected"}
_ARGUMENTS = msgspec.json.Decoder(str | dict[str, Any])
_EDIT_META = msgspec.json.Decoder(EditMeta)


class DshState(DecoderState):
    """`commands` maps a running call to its job, and `refused` holds the calls that were not allowed.

    `finish` is why the step's request ended, once it has. `assumed_end` is the seq of a turn's end that no row gave.
    """

    permissions: Permissions = field(default_factory=Permissions)
    seed_length: int | None = None
    provider: str | None = None
    model: str | None = None
    context: int | None = None
    compaction: Compaction | None = None
    approvals: dict[str, tuple[Approval, str | None]] = {}
    commands: dict[str, str] = {}
    refused: list[str] = []
    inbox: dict[str, list[str]] = {}
    finish: str | None = None
    assumed_end: int | None = None
    prompted: bool = False
    delegated: bool = False
    compacting_by_hand: bool = False


def text_of(blocks: list[Block]) -> str:
    return "\n".join(block.text for block in blocks if block.text)


class CallDecoder(Decoder[DshState]):
    state_type = DshState

    def call(self, data: ToolCall) -> None:
        given = parse_or(_ARGUMENTS, data.arguments, "")
        arguments = parse_arguments(given) if isinstance(given, str) else given
        call = describe_call(TOOLS.get(data.name), data.name, arguments, self.state.cwd, self.detail)
        self.open_call(data.call_id, call, arguments if call.action == "job" else None)

    def call_from_code(self, data: ToolCall) -> None:
        self.call(replace(data, call_id=""))
        self.close_call("", "failed" if data.is_error else "ok")

    def result(self, data: ToolResult) -> None:
        message = data.message
        body = message.content[0] if message.content and message.content[0].tool_call_id else message
        call_id = body.tool_call_id or (message.source and message.source.call_id) or ""
        text, job_id = text_of(body.content), self.state.commands.pop(call_id, None)
        opened = self.state.calls.get(call_id)
        ended = opened and opened.action == "command" and _COMMAND_END.search(text, max(0, len(text) - _END_LENGTH))
        outcome: Outcome = "failed" if body.is_error or (ended and ended[1] != "0" and not job_id) else "ok"
        if call_id in self.state.refused:
            self.state.refused.remove(call_id)
            outcome = "rejected"
        elif data.error and data.error.code == "ABORTED":
            outcome = "cancelled"
        call, result = self.close_call(call_id, outcome)
        result.output = text
        if ended and ended[1]:
            result.exit_code, result.output = int(ended[1]), text[: ended.start()]
        if outcome == "ok":
            self._succeeded(call, result, data, job_id)

    def _succeeded(self, call: OpenCall, result: Result, data: ToolResult, job_id: str | None) -> None:
        text = result.output
        if call.action == "command":
            # Before v4, jobs have no events of their own.
            if job_id := job_id or ((started := _JOB_STARTED.match(text)) and started[1]):
                self.start_job(job_id, call)
            else:
                result.exit_code = 0
        elif call.action == "edit":
            meta = parse_or(_EDIT_META, data.meta, EditMeta())
            path = changes.absolute(meta.path or call.target, self.state.cwd)
            if meta.diffs and self.detail:
                hunks = [(hunk.old_text or "", hunk.new_text or "") for hunk in meta.diffs]
                result.changes = (changes.from_replacements(path, hunks),)
            else:
                result.changes = (Change(path, "create" if meta.operation == "create" else "edit"),)
        elif call.action == "subagent" and (child := _SUBAGENT_STARTED.match(text)):
            result.subagent = f"{self.log.source}:{child[1]}"
        elif call.action == "job" and (ended := _JOB_END.search(text, max(0, len(text) - _END_LENGTH))):
            exit_code = int(ended[2]) if ended[2] else None
            self.end_job(text_at(call.arguments or {}, "job_id"), _JOB_ENDS.get(ended[1], "failed"), exit_code)

    def job_registered(self, data: JobChange) -> None:
        # Every command is a job. It is in the background only if its result comes before it settles.
        if data.tool_call and data.tool_call.call_id in self.state.calls:
            self.state.commands[data.tool_call.call_id] = data.job_id

    def job_settled(self, data: JobChange) -> None:
        self.state.commands = {call: job for call, job in self.state.commands.items() if job != data.job_id}
        exited = _EXIT_DETAIL.search(data.detail or "")
        self.end_job(data.job_id, _JOB_ENDS.get(data.status, "failed"), int(exited[1]) if exited else None)

    def job_notice(self, text: str) -> None:
        """Before v4, only what the model is told shows that a job has ended."""
        if notice := _JOB_NOTICE.match(text):
            self.job_settled(JobChange(notice[1], status=notice[2], detail=notice[3]))

    def approval_asked(self, data: ApprovalChange) -> None:
        call = self.state.calls.get(data.call_id or "")
        approval = self.emit(Approval(data.tool_name, call.id if call else None, data.reason))
        self.state.approvals[data.id] = (approval, data.call_id)

    def approval_decided(self, data: ApprovalChange) -> None:
        if asked := self.state.approvals.pop(data.id, None):
            approval, call_id = asked
            self.emit(replace(approval, decision=_DECISIONS.get(data.outcome, "cancelled")))
            if data.outcome == "rejected" and call_id:
                self.state.refused.append(call_id)
