"""Carries out the chat words, which need no model."""

import contextlib
import re
from collections.abc import Awaitable, Callable

from tailtower.chat.acting import Acting
from tailtower.chat.codes import REQUEST_LENGTH, as_code
from tailtower.chat.help import help_message
from tailtower.chat.looking import Looking
from tailtower.chat.markup.dialect import APART
from tailtower.chat.office import Talk
from tailtower.chat.proposals import Proposals
from tailtower.chat.shot import shot
from tailtower.chat.words import Verb, Word, first_and_rest
from tailtower.model.actions import End, Run, Send, Stop, Takeover
from tailtower.model.chat import Message, line
from tailtower.model.errors import BadRequestError, NotFoundError
from tailtower.model.language import t
from tailtower.model.session import Session

Handler = Callable[[Talk, str], Awaitable[object]]
_LOOKS_LIKE_ID = re.compile(
    r"(?:(?=[^@]*\d)(?:[a-z]+:[\w-]+|(?:[a-z]+[-_])?[0-9a-f][0-9a-f-]{5,})|ses_\w+)(?:@[\w-]+)?", re.I
)
_RUN_FLAG = re.compile(r"(?:-|--|—)(w|a|h|workspace|agent|host)\s+(?:\"([^\"]*)\"|(\S+))\s*")


class NotAWordError(BadRequestError):
    """It only began like a chat word, and may be plain language."""


class Commands:
    """Other parts add their words to `handlers`."""

    def __init__(
        self, looking: Looking, acting: Acting, proposals: Proposals, later: Callable[[Talk, Awaitable[object]], None]
    ) -> None:
        self._looking, self._acting, self._later = looking, acting, later
        self.unsettled: Callable[[Talk], bool] = lambda _: False
        """Whether an earlier message, still with the messenger, may be meant to switch the current session."""
        self.handlers: dict[Verb, Handler] = {
            "help": self._help,
            "list": self._list,
            "use": self._use,
            "status": self._status,
            "read": self._read,
            "shot": self._shot,
            "digest": self._digest,
            "send": self._send,
            "ask": self._ask,
            "stop": self._stop,
            "end": self._end,
            "takeover": self._takeover,
            "run": self._run,
            "approve": lambda talk, rest: acting.approve(talk, _code(rest)),
            "reject": lambda talk, rest: acting.reject(talk, *_code_and_rest(rest)),
            "answer": lambda talk, rest: acting.answer(talk, *_code_and_rest(rest)),
            "confirm": lambda talk, rest: proposals.confirm(talk, _code(rest) if rest else None),
            "cancel": lambda talk, rest: proposals.cancel(talk, _code(rest) if rest else None),
        }

    async def carry_out(self, talk: Talk, word: Word) -> None:
        await self.handlers[word.verb](talk, word.rest)

    async def could_be_sentence(self, talk: Talk, word: Word) -> bool:
        """Whether free text follows with no id or flag, as in "send me the chart" or "run the tests"."""
        if word.verb == "run":
            return bool(word.rest) and not _RUN_FLAG.match(word.rest)
        if word.verb in ("send", "ask") and word.rest and not talk.subject:
            return await _named_first(talk, word.rest) is None
        return False

    async def guess(self, talk: Talk, word: Word) -> None:
        """Takes as a word what could be a sentence, so nothing is sent unconfirmed."""
        if word.verb == "send":
            await self._acting.propose(talk, Send(session=(await talk.session()).id, text=word.rest))
        else:
            await self.carry_out(talk, word)

    async def _help(self, talk: Talk, rest: str) -> None:
        _alone(rest)
        await talk.say(help_message(in_fleet=bool(talk.office.here)))

    async def _list(self, talk: Talk, rest: str) -> None:
        host = await talk.office.member(rest)
        every = rest.lower() in ("all", "全部", "所有")
        is_known = host or every or rest.lower() == "sessions"
        if rest and not is_known and talk.office.here:
            raise NotAWordError(await _which_machine(talk))
        _alone("" if is_known else rest)
        await talk.say(await self._looking.sessions(talk.person, host, every=every))

    async def _use(self, talk: Talk, rest: str) -> None:
        session = await only_session(talk, rest)
        talk.office.conversations.choose(talk.person, session.id)
        shown = talk.office.mask_and_name(session)
        await talk.say(Message([line(t("📍 Current session: ", "📍 当前会话："), *shown)], session=session.id))

    async def _status(self, talk: Talk, rest: str) -> None:
        if rest or talk.subject or talk.office.conversations.current(talk.person):
            await talk.say(await self._looking.status(await only_session(talk, rest)))
        else:
            await talk.say(await self._looking.sessions(talk.person))

    async def _read(self, talk: Talk, rest: str) -> None:
        await talk.say(await self._looking.read(await only_session(talk, rest), talk))

    async def _shot(self, talk: Talk, rest: str) -> None:
        await shot(talk, await only_session(talk, rest))

    async def _digest(self, talk: Talk, rest: str) -> None:
        _alone(rest)
        await talk.say(await self._looking.digest())

    async def _send(self, talk: Talk, rest: str) -> None:
        talk.check_may_act()
        session, text = await _session_and_text(talk, rest, t("`send [ID] TEXT`", "`发送 [ID] 内容`"))
        await self._steer(talk, Send(session=session.id, text=text), is_named=text != rest)

    async def _ask(self, talk: Talk, rest: str) -> None:
        talk.check_may_act()
        await self.consult(talk, *await _session_and_text(talk, rest, t("`ask [ID] QUESTION`", "`咨询 [ID] 问题`")))

    async def consult(
        self, talk: Talk, session: Session, question: str, then: Callable[[Message], Awaitable[None]] | None = None
    ) -> None:
        """Returns before the answer comes. `then` is given it, after the person."""
        talk.check_may_act()
        await talk.say(Message([line(t("⏳ Asking ", "⏳ 正在咨询 "), *talk.office.mask_and_name(session))]))

        async def consult() -> None:
            await talk.say(answer := await self._looking.consult(talk, session, question))
            if then:
                await then(answer)

        self._later(talk, consult())  # It can take minutes, and must not hold up the conversation.

    async def _stop(self, talk: Talk, rest: str) -> None:
        await self._steer(talk, Stop(session=(await only_session(talk, rest)).id), is_named=bool(rest))

    async def _steer(self, talk: Talk, action: Send | Stop, is_named: bool) -> None:
        is_sure = is_named or talk.subject or not self.unsettled(talk)
        await (self._acting.perform if is_sure else self._acting.propose)(talk, action)

    async def _end(self, talk: Talk, rest: str) -> None:
        await self._acting.propose(talk, End(session=(await only_session(talk, rest)).id))

    async def _takeover(self, talk: Talk, rest: str) -> None:
        await self._acting.propose(talk, Takeover(session=(await only_session(talk, rest)).id))

    async def _run(self, talk: Talk, rest: str) -> None:
        flags = {}
        while flag := _RUN_FLAG.match(rest):
            flags[flag[1][0]], rest = flag[2] or flag[3], rest[flag.end() :]
        host = await talk.office.member(flags.get("h") or "")
        if "h" in flags and not host:
            raise BadRequestError(await _which_machine(talk))
        await self._acting.propose(
            talk, Run(agent=flags.get("a"), host=host, workspace=flags.get("w") or "", text=rest)
        )


