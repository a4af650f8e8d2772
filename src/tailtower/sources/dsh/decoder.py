"""A dsh log's rows, of any generation, as events."""

from typing import Any

import msgspec
from msgspec.structs import replace

from tailtower.model.events import (
    Compaction,
    EndReason,
    Fault,
    Notice,
    Problem,
    Prompt,
    Reply,
    Thinking,
    Todos,
    Tokens,
    TurnEnd,
    Usage,
)
from tailtower.sources.decoder import Handler, on
from tailtower.sources.dsh import records
from tailtower.sources.dsh.calls import CallDecoder, text_of
from tailtower.sources.faults import fault_of_status
from tailtower.sources.parsing import parse, parse_or
from tailtower.sources.tools import todo_items

IGNORED = frozenset(
    (
        "compaction/end", "compaction/prune", "llm/retry-started", "reasoning-chunks", "request/header",
        "session-log-deepseek/delivery-accepted", "session/title-llm-request", "step/start", "subagent/catalog",
        "system/message", "text-chunks", "tool-call-chunks", "workspace/changes",
    )
)  # fmt: skip
# Routes that sell tokens at the vendor's list price. Others are local, a subscription or a reseller.
METERED_PROVIDERS = (None, "deepseek-official", "deepseek", "anthropic", "openai", "google")

_ROW = msgspec.json.Decoder(records.Row)
_STREAM_ITEM = msgspec.json.Decoder(records.StreamItem)
_FAULTS: dict[str | None, Fault] = {
    "QUOTA": "quota",
    "ACCOUNT_QUOTA": "quota",
    "AUTH": "sign_in",
    "MISSING_CREDENTIAL": "sign_in",
    "ACCOUNT_SIGN_IN_REQUIRED": "sign_in",
    "ACCOUNT_TOKEN_INVALID": "sign_in",
    "RATE_LIMIT": "rate_limit",
    "SERVER": "server",
    "EMPTY_RESPONSE": "empty_reply",
    "TIMEOUT": "timeout",
    "TRANSPORT": "network",
    "STREAM_CLOSED": "network",
    "INVALID_REQUEST": "bad_request",
}
_END_REASONS: dict[str, EndReason] = {
    "aborted": "interrupted",
    "interrupted": "interrupted",
    "error": "failed",
    "max-tokens": "cut",
}
_JOB_PLUGIN = "tool-jobs"
_INJECTED_CONTEXT = ("runtime-context", "time-context", "plugin")


