"""Readings of a status that the views outside the page must agree on."""

import math

from msgspec.structs import replace

from tailtower.model.events import FILE_ACTIONS, CallAction
from tailtower.model.session import Session
from tailtower.model.status import Status

JUST_SECONDS = 9


def turn_end(status: Status) -> float:
    """Endlessly long ago if the turn is open, or its end unknown."""
    if status.ticking or status.turn_started is None or status.seconds is None:
        return -math.inf
    return status.turn_started + status.seconds


def last_call_failed(status: Status) -> bool:
    """In this turn. One that a person rejected or cancelled has not failed."""
    last = status.recent[-1] if status.recent else None
    return last is not None and last.outcome == "failed" and last.started >= (status.turn_started or math.inf)


def within_workspace(session: Session, action: CallAction | None, target: str) -> str:
    """A file's path without the working folder."""
    if action in FILE_ACTIONS and session.cwd:
        return target.removeprefix(session.cwd + "/").removeprefix(session.cwd + "\\")
    return target


def nearby(session: Session) -> Status:
    """Its status, with a file named from the working folder."""
    status = session.status
    return replace(status, target=within_workspace(session, status.action, status.target or ""))
