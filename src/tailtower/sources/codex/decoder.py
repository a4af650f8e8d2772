"""A rollout's rows, of either dialect, as events. History that was copied from another thread gives none."""

import re
from collections.abc import Callable
from typing import Any

import msgspec

from tailtower.model.events import Author, Notice, Problem, Prompt, Reply, Thinking
from tailtower.sources.codex import records
from tailtower.sources.codex.modes import has_reviewer, mode_of
from tailtower.sources.codex.problems import problem_of
from tailtower.sources.codex.usage import UsageDecoder
from tailtower.sources.decoder import Handler, on
from tailtower.sources.parsing import object_at, parse, text_at, unix_time

# Harness state, and what repeats another record.
IGNORED = frozenset(
    (
        "retained_context", "world_state",
        "response_item/additional_tools", "response_item/compaction", "response_item/ghost_snapshot",
        "response_item/message", "response_item/reasoning",
        "event_msg/agent_reasoning_raw_content", "event_msg/context_compacted", "event_msg/entered_review_mode",
        "event_msg/exec_command_end", "event_msg/exited_review_mode", "event_msg/mcp_tool_call_end",
        "event_msg/raw_response_completed", "event_msg/thread_rolled_back", "event_msg/web_search_end",
        "item/CollabAgentToolCall", "item/ContextCompaction", "item/DynamicToolCall", "item/EnteredReviewMode",
        "item/ExitedReviewMode", "item/ImageView", "item/McpToolCall", "item/WebSearch",
    )
)  # fmt: skip
REVIEWER_TITLE = "Guardian review"
COPY_SECONDS = 2

_FAMILIES = ("event_msg", "response_item")
_TIMED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")
_ROW = msgspec.json.Decoder(records.Row)
_TYPED = msgspec.json.Decoder(records.Typed)
_TURN_EDGE = msgspec.json.Decoder(records.TurnEdge)
_ITEM = msgspec.json.Decoder(records.Item)


class CodexDecoder(UsageDecoder):
    quotes, own_words = True, "aborted apply_patch exec_command"

    def decode(self, record: bytes) -> None:
        row, state = parse(_ROW, record), self.state
        kind = f"{row.type}/{parse(_TYPED, row.payload).type}" if row.type in _FAMILIES else row.type
        if kind in IGNORED:
            return
        state.time = unix_time(row.timestamp, state.time)
        if row.ordinal is not None and not state.new_dialect:
            state.new_dialect, self.facts.hints["locks"] = True, "yes"
        if state.copying:
            state.copying = not self._is_own(row, kind)
        if state.copying and kind != "event_msg/token_count":
            return
        if entry := _HANDLERS.get(kind):
            handler, data = entry
            handler(self, parse(data, row.payload))
        else:
            self.pass_over(kind)

    def reads(self, record_type: str) -> bool:
        return record_type in _HANDLERS or record_type in _FAMILIES

    def start_turn(self) -> None:
        state = self.state
        state.prompted = False
        state.scripts.clear()
        self.forget_escalation()
        if not state.hidden:
            super().start_turn()

    def _is_own(self, row: records.Row, kind: str) -> bool:
        state = self.state
        if state.own_from is not None and row.ordinal is not None:
            return row.ordinal >= state.own_from
        if kind == "event_msg/task_started":
            state.marks_turns, turn = True, parse(_TURN_EDGE, row.payload).turn_id or ""
            # Such ids sort by the time of their making, so the parent's file is not needed.
            if _TIMED_ID.match(turn) and _TIMED_ID.match(self.log.native_id):
                return turn >= self.log.native_id[:13]
        elif kind != "event_msg/user_message" or state.marks_turns:
            return False
        return state.time > (state.created or 0) + COPY_SECONDS

    def _header(self, data: records.Header) -> None:
        state, facts = self.state, self.facts
        if state.created is not None:
            return
        state.created, state.cwd, state.provider = state.time, data.cwd, data.model_provider
        facts.cwd, facts.provider, facts.agent_version = data.cwd, data.model_provider, data.cli_version
        facts.branch = data.git.branch if data.git else None
        role = data.source.get("subagent") if isinstance(data.source, dict) else None
        spawn = object_at(role, "thread_spawn") if isinstance(role, dict) else {}
        state.reviewing = data.thread_source == "guardian_review" or role == {"other": "guardian"}
        state.delegated = role is not None or state.reviewing
        if state.delegated:
            root = data.session_id if data.session_id != self.log.native_id else None
            facts.parent = data.parent_thread_id or text_at(spawn, "parent_thread_id") or root
            task = (data.agent_path or "").rpartition("/")[2]
            facts.title = REVIEWER_TITLE if state.reviewing else task or None
        state.hidden = state.reviewing and not facts.parent
        state.unattended = data.source == "exec"
        state.forked, state.own_from = data.forked_from_id is not None, data.subagent_history_start_ordinal
        state.copying = state.own_from is not None or (state.forked and data.history_base is None)

    def _settings(self, data: records.Settings) -> None:
        state = self.state
        state.model = self.facts.model = data.model or state.model
        state.cwd = self.facts.cwd = data.cwd or state.cwd
        if data.sandbox_policy:
            self.set_mode(*mode_of(data))
            state.asks_person = not (state.unattended or has_reviewer(data) or data.approval_policy == "never")

    def _settings_applied(self, data: records.SettingsApplied) -> None:
        state, settings = self.state, data.thread_settings
        state.provider = self.facts.provider = settings.model_provider_id or state.provider
        state.fast = settings.service_tier in ("priority", "fast")
        self._settings(settings)

    def _turn_started(self, data: records.TurnEdge) -> None:
        self.end_turn("interrupted")
        self.state.marks_turns, self.state.answered = True, False
        self.facts.window = data.model_context_window or self.facts.window
        self.start_turn()

    def _turn_complete(self, data: records.TurnEdge) -> None:
        state = self.state
        # The old dialect records no error: the prompt just goes unanswered.
        unanswered = state.turn_open and state.prompted and not (state.answered or state.new_dialect)
        if data.error:
            self.emit(problem_of(data.error))
        elif unanswered:
            self.emit(Problem("quota" if state.at_limit else "other"))
        self.end_turn("failed" if data.error or unanswered else "completed")

    def _turn_aborted(self, _: object) -> None:
        for key in list(self.state.calls):
            self.output(records.ToolOutput(key, "aborted"))
        self.state.scripts.clear()
        self.end_turn("interrupted")

    def _prompt(self, text: str, images: int = 0) -> None:
        state = self.state
        if not (state.marks_turns and state.turn_open):
            self.end_turn("completed")
            self.start_turn()
        author: Author = "system" if state.reviewing else "agent" if state.delegated else "person"
        self.emit(Prompt(text, author, state.prompted, images))
        state.prompted = True

    def _say(self, event: Reply | Thinking) -> None:
        self.state.answered = True
        if event.text:
            self.emit(event)

    def _user_message(self, data: records.Words) -> None:
        self._prompt(data.message, len(data.images or ()) + len(data.local_images or ()))

    def _mail_follows(self, data: records.MailNote) -> None:
        self.state.mail_is_task = data.trigger_turn

    def _mail(self, data: records.Mail) -> None:
        """A task's own text is encrypted, so only its envelope shows."""
        text = "".join(part.text for part in data.content).rstrip().removesuffix("\nPayload:")
        if self.state.mail_is_task and self.state.delegated:
            self._prompt(text)
        else:
            self.emit(Notice(text))
        self.state.mail_is_task = False

    def _item(self, data: records.ItemCompleted) -> None:
        kind = parse(_TYPED, data.item).type
        if handler := _ITEMS.get(kind):
            handler(self, parse(_ITEM, data.item))
        elif f"item/{kind}" not in IGNORED:
            self.pass_over(f"item/{kind}")

    def _user_item(self, item: records.Item) -> None:
        text = "\n".join(part.text for part in item.content if part.text)
        self._prompt(text, sum("image" in part.type.lower() for part in item.content))

    def _agent_item(self, item: records.Item) -> None:
        text = item.text or "".join(part.text for part in item.content)
        questions = (text_at(question, "question", "title") for question in item.questions or ())
        self._say(Reply(text or "\n\n".join(questions)))

    def _renamed(self, data: dict[str, Any]) -> None:
        self.facts.title = text_at(data, "thread_name") or self.facts.title


