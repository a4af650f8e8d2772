"""The words that act on agents."""

import contextlib
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import cast

from msgspec.structs import replace

from tailtower.chat.cards import Cards, Ticket
from tailtower.chat.office import Talk
from tailtower.chat.proposals import Proposals
from tailtower.chat.wording import failure, receipt_words
from tailtower.model.actions import Answer, Approve, End, Picked, Receipt, Reject, Run, Send, Stop, Takeover
from tailtower.model.chat import Block, Code, Key, Message, Mono, Span, line
from tailtower.model.errors import BadRequestError, NotFoundError, ObstacleError
from tailtower.model.language import t
from tailtower.model.plain import MASK, exact
from tailtower.model.session import Session
from tailtower.model.steering import Verb, Workspace

Steer = Send | Stop | End | Takeover | Run


class Acting:
    """`steered` hears of each turn that a person starts or answers from a phone, and when."""

    def __init__(self, cards: Cards, proposals: Proposals) -> None:
        self._cards, self._proposals = cards, proposals
        self.steered: Callable[[str, float], None] = lambda session, when: None

    async def propose(self, talk: Talk, action: Steer) -> None:
        """`action.session` is a full id. One that could not be carried out now is refused before it is shown."""
        session = None if isinstance(action, Run) else await talk.office.sessions.get(action.session)
        workspaces = (await talk.office.actions.launchpad(action.host)).workspaces if isinstance(action, Run) else []
        if isinstance(action, Run):
            action = await _spelled_out(talk, action, [workspace.path for workspace in workspaces])
            if action.agent is None and action.host in (None, talk.office.here):
                action = replace(action, agent=talk.office.config().control.agent or None)
        obstacle = session.steering.cannot.get(cast(Verb, action.type)) if session and session.steering else None
        if obstacle and obstacle != "busy":
            raise ObstacleError(obstacle)
        if isinstance(action, Takeover) and session:
            action = replace(action, force=session.state in ("working", "needs_you"))
        card = _described(talk, action, talk.office.door().show(session))
        if isinstance(action, Run) and MASK in action.workspace:
            action = replace(action, workspace=_by_ref(PurePath(action.workspace), workspaces))
        await self._proposals.stage(talk, card, partial(self.perform, action=action), session)

    async def perform(self, talk: Talk, action: Steer) -> None:
        talk.check_may_act()
        try:
            receipt = await self._carry_out(talk, action)
        except ObstacleError as error:
            if error.obstacle == "full_access" and isinstance(action, Takeover) and not action.confirm:
                return await self.propose(talk, replace(action, confirm=True))
            if isinstance(action, Run):
                raise
            target = await _target(talk, action.session)
            remedy = []
            if error.obstacle in ("no_terminal", "not_running") and isinstance(action, Send):
                word = f"{t('takeover', '接管')} {talk.office.handle(await talk.session(action.session))}"
                remedy.append(line(t("To take it over: ", "如需接管："), Key(word)))
            await talk.say(Message([failure(error), line(*target), *remedy], session=action.session))
            return None
        done = {
            "stop": t("Stopped", "已停止"),
            "end": t("Ended", "已结束"),
            "takeover": t("Taken over", "已接管"),
            "run": t("Started", "已启动"),
        }.get(action.type, "")
        if isinstance(action, Run) and receipt.session:
            talk.office.conversations.choose(talk.person, receipt.session)
        target = await _target(talk, receipt.session) if receipt.session else []
        await talk.say(
            Message([line(receipt_words(receipt, done), ": " * bool(target), *target)], session=receipt.session)
        )
        return None

    async def approve(self, talk: Talk, code: str) -> None:
        request = (ticket := self._ticket(talk, code)).request
        if ticket.refusal:
            raise BadRequestError(ticket.refusal + t(" It cannot be approved from chat.", "不能在聊天里批准。"))
        await self._decide(talk, ticket, Approve(session=request.session, request=request.id), t("Approved", "已批准"))

    async def reject(self, talk: Talk, code: str, reason: str) -> None:
        request = (ticket := self._ticket(talk, code)).request
        decision = Reject(session=request.session, request=request.id, reason=reason)
        await self._decide(talk, ticket, decision, t("Rejected", "已拒绝"))

    async def answer(self, talk: Talk, code: str, text: str) -> None:
        request = (ticket := self._ticket(talk, code)).request
        if ticket.refusal:
            raise BadRequestError(ticket.refusal)
        count = len(request.questions)
        separator = "\n" if "\n" in text else "[;；]"
        typed = [text] if count == 1 else [part for part in re.split(separator, text) if part.strip()]
        if len(typed) != count:
            raise BadRequestError(
                t(f"It asks {count} questions. Give one line for each.", f"共有 {count} 个问题，请每个问题写一行。")
            )
        picked = tuple(map(Picked.from_typed, typed, request.questions))
        decision = Answer(session=request.session, request=request.id, answers=picked)
        await self._decide(talk, ticket, decision, t("Answered", "已回答"))

    async def _carry_out(self, talk: Talk, action: Steer | Approve | Reject | Answer) -> Receipt:
        began = time.time()
        receipt = await talk.office.actions.perform(action, talk.actor)
        if receipt.session and talk.actor.surface == "chat" and not isinstance(action, Stop | End | Takeover):
            session = receipt.session
            with contextlib.suppress(BadRequestError, NotFoundError):
                while parent := (await talk.office.sessions.get(session)).parent:
                    session = parent
            self.steered(session, began)
        return receipt

    def _ticket(self, talk: Talk, code: str) -> Ticket:
        talk.check_may_act()
        if ticket := self._cards.find(code):
            return ticket
        raise BadRequestError(
            t(
                "That code is used, void or mistyped. `status ID` gives a new card.",
                "该验证码已使用、已失效或有误。发送 `状态 ID` 可获得新卡片。",
            )
        )

    async def _decide(self, talk: Talk, ticket: Ticket, decision: Approve | Reject | Answer, done: str) -> None:
        undone = False
        try:
            await self._carry_out(talk, decision)
            outcome = line(f"✅ {done}: ", *await _target(talk, decision.session))
        except ObstacleError as error:
            outcome = line(*failure(error).spans, ": ", *await _target(talk, decision.session))
            undone = error.obstacle in ("unreachable", "expired")
        if not undone:  # Else the request still waits, and no other card will come for it.
            self._cards.spend(ticket.request)
        await talk.say(Message([outcome], session=decision.session))


