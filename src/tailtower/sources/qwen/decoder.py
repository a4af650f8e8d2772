"""A Qwen Code log's lines, as events."""

import re
from collections.abc import Callable

import msgspec

from tailtower.model.events import (
    Author,
    Compaction,
    EndReason,
    Notice,
    Problem,
    Prompt,
    Reply,
    Thinking,
    Tokens,
    Usage,
)
from tailtower.model.evidence import Facts
from tailtower.sources import genai
from tailtower.sources.holders import CREATED
from tailtower.sources.parsing import ABSENT, parse, parse_or, unix_time
from tailtower.sources.qwen.calls import CallDecoder, QwenState
from tailtower.sources.qwen.records import CallResult, CompressionInfo, Line, Payload, Telemetry, UsageMetadata
from tailtower.sources.source import Log
from tailtower.sources.titles import MAY_GO_ON

IGNORED = frozenset(
    (
        "agent_bootstrap", "agent_launch_prompt", "agent_retry", "agent_session_ready", "at_command",
        "attribution_snapshot", "background_task_completed", "branch_checkpoint", "file_history_snapshot",
        "goal_state", "goal_turn_end", "managed_session_commit_v1", "managed_session_event_v1",
        "managed_session_header_v1", "omni_recall", "parent_session", "rewind", "session_artifact_event",
        "session_artifact_snapshot", "session_model", "session_source", "session_sources_snapshot",
        "user_text_elements",
    )
)  # fmt: skip

_LINE = msgspec.json.Decoder(Line)
_PAYLOAD = msgspec.json.Decoder(Payload)
# The prompt id of a request that belongs to the conversation. Older releases without a screen use bare hex.
_OWN_TURN = re.compile(r"#{8}\d|^[0-9a-f]*$")
_SYSTEM_PROMPTS = ("notification", "cron", "goal_runtime")
_TURN_RESULTS: dict[str | None, EndReason] = {"completed": "completed", "cancelled": "interrupted", "error": "failed"}
_ACCOUNT_ROUTE = "qwen-oauth"


