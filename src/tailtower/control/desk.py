"""The requests that wait for a person. Each is decided once at most."""

import secrets
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from tailtower.model.actions import Answer, Approve, Decision, Reject
from tailtower.model.errors import BadRequestError, ObstacleError
from tailtower.model.requests import Question, Request
from tailtower.model.session import Attention, Via
from tailtower.model.steering import Channel
from tailtower.tower.tower import Tower

T = TypeVar("T")
Decide = Callable[[Decision], Awaitable[None]]
"""Hands a checked decision to the agent. The request is off the desk by then, even if this raises."""

_VIAS: dict[Channel, Via] = {"owned": "acp", "hook": "hook", "daemon": "daemon", "tmux": "screen"}


class _Waiting(NamedTuple):
    request: Request
    decide: Decide


class Desk:
    def __init__(self, tower: Tower) -> None:
        self._tower = tower
        self._waiting: dict[str, _Waiting] = {}

    def open(self, request: Request, decide: Decide, replaces: str | None = None) -> str:
        """Returns the request's new id. `replaces` names one for the same call, whose input has changed."""
        old = self._waiting.pop(replaces or "", None)
        detailed = request.command or request.paths or request.changes or request.input or request.plan
        request = replace(
            request,
            id=secrets.token_hex(12),
            since=time.time(),
            approvable=bool(detailed) and request.kind != "question",
            previous=replace(old.request, previous=None) if old else None,
        )
        self._waiting[request.id] = _Waiting(request, decide)
        self._show(request.session)
        return request.id

    def withdraw(self, request_id: str) -> None:
        """It was answered elsewhere, or its agent is gone."""
        if waiting := self._waiting.pop(request_id, None):
            self._show(waiting.request.session)

    def of(self, session: str) -> list[Request]:
        """Oldest first."""
        return [waiting.request for waiting in self._waiting.values() if waiting.request.session == session]

    def get(self, request_id: str) -> Request:
        if waiting := self._waiting.get(request_id):
            return waiting.request
        earlier = (waiting.request.previous for waiting in self._waiting.values())
        raise ObstacleError(
            "request_changed" if any(one and one.id == request_id for one in earlier) else "request_gone"
        )

    async def decide(self, decision: Decision) -> None:
        """`decision.session` is a full id: the request's session, or one that it works for."""
        request = self.get(decision.request)
        if decision.session not in (request.session, *self._tower.board.ancestors(request.session)):
            raise ObstacleError("request_gone", "that request is not this session's")
        _check(decision, request)
        waiting = self._waiting.pop(request.id)
        try:
            await waiting.decide(decision)
        finally:
            self._show(request.session)

    def _show(self, session: str) -> None:
        first = next(iter(self.of(session)), None)
        self._tower.set_wait(session, _attention(first) if first else None)


def reply_to(
    decision: Decision,
    request: Request,
    approve: Callable[[], T],
    reject: Callable[[str], T],
    answer: Callable[[list[list[str]]], T],
) -> T:
    """Calls the one of an agent's three ways to reply that the decision names."""
    if isinstance(decision, Answer):
        return answer(words_of(decision, request))
    return reject(decision.reason.strip()) if isinstance(decision, Reject) else approve()


def words_of(answer: Answer, request: Request) -> list[list[str]]:
    """For each question, the labels that were chosen, and the person's own words."""
    return [
        [*(question.options[place].label for place in picked.options), *filter(None, [picked.text.strip()])]
        for question, picked in zip(request.questions, answer.answers, strict=True)
    ]


def _attention(request: Request) -> Attention:
    asked = request.questions[0].text if request.questions else None
    return Attention(
        kind=request.kind,
        tool=request.tool,
        certainty="sure",
        via=_VIAS[request.channel],
        since=request.since,
        detail=request.command or asked or next(iter(request.paths), None),
        request=request.id,
    )


def _check(decision: Decision, request: Request) -> None:
    if isinstance(decision, Approve) and request.kind == "question":
        raise BadRequestError("a question is answered, not approved")
    if isinstance(decision, Approve) and not request.approvable:
        raise ObstacleError("no_details")
    if isinstance(decision, Answer):
        if not request.questions or len(decision.answers) != len(request.questions):
            raise BadRequestError(f"this request has {len(request.questions)} questions, and each needs one answer")
        for question, picked in zip(request.questions, decision.answers, strict=True):
            _check_answer(question, picked.options, picked.text.strip())


def _check_answer(question: Question, options: tuple[int, ...], text: str) -> None:
    count = len(options) + bool(text)
    if any(place >= len(question.options) for place in options) or len(set(options)) < len(options):
        raise BadRequestError(f"that question has {len(question.options)} options, and each can be chosen once")
    if text and not question.free:
        raise BadRequestError("that question takes only its own options")
    if count == 0 or (count > 1 and not question.many):
        raise BadRequestError(f"that question takes {'one or more answers' if question.many else 'one answer'}")
