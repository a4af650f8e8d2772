"""A request as a chat card, and the codes that answer it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from tailtower.chat.codes import as_code, new_code
from tailtower.chat.wording import named, state_words
from tailtower.model.chat import Block, Button, Code, Key, Message, Mono, Quote, Strong, line
from tailtower.model.language import t
from tailtower.model.plain import exact
from tailtower.model.requests import Request
from tailtower.model.session import Session
from tailtower.privacy.door import Door

# About twenty messages. Nobody reads more on a phone.
LONGEST_CARD = 40_000
SHOWN_OF_TOO_LONG = 1500
KEPT_CODES = 1000
BUTTON_LENGTH = 30
_COULD_BE_SYNTAX = re.compile(r"[^A-Za-z0-9_./+=-]")


class Ticket(NamedTuple):
    """`refusal` says why the card's request can only be rejected."""

    request: Request
    refusal: str | None


class Cards:
    """Codes live in memory, so a restart makes them void."""

    def __init__(self) -> None:
        self._tickets: dict[str, Ticket] = {}

    def find(self, typed: str) -> Ticket | None:
        return self._tickets.get(as_code(typed))

    def spend(self, request: Request) -> None:
        self._tickets = {code: one for code, one in self._tickets.items() if one.request.id != request.id}

    def card(self, session: Session, request: Request, door: Door) -> Message:
        """Neither is masked yet. Each card has a code of its own, and only its last part tells it."""
        shown = door.show(request, whole=True)
        raw = list(_details(request))
        details = [(label, door.mask(text), kind) for label, text, kind in _details(shown)]
        refusal = _refusal(request, [text for _, text, _ in raw], [text for _, text, _ in details])
        code = new_code()
        self._tickets = {**dict(list(self._tickets.items())[1 - KEPT_CODES :]), code: Ticket(request, refusal)}
        blocks: list[Block] = [line(Strong(state_words(session))), line(*named(door.show(session)))]
        if request.previous:
            blocks.append(line(t("It has changed since the last card.", "请求与上一张卡片相比已有改变。")))
        room = SHOWN_OF_TOO_LONG if sum(len(text) for _, text, _ in details) > LONGEST_CARD else LONGEST_CARD
        for label, text, kind in details:
            cut = exact(text[:room]) + "…" * (len(text) > room)
            if room > 0:
                blocks += (
                    [Quote(label, cut)]
                    if kind == "plan"
                    else [line(label), Code(cut, "diff" if kind == "diff" else "")]
                )
            room -= len(text)
        if shown.title and shown.title != shown.command:
            blocks.append(Quote(t("In the agent's words", "智能体自己的说法"), shown.title[:200]))
        closing, buttons = _closing(shown, code, refusal)
        return Message([*blocks, *closing], buttons, session.id)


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


def _refusal(request: Request, raw: list[str], shown: list[str]) -> str | None:
    if request.kind != "question" and not request.approvable:
        return t("The agent did not say what it would do.", "智能体没有说明要做什么。")
    if sum(map(len, shown)) > LONGEST_CARD:
        return t("It is too long to show here.", "内容太长，无法在这里完整显示。")
    if request.kind != "question" and (len(raw) != len(shown) or not all(map(_hides_no_syntax, raw, shown))):
        return t("A masked part could hide a command.", "被遮盖的部分可能藏有命令。")
    return None


def _hides_no_syntax(raw: str, shown: str) -> bool:
    """A mask is as long as what it hides."""
    hidden = (was for was, seen in zip(raw, shown, strict=False) if was != seen)
    return len(raw) == len(shown) and not _COULD_BE_SYNTAX.search("".join(hidden))


def _closing(request: Request, code: str, refusal: str | None) -> tuple[list[Block], list[Button]]:
    reject = line(t("To reject: ", "拒绝："), Key(f"reject {code}"), t(" and a reason, if you like", "，后面可附理由"))
    no = Button(t("Reject", "拒绝"), f"reject {code}")
    if refusal:
        return [
            line(f"⚠️ {refusal} ", t("Approve it on the page or in its terminal.", "请在页面或其终端里批准。")),
            reject,
        ], [no]
    if request.kind != "question":
        approve = line(t("To approve, once: ", "批准（仅此一次）："), Key(f"approve {code}"))
        return [reject, approve], [Button(t("Approve once", "批准一次"), f"approve {code}"), no]
    one = request.questions[0] if len(request.questions) == 1 else None
    how = (
        t("a number or your own words", "序号或你自己的话") if one else t("one line for each question", "每个问题一行")
    )
    options = enumerate(one.options if one and not one.many else (), 1)
    buttons = [
        Button(f"{number}. {' '.join(option.label.split())}"[:BUTTON_LENGTH], f"answer {code} {number}")
        for number, option in options
    ]
    return [reject, line(t(f"To answer, with {how}: ", f"回答（{how}）："), Key(f"answer {code}"), " ", Mono("…"))], [
        *buttons,
        no,
    ]