async def only_session(talk: Talk, rest: str) -> Session:
    """The session that the whole of `rest` names, or with nothing the one that is meant."""
    rest = _as_ref(rest)
    try:
        return await talk.session(rest or None)
    except NotFoundError as error:
        if rest and not _LOOKS_LIKE_ID.fullmatch(rest):
            raise NotAWordError(str(error)) from None
        raise


async def _session_and_text(talk: Talk, rest: str, usage: str) -> tuple[Session, str]:
    session = await _named_first(talk, rest)
    if not (text := first_and_rest(rest)[1] if session else rest):
        raise BadRequestError(t(f"The text is missing: {usage}", f"缺少内容，请发送 {usage}"))
    return session or await talk.session(), text


async def _named_first(talk: Talk, rest: str) -> Session | None:
    """An everyday word that happens to begin an id names no session, and a mistyped id is never sent as text."""
    first = _as_ref(first_and_rest(rest)[0])
    own, _, host = first.rpartition("@")
    if _LOOKS_LIKE_ID.fullmatch(first) or (own and await talk.office.member(host)):
        return await talk.session(first)
    with contextlib.suppress(BadRequestError, NotFoundError):
        session = await talk.session(first or " ")
        spelled = (session.nickname or "", session.id, session.short_id)
        if first.casefold() in map(str.casefold, spelled) or (len(first) >= 4 and any(map(str.isdigit, first))):
            return session
    return None


async def _which_machine(talk: Talk) -> str:
    if not (names := ", ".join(one.name for one in await talk.office.sessions.members())):
        return t("This tailtower is in no fleet.", "这个 tailtower 没有加入机群。")
    return t(f"No machine has that name. These are known: {names}", f"没有这台机器。已知的有：{names}")


def _as_ref(typed: str) -> str:
    """Some platforms are sent the @ of `ID@host` in a form that mentions nobody, and people copy that."""
    return typed.replace("＠", "@").replace(APART, "")


def _alone(rest: str) -> None:
    if rest:
        raise NotAWordError(t("That word takes nothing after it.", "这个指令后面不需要内容。"))


def _code_and_rest(rest: str) -> tuple[str, str]:
    code, text = first_and_rest(rest)
    if len(as_code(code)) != REQUEST_LENGTH:
        raise NotAWordError(t("That needs the code from the end of the card.", "需要卡片末尾的验证码。"))
    return code, text


def _code(rest: str) -> str:
    code, text = _code_and_rest(rest)
    _alone(text)
    return code
