"""OpenCode's messages as events."""

import re

from msgspec import Struct

from tailtower.model import events as e
from tailtower.sources.decoder import Decoder, DecoderState
from tailtower.sources.faults import fault_of_status
from tailtower.sources.opencode import AGENT, calls
from tailtower.sources.opencode import records as r
from tailtower.sources.parsing import parse, parse_or
from tailtower.sources.tools import todo_items

# Providers that charge list prices by the token. Any other may be a local model, a gateway or a subscription.
METERED_PROVIDERS = frozenset(
    {"anthropic", "openai", "google", "google-vertex", "google-vertex-anthropic", "amazon-bedrock", "azure"}
    | {"deepseek", "xai", "mistral", "moonshotai", "alibaba", "zai", "minimax", "openrouter", "opencode"}
)
_NO_CREDIT = re.compile(r"insufficient.(?:quota|balance|credit)|credit balance|CreditsError|UsageLimitError", re.I)
_FAULTS: dict[str, e.Fault] = {
    "ProviderAuthError": "sign_in",
    "ContextOverflowError": "bad_request",
    "APIError": "network",
}


class Step(Struct, omit_defaults=True):
    """The message being read. `seq` is its prompt's or its usage's, and `asked` when the model's turn came."""

    opened: r.Opened
    asked: float
    seq: int = -1
    has_calls: bool = False
    stopped: bool = False


class OpenCodeState(DecoderState):
    step: Step | None = None
    compacting: r.Compacting | None = None
    replied: float = 0.0
    asked: float = 0.0


