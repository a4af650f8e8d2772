"""What a subscriber hears."""

from typing import NamedTuple

from msgspec import Struct

from tailtower.model.events import Event
from tailtower.model.fleet import Member
from tailtower.model.session import Indexing, JobOutput, Session
from tailtower.model.text import HostedId, Id


class BaseUpdate(Struct, tag_field="type"):
    pass


class Hello(BaseUpdate, tag="hello"):
    """Opens a stream. Every change from here on follows, so this is the moment to load what came before."""

    resumed: bool


class SessionChanged(BaseUpdate, tag="session"):
    session: Session


class SessionGone(BaseUpdate, tag="gone"):
    """Its log was deleted."""

    session: HostedId


class NewEvent(BaseUpdate, tag="event"):
    """A new event of a named session, or the replacement of an earlier one."""

    session: HostedId
    event: Event


class JobOutputChanged(BaseUpdate, tag="job_output"):
    session: HostedId
    job: Id
    output: JobOutput


class IndexingChanged(BaseUpdate, tag="indexing"):
    """Sessions found by a scan are not announced one by one: load the list again."""

    indexing: Indexing | None


class Reset(BaseUpdate, tag="reset"):
    """Drop what you hold of this session's events, or with no session of everything, and load it again."""

    session: HostedId | None = None


class ChatChanged(BaseUpdate, tag="chat"):
    """The conversation, a proposal or a link has changed: load them again."""


class MembersChanged(BaseUpdate, tag="members"):
    """A machine of the fleet has come or gone."""

    members: list[Member]


class Heartbeat(BaseUpdate, tag="heartbeat"):
    """Sent after five quiet seconds."""

    time: float


Update = (
    Hello
    | SessionChanged
    | SessionGone
    | NewEvent
    | JobOutputChanged
    | IndexingChanged
    | Reset
    | ChatChanged
    | MembersChanged
    | Heartbeat
)


class Numbered(NamedTuple):
    """`id` is where a subscriber resumes to hear what came after this update."""

    id: str
    update: Update