_CALL, _OUTPUT = on(records.ToolCall, CodexDecoder.call), on(records.ToolOutput, CodexDecoder.output)
_HANDLERS: dict[str, Handler[CodexDecoder]] = {
    "session_meta": on(records.Header, CodexDecoder._header),
    "turn_context": on(records.Settings, CodexDecoder._settings),
    "token_usage_record": on(records.UsageRecord, CodexDecoder.usage_record),
    "compacted": on(records.Words, CodexDecoder.compacted),
    "inter_agent_communication_metadata": on(records.MailNote, CodexDecoder._mail_follows),
    "event_msg/task_started": on(records.TurnEdge, CodexDecoder._turn_started),
    "event_msg/task_complete": on(records.TurnEdge, CodexDecoder._turn_complete),
    "event_msg/turn_aborted": on(object, CodexDecoder._turn_aborted),
    "event_msg/thread_settings_applied": on(records.SettingsApplied, CodexDecoder._settings_applied),
    "event_msg/thread_name_updated": on(dict, CodexDecoder._renamed),
    "event_msg/token_count": on(records.TokenCount, CodexDecoder.token_count),
    "event_msg/item_completed": on(records.ItemCompleted, CodexDecoder._item),
    "event_msg/user_message": on(records.Words, CodexDecoder._user_message),
    "event_msg/agent_message": on(records.Words, lambda decoder, data: decoder._say(Reply(data.message))),
    "event_msg/agent_reasoning": on(records.Words, lambda decoder, data: decoder._say(Thinking(data.text))),
    "event_msg/patch_apply_end": on(records.PatchEnd, CodexDecoder.patch_ended),
    "response_item/agent_message": on(records.Mail, CodexDecoder._mail),
    "response_item/function_call": _CALL,
    "response_item/custom_tool_call": _CALL,
    "response_item/local_shell_call": _CALL,
    "response_item/web_search_call": _CALL,
    "response_item/tool_search_call": _CALL,
    "response_item/function_call_output": _OUTPUT,
    "response_item/custom_tool_call_output": _OUTPUT,
    "response_item/tool_search_output": _OUTPUT,
}
_ITEMS: dict[str, Callable[[CodexDecoder, records.Item], None]] = {
    "UserMessage": CodexDecoder._user_item,
    "AgentMessage": CodexDecoder._agent_item,
    "Plan": CodexDecoder._agent_item,
    "Reasoning": lambda decoder, item: decoder._say(Thinking("\n\n".join(item.summary_text))),
    "CommandExecution": CodexDecoder.command_ended,
    "FileChange": CodexDecoder.files_changed,
    "SubAgentActivity": CodexDecoder.subagent_changed,
}