class OpenCodeDecoder(Decoder[OpenCodeState]):
    quotes = True
    state_type = OpenCodeState

    def reads(self, record_type: str) -> bool:
        return True

    def decode(self, record: bytes) -> None:
        found, state = parse(r.RECORD, record), self.state
        state.time = max(state.time, found.at / 1000)
        if isinstance(found, r.Opened):
            state.step = Step(found, state.asked)
        step = state.step
        assert step is not None
        match found:
            case r.Opened():
                self._open(found)
            case r.Asked():
                self._prompt(step, found)
            case r.Compacting():
                state.compacting = found
                self.continue_turn()
            case r.Said():
                self._words(step, found)
            case r.Called():
                self._call(step, found)
            case r.Returned():
                self._result(step, found)
            case r.Closed():
                self._close(step, found)
            case r.Unknown():
                self.pass_over(found.name)
        if step.opened.copied:
            self.inherit()

    def _open(self, message: r.Opened) -> None:
        if message.role == "assistant":
            self._open_reply(message)
        elif message.role != "user":
            self.pass_over(message.role)

    def _open_reply(self, reply: r.Opened) -> None:
        if not reply.copied:
            self.continue_turn()
        if not reply.summary:
            self.facts.model, self.facts.provider = reply.model, reply.provider
            self._note_agent(reply.agent)

    def _note_agent(self, agent: str | None) -> None:
        if agent:
            self.facts.hints[AGENT] = agent
            self.set_mode(agent, "plan" if agent == "plan" else None)

    def _prompt(self, step: Step, asked: r.Asked) -> None:
        state = self.state
        # When a request was too large, the program repeats the last prompt after the summary.
        by_program = asked.synthetic or bool(state.compacting and state.compacting.overflow)
        queued = asked.at < state.replied
        if step.seq < 0 and by_program:
            self.continue_turn()
        elif step.seq < 0:
            self.end_turn("completed" if queued else "cut")
            self.start_turn()
        author: e.Author = "system" if by_program else "agent" if self.log.parent else "person"
        step.seq = self.emit(e.Prompt(asked.text, author, queued, asked.images, seq=step.seq)).seq
        state.asked, state.compacting = state.time, None
        self._note_agent(step.opened.agent)

    def _words(self, step: Step, said: r.Said) -> None:
        if text := parse_or(r.TEXT, said.text, "").strip():
            self._begin_answer(step)
            self.emit(e.Thinking(text) if said.thinking else e.Notice(text) if step.opened.summary else e.Reply(text))

    def _call(self, step: Step, called: r.Called) -> None:
        self._begin_answer(step)
        step.has_calls = True
        arguments = parse_or(r.INPUT, called.input, {})
        call = calls.describe(called.tool, arguments, self.state.cwd, self.detail)
        self.open_call(called.id, call, arguments if called.tool == "todowrite" else None)

    def _result(self, step: Step, returned: r.Returned) -> None:
        state = self.state
        tool = state.calls[returned.id].tool
        metadata = parse_or(r.METADATA, returned.metadata, r.Metadata())
        call, result = self.close_call(returned.id, calls.outcome_of(tool, returned, metadata))
        state.asked = state.time
        step.stopped = step.stopped or returned.error.startswith(calls.STOPPING)
        if self.detail:
            result.output = returned.error or parse_or(r.TEXT, returned.output, "")
        if call.action == "command":
            result.exit_code = metadata.exit
        elif call.action == "subagent" and metadata.session_id and metadata.session_id.isprintable():
            result.subagent = f"{self.log.source}:{metadata.session_id}"
        elif call.action == "edit" and result.outcome == "ok":
            result.changes = calls.edits_of(call.target, metadata, state.cwd)
        elif call.arguments and result.outcome == "ok":
            self.emit(e.Todos(todo_items(call.arguments)))

    def _begin_answer(self, step: Step) -> None:
        """Usage is written only when the step's tools have ended, but its place is ahead of them."""
        if step.seq < 0:
            self._usage(step, e.Tokens(), self.state.time if step.opened.summary else step.asked)

    def _usage(self, step: Step, tokens: e.Tokens, time: float) -> None:
        reply = step.opened
        metered = reply.provider in METERED_PROVIDERS
        usage = e.Usage(reply.id, reply.model, reply.provider, tokens, metered=metered, side=reply.summary)
        usage.seq, usage.time = step.seq, time
        step.seq = self.emit(usage).seq

    def _close(self, step: Step, closed: r.Closed) -> None:
        state, error = self.state, closed.error
        if (tokens := _tokens(closed.tokens)).total:
            # Nothing says when the model stopped writing and its tools began, so such a step gives no speed.
            self._usage(step, tokens, step.asked if step.has_calls else state.time)
        state.replied = closed.at
        if not closed.completed:
            self.end_turn("cut")
        elif error and error.name == "MessageAbortedError":
            self.end_turn("interrupted")
        elif error:
            self.emit(e.Problem(_fault(error), error.data.status))
            self.end_turn("failed")
        elif step.opened.summary:
            auto = bool(state.compacting and state.compacting.auto)
            self.emit(e.Compaction("auto" if auto else "manual"))
            self.end_turn("completed", inferred=auto)
        elif step.stopped:
            self.end_turn("interrupted", inferred=True)
        elif closed.finish is None:  # A command that the person ran, or a request that proved too large.
            self.end_turn("completed", inferred=True)
        elif closed.finish not in ("tool-calls", "unknown") and not step.has_calls:
            self.end_turn("completed")
        elif closed.finish not in ("tool-calls", "unknown"):  # Some providers say `stop` after calls too.
            self.end_turn("completed", inferred=True)
        if error or not closed.completed:
            state.compacting = None


def _tokens(used: r.Used) -> e.Tokens:
    # Older versions count reasoning inside `output`, which their total shows.
    inside = used.total == used.input + used.output + used.cache.read + used.cache.write
    return e.Tokens(used.input, used.output + (0 if inside else used.reasoning), used.cache.read, used.cache.write)


def _fault(error: r.Failure) -> e.Fault:
    if _NO_CREDIT.search(error.data.message + error.data.body):
        return "quota"
    return fault_of_status(error.data.status) if error.data.status else _FAULTS.get(error.name, "other")
