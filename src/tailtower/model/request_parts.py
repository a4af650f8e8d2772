"""All that a decision on a request rests on, as texts, for the views that cannot draw one."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec

from tailtower.model.requests import Question, Request

PartKind = Literal["command", "cwd", "paths", "edit", "create", "delete", "input", "plan", "one_answer", "many_answers"]


class Part(NamedTuple):
    kind: PartKind
    text: str


def parts_of(request: Request) -> Iterator[Part]:
    if request.command:
        yield Part("command", request.command)
    if request.cwd:
        yield Part("cwd", request.cwd)
    changed = {change.path for change in request.changes}
    if paths := [path for path in request.paths if path not in changed]:
        yield Part("paths", "\n".join(paths))
    for change in request.changes:
        yield Part(change.op, f"{change.path}\n{change.diff or ''}".rstrip("\n"))
    if request.input:
        yield Part("input", msgspec.json.format(msgspec.json.encode(request.input)).decode())
    if request.plan:
        yield Part("plan", request.plan)
    for question in request.questions:
        yield Part("many_answers" if question.many else "one_answer", _asked(question))


def _asked(question: Question) -> str:
    """An option stays on one line, so that it cannot pass for another."""
    options = (" — ".join(filter(None, (one.label, one.description))) for one in question.options)
    numbered = (f"{number}. {' '.join(option.split())}" for number, option in enumerate(options, 1))
    return "\n".join([question.text, *numbered])
