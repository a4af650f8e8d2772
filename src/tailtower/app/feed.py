"""Sessions kept current from a stream, for the views that run in a process of their own."""

import asyncio
import contextlib
import threading
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

from tailtower.app.running import Running
from tailtower.model import updates as u
from tailtower.model.errors import NotFoundError, TailtowerError
from tailtower.model.events import Event
from tailtower.model.fleet import Member
from tailtower.model.session import UNFINISHED, EventPage, Indexing, Session, SessionList, SessionQuery, list_order

RETRY_SECONDS = 0.5
BURST_SECONDS = 0.03
# Three heartbeats.
SILENT_SECONDS = 15
KEPT_EVENTS = 500
# A scan goes newest first. Until it has found this many, each step of it loads the list again.
SCREENFUL = 100
GONE = "the server has gone"


class Line(Protocol):
    """The part of `Sessions` that a feed reads. It raises TailtowerError when it breaks."""

    running: Running | None

    async def query(self, query: SessionQuery) -> SessionList: ...

    async def events(self, ref: str, limit: int) -> EventPage: ...

    async def subscribe(self, refs: Sequence[str], after: str | None) -> AsyncGenerator[u.Numbered, None]: ...


@dataclass(frozen=True)
class Snapshot:
    """It never changes, so any thread may keep it. While `lost`, it holds what was last known, and `problem` says why.

    `sessions` are in the API's order. `events` are the followed sessions' newest, oldest first.
    """

    link: Literal["connecting", "live", "lost"] = "connecting"
    running: Running | None = None
    problem: str | None = None
    sessions: Sequence[Session] = ()
    events: Mapping[str, Sequence[Event]] = field(default_factory=dict)
    indexing: Indexing | None = None
    missing: Sequence[Member] = ()


class Feed:
    """Calls `changed` in its own loop, once for each burst of changes. `connect` is such as `remote.to_server`.

    It loads the top-level sessions that have not finished before `active_since`, and keeps any that change later.
    Await `run`, or else call `start` for a thread of its own. `follow` and `stop` may be called from any thread.
    """

    def __init__(
        self,
        connect: Callable[[], AbstractAsyncContextManager[Line]],
        changed: Callable[[Snapshot], object],
        active_since: float | None = UNFINISHED,
        subagents: bool = False,
    ) -> None:
        self.snapshot = Snapshot()
        self._connect, self._changed, self._active_since = connect, changed, active_since
        self._subagents = subagents
        self._sessions: dict[str, Session] = {}
        self._events: dict[str, dict[int, Event]] = {}
        self._followed: tuple[str, ...] = ()
        self._heard: str | None = None
        self._rested_at = 0.0
        self._loop: asyncio.AbstractEventLoop | None = None
        self._nudged, self._stopped, self._owed = asyncio.Event(), False, False

    def start(self) -> threading.Thread:
        thread = threading.Thread(target=lambda: asyncio.run(self.run()), name="feed", daemon=True)
        thread.start()
        return thread

    def follow(self, session_ids: Sequence[str]) -> None:
        self._followed = tuple(session_ids)
        self._nudge()

    def stop(self) -> None:
        self._stopped = True
        self._nudge()

    async def run(self) -> None:
        self._loop = asyncio.get_running_loop()
        while not self._stopped:
            self._heard, again_at = None, self._loop.time() + RETRY_SECONDS
            try:
                async with self._connect() as line:
                    while not self._stopped:
                        await self._listen_until_nudged(line)
            except TailtowerError as error:
                if (self.snapshot.link, self.snapshot.problem) != ("lost", str(error)):
                    self._tell(replace(self.snapshot, link="lost", problem=str(error)))
                await asyncio.sleep(again_at - self._loop.time())

    def _nudge(self) -> None:
        if self._loop:
            with contextlib.suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(self._nudged.set)

    async def _listen_until_nudged(self, line: Line) -> None:
        self._nudged.clear()
        listening = asyncio.create_task(self._listen(line, self._followed))
        listening.add_done_callback(lambda task: None if task.cancelled() else self._nudged.set())
        try:
            await self._nudged.wait()
        finally:
            listening.cancel()
            await asyncio.wait([listening])
        if not listening.cancelled():
            listening.result()

    async def _listen(self, line: Line, followed: Sequence[str]) -> None:
        async with contextlib.aclosing(await line.subscribe(followed, self._heard)) as updates:
            async for number, update in updates:
                match update:
                    case u.Hello() | u.Reset(session=None):
                        self._events = {one: await self._load_events(line, one) for one in followed}
                        if update != u.Hello(resumed=True):
                            await self._load(line)
                    case u.Reset(session=str(session_id)):
                        self._events[session_id] = await self._load_events(line, session_id)
                    case u.IndexingChanged() if update.indexing is None or len(self._sessions) < SCREENFUL:
                        await self._load(line)
                    case u.IndexingChanged():
                        self.snapshot = replace(self.snapshot, indexing=update.indexing)
                    case u.MembersChanged():
                        missing = [member for member in update.members if not member.reachable]
                        self.snapshot = replace(self.snapshot, missing=missing)
                    case u.SessionChanged(session=session) if _is_listed(session, self._subagents):
                        self._sessions[session.id] = session
                    case u.SessionChanged():
                        self._sessions.pop(update.session.id, None)
                    case u.SessionGone():
                        self._sessions.pop(update.session, None)
                    case u.NewEvent():
                        self._keep(self._events[update.session], update.event)
                self._heard = number
                if not (self._owed or isinstance(update, u.Heartbeat | u.JobOutputChanged | u.ChatChanged)):
                    self._owed = True
                    asyncio.get_running_loop().call_at(self._rested_at, self._publish)
        raise TailtowerError(GONE)

    async def _load(self, line: Line) -> None:
        listed = await line.query(SessionQuery(active_since=self._active_since, subagents=self._subagents))
        self._sessions = {session.id: session for session in listed.sessions}
        self.snapshot = replace(
            self.snapshot,
            link="live",
            running=line.running,
            problem=None,
            indexing=listed.indexing,
            missing=listed.missing,
        )

    async def _load_events(self, line: Line, session_id: str) -> dict[int, Event]:
        try:
            return {event.seq: event for event in (await line.events(session_id, KEPT_EVENTS)).events}
        except NotFoundError:
            return {}
        except TailtowerError:
            if "@" not in session_id:
                raise
            return self._events.get(session_id, {})  # Its machine is away, and a reset will tell of its return.

    def _keep(self, events: dict[int, Event], event: Event) -> None:
        if event.seq in events or not events or event.seq > next(reversed(events)):
            events[event.seq] = event
        if len(events) > KEPT_EVENTS:
            del events[next(iter(events))]

    def _publish(self) -> None:
        self._owed, self._rested_at = False, asyncio.get_running_loop().time() + BURST_SECONDS
        events = {session_id: list(kept.values()) for session_id, kept in self._events.items()}
        self._tell(replace(self.snapshot, sessions=sorted(self._sessions.values(), key=list_order), events=events))

    def _tell(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._changed(snapshot)


def _is_listed(session: Session, subagents: bool) -> bool:
    return (subagents or not session.parent) and (not session.empty or session.state in ("needs_you", "working"))
