"""A transcript's lines, as events."""

import re
from collections.abc import Callable
from typing import Any, ClassVar

import msgspec

from tailtower.model.events import (
    Author,
    Compaction,
    Fault,
    JobStatus,
    Notice,
    Problem,
    Prompt,
    Reply,
    Thinking,
    Tokens,
    Usage,
)
from tailtower.sources.faults import fault_of_status
from tailtower.sources.parsing import parse, unix_time
from tailtower.sources.transcript import prompts
from tailtower.sources.transcript.modes import ModeDecoder
from tailtower.sources.transcript.records import ApiError, Block, Line, Message, ReplyUsage
from tailtower.sources.transcript.tools import raw_text, text_of

_LINE = msgspec.json.Decoder(Line)
_FAULTS: dict[Any, Fault] = {
    "billing_error": "quota",
    "authentication_failed": "sign_in",
    "rate_limit": "rate_limit",
    "server_error": "server",
    "invalid_request": "bad_request",
}
# A subscription's limit arrives as a rate limit, but no retry cures it.
_USAGE_LIMIT = re.compile(r"hit your .{0,30}limit|usage limit|out of (?:extra )?usage", re.IGNORECASE)
_JOB_ENDS: dict[str, JobStatus] = {
    "completed": "completed",
    "failed": "failed",
    "killed": "killed",
    "stopped": "killed",
}
FINAL_STOPS = ("end_turn", "stop_sequence", "refusal")


