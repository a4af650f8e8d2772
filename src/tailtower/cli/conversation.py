"""Reading and following one session in the terminal."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Annotated, NoReturn

from cyclopts import Parameter, validators

from tailtower.cli.local import View, find_session, whole_view
from tailtower.cli.sessions import SessionRef
from tailtower.cli.terminal import print_json, print_json_array, tell_missing
from tailtower.config.live import LiveConfig
from tailtower.history.pages import backwards, forwards
from tailtower.model.errors import ObstacleError, TailtowerError
from tailtower.model.events import Approval, Call, Event, Job, Prompt, TurnEnd, Usage
from tailtower.model.plain import plain_line
from tailtower.model.protocols import Sessions
from tailtower.model.session import EventPage
from tailtower.model.text import PrivacyLevel
from tailtower.model.updates import Hello, NewEvent, Reset, SessionChanged, SessionGone, Update
from tailtower.terminal.transcript import Transcript
from tailtower.tower.lookout import Lookout


async def read(
    ref: SessionRef, /, *, full: bool = False, host: str | None = None, json: bool = False, redact: PrivacyLevel = "off"
) -> None:
    """Print a session from its last prompt on.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    full
        Print all of it, with thinking, diffs and whole outputs.
    host
        The member of the fleet that it is on. ID@HOST says the same.
    json
        Print a JSON array of events.
    redact
        Mask at this privacy level.
    """
    async with whole_view(redact, host, ref=ref) as view:
        session, transcript, door = await find_session(view, ref, host), Transcript(full), view.door
        pages = (forwards if full else _since_last_prompt)(view.sessions, session.id)
        if json:
            await print_json_array(door.show(page, whole=True).events async for page in pages)
            return
        async for page in pages:
            for event in door.show(page, whole=True).events:
                transcript.print(event)
        transcript.print_status(door.show(session))


async def tail(
    ref: SessionRef,
    /,
    *,
    events: Annotated[int, Parameter(name=("--events", "-n"), validator=validators.Number(gte=0))] = 30,
    host: str | None = None,
    json: bool = False,
    redact: PrivacyLevel = "off",
) -> None:
    """Print a session's newest events, and follow it until Ctrl+C.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    events
        How many earlier events to start with.
    host
        The member of the fleet that it is on. ID@HOST says the same.
    json
        Print each event as a line of JSON.
    redact
        Mask at this privacy level.
    """
    async with whole_view(redact, host, ref=ref) as view, asyncio.TaskGroup() as tasks:
        session = await find_session(view, ref, host)
        tasks.create_task(Lookout(view.tower, LiveConfig()).run())
        if session.reason == "unreachable":
            tell_missing([member for member in await view.sessions.members() if member.name == session.host])
        await _Follower(view, session.id, earlier=events, json=json).run()


class _Follower:
    """Prints each event once, across resets, and a job, an approval or a call again when it changes."""

    def __init__(self, view: View, session_id: str, *, earlier: int, json: bool) -> None:
        self._sessions, self._door, self._id = view.sessions, view.door, session_id
        self._earlier, self._json = earlier, json
        self._transcript = Transcript(full=False)
        self._last: Event | None = None

    async def run(self) -> NoReturn:
        while True:  # A subscriber that fell behind is dropped, and starts again.
            async for _, update in await self._sessions.subscribe([self._id]):
                await self._take(update)

    async def _take(self, update: Update) -> None:
        match update:
            case Hello() | Reset():
                with contextlib.suppress(ObstacleError):  # Once its machine is back, a reset follows.
                    await self._catch_up()
                if not self._json:
                    self._transcript.print_status(self._door.show(await self._sessions.get(self._id)))
            case NewEvent(event=event) if self._last is None or event.seq > self._last.seq:
                self._print(self._door.show(update).event)
                self._last = event
            case NewEvent(event=Job() | Approval() | Call() as event) if event != self._last:
                self._print(self._door.show(update).event)
            case SessionChanged(session=session) if session.id == self._id and not self._json:
                self._transcript.print_status(self._door.show(session))
            case SessionGone() if update.session == self._id:
                raise TailtowerError(plain_line(f"the log of {self._id} was deleted"))

    async def _catch_up(self) -> None:
        start = await _first_unprinted(self._sessions, self._id, self._last, self._earlier)
        async for page in forwards(self._sessions, self._id, start):
            for event in self._door.show(page).events:
                self._print(event)
            if page.events:
                self._last = page.events[-1]
        if self._last is None:
            self._last = next(iter((await self._sessions.events(self._id, 1)).events), None)

    def _print(self, event: Event) -> None:
        if self._json:
            print_json(event, indent=-1)
        else:
            self._transcript.print(event)


async def _first_unprinted(sessions: Sessions, session_id: str, last: Event | None, earlier: int) -> int:
    """The seq after `last` if the log still holds that event. If not, or at the start, that of `earlier` events ago."""
    if last is not None:
        found = (await sessions.events(session_id, 1, last.seq + 1)).events
        if found and found[0].seq == last.seq and (found[0].time == last.time or isinstance(last, Usage | TurnEnd)):
            return last.seq + 1
    newest = (await sessions.events(session_id, 1)).events
    return max(0, newest[0].seq + 1 - earlier) if newest else 0


async def _since_last_prompt(sessions: Sessions, session_id: str) -> AsyncIterator[EventPage]:
    """It reads the turn twice, since one turn can be most of a huge log."""
    start = 0
    async for event in backwards(sessions, session_id):
        if isinstance(event, Prompt) and event.author != "system":
            start = event.seq
            break
    async for page in forwards(sessions, session_id, start):
        yield page
