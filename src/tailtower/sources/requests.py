"""A tool call as a request to a person."""

import os
from typing import Any

from msgspec.structs import replace

from tailtower.model.events import FILE_ACTIONS, Call, Change
from tailtower.model.requests import Option, Question, Request
from tailtower.model.steering import Channel
from tailtower.sources.parsing import objects_at, text_at


def request_for(call: Call, arguments: dict[str, Any], session: str, channel: Channel, cwd: str | None) -> Request:
    """`call` describes `arguments` in detail. Each of them shows in one of the request's fields."""
    request = Request(session=session, channel=channel, tool=call.tool, cwd=cwd, title=call.description)
    request.changes, request.input = tuple(map(_as_it_stands, call.changes)), call.input
    if call.action == "command":
        request.command = call.target or None
    elif call.action in FILE_ACTIONS:
        request.paths = tuple(change.path for change in call.changes) or tuple(filter(None, [call.target]))
    elif call.action == "plan":
        request.kind, request.plan = "plan", call.target or None
    elif call.action == "question":
        request.kind, request.questions, request.input = "question", questions_in(arguments), None
    else:
        request.input = arguments or None
    return request


def _as_it_stands(change: Change) -> Change:
    """Writing a whole file looks the same whether or not that replaces one."""
    return replace(change, op="edit") if change.op == "create" and os.path.lexists(change.path) else change


def questions_in(arguments: dict[str, Any]) -> tuple[Question, ...]:
    return tuple(
        Question(
            text_at(asked, "question"),
            [
                Option(text_at(one, "label"), text_at(one, "description") or None)
                for one in objects_at(asked, "options")
            ],
            header=text_at(asked, "header") or None,
            many=asked.get("multiSelect") is True,
        )
        for asked in objects_at(arguments, "questions")
    )