class DshDecoder(CallDecoder):
    quotes, rewrites = True, r"command\\?/(?:run|done)"  # Its name and its arguments are joined in any order.

    def decode(self, record: bytes) -> None:
        row, state = parse(_ROW, record), self.state
        if row.type == "session":
            self._header(row)
            return
        if row.time:
            state.time = row.time / 1000
        if state.seed_length and (row.seq or 0) >= state.seed_length:
            state.seed_length = None
            self.inherit()
        entry = _HANDLERS.get(row.type)
        if entry is None:
            self.pass_over(row.type)
        elif not isinstance(row.surface_op, dict):  # That would rewrite the model's context, which is no activity.
            handler, data = entry
            handler(self, parse(data, row.data))
        if state.seed_length and row.seq == state.seed_length - 1:
            self.inherit()  # The fork may never write a row of its own.

    def reads(self, record_type: str) -> bool:
        return record_type in _HANDLERS or record_type == "session"

    def pass_over(self, record_type: str) -> None:
        if record_type not in IGNORED:
            super().pass_over(record_type)

    def _header(self, row: records.Row) -> None:
        self.state.time = (row.created_at or 0) / 1000
        self.state.seed_length = row.seed_length
        self.state.cwd = self.facts.cwd = row.cwd
        self.facts.parent = row.parent_session if row.origin == "subagent" else None
        self.state.delegated = self.facts.parent is not None

    def _turn_start(self, _: object) -> None:
        self.end_turn("interrupted")
        self.state.prompted, self.state.finish, self.state.assumed_end = False, None, None
        self.state.approvals.clear()
        self.facts.mode_confirmed = self.state.time
        self.start_turn()

    def _turn_end(self, data: records.TurnEnded) -> None:
        cause = data.reason or records.EndCause()
        if cause.kind == "error":
            self.emit(_problem(cause.error, retrying=False))
        reason = _END_REASONS.get(cause.kind, "completed")
        if self.state.assumed_end is not None:
            self.emit(TurnEnd(reason, seq=self.state.assumed_end))
        self.end_turn(reason)

    def _step_end(self, _: object) -> None:
        state = self.state
        # Before v4, a turn that is cancelled while the model has the word gets no end of its own.
        if state.turn_open and state.finish in (None, "aborted"):
            state.assumed_end = state.next_seq
            self.end_turn("interrupted")
        state.finish = None

    def _chunk(self, data: records.StreamItem) -> None:
        if data.chunk and data.chunk.reason:
            self.state.finish = data.chunk.reason.kind

    def _user_message(self, data: records.Message) -> None:
        source = data.source or records.Origin()
        kind, text = source.plugin if source.plugin == _JOB_PLUGIN else source.kind, text_of(data.content)
        if kind == "user" or (self.facts.parent and source.sender_session_id == self.facts.parent):
            images = sum(block.type == "image" for block in data.content)
            self.emit(Prompt(text, "agent" if self.state.delegated else "person", self.state.prompted, images))
            self.state.prompted = True
        elif kind not in _INJECTED_CONTEXT:
            self.emit(Notice(text))

    def _inbox(self, data: records.Splice) -> None:
        for item in data.inserted:
            if item.source and item.source.plugin == _JOB_PLUGIN:
                self.job_notice(text_of(item.content))
        inserted = [
            text_of(item.content) if item.source and item.source.kind == "user" else "" for item in data.inserted
        ]
        self.state.inbox.setdefault(data.target, [])[data.start : data.start + data.removed_count] = inserted
        self.facts.queued = [text for queue in self.state.inbox.values() for text in queue]

    def _answer(self, data: records.Answer) -> None:
        state = self.state
        if data.message.source:
            self._route(data.message.source)
        if data.stream:
            self._chunk(parse_or(_STREAM_ITEM, data.stream[-1], records.StreamItem()))
        state.finish = "aborted" if data.interrupted else state.finish or "stop"
        cut = state.finish in ("aborted", "max-tokens")
        for block in data.message.content:
            if block.text:
                self.emit(Thinking(block.text) if block.type == "reasoning" else Reply(block.text, cut))
        if data.usage:
            state.context = self._spend(data.message.id, data.usage, side=False).tokens.prompt
            # How far a compaction shrank the context shows only in the next request.
            if state.compaction:
                self.emit(replace(state.compaction, after=state.context))
                state.compaction = None

    def _attempt(self, data: records.Attempt) -> None:
        if data.stream:
            self._chunk(data.stream[-1])
        usages = [item.chunk.usage for item in data.stream if item.chunk and item.chunk.usage]
        if usages:
            self._spend(None, usages[-1], side=True)

    def _retry(self, data: records.Retry) -> None:
        self.state.finish = None
        self.emit(_problem(data.failure, retrying=True))

    def _spend(
        self, reply_id: str | None, used: records.RequestUsage, side: bool, route: records.Route | None = None
    ) -> Usage:
        provider, model = (route.provider, route.model) if route else (self.state.provider, self.state.model)
        tokens = Tokens(used.input_tokens, used.output_tokens, used.cache_read_tokens, used.cache_write_tokens)
        reply_id = reply_id or f"{self.state.time}/{self.state.next_seq}"
        return self.emit(Usage(reply_id, model, provider, tokens, metered=provider in METERED_PROVIDERS, side=side))

    def _route(self, data: records.Route) -> None:
        state, facts = self.state, self.facts
        state.provider = facts.provider = data.provider or state.provider
        state.model = facts.model = data.model or state.model
        facts.window = data.context_window or facts.window

    def _compaction_start(self, data: records.Compacting) -> None:
        self.state.compacting_by_hand = data.turn is None

    def _compaction_summary(self, data: records.Compacting) -> None:
        state = self.state
        state.compaction = self.emit(Compaction("manual" if state.compacting_by_hand else "auto", state.context))
        self.emit(Notice(text_of(data.summary)))
        if data.usage:
            self._spend(data.compaction_id, data.usage, side=True, route=data if data.model else None)

    def _permission(self, data: records.Setting) -> None:
        permissions = self.state.permissions
        permissions.apply(data)
        if mode := permissions.mode():
            self.set_mode(mode, permissions.tier())

    def _end_of_seed(self, data: records.Setting) -> None:
        if data.inherited:
            self.inherit()
        # Otherwise this is a resume, and jobs ended with the process before.
        for job_id in list(self.state.jobs):
            self.end_job(job_id, "killed")

    def _title(self, data: records.Title) -> None:
        if not data.source or data.source.kind != "fallback":
            self.facts.title = data.title

    def _descriptor(self, data: records.Setting) -> None:
        self.facts.title = data.label or self.facts.title

    def _change_folder(self, data: records.Setting) -> None:
        self.state.cwd = data.cwd or self.state.cwd

    def _todos(self, data: dict[str, Any]) -> None:
        self.emit(Todos(todo_items(data)))

    def _command(self, data: records.Command) -> None:
        if text := data.text or (data.name and f"/{data.name}{data.args or ''}"):
            self.emit(Notice(text))


