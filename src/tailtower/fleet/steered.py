"""Being steered by another member. Only the local gate is within reach here, so nothing is ever passed on."""

import contextlib
import os
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from tailtower.fleet import wire
from tailtower.model.actions import LARGEST_ACTION, Action, Answer, Approve, Receipt, Send
from tailtower.model.audit import Actor
from tailtower.model.deadline import Deadline
from tailtower.model.errors import BadRequestError, ObstacleError, TailtowerError
from tailtower.model.protocols import Actions
from tailtower.model.requests import Request
from tailtower.privacy.approval import shows_all
from tailtower.privacy.door import Door
from tailtower.store.audit import Audit

# Shorter than a sender waits for a silent member, so nothing begins after its sender has given up.
TICKET_SECONDS = 5
HELD_SECONDS = 10


@dataclass
class _Issued:
    deadline: Deadline = field(default_factory=lambda: Deadline(TICKET_SECONDS))
    received: bytearray = field(default_factory=bytearray)


class Steered:
    """An action needs a ticket, which is good once and briefly, and lives in this process's memory only."""

    def __init__(
        self, gate: Actions, audit: Audit, steered_by: Callable[[], tuple[str, ...]], door: Callable[[], Door]
    ) -> None:
        self._gate, self._audit, self._steered_by, self._door = gate, audit, steered_by, door
        self._tickets: dict[tuple[str, str], _Issued] = {}

    async def answers(
        self, others: Callable[[wire.Ask], AsyncGenerator[object, None]], asker: str, ask: wire.Ask
    ) -> AsyncGenerator[object, None]:
        """`others` answers what has nothing to do with steering."""
        if isinstance(ask, wire.Steer):
            yield await self._answer(asker, ask)
            return
        async with contextlib.aclosing(others(ask)) as values:
            async for value in values:
                yield value

    async def _answer(self, asker: str, ask: wire.Steer) -> object:
        match ask:
            case wire.AskRequest():
                return judged(await self._gate.request(ask.request), self._door())
            case wire.AskTicket() | wire.AskAction():
                return await self._act(asker, ask)
        self._check_steers(asker)
        match ask:
            case wire.AskLaunchpad():
                return await self._gate.launchpad()
            case wire.AskModels():
                return await self._gate.models(ask.agent)
            case wire.AskScreen():
                return await self._gate.screen(ask.session)

    async def _act(self, asker: str, ask: wire.AskTicket | wire.AskAction) -> Receipt | wire.Ticket | None:
        intent = ask.intent
        actor = Actor("fleet", f"{asker} ({intent.surface}: {intent.who})")
        try:
            self._check_steers(asker)
            if isinstance(ask, wire.AskTicket):
                return self._issue(asker)
            if (action := self._receive(asker, ask)) is None:
                return None
            if isinstance(action, Approve | Answer):
                check_shown(judged(await self._gate.request(action.request), self._door()))
        except TailtowerError:
            # The gate notes all that reaches it.
            with self._audit.noting(actor, intent.action) as noted:
                noted.session = intent.session
                raise
        if isinstance(action, Send) and action.wait is None:
            action = replace(action, wait=HELD_SECONDS)
        return await self._gate.perform(action, actor)

    def _check_steers(self, asker: str) -> None:
        self._door().mask("")  # It rereads the config. Behind a shut door, nobody could be told what was done.
        if asker not in self._steered_by():
            raise ObstacleError("not_from_here")

    def _issue(self, asker: str) -> wire.Ticket:
        self._tickets = {key: ticket for key, ticket in self._tickets.items() if not ticket.deadline.passed}
        number = os.urandom(16).hex()
        self._tickets[asker, number] = _Issued()
        return wire.Ticket(number)

    def _receive(self, asker: str, ask: wire.AskAction) -> Action | None:
        """None while more of it is to come."""
        ticket = self._tickets.pop((asker, ask.ticket), None)
        if ticket is None or ticket.deadline.passed or ask.offset != len(ticket.received):
            raise ObstacleError("expired")
        ticket.received += ask.data
        if len(ticket.received) > LARGEST_ACTION:
            raise BadRequestError(f"the action is over {LARGEST_ACTION >> 20} MiB")
        if ask.more:
            self._tickets[asker, ask.ticket] = _Issued(received=ticket.received)
            return None
        try:
            action: Action = msgspec.json.decode(ticket.received, type=Action)
        except (ValueError, RecursionError):
            raise BadRequestError("that machine's tailtower does not know this action") from None
        return action


def judged(request: Request, door: Door) -> Request:
    """With a `refusal`, if what `door` leaves of it is too little to decide on."""
    return request if shows_all(request, door) else replace(request, approvable=False, refusal="not_all_shown")


def check_shown(request: Request) -> None:
    if request.refusal:
        raise ObstacleError(request.refusal)
