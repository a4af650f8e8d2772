"""Watches the sessions for one recipient, and delivers what that one is owed."""

import asyncio
import contextlib
import logging
import math
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import msgspec

from tailtower.chat.admission import OWNER
from tailtower.chat.channel import ChannelError, QuotaError
from tailtower.chat.looking import Looking
from tailtower.chat.notify.letters import Letters
from tailtower.chat.notify.recipients import Recipient
from tailtower.chat.office import Office
from tailtower.history.notices.docket import FRESH_SECONDS, Docket
from tailtower.history.notices.news import News
from tailtower.history.notices.rules import Rules
from tailtower.model.errors import BadRequestError, NotFoundError, TailtowerError
from tailtower.model.session import Session, SessionQuery
from tailtower.model.updates import Hello, IndexingChanged, Reset, SessionChanged, SessionGone

MOST_MERGED = 30
PAUSE_SECONDS = 0.5
LONGEST_PAUSE = 300
logger = logging.getLogger(__name__)


class Setback(NamedTuple):
    news: News
    pause: float
    until: float


class Courier:
    """`started` is when the server did: what ended before that is history."""

    def __init__(
        self, office: Office, looking: Looking, recipient: Recipient, rules: Callable[[], Rules], started: float
    ) -> None:
        self._office, self._recipient, self._rules = office, recipient, rules
        self._letters = Letters(office, looking, recipient.one_way)
        self._answers = office.may_act and not recipient.one_way
        self._key = f"notices {recipient.name}"
        self._docket = Docket(started)
        with contextlib.suppress(msgspec.DecodeError):
            self._docket = msgspec.json.decode(office.store.get(self._key) or "", type=Docket)
        self._docket.resume(started)
        self._setbacks: dict[str, Setback] = {}
        self._woken, self._caught_up = asyncio.Event(), asyncio.Event()
        self.sending = asyncio.Lock()

    async def run(self) -> None:
        """Until cancelled."""
        await asyncio.gather(_forever(self._watch), _forever(self._deliver))

    def start_afresh(self) -> None:
        """Another machine may have told what happened until now."""
        self._docket = Docket(now := time.time(), now)

    def wake(self) -> None:
        self._woken.set()

    def steer(self, session: str, when: float) -> None:
        self._docket.steer(session, when)
        self._save()

    async def _watch(self) -> None:
        """It ends when the subscription is dropped. The next one starts from how things stand then."""
        async with contextlib.aclosing(await self._office.sessions.subscribe([])) as updates:
            async for _, update in updates:
                match update:
                    case SessionChanged(session) if session.in_turn and not self._docket.follows(session.id):
                        await self._look_again(session.id)  # It may be shown as cached, until its log is read.
                    case SessionChanged(session):
                        self._observe(session)
                    case SessionGone(session) if "@" in session:  # It returns if only NATS has lost it.
                        self._docket.put_aside(session, time.time())
                        self._save()
                    case SessionGone(session) if self._docket.forget(session):
                        self._save()
                    case Hello() | Reset(None) | IndexingChanged(None):
                        await self._catch_up()
                    case _ if self._docket.owes():
                        # A timer stands still while the machine sleeps, and another process can pair or unmute.
                        self.wake()

    async def _catch_up(self) -> None:
        sessions = self._office.sessions
        recent = (await sessions.query(SessionQuery(active_since=time.time() - FRESH_SECONDS))).sessions
        for session in {one.id for one in recent} | self._docket.entries.keys():
            await self._look_again(session)
        self._save()
        self._caught_up.set()

    async def _look_again(self, session_id: str) -> Session | None:
        try:
            session = await self._office.sessions.get(session_id)
        except (NotFoundError, BadRequestError):
            if "@" in session_id:  # Its machine may not have been heard from yet.
                self._docket.put_aside(session_id, time.time())
            # An agent that was just started from chat has no log yet.
            elif (entry := self._docket.entries.get(session_id)) and (entry.news or entry.spell):
                self._docket.forget(session_id)
            return None
        self._observe(session)
        return session

    def _observe(self, session: Session) -> None:
        if self._docket.observe(session, self._rules(), time.time(), self._answers):
            self._save()

    def _save(self) -> None:
        self.wake()
        self._docket.prune(time.time())
        self._office.store.keep(self._key, msgspec.json.encode(self._docket).decode())

    async def _deliver(self) -> None:
        await self._caught_up.wait()
        while True:
            self._woken.clear()
            now, rules = time.time(), self._rules()
            self._setbacks = {one: back for one, back in self._setbacks.items() if self._docket.holds(one, back.news)}
            held = {session: back.until for session, back in self._setbacks.items() if back.until > now}
            if (due := self._docket.due(rules, now, held)) and self._recipient.is_known():
                await self._try(_first_message(due))
                continue
            for session, news in due.items():
                if news.kind != "needs_you":  # Whoever pairs later wants to hear of what waits, not of what was.
                    self._docket.settle(session, news, now, told=False)
                    self._save()
            wait = min([math.inf if due else self._docket.next_time(rules, now, held), *held.values()]) - now
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(None if wait == math.inf else wait):
                    await self._woken.wait()

    async def _try(self, batch: dict[str, News]) -> None:
        """What does not leave is tried again later, and holds up no other session meanwhile."""
        try:
            async with self.sending:
                if await self._send(batch):
                    return
        except QuotaError:
            for session, news in batch.items():
                self._docket.settle(session, news, time.time(), told=False)
            self._save()
            return
        except Exception as error:
            if not isinstance(error, ChannelError):  # The link has told of it.
                logger.warning("a notification could not be sent yet: %s", _cause(error))
        for session, news in batch.items():
            earlier = self._setbacks.get(session)
            pause = min(LONGEST_PAUSE, earlier.pause * 2) if earlier else PAUSE_SECONDS
            self._setbacks[session] = Setback(news, pause, time.time() + pause)

    async def _send(self, batch: dict[str, News]) -> bool:
        def wanted(begun: bool) -> bool:
            now, rules = time.time(), self._rules()
            return (any if begun else all)(self._docket.is_due(one, news, rules, now) for one, news in batch.items())

        sessions = [session for one in batch if (session := await self._look_again(one))]
        if not wanted(begun=False):
            return False
        if len(sessions) > 1:
            message = await self._letters.merged(sessions)
        else:
            message = await self._letters.single(sessions[0], self._docket.entries[sessions[0].id].void_card)
        # A card without buttons is for a request that is being decided at this moment.
        if any(news.card for news in batch.values()) != bool(message.buttons):
            return False
        if not await self._recipient.send(message, wanted):
            return False
        for session_id, news in batch.items():
            self._docket.settle(session_id, news, time.time())
        self._save()
        self._office.conversations.add(OWNER, self._recipient.platform, message)
        return True


def _first_message(due: dict[str, News]) -> dict[str, News]:
    """A card goes first and alone, so that its code, its buttons and a reply to it mean one thing."""
    cards = [(session, news) for session, news in due.items() if news.card]
    return dict(cards[:1] or list(due.items())[:MOST_MERGED])


async def _forever(work: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await work()
        except Exception as error:
            logger.warning("notifications met a fault, and go on: %s", _cause(error))
            await asyncio.sleep(PAUSE_SECONDS * 10)
        await asyncio.sleep(PAUSE_SECONDS)


def _cause(error: Exception) -> str:
    """Only tailtower's own errors are known to quote no secret."""
    return str(error) if isinstance(error, TailtowerError) else type(error).__name__
