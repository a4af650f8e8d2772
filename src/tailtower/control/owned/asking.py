"""What one child asks of a person: onto the desk, and the decision back."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec.structs import replace

from tailtower.control.desk import Desk, words_of
from tailtower.control.owned import details, forms
from tailtower.control.owned.connection import CANCELLED, Json
from tailtower.model.actions import Answer, Approve, Decision, Reject
from tailtower.model.errors import ObstacleError, TailtowerError
from tailtower.model.requests import Request
from tailtower.sources.journal.records import Decision as Outcome
from tailtower.sources.parsing import objects_at, text_at
from tailtower.sources.recipes.acp import Acp

_OVER = ("completed", "failed")
_REJECTED = {"permission": "I rejected that call.", "plan": "I rejected that plan.", "question": "I chose no answer."}


@dataclass(eq=False)
class _Open:
    """`reply` makes the answer to the agent, or raises if the decision cannot be given."""

    request: Request
    reply: Callable[[Decision], Json]
    call: str | None = None
    id: str = ""
    answer: asyncio.Future[tuple[Json, Outcome] | None] = field(default_factory=asyncio.Future)


class Asking:
    """`say` sends a message on, since ACP has no field for a reason. `note` hears of each step of a permission."""

    def __init__(
        self,
        desk: Desk,
        recipe: Acp,
        cwd: str,
        say: Callable[[str], None],
        note: Callable[[Json, Outcome], None],
        changed: Callable[[], None],
    ) -> None:
        self.session = ""
        self.calls: dict[str, Json] = {}
        """Those that have not ended, with their updates merged."""
        self._desk, self._recipe, self._cwd = desk, recipe, cwd
        self._say, self._note, self._changed = say, note, changed
        self._open: list[_Open] = []

    @property
    def first(self) -> Request | None:
        return self._open[0].request if self._open else None

    def hear(self, update: Json) -> None:
        """A `tool_call` or a `tool_call_update`."""
        call = text_at(update, "toolCallId")
        fields = self.calls[call] = details.merged(self.calls.get(call, {}), update)
        if fields.get("status") in _OVER:
            del self.calls[call]
        for asked in [asked for asked in self._open if asked.call == call]:
            if call not in self.calls:
                self._settle(asked, None)
            elif details.substance_of(request := self._request(fields)) != details.substance_of(asked.request):
                asked.request = request
                self._show(asked)

    async def permission(self, parameters: Json) -> Json:
        given = given if isinstance(given := parameters.get("toolCall"), dict) else {}
        call, options = text_at(given, "toolCallId"), objects_at(parameters, "options")
        fields = self.calls[call] = details.merged(self.calls.get(call, {}) if call else {}, given)
        asked = _Open(self._request(fields), lambda decision: self._choose(options, decision, asked.request), call)
        for earlier in [earlier for earlier in self._open if call and earlier.call == call]:
            asked.id, earlier.id = earlier.id, ""
            self._settle(earlier, None)
        self._note(given, "pending")
        reply, outcome = await self._ask(asked) or (CANCELLED, "cancelled")
        self._note(given, outcome)
        return reply

    async def form(self, parameters: Json) -> Json:
        if parameters.get("mode", "form") != "form":
            return {"action": "decline"}
        fields = forms.fields_of(parameters)

        def reply(decision: Decision) -> Json:
            if isinstance(decision, Answer):
                return {"action": "accept", "content": forms.content_of(fields, decision)}
            return {"action": "decline"}

        questions, message = tuple(one.question for one in fields), text_at(parameters, "message")
        title = None if message == questions[0].text else message or None
        request = Request(session=self.session, channel="owned", kind="question", questions=questions, title=title)
        answer = await self._ask(_Open(request, reply))
        return answer[0] if answer else {"action": "cancel"}

    def move_to(self, session: str) -> None:
        self.session = session
        for asked in self._open:
            self._desk.withdraw(asked.id)
            asked.request = replace(asked.request, session=session)
            self._show(asked)

    def cancel(self) -> None:
        for asked in list(self._open):
            self._settle(asked, None)

    def _request(self, fields: Json) -> Request:
        return details.request_of(fields, self._recipe, self.session, self._cwd)

    async def _ask(self, asked: _Open) -> tuple[Json, Outcome] | None:
        if not self.session:
            return None
        self._open.append(asked)
        try:
            self._show(asked)
            return await asked.answer
        finally:
            self._settle(asked, None)

    def _show(self, asked: _Open) -> None:
        async def decide(decision: Decision) -> None:
            try:
                reply = asked.reply(decision)
            except TailtowerError:
                self._show(asked)
                raise
            if isinstance(decision, Reject) and (reason := decision.reason.strip()):
                self._say(f"{_REJECTED[asked.request.kind]} My reason: {reason}")
            self._settle(asked, (reply, "rejected" if isinstance(decision, Reject) else "approved"))

        asked.id = self._desk.open(asked.request, decide, replaces=asked.id)
        self._changed()

    def _settle(self, asked: _Open, answer: tuple[Json, Outcome] | None) -> None:
        if not asked.answer.done():
            asked.answer.set_result(answer)
        if asked in self._open:
            self._open.remove(asked)
            self._desk.withdraw(asked.id)
            self._changed()

    def _choose(self, options: list[Json], decision: Decision, request: Request) -> Json:
        kind = "reject_once" if isinstance(decision, Reject) else "allow_once"
        fitting = (one.get("optionId") for one in options if one.get("kind") == kind)
        chosen = next((option for option in fitting if option not in self._recipe.shunned), None)
        if chosen is None and isinstance(decision, Approve | Answer):
            raise ObstacleError("unsupported", "the agent offers no way to approve this just once")
        reply: Json = CANCELLED if chosen is None else {"outcome": {"outcome": "selected", "optionId": chosen}}
        if isinstance(decision, Answer):
            # An agent that asks its questions as a permission takes the answers beside the outcome, by their places.
            reply["answers"] = {str(place): ", ".join(words) for place, words in enumerate(words_of(decision, request))}
        return reply
