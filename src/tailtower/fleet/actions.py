"""The agents of every member, as the `Actions` protocol steers them."""

import asyncio
from collections.abc import Callable
from types import NoneType

import msgspec
from msgspec.structs import replace

from tailtower.fleet import wire
from tailtower.fleet.failures import MisreadError, UnreachableError
from tailtower.fleet.peers import Peers
from tailtower.fleet.sessions import Fleet
from tailtower.fleet.steered import TICKET_SECONDS, check_shown, judged
from tailtower.model.actions import Action, Answer, Approve, Decision, Launch, Picture, Receipt
from tailtower.model.audit import Actor
from tailtower.model.deadline import Deadline
from tailtower.model.errors import BadRequestError, ForbiddenError, NotFoundError, ObstacleError
from tailtower.model.fleet import hosted
from tailtower.model.protocols import Actions
from tailtower.model.requests import Request
from tailtower.model.steering import Launchpad, Models, Screen
from tailtower.privacy.door import Door
from tailtower.store.audit import Audit

# In base64 it is well within a NATS message.
PART_BYTES = 192 << 10
LISTING_SECONDS = 2


class FleetActions:
    """`door` is the one that a person here sees a request through, and `outgoing` the one for what leaves."""

    def __init__(
        self,
        gate: Actions,
        fleet: Fleet,
        peers: Peers,
        audit: Audit,
        door: Callable[[], Door],
        outgoing: Callable[[], Door],
    ) -> None:
        self._outgoing = outgoing
        self._gate, self._fleet, self._peers, self._audit, self._door = gate, fleet, peers, audit, door

    async def perform(self, action: Action, actor: Actor) -> Receipt:
        session = None
        if isinstance(action, Launch):
            host, action = self._other(action.host), replace(action, host=None)
        else:
            try:
                host, session = await self._fleet.find(action.session)
            except (NotFoundError, BadRequestError):
                with self._audit.noting(actor, action.type):
                    raise
            action = replace(action, session=session)
        if isinstance(action, Decision):
            action = replace(action, request=action.request.removesuffix(hosted("", host or self._peers.mirror.name)))
        if host is None:
            return await self._gate.perform(action, actor)
        with self._audit.noting(actor, action.type) as noted:
            noted.session = hosted(session or "", host)
            if isinstance(action, Approve | Answer):
                await self._check_shown_here(host, action.request)
            who = self._outgoing().mask(actor.name)[: wire.LONGEST_WHO]
            receipt = await self._send(host, wire.Intent(action.type, session, actor.surface, who), action)
            noted.session, noted.outcome = receipt.session or noted.session, receipt.outcome
        if isinstance(action, Launch) and receipt.session:
            await self._until_listed(receipt.session)
        return receipt

    async def request(self, request_id: str) -> Request:
        host, own = self._place_of(request_id)
        if host is None:
            return await self._gate.request(own)
        request = judged(await self._peers.one(host, wire.AskRequest(own), Request), self._door())
        if not self._peers.mirror.member(host).steerable:
            return replace(request, approvable=False, refusal="not_from_here")
        return request

    async def reveal(self, request_id: str, actor: Actor) -> Request:
        host, own = self._place_of(request_id)
        if host is None:
            return await self._gate.reveal(own, actor)
        with self._audit.noting(actor, "reveal"):
            raise ForbiddenError(f"what is masked can be shown only on {host[:80]} itself")

    async def launchpad(self, host: str | None = None) -> Launchpad:
        if other := self._other(host):
            return await self._peers.one(other, wire.AskLaunchpad(), Launchpad)
        return await self._gate.launchpad()

    async def models(self, agent: str, host: str | None = None) -> Models:
        if other := self._other(host):
            return await self._peers.one(other, wire.AskModels(agent), Models)
        return await self._gate.models(agent)

    async def screen(self, ref: str) -> Screen:
        host, own = await self._fleet.find(ref)
        if host is None:
            return await self._gate.screen(own)
        return await self._peers.one(host, wire.AskScreen(own), Screen)

    async def picture(self, path: str) -> Picture:
        """This machine's only: an image cannot be masked, so none leaves its own."""
        return await self._gate.picture(path)

    async def _until_listed(self, session_id: str) -> None:
        """A receipt can overtake its session's summary, and the caller's next step names that session."""
        deadline = Deadline(LISTING_SECONDS)
        while not (session_id in self._peers.mirror.sessions or deadline.passed):  # noqa: ASYNC110 - brief and rare
            await asyncio.sleep(0.01)

    def _other(self, host: str | None) -> str | None:
        return host.casefold() if host and host.casefold() != self._peers.mirror.name else None

    def _place_of(self, request_id: str) -> tuple[str | None, str]:
        own, _, host = request_id.partition("@")
        return self._other(host), own

    async def _check_shown_here(self, host: str, request_id: str) -> None:
        """This machine may mask more than the request's own did. What that one refuses is left to it, to be noted."""
        try:
            request = await self._peers.one(host, wire.AskRequest(request_id), Request)
        except ObstacleError as error:
            if error.obstacle not in ("request_gone", "request_changed"):
                raise
        else:
            if not request.refusal:
                check_shown(judged(request, self._door()))

    async def _send(self, host: str, intent: wire.Intent, action: Action) -> Receipt:
        """Once. Until the last part has left, a failure means that nothing was done."""
        data = msgspec.json.encode(action)
        *starts, last = range(0, len(data), PART_BYTES)
        # This machine may sleep while it waits for the ticket, and be given a fresh one on waking.
        deadline = Deadline(TICKET_SECONDS)
        ticket = await self._peers.one(host, wire.AskTicket(intent), wire.Ticket)
        if deadline.passed:
            raise ObstacleError("expired")
        for start in starts:
            part = wire.AskAction(intent, ticket.number, start, data[start : start + PART_BYTES], more=True)
            await self._peers.one(host, part, NoneType)
        try:
            ask = wire.AskAction(intent, ticket.number, last, data[last:], more=False)
            return await self._peers.one(host, ask, Receipt)
        except (UnreachableError, MisreadError):
            raise ObstacleError("outcome_unknown") from None