class QwenDecoder(CallDecoder):
    def __init__(self, log: Log, state: QwenState, facts: Facts, detail: bool) -> None:
        super().__init__(log, state, facts, detail)
        state.model = state.model or facts.model  # From a subagent's meta file.

    def decode(self, record: bytes) -> None:
        line, state, facts = parse(_LINE, record), self.state, self.facts
        system = line.type == "system"
        handler = _SYSTEM_HANDLERS.get(line.subtype) if system else _HANDLERS.get(line.type)
        if handler is None:
            if not (system and line.subtype in IGNORED):
                self.pass_over(f"system/{line.subtype}" if system else line.type)
            return
        state.time = unix_time(line.timestamp, state.time)
        if CREATED not in facts.hints and line.forked_from == ABSENT:
            facts.hints[CREATED] = str(state.time)
        if line.cwd:
            state.cwd, facts.cwd = line.cwd, facts.cwd or line.cwd
            facts.branch, facts.agent_version = line.git_branch or None, line.version
        if line.forked_from == ABSENT:
            handler(self, line)
        else:
            # A fork may have no line of its own yet, so each copied one could be the last.
            state.turn_open = state.copy_open
            handler(self, line)
            state.copy_open = state.turn_open
            self.inherit()
        if state.turn_open or state.inferred_end is None:
            facts.hints.pop(MAY_GO_ON, None)

    def reads(self, record_type: str) -> bool:
        return record_type == "system" or record_type in _HANDLERS

    def _user(self, line: Line) -> None:
        state, parts = self.state, _parts(line)
        if any(part.function_response for part in parts):
            self._results(line)
            return
        text = "\n".join(part.text for part in parts if part.text)
        author: Author = "agent" if self.log.parent else "person"
        if line.subtype in _SYSTEM_PROMPTS or line.provenance == "system":
            author = "system"
            self.end_notified_jobs(text)
        joins = state.turn_open and (author != "person" or line.subtype == "mid_turn_user_message")
        if not joins:
            self.end_turn("interrupted")
            self.start_turn()
        state.answered = False
        shown = parse_or(_PAYLOAD, line.system_payload, Payload()).display_text
        self.emit(Prompt(shown or text, author, joins, genai.images_in(parts)))

    def _results(self, line: Line) -> None:
        responses = [part.function_response for part in _parts(line) if part.function_response]
        about = line.tool_call_result or CallResult()
        for response in responses:
            own = len(responses) == 1 or response.id == about.call_id
            if self.result(response, about if own else CallResult()):
                self._end_unless_it_goes_on("interrupted")

    def _end_unless_it_goes_on(self, reason: EndReason) -> None:
        self.end_turn(reason, inferred=True)
        self.facts.hints[MAY_GO_ON] = ""

    def _assistant(self, line: Line) -> None:
        state, parts, used = self.state, _parts(line), line.usage_metadata
        text, calls = genai.words_of(parts), [part.function_call for part in parts if part.function_call]
        cut = not (used or calls or state.answered or self.log.parent)
        state.answered = False
        self.continue_turn()
        self.facts.model = state.model = line.model or state.model
        self.facts.window = line.context_window_size or self.facts.window
        if thinking := genai.words_of(parts, thought=True):
            self.emit(Thinking(thinking))
        if text.strip():
            self.emit(Reply(text, cut))
        if used and not state.reports:
            state.unreported = self.emit(Usage(self._key(line), state.model, tokens=_tokens(used)))
        for call in calls:
            self.call(call)
        if not (calls or self.log.parent):
            self.end_turn("interrupted" if cut else "completed")
        elif not calls and text.strip():
            self.end_turn("completed", inferred=True)  # A subagent's calls follow in lines of their own.

    def _telemetry(self, line: Line) -> None:
        event = _payload(line).ui_event or Telemetry()
        in_turn = bool(_OWN_TURN.search(event.prompt_id))
        # The turn that a background subagent's end sets off bears that subagent's id, but is the parent's.
        if self.log.parent or (event.subagent_id and not (in_turn and event.prompt_id)):
            return
        if event.name == "qwen-code.api_response":
            self._count(line, event, in_turn)
        elif event.name == "qwen-code.api_error" and in_turn:
            self._fail(event)

    def _count(self, line: Line, event: Telemetry, in_turn: bool) -> None:
        state = self.state
        counts = (event.input_token_count, event.cached_content_token_count, event.output_token_count)
        tokens = _tokens(UsageMetadata(*counts, event.total_token_count))
        usage = Usage(self._key(line), event.model, None, tokens, side=not in_turn)
        usage.metered = event.auth_type != _ACCOUNT_ROUTE
        if state.unreported and state.unreported.tokens == tokens:
            usage.reply, usage.seq = state.unreported.reply, state.unreported.seq
        elif in_turn and state.inferred_end is not None:
            self.continue_turn()
        state.reports, state.unreported = True, None
        state.answered |= in_turn
        self.emit(usage)

    def _fail(self, event: Telemetry) -> None:
        if not self.state.turn_open and self.state.inferred_end is None:
            return
        if "Abort" in (event.error_type or ""):
            self._end_unless_it_goes_on("interrupted")
            return
        status = event.status_code if isinstance(event.status_code, int) else None
        self.continue_turn()
        self.emit(Problem(genai.fault_of(status, f"{event.error_type} {event.error_message}"), status))
        self._end_unless_it_goes_on("failed")

    def _key(self, line: Line) -> str:
        # Not the response's id: some providers leave it empty, or repeat it.
        return line.uuid or f"line {self.state.next_seq}"

    def _compression(self, line: Line) -> None:
        info = _payload(line).info or CompressionInfo()
        compaction = self.emit(Compaction(None, info.original_token_count, info.new_token_count))
        if info.trigger_reason:
            compaction.trigger = "manual" if info.trigger_reason == "manual" else "auto"

    def _title(self, line: Line) -> None:
        self.facts.title = _payload(line).custom_title or self.facts.title

    def _command(self, line: Line) -> None:
        command = _payload(line)
        if command.phase == "invocation" and command.raw_command and not command.hidden_invocation:
            self.emit(Notice(command.raw_command))

    def _turn_result(self, line: Line) -> None:
        if reason := _TURN_RESULTS.get(_payload(line).state):
            self.end_turn(reason)


def _parts(line: Line) -> list[genai.Part]:
    if line.message is None:
        raise msgspec.ValidationError("no message")
    return line.message.parts


def _payload(line: Line) -> Payload:
    return parse(_PAYLOAD, line.system_payload)


def _tokens(used: UsageMetadata) -> Tokens:
    """Whether the output count includes thoughts depends on the provider. The total always does."""
    prompt, cached = used.prompt_token_count, used.cached_content_token_count
    return Tokens(max(0, prompt - cached), max(used.total_token_count - prompt, used.candidates_token_count), cached)


Handler = Callable[[QwenDecoder, Line], None]
_HANDLERS: dict[str, Handler] = {
    "user": QwenDecoder._user,
    "assistant": QwenDecoder._assistant,
    "tool_result": QwenDecoder._results,
}
_SYSTEM_HANDLERS: dict[str | None, Handler] = {
    "ui_telemetry": QwenDecoder._telemetry,
    "chat_compression": QwenDecoder._compression,
    "custom_title": QwenDecoder._title,
    "slash_command": QwenDecoder._command,
    "turn_result": QwenDecoder._turn_result,
}
