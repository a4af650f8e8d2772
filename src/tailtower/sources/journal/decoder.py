"""A journal's lines, as events."""

from typing import Any

import msgspec

from tailtower.model.events import Compaction, EndReason, Notice, Problem, Prompt, Todos, Usage
from tailtower.sources.journal import CLOSED, PROCESS, records
from tailtower.sources.journal.stream import StreamDecoder
from tailtower.sources.journal.usage import growth, tokens_of
from tailtower.sources.parsing import Count, object_at, objects_at, parse, text_at
from tailtower.sources.tools import todo_item

# A prompt is journalled as it is sent, so the agent's echo of it is left out.
IGNORED = frozenset(
    (
        "user_message_chunk", "available_commands_update", "prompt_suggestions_update", "cursor_update",
        "compaction_summary_chunk",
    )
)  # fmt: skip
_ENDS: dict[str | None, EndReason] = {"cancelled": "interrupted", "max_tokens": "cut", "max_turn_requests": "cut"}


class JournalDecoder(StreamDecoder):
    def decode(self, record: bytes) -> None:
        line, state, facts = parse(records.RECORD, record), self.state, self.facts
        if isinstance(line, records.Opened):
            self._end("interrupted")  # At the time of the last process's last line.
        state.time = line.time
        match line:
            case records.Opened():
                state.cwd = facts.cwd = line.cwd
                facts.hints[PROCESS] = f"{line.pid} {line.time}" if line.pid else ""
            case records.Closed():
                self.end_passage(cut=state.turn_open)
                facts.hints[PROCESS] = CLOSED
            case records.Prompted():
                self._end("interrupted")
                self.start_turn()
                self.emit(Prompt(line.text, images=line.images))
            case records.Updated():
                self._update(line.update)
            case records.Asked():
                self.permission(line.call, line.decision)
            case records.Switched():
                if line.mode and line.tier:
                    state.tiers[line.mode] = line.tier
                self._switch(line.model, line.mode)
            case records.Ended():
                self._ended(line)

    def reads(self, record_type: str) -> bool:
        return True

    def _update(self, update: dict[str, Any]) -> None:
        match kind := text_at(update, "sessionUpdate"):
            case "agent_message_chunk" | "agent_thought_chunk":
                self.chunk(update, thought=kind == "agent_thought_chunk")
            case "tool_call" | "tool_call_update":
                self.call(update)
            case "plan" | "plan_update" | "plan_removed":
                self._plan(object_at(update, "plan") or update)
            case "usage_update":
                self.facts.context = msgspec.convert(update.get("used", 0), Count) or None
                self.facts.window = msgspec.convert(update.get("size", 0), Count) or None
                self._count(kind, object_at(update, "cumulativeUsage"))
            case "token_usage":
                self._count(kind, object_at(update, "usage"), text_at(update, "model"))
            case "session_info_update" if "title" in update:
                self.facts.title = text_at(update, "title") or None
            case "current_mode_update":
                self._switch(None, text_at(update, "currentModeId"))
            case "config_option_update":
                options = objects_at(update, "configOptions")
                now = {text_at(option, "category", "id"): text_at(option, "currentValue") for option in options}
                self._switch(now.get("model"), now.get("mode"))
            case "compaction_update" if update.get("status") == "completed":
                self.end_passage()
                self.emit(Compaction())
            case "notice":
                self.emit(Notice("\n".join(filter(None, (text_at(update, "title"), text_at(update, "description"))))))
            case "session_info_update" | "compaction_update":
                pass
            case _ if kind not in IGNORED:
                self.pass_over(kind or "update")

    def _plan(self, plan: dict[str, Any]) -> None:
        self.end_passage()
        if text := text_at(plan, "content"):
            self.emit(Notice(text))
        else:
            entries = objects_at(plan, "entries")
            self.emit(Todos([todo_item(text_at(entry, "content"), text_at(entry, "status")) for entry in entries]))

    def _switch(self, model: str | None, mode: str | None) -> None:
        if model:
            self.state.model = self.facts.model = model
        if mode:
            self.set_mode(mode, self.state.tiers.get(mode))

    def _count(self, meter: str, usage: dict[str, Any], model: str = "") -> None:
        """An agent may report the same tokens in up to three ways. Only the way that it used first counts."""
        state = self.state
        if not usage or state.meter not in (None, meter):
            return
        tokens = tokens_of(usage)
        if meter == "usage_update":
            tokens, state.metered = growth(state.metered, tokens), tokens
        state.meter = meter
        if tokens.total:
            # As a sum over requests, it says nothing about the context.
            self.emit(Usage(str(state.next_seq), model or state.model, tokens=tokens, side=True))

    def _ended(self, line: records.Ended) -> None:
        reason = "failed" if line.fault else _ENDS.get(line.stop_reason, "completed")
        if line.fault:
            self.end_passage(cut=True)
            self.emit(Problem(line.fault))
        try:
            self._count("end", line.usage or {})
        finally:
            self._end(reason)

    def _end(self, reason: EndReason) -> None:
        self.end_passage(cut=self.state.turn_open and reason != "completed")
        self.give_up_calls("unknown" if reason == "completed" else "cancelled")
        self.end_turn(reason)
