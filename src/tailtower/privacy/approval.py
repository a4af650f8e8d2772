"""Whether a masked request shows enough to be decided from afar: from a chat, or from another machine."""

import re
from collections.abc import Iterator

import msgspec

from tailtower.model.language import t
from tailtower.model.requests import Request
from tailtower.privacy.door import Door

_COULD_BE_SYNTAX = re.compile(r"[^A-Za-z0-9_./+=-]")


def shown_details(request: Request, door: Door) -> list[tuple[str, str, str]]:
    return [(label, door.mask(text), kind) for label, text, kind in _details(door.show(request, whole=True))]


def shows_all(request: Request, door: Door) -> bool:
    """No part is left out, and no command can hide in a mask. An answer to a question runs none."""
    raw, shown = ([text for _, text, _ in parts] for parts in (_details(request), shown_details(request, door)))
    return len(raw) == len(shown) and (request.kind == "question" or all(map(_hides_no_syntax, raw, shown)))


def _details(request: Request) -> Iterator[tuple[str, str, str]]:
    """All that a decision rests on, each as a label, a text and its kind."""
    tool = f" ({request.tool})" if request.tool else ""
    if request.command:
        yield t("Command", "命令") + tool, request.command, "code"
    if request.cwd and request.command:
        yield t("In", "目录"), request.cwd, "code"
    changed = {change.path for change in request.changes}
    if paths := [path for path in request.paths if path not in changed]:
        yield t("Paths", "路径") + tool, "\n".join(paths), "code"
    for change in request.changes:
        verb = {"edit": t("Edit", "修改"), "create": t("Create", "新建"), "delete": t("Delete", "删除")}[change.op]
        yield verb, f"{change.path}\n{change.diff or ''}".rstrip("\n"), "diff"
    if request.input:
        yield t("Input", "参数") + tool, msgspec.json.format(msgspec.json.encode(request.input)).decode(), "code"
    if request.plan:
        yield t("The agent's plan", "智能体的计划"), request.plan, "plan"
    for question in request.questions:
        options = (" — ".join(filter(None, (one.label, one.description))) for one in question.options)
        numbered = (f"{number}. {' '.join(option.split())}" for number, option in enumerate(options, 1))
        yield (
            t("Question", "问题") + t(" (one or more)", "（可多选）") * question.many,
            "\n".join([question.text, *numbered]),
            "plan",
        )


def _hides_no_syntax(raw: str, shown: str) -> bool:
    """A mask is as long as what it hides."""
    hidden = (was for was, seen in zip(raw, shown, strict=False) if was != seen)
    return len(raw) == len(shown) and not _COULD_BE_SYNTAX.search("".join(hidden))
