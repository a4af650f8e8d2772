"""Propose, confirm, execute. Only a person's confirmation runs a proposal, and only once."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from tailtower.chat.codes import as_code, new_code
from tailtower.chat.office import PAGE, Talk
from tailtower.model.chat import Block, Button, Key, Message, Strong, line, note
from tailtower.model.errors import BadRequestError
from tailtower.model.language import t
from tailtower.model.session import Session

LIFE_SECONDS = 300
# Some platforms date a message to the second.
CLOCK_GRAIN_SECONDS = 1
Run = Callable[[Talk], Awaitable[None]]


@dataclass
class Proposal:
    """`card` shows the exact action. `session` is as it was then, and `shown` is when the card left."""

    code: str
    card: Message
    run: Run
    session: Session | None
    asker: Talk
    shown: float | None = None

    @property
    def expires(self) -> float:
        return (self.shown or time.time()) + LIFE_SECONDS


class Proposals:
    """A person has one at most. They live in memory, so a restart makes them void."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self._pending: dict[str, Proposal] = {}
        self._changed = changed

    def of(self, person: str) -> Proposal | None:
        proposal = self._pending.get(person)
        return proposal if proposal and time.time() < proposal.expires else None

    async def stage(self, talk: Talk, what: list[Block], run: Run, session: Session | None = None) -> None:
        """It takes the place of the person's earlier one. `what` is written by code, never by a model."""
        talk.check_may_act()
        code = new_code()
        closing = line(
            t("Within five minutes, send ", "请在五分钟内回复 "),
            Key(t("cancel", "取消")),
            t(" or ", " 或 "),
            Key(t("confirm", "确认")),
        )
        buttons = [Button(t("Confirm", "确认"), f"confirm {code}"), Button(t("Cancel", "取消"), f"cancel {code}")]
        card = Message([line(Strong(t("❓ Confirm this?", "❓ 确认执行？"))), *what, closing], buttons)
        proposal = self._pending[talk.person] = Proposal(code, card, run, session, talk)
        try:
            proposal.shown = await talk.say(card)
        except BaseException:
            self._drop(proposal)
            raise
        self._changed()

    async def confirm(self, talk: Talk, code: str | None) -> None:
        proposal = self._theirs(talk, code)
        if proposal.shown is None or not _sent_after(talk, proposal.shown):
            raise BadRequestError(
                t(
                    "That was sent before the card. Read it, then confirm again.",
                    "这条消息早于确认卡片。请看过卡片后再确认。",
                )
            )
        self._drop(proposal)
        if (then := proposal.session) and _standing(await talk.office.sessions.get(then.id)) != _standing(then):
            raise BadRequestError(
                t("The session has changed since, so nothing was done.", "会话此后已有变化，因此没有执行。")
            )
        await proposal.run(talk)

    async def cancel(self, talk: Talk, code: str | None) -> None:
        self._drop(self._theirs(talk, code))
        await talk.say(note(t("Cancelled. Nothing was done.", "已取消，没有执行。")))

    def _theirs(self, talk: Talk, code: str | None) -> Proposal:
        """A bare word counts only where the card was shown. Elsewhere, such as on the page, it takes the code."""
        proposal = self.of(talk.person)
        there = proposal and (proposal.asker.room, proposal.asker.sender) == (talk.room, talk.sender)
        if proposal is None or not (as_code(code) == proposal.code if code else there):
            raise BadRequestError(t("Nothing waits for your confirmation.", "没有等你确认的操作。"))
        return proposal

    def _drop(self, proposal: Proposal) -> None:
        if self._pending.get(proposal.asker.person) is proposal:
            del self._pending[proposal.asker.person]
            self._changed()


def _sent_after(talk: Talk, shown: float) -> bool:
    grain = 0 if talk.room.platform == PAGE else CLOCK_GRAIN_SECONDS
    return talk.incoming.arrived >= shown and talk.incoming.time + grain >= shown


def _standing(session: Session) -> tuple[object, ...]:
    """Another process, wider rights or a new turn make it another matter than the one that was shown."""
    return session.pid, session.permission_tier, session.turns
