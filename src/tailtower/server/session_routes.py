"""The routes by which sessions are listed, read, followed and marked."""

from collections.abc import AsyncGenerator
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict

from tailtower.history.edits import find_edits
from tailtower.history.turns import summarise_turn
from tailtower.model.errors import NotFoundError
from tailtower.model.events import Event
from tailtower.model.files import FileText, Folder, SessionFiles, Where
from tailtower.model.history import Digest, EditPage, TurnSummary
from tailtower.model.session import EventPage, JobOutput, Session, SessionList, SessionQuery
from tailtower.model.updates import Numbered, Update
from tailtower.server.messages import (
    Done,
    NicknameBody,
    SeenBody,
)
from tailtower.server.route import Asked, Route, SessionParameters

MOST_EVENTS = 10_000
Whole = Annotated[int, Meta(ge=0, le=2**53)]


class ListParameters(Struct):
    limit: Whole | None = None
    offset: Whole = 0
    empty: bool = False
    subagents: bool = False
    active_since: float | None = None
    host: str | None = None


class DigestParameters(Struct):
    since: Annotated[float, Meta(ge=0)] | None = None
    limit: Whole | None = None
    host: str | None = None


class PageParameters(SessionParameters):
    limit: Whole = 200
    before: Whole | None = None


class EventParameters(SessionParameters):
    seq: Whole


class JobParameters(SessionParameters):
    job: str


class FileParameters(SessionParameters):
    ref: str | None = None
    path: Annotated[str, Meta(max_length=4096)] | None = None


class EditParameters(SessionParameters):
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100
    since: Whole = 0
    before: Whole | None = None
    file: str | None = None
    whole: bool = False


class StreamParameters(Struct):
    session: Annotated[list[str], Meta(max_length=200)] = []


async def list_sessions(asked: Asked) -> SessionList:
    """Those that need you first, then working, then newest."""
    return await asked.context.sessions.query(SessionQuery(**asdict(asked.parameters)))


async def get_session(asked: Asked) -> Session:
    """One session, by id, native id, nickname or prefix."""
    return await asked.context.sessions.get(asked.parameters.id)


async def list_events(asked: Asked) -> EventPage:
    """The newest events before a seq, oldest first, 10,000 at most."""
    given = asked.parameters
    return await asked.context.sessions.events(given.id, min(given.limit, MOST_EVENTS), given.before)


async def get_event(asked: Asked) -> Event:
    """One event, unclipped."""
    given = asked.parameters
    page = await asked.context.sessions.events(given.id, 1, given.seq + 1)
    if not page.events or page.events[0].seq != given.seq:
        raise NotFoundError(f"the session has no event {given.seq}")
    return page.events[0]


async def get_job_output(asked: Asked) -> JobOutput:
    """The end of a background job's output."""
    return await asked.context.sessions.job_output(asked.parameters.id, asked.parameters.job)


async def list_edits(asked: Asked) -> EditPage:
    """The newest changes that went through, from the seq `since` up to `before`; of one `file`, given its ref."""
    sessions, given = asked.context.sessions, asked.parameters
    session = await sessions.get(given.id)
    since = max(given.since, session.inherited_before)
    return await find_edits(sessions, session.id, given.limit, since, given.before, given.file)


async def get_turn(asked: Asked) -> TurnSummary:
    """The sum of the turn that holds an event."""
    return await summarise_turn(asked.context.sessions, asked.parameters.id, asked.parameters.seq)


async def export_session(asked: Asked) -> Session:
    """The whole session as Markdown."""
    return await asked.context.sessions.get(asked.parameters.id)


async def list_files(asked: Asked) -> SessionFiles:
    """The roots of a session's tree, and the files that it touched."""
    return await asked.context.sessions.files(asked.parameters.id)


async def get_folder(asked: Asked) -> Folder:
    """One folder, by ref or path."""
    given = asked.parameters
    return await asked.context.sessions.folder(given.id, Where(given.ref, given.path))


async def get_file(asked: Asked) -> FileText:
    """One file as it is now, by ref or path."""
    given = asked.parameters
    return await asked.context.sessions.file(given.id, Where(given.ref, given.path))


async def set_nickname(asked: Asked) -> Session:
    """Names a session."""
    return await asked.context.sessions.set_nickname(asked.parameters.id, asked.body.nickname)


async def mark_seen(asked: Asked) -> Done:
    """Notes that a person has seen these sessions as they now stand."""
    await asked.context.sessions.mark_seen(asked.body.sessions)
    return Done()


async def get_digest(asked: Asked) -> Digest:
    """What each session did since `since`, or else since it was last seen, a day ago at most."""
    given = asked.parameters
    return await asked.context.sessions.digest(given.since, given.limit, given.host)


async def stream(asked: Asked) -> AsyncGenerator[Numbered, None]:
    """Server-sent events: changes to any session, and new events of those named. Resumes by Last-Event-ID."""
    return await asked.context.sessions.subscribe(asked.parameters.session, asked.headers.get("last-event-id"))


SESSION_ROUTES = (
    Route("GET", "/api/sessions", list_sessions, SessionList, ListParameters),
    Route("GET", "/api/sessions/{id}", get_session, Session, SessionParameters),
    Route("GET", "/api/sessions/{id}/events", list_events, EventPage, PageParameters),
    Route("GET", "/api/sessions/{id}/events/{seq}", get_event, Event, EventParameters, answer="whole"),
    Route("GET", "/api/sessions/{id}/jobs/{job}/output", get_job_output, JobOutput, JobParameters),
    Route("GET", "/api/sessions/{id}/edits", list_edits, EditPage, EditParameters),
    Route("GET", "/api/sessions/{id}/turns/{seq}", get_turn, TurnSummary, EventParameters),
    Route("GET", "/api/sessions/{id}/export", export_session, str, SessionParameters, answer="markdown"),
    Route("GET", "/api/sessions/{id}/files", list_files, SessionFiles, SessionParameters),
    Route("GET", "/api/sessions/{id}/folder", get_folder, Folder, FileParameters),
    Route("GET", "/api/sessions/{id}/file", get_file, FileText, FileParameters),
    Route("POST", "/api/sessions/{id}/nickname", set_nickname, Session, SessionParameters, NicknameBody),
    Route("GET", "/api/digest", get_digest, Digest, DigestParameters, costly=True),
    Route("POST", "/api/seen", mark_seen, Done, body=SeenBody),
    Route("GET", "/api/stream", stream, Update, StreamParameters, answer="stream"),
)