async def _target(talk: Talk, session_id: str) -> list[Span]:
    try:
        return talk.office.mask_and_name(await talk.office.sessions.get(session_id))
    except (BadRequestError, NotFoundError):  # An agent that has just started has no log yet.
        return [Key(session_id)]


async def _spelled_out(talk: Talk, action: Run, allowed: list[str]) -> Run:
    """With the folder that will be used, so that the card can show it."""
    if not allowed:
        raise BadRequestError(
            t(
                "No workspace is allowed: list one in control.workspaces.",
                "没有允许的工作目录，请在 control.workspaces 里添加。",
            )
        )
    by_name = [path for path in allowed if PurePath(path).name == action.workspace]
    if action.workspace:
        return replace(action, workspace=by_name[0] if len(by_name) == 1 else action.workspace)
    with contextlib.suppress(BadRequestError, NotFoundError):
        current = await talk.session()
        there = (current.host or talk.office.here) == (action.host or talk.office.here)
        if there and (cwd := current.cwd) and any(PurePath(cwd).is_relative_to(path) for path in allowed):
            return replace(action, workspace=cwd)
    if len(allowed) > 1:
        raise BadRequestError(t("Where? Add -w and one of: ", "在哪里？请加上 -w 和其中之一：") + ", ".join(allowed))
    return replace(action, workspace=allowed[0])


def _by_ref(folder: PurePath, workspaces: list[Workspace]) -> str:
    """Another machine masks its paths, and would not know one again."""
    below = {one.ref: folder.relative_to(one.path) for one in workspaces if folder.is_relative_to(one.path)}
    depth = min((len(rest.parts) for rest in below.values()), default=0)
    nearest = [f"{ref}/{rest.as_posix()}" for ref, rest in below.items() if len(rest.parts) == depth]
    if len(nearest) != 1 or MASK in nearest[0]:
        raise BadRequestError(
            t(
                "That machine masks the folder's path, so it is not clear which is meant. Give it in full after -w.",
                "那台机器遮蔽了该目录的路径，无法确定是哪一个。请在 -w 后写出完整路径。",
            )
        )
    return nearest[0]


def _described(talk: Talk, action: Steer, session: Session | None) -> list[Block]:
    if isinstance(action, Run):
        agent = action.agent or t("the default agent", "默认智能体")
        host = action.host or talk.office.here
        on = t(f" on {host}", f"，机器 {host}") if host else ""
        blocks: list[Block] = [line(t(f"Start {agent}{on} in ", f"启动 {agent}{on}，目录 "), Mono(action.workspace))]
    else:
        verb = {
            "send": t("Send to ", "发送给 "),
            "stop": t("Stop the turn of ", "停止回合："),
            "end": t("End ", "结束 "),
            "takeover": t("Take over ", "接管 "),
        }[action.type]
        blocks = [line(verb, *(talk.office.named(session) if session else []))]
    if isinstance(action, Run | Send) and action.text:
        blocks.append(Code(exact(action.text)))
    if session and session.state in ("working", "needs_you") and isinstance(action, End | Takeover):
        blocks.append(line(t("⚠️ It is in the middle of a turn, which will be lost.", "⚠️ 它正在回合中，该回合会丢失。")))
    if isinstance(action, Takeover) and action.confirm:
        blocks.append(
            line(
                t("⚠️ It has FULL ACCESS, and will run anything unasked.", "⚠️ 它拥有完全权限，执行任何操作都不会询问。")
            )
        )
    return blocks
