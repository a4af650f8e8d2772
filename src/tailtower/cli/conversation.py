"""Reading and following one session in the terminal."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from typing import Annotated

from cyclopts import Parameter, validators

from tailtower.cli.local import find_session, whole_view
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
from tailtower.model.updates import Hello, NewEvent, Reset, SessionChanged, SessionGone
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
        sessions, door, tower = view
        session, transcript = await find_session(view, ref, host), Transcript(full=False)
        show: Callable[[Event], None] = (lambda event: print_json(event, indent=-1)) if json else transcript.print
        tasks.create_task(Lookout(tower, LiveConfig()).run())
        last: Event | None = None
        if session.reason == "unreachable":
            tell_missing([member for member in await sessions.members() if member.name == session.host])
        while True:  # A subscriber that fell behind is dropped, and starts again.
            async for _, update in await sessions.subscribe([session.id]):
                if isinstance(update, Hello | Reset):
                    # Once its machine is back, a reset follows.
                    with contextlib.suppress(ObstacleError):
                        async for page in forwards(
                            sessions, session.id, await _first_unprinted(sessions, session.id, last, events)
                        ):
                            for event in door.show(page).events:
                                show(event)
                            last = page.events[-1] if page.events else last
                        last = last or next(iter((await sessions.events(session.id, 1)).events), None)
                    if not json:
                        transcript.print_status(door.show(await sessions.get(session.id)))
                elif isinstance(update, NewEvent):
                    is_new = last is None or update.event.seq > last.seq
                    if is_new or (isinstance(update.event, Job | Approval | Call) and update.event != last):
                        show(door.show(update).event)
                    last = update.event if is_new else last
                elif isinstance(update, SessionChanged) and update.session.id == session.id and not json:
                    transcript.print_status(door.show(update.session))
                elif isinstance(update, SessionGone) and update.session == session.id:
                    raise TailtowerError(plain_line(f"the log of {session.id} was deleted"))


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
