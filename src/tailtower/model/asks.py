"""What `status` and `top` ask of a tower."""

from msgspec import Struct

from tailtower.model.fleet import Member
from tailtower.model.session import Session, SessionQuery
from tailtower.model.status import State


class Overview(Struct):
    """One session, and the unfinished top-level ones counted by state. While `reading`, some may be missing."""

    session: Session | None
    counts: dict[State, int]
    reading: bool
    missing: list[Member] = []


class AskOverview(Struct, tag=True):
    """With no `ref`, the session is the one that has needed you longest, or else the first in the list."""

    ref: str | None
    host: str | None = None


class AskList(Struct, tag=True):
    query: SessionQuery


class AskEvents(Struct, tag=True):
    ref: str
    limit: int


class AskUpdates(Struct, tag=True):
    refs: list[str]
    after: str | None


Ask = AskOverview | AskList | AskEvents | AskUpdates