class TranscriptDecoder(ModeDecoder):
    """A dialect names the types that it ignores, and may mend a line before `admit` or override a public method."""

    ignored: ClassVar[frozenset[str]]

    def decode(self, record: bytes) -> None:
        self.admit(parse(_LINE, record))

    def admit(self, line: Line) -> None:
        """Takes a line, and disowns it if it says that a fork copied it."""
        state = self.state
        if state.copying and line.message and not line.forked_from:
            state.copying = False
            self.inherit()
        self.take(line)
        if line.forked_from:
            # Any copied line may be the last, yet the copied turn goes on.
            turn_open = state.turn_open
            self.inherit()
            state.turn_open, state.copying = turn_open, True

    def take(self, line: Line) -> None:
        handler = _HANDLERS.get(line.type)
        if handler is None:
            self.pass_over(line.type)
            return
        if line.timestamp:
            self.state.time = unix_time(line.timestamp, self.state.time)
        if line.cwd:
            facts = self.facts
            self.state.cwd, facts.branch, facts.agent_version = line.cwd, line.git_branch or None, line.version
            if facts.cwd is None:
                facts.cwd = line.cwd
                # Early releases kept a subagent's file beside its parent's.
                if line.is_sidechain and f"{self.subagent_prefix}{line.agent_id}" == self.log.native_id:
                    facts.parent = facts.parent or line.session_id
        handler(self, line)

    def reads(self, record_type: str) -> bool:
        return record_type in _HANDLERS

    def pass_over(self, record_type: str) -> None:
        if record_type not in self.ignored:
            super().pass_over(record_type)

    def is_marked(self, line: Line, text: str) -> bool:
        """Whether the line itself says that it starts a turn."""
        return bool(line.turn_origin or line.prompt_source)

    def usage(self, reply_id: str, model: str | None, used: ReplyUsage) -> Usage:
        tokens = Tokens(
            used.input_tokens or 0,
            used.output_tokens or 0,
            used.cache_read_input_tokens or 0,
            used.cache_creation_input_tokens or 0,
        )
        fast, region = used.speed == "fast", used.inference_geo or None
        usage = Usage(reply_id, model, None, tokens, seq=self.state.usage_seq, fast=fast, region=region)
        if used.cache_creation:
            usage.cache_write_1h = min(used.cache_creation.ephemeral_1h_input_tokens or 0, tokens.cache_write)
        if used.server_tool_use:
            usage.web_searches = used.server_tool_use.web_search_requests or 0
        return usage

    def _assistant(self, line: Line) -> None:
        message, state = _message(line), self.state
        if message.model == "<synthetic>" or line.is_api_error_message:
            if line.is_api_error_message:
                self._fail(line, text_of(message.content))
            return
        # Older releases do not mark copies, but a fork's own replies come from another process than its history.
        asker = line.request_session_id or (state.origin if line.writer == state.origin else None)
        copied, state.writer = asker not in (None, line.session_id) and not line.agent_id, line.writer
        reply_id = message.id or line.request_id or line.uuid
        if not reply_id:
            state.unnamed_replies += 1
            reply_id = f"reply {state.unnamed_replies}"
        continued = state.reply == reply_id
        if not (state.turn_open or continued or copied):
            self.start_turn()
        self.facts.model = state.model = message.model or state.model
        blocks = [Block("text", message.content)] if isinstance(message.content, str) else message.content
        for block in blocks:
            if block.type == "tool_use":
                self.call(block)
            elif self.counting:
                continue
            elif block.text:
                self.emit(Reply(block.text, bool(line.is_aborted_mid_stream) or message.stop_reason == "max_tokens"))
            elif block.thinking:
                self.emit(Thinking(block.thinking))
        if not continued:
            state.reply, state.usage_seq = reply_id, -1
        if message.usage:
            state.usage_seq = self.emit(self.usage(reply_id, message.model, message.usage)).seq
        last_block = blocks[-1].type if blocks else "text"
        state.answered = message.stop_reason in FINAL_STOPS or (last_block == "text" and not message.stop_reason)
        # Each line of a reply carries its final stop reason, so text may still follow a line of thinking.
        if message.stop_reason in FINAL_STOPS and last_block == "text":
            self.end_turn("completed")
        if copied:
            self.inherit()

    def _fail(self, line: Line, text: str) -> None:
        fault = _FAULTS.get(line.error if isinstance(line.error, str) else None)
        if fault in ("rate_limit", None) and _USAGE_LIMIT.search(text):
            fault = "quota"
        elif fault is None:
            fault = "timeout" if "timed out" in text else fault_of_status(line.api_error_status)
        if not self.state.turn_open:
            self.start_turn()
        self.emit(Problem(fault, line.api_error_status))
        self.end_turn("failed")

    def _user(self, line: Line) -> None:
        self._user_message(line)
        self.state.first_prompt = self.state.first_prompt or line.prompt_id

    def _user_message(self, line: Line) -> None:
        content, state = _message(line).content, self.state
        blocks = [] if isinstance(content, str) else content
        results = [block for block in blocks if block.tool_use_id or block.type == "tool_result"]
        self.results(results, line)
        text, images = text_of(content), sum(block.type == "image" for block in blocks)
        if self.log.parent and text.startswith(prompts.FORK_BRIEF):
            # A forked subagent's file opens with a copy of the parent's reply that started it, usage and all.
            self.inherit()
            self._prompt(line, text, images)
            return
        if results:
            return
        marked = self.is_marked(line, text)
        state.marks_turns |= marked
        if line.is_compact_summary:
            self.emit(Notice(text))
        elif not marked and text.startswith(prompts.INTERRUPTION):
            self.end_turn("interrupted")
        elif not marked and text.startswith(prompts.SHELL_INPUT):
            state.shell_input = "!" + prompts.tagged(text, "bash-input")
        elif state.shell_input and text.startswith(prompts.SHELL_OUTPUT):
            if marked:
                self._prompt(line, state.shell_input, images)
            else:
                self.emit(Notice(state.shell_input))
            state.shell_input = None
            self._notice(text)
        elif prompts.kind_of(line.origin) == "coordinator":
            self._follow_up(line, text)
        elif marked or not (line.is_meta or text.startswith(prompts.CLI_TAGS) or self._needs_mark()):
            self._prompt(line, text, images)
        elif not line.is_meta:
            self._notice(text)

    def _needs_mark(self) -> bool:
        return self.state.marks_turns and not self.log.parent

    def _prompt(self, line: Line, text: str, images: int) -> None:
        state = self.state
        self._close_turn()
        # A fork gives the lines that it copies the id of its own first prompt.
        follows_history = (state.reply or state.has_run) and not line.is_sidechain
        state.origin = None
        if follows_history and line.prompt_id and line.prompt_id == state.first_prompt:
            state.origin = state.writer
            self.inherit()
        self.mode_at_prompt(line)
        if line.prompt_source == "typed":
            self.facts.queued.clear()
        self._end_notified_job(text)
        self.start_turn()
        state.answered = False
        author: Author = prompts.author_of(text, line.origin, bool(line.is_sidechain or self.log.parent))
        if author == "person" and line.prompt_source == "system":
            author = "system"
        self.emit(Prompt(prompts.unwrapped(text), author, line.prompt_source == "queued", images))

    def _follow_up(self, line: Line, text: str) -> None:
        """A parent's message joins its subagent's turn, or else wakes it."""
        if self.state.turn_open and not self.state.answered:
            self.emit(Prompt(prompts.unwrapped(text), "agent", queued=True))
        else:
            self._prompt(line, text, 0)

    def _close_turn(self) -> None:
        self.end_turn("completed" if self.state.answered else "interrupted")

    def _notice(self, text: str) -> None:
        if shown := prompts.unwrapped(text):
            self.emit(Notice(shown))

    def _end_notified_job(self, text: str) -> None:
        if text.startswith(prompts.NOTIFICATION) and (status := _JOB_ENDS.get(prompts.tagged(text, "status"))):
            if status != "completed":
                self.facts.ended_delegations[prompts.tagged(text, "tool-use-id")] = self.state.time
            self.end_job(prompts.tagged(text, "task-id"), status, prompts.notified_exit_code(text))

    def _system(self, line: Line) -> None:
        if line.subtype == "turn_duration":
            self.end_turn("completed")
        elif line.subtype == "compact_boundary":
            about, compaction = line.compact_metadata, Compaction()
            if about:
                compaction = Compaction(
                    "manual" if about.trigger == "manual" else "auto", about.pre_tokens, about.post_tokens
                )
            self.emit(compaction)
        elif line.subtype == "api_error":
            status = line.error.status if isinstance(line.error, ApiError) else None
            self.emit(Problem(fault_of_status(status) if status else "network", status, retrying=True))
        elif line.subtype in ("local_command", "informational"):
            self._notice(raw_text(line.content))

    def _attachment(self, line: Line) -> None:
        if line.attachment and line.attachment.type == "queued_command":
            text = raw_text(line.attachment.prompt)
            self._end_notified_job(text)
            author = prompts.author_of(text, line.attachment.origin, bool(line.is_sidechain))
            self.emit(Prompt(prompts.unwrapped(text), author, queued=True))
        elif line.attachment and not line.is_sidechain:
            self.mode_reminder(line.attachment)

    def _queue(self, line: Line) -> None:
        text, queued = raw_text(line.content), self.facts.queued
        # Notifications share the queue; a blank holds their place.
        entry = "" if text.startswith(prompts.NOTIFICATION) else text
        if line.operation == "enqueue":
            self._end_notified_job(text)
            queued.append(entry)
        elif line.operation == "popAll":
            queued.clear()
        elif queued:
            queued.pop(queued.index(entry) if text and entry in queued else 0)

    def _title(self, line: Line) -> None:
        self.state.named |= bool(line.custom_title)
        self.facts.title = (line.custom_title if self.state.named else line.ai_title) or self.facts.title

    def _exit(self, line: Line) -> None:
        if self.state.answered:
            self.end_turn("completed")


def _message(line: Line) -> Message:
    if line.message is None:
        raise msgspec.ValidationError("no message")
    return line.message


_HANDLERS: dict[str, Callable[[TranscriptDecoder, Line], None]] = {
    "assistant": TranscriptDecoder._assistant,
    "user": TranscriptDecoder._user,
    "system": TranscriptDecoder._system,
    "attachment": TranscriptDecoder._attachment,
    "queue-operation": TranscriptDecoder._queue,
    "permission-mode": TranscriptDecoder.listed_mode,
    "custom-title": TranscriptDecoder._title,
    "ai-title": TranscriptDecoder._title,
    "cost-state": TranscriptDecoder._exit,
}
