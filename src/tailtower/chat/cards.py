"""A request as a chat card, and the codes that answer it."""

from typing import NamedTuple

from tailtower.chat.codes import as_code, new_code
from tailtower.chat.wording import named, state_words
from tailtower.model.chat import Block, Button, Code, Key, Message, Mono, Quote, Strong, line
from tailtower.model.language import t
from tailtower.model.newest import keep_newest
from tailtower.model.plain import exact
from tailtower.model.requests import Request
from tailtower.model.session import Session
from tailtower.privacy.approval import shown_details, shows_all
from tailtower.privacy.door import Door

# About twenty messages. Nobody reads more on a phone.
LONGEST_CARD = 40_000
SHOWN_OF_TOO_LONG = 1500
KEPT_CODES = 1000
BUTTON_LENGTH = 30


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

    def card(self, session: Session, request: Request, door: Door, here: str | None = None) -> Message:
        """Neither is masked yet. Each card has a code of its own, and only its last part tells it."""
        shown = door.show(request, whole=True)
        details = shown_details(request, door)
        too_long = sum(len(text) for _, text, _ in details) > LONGEST_CARD
        refusal = _refusal(request, too_long, door)
        code = new_code()
        keep_newest(self._tickets, code, Ticket(request, refusal), KEPT_CODES)
        blocks: list[Block] = [line(Strong(state_words(session))), line(*named(door.show(session), here))]
        if request.previous:
            blocks.append(line(t("It has changed since the last card.", "请求与上一张卡片相比已有改变。")))
        room = SHOWN_OF_TOO_LONG if too_long else LONGEST_CARD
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
        closing, buttons = _closing(shown, code, refusal, session.host)
        return Message([*blocks, *closing], buttons, session.id)


def _refusal(request: Request, too_long: bool, door: Door) -> str | None:
    if request.kind != "question" and not (request.approvable or request.refusal):
        return t("The agent did not say what it would do.", "智能体没有说明要做什么。")
    if too_long:
        return t("It is too long to show here.", "内容太长，无法在这里完整显示。")
    if request.refusal or not shows_all(request, door):
        return t("A masked part could hide a command.", "被遮盖的部分可能藏有命令。")
    return None


def _closing(request: Request, code: str, refusal: str | None, host: str | None) -> tuple[list[Block], list[Button]]:
    reject = line(t("To reject: ", "拒绝："), Key(f"reject {code}"), t(" and a reason, if you like", "，后面可附理由"))
    no = Button(t("Reject", "拒绝"), f"reject {code}")
    if refusal:
        where = t("Approve it on the page or in its terminal.", "请在页面或其终端里批准。")
        if host:
            where = t(
                f"Approve it on {host}'s own page, or in its terminal.", f"请在 {host} 自己的页面或其终端里批准。"
            )
        return [line(f"⚠️ {refusal} ", where), reject], [no]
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
    answer = line(t(f"To answer, with {how}: ", f"回答（{how}）："), Key(f"answer {code}"), " ", Mono("…"))
    return [reject, answer], [*buttons, no]
