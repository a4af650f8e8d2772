"""The words `mute` and `unmute`."""

import re
import time
import unicodedata
from collections.abc import Callable

import msgspec

from tailtower.chat.commands import only_session
from tailtower.chat.office import Talk
from tailtower.history.notices.rules import EVERY_SESSION
from tailtower.model.chat import Key, Message, Span, line
from tailtower.model.errors import BadRequestError
from tailtower.model.language import t
from tailtower.model.session import Session
from tailtower.store.chat import ChatStore

LONGEST_SECONDS = 365 * 86400
_KEY = "mutes"
_SPELLINGS = {
    1: "s sec secs second seconds 秒",
    60: "m min mins minute minutes 分 分钟",
    3600: "h hr hrs hour hours 时 小时 个小时",
    86400: "d day days 天",
    7 * 86400: "w week weeks 周",
}
_UNITS = {spelling: seconds for seconds, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_AMOUNT = rf"([0-9]{{1,4}}(?:\.[0-9]{{1,3}})?) ?({'|'.join(sorted(_UNITS, key=len, reverse=True))})"
_DURATION = re.compile(rf"(?:^| )(?:for )?((?:{_AMOUNT} ?){{1,3}})$", re.IGNORECASE | re.ASCII)


class Mutes:
    """They hold for every platform, and for every tailtower of this user."""

    def __init__(self, store: ChatStore, changed: Callable[[], None]) -> None:
        self._store, self._changed = store, changed

    def all(self) -> dict[str, float | None]:
        return msgspec.json.decode(self._store.get(_KEY) or "{}", type=dict[str, float | None])

    async def mute(self, talk: Talk, rest: str) -> None:
        ref, seconds = split_duration(rest)
        session = await _meant(talk, ref)
        end = None if seconds is None else time.time() + seconds
        self._keep({**self.all(), session.id if session else EVERY_SESSION: end})
        undo = Key(t("unmute", "取消静音") + (f" {talk.office.handle(session)}" if session else ""))
        if end is None:
            heading = t("🔕 Muted: ", "🔕 已静音：")
        else:
            when = time.strftime("%H:%M" if end - time.time() < 86000 else "%Y-%m-%d %H:%M", time.localtime(end))
            heading = t(f"🔕 Muted until {when}: ", f"🔕 静音至 {when}：")
        blocks = [line(heading, *_target(talk, session)), line(t("To undo: ", "恢复："), undo)]
        await talk.say(Message([*blocks], session=session.id if session else None))

    async def unmute(self, talk: Talk, rest: str) -> None:
        session = await _meant(talk, rest)
        self._keep({one: end for one, end in self.all().items() if session and one != session.id})
        blocks = [line(t("🔔 Unmuted: ", "🔔 已取消静音："), *_target(talk, session))]
        if EVERY_SESSION in self.all():
            still = t("All sessions are still muted. To end that: ", "全部会话仍处于静音。恢复：")
            blocks.append(line(still, Key(t("unmute all", "取消静音 全部"))))
        await talk.say(Message([*blocks], session=session.id if session else None))

    def _keep(self, mutes: dict[str, float | None]) -> None:
        lasting = {session: end for session, end in mutes.items() if end is None or end > time.time()}
        self._store.set(_KEY, msgspec.json.encode(lasting).decode())
        self._changed()


def split_duration(text: str) -> tuple[str, float | None]:
    """What stands before a closing duration, and its seconds."""
    text = " ".join(text.split())
    plain = "".join(
        unicodedata.normalize("NFKC", one) if one.isalnum() and "０" <= one <= "ｚ" else one for one in text
    )
    if (found := _DURATION.search(plain)) is None:
        return text, None
    amounts = re.findall(_AMOUNT, found[1].lower())
    seconds = sum(float(number) * _UNITS[unit] for number, unit in amounts)
    if not 0 < seconds <= LONGEST_SECONDS:
        raise BadRequestError(t("A mute lasts between a second and a year.", "静音时长须在一秒到一年之间。"))
    return text[: found.start()], seconds


async def _meant(talk: Talk, ref: str) -> Session | None:
    """None is every session. A subagent's news is its parent's."""
    if ref.casefold() in ("all", "everything", "全部", "所有") or not (ref or talk.subject):
        return None
    if re.fullmatch(r"[0-9]{1,3}", ref):
        raise BadRequestError(t(f"Give it a unit, as in {ref}m or {ref}h.", f"请加上单位，如 {ref}m 或 {ref}h。"))
    session = await only_session(talk, ref)
    while session.parent:
        session = await talk.session(session.parent)
    return session


def _target(talk: Talk, session: Session | None) -> list[Span]:
    return talk.office.mask_and_name(session) if session else [t("all sessions", "全部会话")]