def _problem(failure: records.Failure | None, retrying: bool) -> Problem:
    failure = failure or records.Failure()
    return Problem(_FAULTS.get(failure.code) or fault_of_status(failure.status), failure.status, retrying)


_HANDLERS: dict[str, Handler[DshDecoder]] = {
    "turn/start": on(object, DshDecoder._turn_start),
    "turn/end": on(records.TurnEnded, DshDecoder._turn_end),
    "step/end": on(object, DshDecoder._step_end),
    "assistant/chunk": on(records.StreamItem, DshDecoder._chunk),
    "user/message": on(records.Message, DshDecoder._user_message),
    "agent/inbox/spliced": on(records.Splice, DshDecoder._inbox),
    "assistant/message": on(records.Answer, DshDecoder._answer),
    "assistant/attempt": on(records.Attempt, DshDecoder._attempt),
    "llm/retry": on(records.Retry, DshDecoder._retry),
    "request/context": on(records.Route, DshDecoder._route),
    "model/selection": on(records.Route, DshDecoder._route),
    "tool/call": on(records.ToolCall, DshDecoder.call),
    "tool/ptc-dispatch": on(records.ToolCall, DshDecoder.call_from_code),
    "tool/result": on(records.ToolResult, DshDecoder.result),
    "job/registered": on(records.JobChange, DshDecoder.job_registered),
    "job/settled": on(records.JobChange, DshDecoder.job_settled),
    "approval/asked": on(records.ApprovalChange, DshDecoder.approval_asked),
    "approval/decided": on(records.ApprovalChange, DshDecoder.approval_decided),
    "compaction/start": on(records.Compacting, DshDecoder._compaction_start),
    "compaction/summary": on(records.Compacting, DshDecoder._compaction_summary),
    "permission/preset": on(records.Setting, DshDecoder._permission),
    "sandbox/mode": on(records.Setting, DshDecoder._permission),
    "approval/policy": on(records.Setting, DshDecoder._permission),
    "plan/mode": on(records.Setting, DshDecoder._permission),
    "session/end-seed": on(records.Setting, DshDecoder._end_of_seed),
    "session/title": on(records.Title, DshDecoder._title),
    "subagent/descriptor": on(records.Setting, DshDecoder._descriptor),
    "working-directory/change": on(records.Setting, DshDecoder._change_folder),
    "todo/write": on(dict, DshDecoder._todos),
    "command/run": on(records.Command, DshDecoder._command),
    "command/done": on(records.Command, DshDecoder._command),
}
