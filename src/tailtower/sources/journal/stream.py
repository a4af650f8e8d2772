"""Words that come in chunks and calls that come in updates, as events that replace themselves."""

import string
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from tailtower.model.events import Approval, Change, Outcome, Reply, Thinking, Tier, Tokens, seq_of
from tailtower.sources.decoder import Decoder, DecoderState
from tailtower.sources.journal.calls import call_of, exit_code_of, output_of, text_of
from tailtower.sources.journal.records import Decision
from tailtower.sources.parsing import object_at, text_at

# Each chunk copies the passage so far, so a very long one goes on in another event: at a line's end, if one comes.
LONG_PASSAGE, LONGEST_PASSAGE = 100_000, 400_000
# Half a key matches no masking rule, so an unfinished word of such a length waits for its end.
HELD_WORD = range(12, 2000)
REMEMBERED_CALLS = 20
_WORD_CHARACTERS = string.ascii_letters + string.digits + string.punctuation


class Passage(Struct, array_like=True):
    thought: bool
    message: str
    time: float
    text: str = ""
    seq: int = -1


class JournalState(DecoderState):
    """`fields` are each open call's, merged. `meter` is the one kind of usage report that is counted."""

    passage: Passage | None = None
    fields: dict[str, dict[str, Any]] = {}
    approvals: dict[str, Approval] = {}
    closed: list[str] = []
    model: str | None = None
    tiers: dict[str, Tier] = {}
    meter: str | None = None
    metered: Tokens = Tokens()


class StreamDecoder(Decoder[JournalState]):
    state_type = JournalState

    def chunk(self, update: dict[str, Any], thought: bool) -> None:
        state, text, message = self.state, text_of(object_at(update, "content")), text_at(update, "messageId")
        if (last := state.passage) and (
            (last.thought, last.message) != (thought, message)
            or len(last.text) > (LONG_PASSAGE if last.text.endswith("\n") else LONGEST_PASSAGE)
        ):
            self.end_passage()
        if state.passage or text.strip():
            passage = state.passage = state.passage or Passage(thought, message, state.time)
            passage.text += text
            end = passage.text[-HELD_WORD.stop :]
            word = len(end) - len(end.rstrip(_WORD_CHARACTERS))
            self._show(passage, passage.text[:-word] if word in HELD_WORD else passage.text)

    def end_passage(self, cut: bool = False) -> None:
        if passage := self.state.passage:
            self._show(passage, passage.text, cut)
            self.state.passage = None

    def call(self, update: dict[str, Any], asking: bool = False) -> None:
        state, native_id = self.state, text_at(update, "toolCallId")
        if update.get("sessionUpdate") != "tool_call" and native_id in state.closed and native_id not in state.fields:
            return
        if native_id not in state.fields:
            self.end_passage()
        before = state.fields.get(native_id, {})
        fields = state.fields[native_id] = before | {key: value for key, value in update.items() if value is not None}
        status = fields.get("status", "pending")
        # The status line keeps a call's first form, so one whose arguments are still being written waits for them.
        if asking or status != "pending" or fields.get("rawInput") != {}:
            self._show_call(native_id, before)
        if status in ("completed", "failed"):
            self._finish(native_id, "ok" if status == "completed" else "failed")

    def permission(self, update: dict[str, Any], decision: Decision) -> None:
        state, native_id = self.state, text_at(update, "toolCallId")
        self.call(update, asking=True)
        if call := state.calls.get(native_id):
            earlier = state.approvals.get(native_id)
            asked = earlier if earlier and earlier.decision == "pending" else Approval(call.tool, call.id)
            state.approvals[native_id] = self.emit(replace(asked, decision=decision))

    def give_up_calls(self, outcome: Outcome) -> None:
        for native_id in list(self.state.fields):
            self._show_call(native_id, self.state.fields[native_id])
            self._finish(native_id, outcome)

    def _show(self, passage: Passage, text: str, cut: bool = False) -> None:
        if self.events and self.events[-1].seq == passage.seq:
            self.events.pop()
        event = Thinking(text) if passage.thought else Reply(text, cut)
        passage.seq = self.emit(replace(event, seq=passage.seq, time=passage.time)).seq

    def _show_call(self, native_id: str, before: dict[str, Any]) -> None:
        state = self.state
        call, shown = call_of(state.fields[native_id], state.cwd), state.calls.get(native_id)
        if shown and shown.id:
            earlier = call_of(before, state.cwd)
            # An update's content replaces all that there was, so a result's words would wipe the diff.
            if earlier.changes and not call.changes:
                diffs = [item for item in before["content"] if isinstance(item, dict) and item.get("type") == "diff"]
                state.fields[native_id]["content"] = [*diffs, *state.fields[native_id]["content"]]
                call = call_of(state.fields[native_id], state.cwd)
            if call == earlier:
                return
            call.seq, call.time = seq_of(shown.id), shown.time
        self.open_call(native_id, call)

    def _finish(self, native_id: str, outcome: Outcome) -> None:
        state = self.state
        fields, approval = state.fields.pop(native_id), state.approvals.pop(native_id, None)
        state.closed = [*state.closed[1 - REMEMBERED_CALLS :], native_id]
        if approval and approval.decision == "pending":
            self.emit(replace(approval, decision="approved" if outcome == "ok" else "cancelled"))
        if approval and approval.decision == "rejected":
            outcome = "rejected"
        exit_code = exit_code_of(fields)
        call, result = self.close_call(native_id, "failed" if exit_code and outcome == "ok" else outcome)
        result.exit_code, result.output = exit_code, output_of(fields) if self.detail else ""
        if result.outcome == "ok" and call.action == "delete" and call.target:
            result.changes = (Change(call.target, "delete"),)
        elif result.outcome == "ok":
            result.changes = call_of(fields, state.cwd).changes or result.changes
