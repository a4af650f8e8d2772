"""Whether a masked request shows enough to be decided from afar: from a chat, or from another machine."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tailtower.model.language import t
from tailtower.model.request_parts import PartKind, parts_of
from tailtower.model.requests import Request
from tailtower.privacy.door import Door

Look = Literal["code", "diff", "plan"]
_COULD_BE_SYNTAX = re.compile(r"[^A-Za-z0-9_./+=-]")
_LABELS: dict[PartKind, tuple[str, str, Look]] = {
    "command": ("Command", "命令", "code"),
    "cwd": ("In", "目录", "code"),
    "paths": ("Paths", "路径", "code"),
    "edit": ("Edit", "修改", "diff"),
    "create": ("Create", "新建", "diff"),
    "delete": ("Delete", "删除", "diff"),
    "input": ("Input", "参数", "code"),
    "plan": ("The agent's plan", "智能体的计划", "plan"),
    "one_answer": ("Question", "问题", "plan"),
    "many_answers": ("Question (one or more)", "问题（可多选）", "plan"),
}


class Detail(NamedTuple):
    label: str
    text: str
    look: Look


def shown_details(request: Request, door: Door) -> list[Detail]:
    return [one._replace(text=door.mask(one.text)) for one in _details(door.show(request, whole=True))]


def shows_all(request: Request, door: Door) -> bool:
    """No part is left out, and no command can hide in a mask. An answer to a question runs none."""
    raw, shown = ([one.text for one in details] for details in (_details(request), shown_details(request, door)))
    return len(raw) == len(shown) and (request.kind == "question" or all(map(_hides_no_syntax, raw, shown)))


def _details(request: Request) -> Iterator[Detail]:
    for part in parts_of(request):
        if part.kind != "cwd" or request.command:
            english, chinese, look = _LABELS[part.kind]
            tool = f" ({request.tool})" if request.tool and part.kind in ("command", "paths", "input") else ""
            yield Detail(t(english, chinese) + tool, part.text, look)


def _hides_no_syntax(raw: str, shown: str) -> bool:
    """A mask is as long as what it hides."""
    hidden = (was for was, seen in zip(raw, shown, strict=False) if was != seen)
    return len(raw) == len(shown) and not _COULD_BE_SYNTAX.search("".join(hidden))
