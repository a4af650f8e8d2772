"""Walking through a session's events, a page at a time."""

from collections.abc import AsyncIterator

from tailtower.model.events import Event, Reply
from tailtower.model.protocols import Sessions
from tailtower.model.session import EventPage

PAGE = 1000
FIRST_PAGE = 100


async def forwards(sessions: Sessions, session_id: str, start: int = 0) -> AsyncIterator[EventPage]:
    """From the seq `start` up to the event that is newest now."""
    for newest in (await sessions.events(session_id, 1)).events:
        size = FIRST_PAGE
        while start <= newest.seq:
            end = min(start + size, newest.seq + 1)
            yield await sessions.events(session_id, end - start, end)
            start, size = end, PAGE


async def backwards(sessions: Sessions, session_id: str, before: int | None = None) -> AsyncIterator[Event]:
    """Newest first. The first page is small, since most callers stop soon."""
    size = FIRST_PAGE
    while (page := await sessions.events(session_id, size, before)).events:
        for event in reversed(page.events):
            yield event
        before, size = page.events[0].seq, PAGE


async def last_reply(sessions: Sessions, session_id: str) -> Reply | None:
    """The newest one that says anything."""
    async for event in backwards(sessions, session_id):
        if isinstance(event, Reply) and event.text.strip():
            return event
    return None
