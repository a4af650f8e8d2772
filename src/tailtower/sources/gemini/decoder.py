"""A Gemini CLI log's lines, as events. Patches and rewinds say what the model forgets, so they erase nothing here."""

import re
from collections.abc import Callable

import msgspec
from msgspec import Raw

from tailtower.model.events import Compaction, EndReason, Notice, Problem, Prompt, Reply, Thinking, Tokens, Usage
from tailtower.sources import genai
from tailtower.sources.gemini.calls import CallDecoder, Written
from tailtower.sources.gemini.records import Line, Update, parts_of
from tailtower.sources.gemini.subagents import LEFT_TURN
from tailtower.sources.holders import CREATED
from tailtower.sources.parsing import parse, unix_time

# A reply can be written again after the next few have begun, as when a cancelled call is slow to end.
REMEMBERED_REPLIES = 4
TITLE_LENGTH = 4000

_LINE = msgspec.json.Decoder(Line)
_KEYS = msgspec.json.Decoder(dict[str, Raw])
_SNAPSHOT = "<state_snapshot>"
_CONTEXT = (
    "<session_context>",
    "<hook_context>",
    "This is the Gemini CLI. We are setting up the context",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
)
_NUDGES = ("System: Please continue.", "System: Potential loop detected.")
_SHELL_ESCAPE = "I ran the following shell command:"
_STATUS = re.compile(r'(?:code\\*"|status)\s*:\s*([45]\d\d)\b', re.IGNORECASE)


class GeminiDecoder(CallDecoder):
    def decode(self, record: bytes) -> None:
        line, state = parse(_LINE, record), self.state
        if handler := _HANDLERS.get(line.type):
            if line.id not in state.replies:
                state.time = unix_time(line.timestamp, state.time)
            handler(self, line)
            state.reopened = False
        elif line.update:
            self._update(line.update)
        elif line.patch:
            if state.request in line.patch.remove_ids:
                self._take_back()
            state.copying = state.copying and not line.patch.remove_ids
        elif line.rewind_to:
            self._take_back()
        elif line.session_id is not None:
            state.time = unix_time(line.start_time, state.time)
            self.facts.hints[CREATED] = str(state.time)
            self._update(Update(summary=line.summary))
        else:
            self.pass_over(line.type or next(iter(parse(_KEYS, record)), ""))

    def reads(self, record_type: str) -> bool:
        return record_type in _HANDLERS

    def end_turn(self, reason: EndReason, inferred: bool = False) -> None:
        super().end_turn(reason, inferred)
        if not inferred:
            self.facts.hints[LEFT_TURN] = str(self.state.time)

    def _update(self, update: Update) -> None:
        state = self.state
        state.reopened |= update.session_id is not None
        if update.summary and self.log.parent:
            self.end_turn("completed")
        elif update.summary:
            self.facts.title = update.summary
        if update.messages is not None:
            # The whole history again, which is news only where none came before it.
            for message in () if state.has_run else update.messages:
                self.feed(bytes(message))
            state.copying = False

    def _take_back(self) -> None:
        """Without a screen, this is all that a provider's error leaves. With one, a message says what happened.

        A subagent's log gets no such message, and is most often cut short by a person.
        """
        if not self.state.copying:
            self.end_turn("interrupted" if self.log.parent else "failed", inferred=True)

    def _user(self, line: Line) -> None:
        state, parts = self.state, parts_of(line.content)
        if state.copying or (line.id and line.id == state.request):
            return
        state.request = line.id
        if any(part.function_response for part in parts):
            return
        text, images = _typed(parts), genai.images_in(parts)
        if text.startswith(_SNAPSHOT) or (state.reopened and _SNAPSHOT in text):
            # Copies of the kept messages follow under new ids, up to a patch that removes the old ones.
            state.copying = True
            self.emit(Compaction())
            self.emit(Notice(text))
        elif text.startswith(_SHELL_ESCAPE):
            self.emit(Notice(text))
        elif text.startswith(_NUDGES) or (self.log.parent and state.has_run and text):
            self.continue_turn()
            self.emit(Prompt(text, "system"))
        elif text or images:
            self.end_turn("interrupted")
            self.start_turn()
            text = _typed(parts_of(line.display_content)) or text
            self.emit(Prompt(text, "agent" if self.log.parent else "person", images=images))
            if self.log.parent:
                self.facts.title = text[:TITLE_LENGTH]

    def _reply(self, line: Line) -> None:
        state, calls = self.state, line.tool_calls or []
        if not (line.model or line.tokens or calls) and (state.copying or not isinstance(line.content, str)):
            return  # A copy, or words that the program put in the model's mouth.
        state.copying = False
        reply_id = line.id or f"line {state.next_seq}"
        is_new = reply_id not in state.replies
        written = state.replies.setdefault(reply_id, Written())
        if len(state.replies) > REMEMBERED_REPLIES:
            del state.replies[next(iter(state.replies))]
        if is_new or (len(calls) > written.calls and state.inferred_end is not None):
            self.continue_turn()
        self.facts.model, self.facts.provider = line.model or self.facts.model, "google"
        parts = parts_of(line.content)
        if is_new and (thinking := _thoughts(line) or genai.words_of(parts, thought=True)):
            self.emit(Thinking(thinking))
        speaks = not written.said and (text := genai.words_of(parts)).strip()
        if speaks:
            written.said = True
            self.emit(Reply(text))
        if (used := line.tokens) and not written.counted:
            written.counted = True
            fresh = max(0, used.input - used.cached) + used.tool
            self.emit(Usage(reply_id, line.model, "google", Tokens(fresh, used.output + used.thoughts, used.cached)))
        self.follow_calls(reply_id, calls, written)
        # A reply is first written without its calls.
        if speaks and not calls:
            self.end_turn("completed", inferred=True)

    def _info(self, line: Line) -> None:
        text = genai.words_of(parts_of(line.content))
        self.state.copying = False
        if text.startswith(("Request cancelled", "User cancelled the request")):
            if self.state.inferred_end is not None:
                self.continue_turn()
                self.emit(Notice(text))
            self.end_turn("interrupted")
        elif text and not text.startswith(("This request failed.", "[API Error")):
            self.emit(Notice(text))

    def _error(self, line: Line) -> None:
        state, text = self.state, genai.words_of(parts_of(line.content))
        # Between turns, an error is that of a built-in command.
        if state.turn_open or (state.inferred_end is not None and text.startswith("[API Error")):
            status = int(found[1]) if (found := _STATUS.search(text, 0, 2000)) else None
            self.continue_turn()
            self.emit(Problem(genai.fault_of(status, text), status))
            self.end_turn("failed")


def _typed(parts: list[genai.Part]) -> str:
    return "\n".join(part.text for part in parts if part.text and not part.text.lstrip().startswith(_CONTEXT))


def _thoughts(line: Line) -> str:
    thoughts = line.thoughts or ()
    return "\n\n".join(f"{one.subject}: {one.description}" if one.subject else one.description for one in thoughts)


_HANDLERS: dict[str, Callable[[GeminiDecoder, Line], None]] = {
    "user": GeminiDecoder._user,
    "gemini": GeminiDecoder._reply,
    "info": GeminiDecoder._info,
    "warning": GeminiDecoder._info,
    "error": GeminiDecoder._error,
}
