"""An Antigravity transcript's steps, as events. No step ends a turn, so every end is inferred."""

from tailtower.model.events import Compaction, Event, Notice, Prompt, Reply, Thinking, Tokens, Usage
from tailtower.sources.antigravity import texts
from tailtower.sources.antigravity.calls import CallDecoder
from tailtower.sources.antigravity.steps import PLANNER, PROMPT, STEP, Step, decode_arguments, is_cut, uncut
from tailtower.sources.parsing import parse, unix_time

# Injected context, and what the person did in the editor.
IGNORED = frozenset(("EPHEMERAL_MESSAGE", "CONVERSATION_HISTORY", "KNOWLEDGE_ARTIFACTS", "VIEW_FILE", "CODE_ACTION"))


class AntigravityDecoder(CallDecoder):
    def decode(self, record: bytes) -> None:
        step, state = parse(STEP, record), self.state
        time = unix_time(step.created_at, state.order.latest)
        rewritten = step.type == PLANNER and step.step_index == state.planner and _reply_id(step) >= state.reply
        place = "new" if rewritten else state.order.place(step, time)
        if place == "repeat":
            return
        if place == "rewind":
            self._rewind()
        if step.source == "MODEL" or step.type not in IGNORED:
            state.time = max(state.time, time)
            self._take(step, is_cut(record), rewritten)
            self._leave_hints()

    def reads(self, record_type: str) -> bool:
        return record_type.isupper()

    def start_turn(self) -> None:
        super().start_turn()
        state = self.state
        state.asked, state.faulted = state.time, False

    def _take(self, step: Step, cut: bool, rewritten: bool) -> None:
        state, whole = self.state, step
        decode_arguments(step)
        if cut:
            whole, state.full_offset = uncut(step, self.log.path, state.full_offset)
        if step.type == PLANNER:
            self._planner(whole, rewritten)
        elif step.type == PROMPT:
            self._prompt(whole)
        elif step.type == "SYSTEM_MESSAGE":
            self._message(whole)
        elif step.type == "CHECKPOINT":
            self._checkpoint(whole.content or "")
        elif step.type == "ERROR_MESSAGE" and not self._answers_a_call(step):
            self._fault(step)
        elif step.type == "ERROR_MESSAGE" or step.source == "MODEL":
            self.result(step, whole, state.full_offset if cut else None)
        else:
            self.pass_over(step.type)

    def _rewind(self) -> None:
        state = self.state
        self.release(max(state.early, default=0) + 1)
        self._close_turn()
        state.lapsed.clear()
        state.planner, state.next_index = -1, state.order.top

    def _close_turn(self) -> None:
        self.give_up_on_calls()
        self.end_turn("failed" if self.state.faulted else "interrupted")

    def _prompt(self, step: Step) -> None:
        state = self.state
        text, model = texts.request_of(step.content or "")
        self.facts.model = model or self.facts.model
        self.release(step.step_index)
        self._close_turn()
        self.start_turn()
        self.emit(Prompt(text))
        state.planner, state.next_index, state.wants_review = -1, step.step_index + 1, False

    def _planner(self, step: Step, rewritten: bool) -> None:
        state, index, calls = self.state, step.step_index, step.tool_calls or []
        if not rewritten:
            self.release(index)
            if index >= state.planner:
                self.give_up_on_calls()
            state.planner, state.reply, state.parts = index, _reply_id(step), {}
        self.facts.model = step.model or self.facts.model
        tokens = Tokens(step.input_tokens or 0, step.output_tokens or 0, step.cache_read_tokens or 0)
        if tokens.total:
            self._part("usage", Usage(state.reply, step.model, tokens=tokens, metered=False))
        if step.thinking:
            self._part("thinking", Thinking(step.thinking))
        if step.content:
            self._part("reply", Reply(step.content, cut=step.status == "CANCELED"))
        for slot, tool_call in enumerate(calls, index + 1):
            call, kept = self.describe(tool_call)
            if str(slot) in state.parts:
                self._part(str(slot), call)
                if opened := state.calls.get(str(slot)):
                    opened.target, opened.arguments = call.target, kept
            else:
                self.continue_turn()
                self.open_call(str(slot), call, kept)
                state.parts[str(slot)] = call.seq
        state.next_index = max(state.next_index, index + 1 + len(calls))
        self.release(index + 1 + len(calls))
        state.faulted = step.status == "ERROR" or (state.faulted and not (step.content or calls))
        if step.status == "CANCELED":
            self.give_up_on_calls()
            self.end_turn("interrupted", inferred=True)
        elif not calls and step.status != "RUNNING":
            self.end_turn("failed" if state.faulted else "completed", inferred=True)

    def _part(self, name: str, event: Event) -> None:
        """A step that is written again replaces its events."""
        state = self.state
        event.seq = state.parts.get(name, -1)
        if event.seq < 0:
            self.continue_turn()
        if isinstance(event, Usage):
            # A step's time is when it began, from which no speed follows.
            event.time = state.reply_asked = state.reply_asked if name in state.parts else state.asked
        state.parts[name] = self.emit(event).seq

    def _message(self, step: Step) -> None:
        state, message = self.state, texts.message_of(step.content or "")
        from_task = "/task-" in message.sender
        if step.step_index == 0 and not from_task and message.sender not in ("", "system"):
            self.facts.parent = state.parent = message.sender
        from_parent = message.sender == state.parent
        if not state.turn_open:
            state.inferred_end = None
            if message.wakes or from_parent:
                self.start_turn()
        if from_parent:
            self.emit(Prompt(message.text, "agent"))
        elif not (from_task and self.task_reports(message.sender, message.text)):
            self.emit(Notice(message.text))
        if message.sender == "system" and message.text.startswith(texts.ALL_STOPPED):
            for task_id in list(state.jobs):
                self.end_job(task_id, "killed")

    def _checkpoint(self, content: str) -> None:
        number = texts.CHECKPOINT.match(content)
        if number and int(number[1]):
            self.emit(Compaction("auto"))
        elif number and "named" not in self.facts.hints:
            self.facts.title = texts.objective_of(content) or self.facts.title

    def _answers_a_call(self, error: Step) -> bool:
        text = error.error or texts.unstamped(error.content or "")[0]
        return texts.is_invalid_call(text) or (str(error.step_index) in self.state.calls and not error.error_code)

    def _fault(self, step: Step) -> None:
        self.continue_turn()
        problem = self.emit(texts.problem_of(step.error or step.content or "", step.error_code))
        self.state.faulted = True
        if not problem.retrying:
            self.give_up_on_calls()
            self.end_turn("failed", inferred=True)

    def _leave_hints(self) -> None:
        """What the signals need: which steps are still to come, and whether a plan awaits review."""
        state, hints = self.state, self.facts.hints
        hints["open"] = " ".join([f"{slot}:{call.tool}" for slot, call in state.calls.items()])
        hints["next"] = str(state.next_index)
        hints["review"] = "yes" if state.wants_review and not (state.turn_open or state.faulted) else ""


def _reply_id(step: Step) -> str:
    """A rewind uses an index again, but at a later time."""
    return f"{step.step_index} {step.created_at}"
