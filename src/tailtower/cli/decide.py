"""Answering what an agent asks. Only a server holds requests, and only its control token decides them."""

import sys

import msgspec

from tailtower.app.client import Client
from tailtower.app.person import agrees, on_terminal
from tailtower.cli.control_server import (
    controlling_servers,
    how_to_serve,
    servers_seeing,
    session_to_steer,
    with_control,
)
from tailtower.cli.local import local_tower
from tailtower.cli.sessions import SessionRef, Words
from tailtower.config.file import load_config
from tailtower.model.actions import Answer, Approve, Decision, Picked, Receipt, Reject
from tailtower.model.errors import BadRequestError, ObstacleError, TailtowerError
from tailtower.model.plain import MASK, exact, plain_line
from tailtower.model.request_parts import PartKind, parts_of
from tailtower.model.requests import Request
from tailtower.model.session import Session

HEADINGS: dict[PartKind, str] = {
    "command": "Command",
    "cwd": "In",
    "paths": "Path",
    "edit": "Edit",
    "create": "Create",
    "delete": "Delete",
    "input": "Input",
    "plan": "Plan",
    "one_answer": "Question",
    "many_answers": "Question",
}


async def approve(ref: SessionRef, /, *, request: str | None = None) -> None:
    """Show what a session waits for, and approve it once.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    request
        The request's id. Without a terminal to confirm on, it is required.
    """
    server, shown = await _shown(ref, request)
    if shown.refusal:
        raise ObstacleError(shown.refusal)
    if shown.kind == "permission" and not shown.approvable:
        raise ObstacleError("no_details")
    if request is None and not on_terminal():
        raise BadRequestError(f"to approve the request above, name it: --request {shown.id}")
    server = with_control(server)
    if request is None and "@" not in shown.id and MASK in msgspec.json.encode(shown).decode():
        print("With the masked parts shown:", file=sys.stderr)
        _show(server.post(f"/api/requests/{shown.id}/reveal", {}, Request))
    if request is None and not agrees("Approve it, once?"):
        raise TailtowerError("not approved")
    _decide(server, Approve(session=shown.session, request=shown.id), "Approved")


async def reject(ref: SessionRef, reason: Words = "", /, *, request: str | None = None) -> None:
    """Reject what a session waits for.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    reason
        What the agent is told.
    request
        Only if it is this request.
    """
    server, shown = await _shown(ref, request)
    _decide(with_control(server), Reject(session=shown.session, request=shown.id, reason=reason), "Rejected")


async def answer(ref: SessionRef, /, *answers: Words, request: str | None = None) -> None:
    """Answer a session's questions, or with no answers show them.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    answers
        One for each question: an option's number, several joined by commas, or your own words.
    request
        Only if it is this request.
    """
    server, shown = await _shown(ref, request)
    if not shown.questions or len(answers) != len(shown.questions):
        raise BadRequestError(f"the request has {len(shown.questions)} questions, and each needs one answer")
    picked = tuple(map(Picked.from_typed, answers, shown.questions))
    _decide(with_control(server), Answer(session=shown.session, request=shown.id, answers=picked), "Answered")


async def _shown(ref: str, wanted: str | None) -> tuple[Client, Request]:
    config = load_config()
    async with local_tower("off", config) as (tower, _):
        session = await session_to_steer(tower, ref, config)
    if not controlling_servers():
        raise TailtowerError(f"requests are answered through a server and its control token: {how_to_serve()}")
    server, request_id = _asking(session)
    if wanted not in (None, request_id):
        raise ObstacleError("request_gone")
    request = server.get(f"/api/requests/{request_id}", Request)
    _show(request)
    return server, request


def _asking(session: Session) -> tuple[Client, str]:
    """The server that holds the session's request, and the request's id."""
    for server, there in servers_seeing(session.id):
        if there.attention and there.attention.request:
            return server, there.attention.request
    obstacle = session.steering.cannot.get("send") if session.steering else None
    if obstacle and obstacle in ("unreachable", "not_from_here"):
        raise ObstacleError(obstacle)
    raise TailtowerError(f"{session.id} waits for nothing that can be answered from here")


def _decide(server: Client, decision: Decision, done: str) -> None:
    receipt = server.post("/api/actions", decision, Receipt, None)
    print(plain_line(f"{done}: {receipt.session}"))


def _show(request: Request) -> None:
    parts = [(HEADINGS[part.kind], part.text) for part in parts_of(request)]
    for heading, text in [*parts, ("Tool", request.tool), ("In the agent's words", request.title)]:
        if text:
            # The bar keeps an agent's text from passing for these headings.
            print(heading, *(f"  │ {line}" for line in exact(text).split("\n")), sep="\n", file=sys.stderr)
