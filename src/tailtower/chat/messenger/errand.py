"""The model's tools, for one message. Each tells the person its result in tailtower's words, and the model almost none.

A tool's docstring is its description for the model.
"""

from collections.abc import Awaitable, Callable
from pathlib import PurePath
from typing import NoReturn

from tailtower.chat.messenger.pictures import propose_picture
from tailtower.chat.office import Talk
from tailtower.chat.reception import Reception
from tailtower.chat.words import Verb, Word
from tailtower.model import steering
from tailtower.model.actions import End, Run, Send, Takeover
from tailtower.model.errors import BadRequestError, NotFoundError, ObstacleError, TailtowerError
from tailtower.model.language import t
from tailtower.model.plain import MASK
from tailtower.model.session import Session

SHOWN = "tailtower has shown the result to the person."
LONGEST_PASSED_ON = 8000
MOST_CONSULTATIONS = 3
Consult = Callable[[Talk, Session, str], Awaitable[None]]


class Staged(TailtowerError):  # noqa: N818
    """Ends the model's turn, so that a card is its one proposal and no words of the model's follow it."""


class MistakeError(TailtowerError):
    """The model named something that is not there, and is told so."""


class Errand:
    def __init__(self, talk: Talk, reception: Reception, current: Session | None, consult: Consult) -> None:
        self._talk, self._reception, self._consult = talk, reception, consult
        self._current = current and current.id
        self._proposal = reception.proposals.of(talk.person)
        self._consultations = 0
        self.has_spoken = False
        self.tools: list[Callable[..., Awaitable[str]]] = [
            self.list_sessions, self.switch_session, self.show_status, self.read_reply, self.consult, self.screenshot,
            self.propose_send, self.propose_takeover, self.propose_end, self.propose_run, self.propose_image,
        ]  # fmt: skip

    async def list_sessions(self, host: str | None = None) -> str:
        """Show the person all sessions, or those of one of the briefing's hosts."""
        return await self._word("list", await self._host(host))

    async def switch_session(self, session: str) -> str:
        """Make the session with this id the current one. Only when the person asks for that."""
        chosen = await self._session(session)
        if self._talk.office.conversations.current(self._talk.person) not in (self._current, chosen.id):
            raise BadRequestError(_overtaken())
        self._current = chosen.id
        return await self._word("use", chosen.id)

    async def show_status(self, session: str | None = None) -> str:
        """Show how a session stands, or the request that it waits with. Leave `session` out for the current one."""
        return await self._word("status", (await self._session(session)).id)

    async def read_reply(self, session: str | None = None) -> str:
        """Show a session's last reply."""
        return await self._word("read", (await self._session(session)).id)

    async def screenshot(self, session: str | None = None) -> str:
        """Show a picture of a session's terminal."""
        return await self._word("shot", (await self._session(session)).id)

    async def consult(self, question: str, session: str | None = None) -> str:
        """Put the person's question to a read-only copy of a session. The answer reaches the person later."""
        asked, question = await self._session(session), _passable(question)
        if self._consultations == MOST_CONSULTATIONS:
            raise MistakeError(f"One message starts {MOST_CONSULTATIONS} consultations at most.")
        self._consultations += 1
        await self._consult(self._talk, asked, question)
        self.has_spoken = True
        return "tailtower has told the person that it is asking, and will show them the answer."

    async def propose_send(self, text: str, session: str | None = None) -> str:
        """Propose to send the person's instruction to a session."""
        target = await self._session(session)
        action = Send(session=target.id, text=_passable(text))
        try:
            await self._stage(lambda: self._reception.acting.propose(self._talk, action))
        except ObstacleError:
            if not can(target, "takeover"):
                raise
            return "It cannot be sent to where it is. Tell the person that it needs a takeover first, and offer one."

    async def propose_takeover(self, session: str | None = None) -> str:
        """Propose to resume a session where it can be sent to, and so can edit."""
        action = Takeover(session=(await self._session(session)).id)
        await self._stage(lambda: self._reception.acting.propose(self._talk, action))

    async def propose_end(self, session: str | None = None) -> str:
        """Propose to close a session."""
        action = End(session=(await self._session(session)).id)
        await self._stage(lambda: self._reception.acting.propose(self._talk, action))

    async def propose_run(
        self, prompt: str = "", workspace: str = "", agent: str | None = None, host: str | None = None
    ) -> str:
        """Propose to start a new session. `workspace` is a ref or path from the briefing, or a folder below one.

        On another of the briefing's hosts, `workspace` is the name or path of a folder there, or left out.
        """
        self._talk.check_may_act()
        host = await self._host(host)
        launchpad = await self._talk.office.actions.launchpad(host)
        # Both stand in tailtower's own line of the card, so neither may be free text.
        if agent and agent not in (one.name for one in (*launchpad.agents, *launchpad.in_tmux)):
            raise MistakeError("No agent has that name. The briefing lists them.")
        named = (one.path for one in launchpad.workspaces if workspace in (one.ref, PurePath(one.path).name))
        folder = PurePath(workspace := next(named, workspace))
        if workspace and (".." in folder.parts or not any(folder.is_relative_to(w.path) for w in launchpad.workspaces)):
            theirs = self._talk.office.door().mask(", ".join(one.path for one in launchpad.workspaces))
            where = f"{host} has: {theirs}" if host else "The briefing lists them."
            raise MistakeError(f"That is no allowed workspace. {where}")
        action = Run(agent=agent or None, host=host, workspace=workspace, text=prompt and _passable(prompt))
        await self._stage(lambda: self._reception.acting.propose(self._talk, action))

    async def propose_image(self, path: str | None = None, session: str | None = None) -> str:
        """Propose to post an image file in this chat.

        A relative `path` starts at the session's folder. With no `path`, it is the image named in its last reply.
        """
        whose = await self._session(session) if session or self._current or not path else None
        await self._stage(lambda: propose_picture(self._talk, self._reception, path, whose))

    async def _stage(self, propose: Callable[[], Awaitable[None]]) -> NoReturn:
        self._talk.check_may_act()
        if self._reception.proposals.of(self._talk.person) not in (self._proposal, None):
            raise BadRequestError(_overtaken())
        await propose()
        raise Staged

    async def _word(self, verb: Verb, rest: str | None) -> str:
        await self._reception.commands.carry_out(self._talk, Word(verb, rest or ""))
        self.has_spoken = True
        return SHOWN

    async def _host(self, name: str | None) -> str | None:
        if (host := await self._talk.office.member(name or "")) is None and name:
            raise MistakeError("No host has that name. The briefing lists them, if there are any.")
        return host

    async def _session(self, ref: str | None) -> Session:
        if not (named := (ref or "").strip() or self._current):
            raise MistakeError("There is no current session. Name one, or ask the person which they mean.")
        try:
            return await self._talk.office.sessions.get(named)
        except (NotFoundError, BadRequestError):
            raise MistakeError("That is not the id of one session. The briefing lists them.") from None


def can(session: Session, verb: steering.Verb) -> bool:
    return session.steering is not None and verb in session.steering.can


def _passable(text: str) -> str:
    if not text.strip() or len(text) > LONGEST_PASSED_ON:
        raise MistakeError(f"The text must have 1 to {LONGEST_PASSED_ON} characters.")
    if MASK in text:
        raise BadRequestError(
            t(
                "That holds a secret, which the messenger cannot see. Use `send ID TEXT` or `ask ID QUESTION`.",
                "其中含有信使看不到的密钥。请用“发送 ID 内容”或“咨询 ID 问题”。",
            )
        )
    return text.strip()


def _overtaken() -> str:
    return t(
        "Your later message came first, so the messenger did nothing more about this one.",
        "你后来的消息已先处理，信使没有继续处理这一条。",
    )
