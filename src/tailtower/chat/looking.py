"""The words that only look. Each gives a message, from sessions that are not masked yet."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence

from tailtower.chat.cards import Cards
from tailtower.chat.office import Office, Talk
from tailtower.chat.wording import missing_lines, state_words
from tailtower.history.pages import last_reply
from tailtower.model.actions import Ask
from tailtower.model.chat import Block, Code, Message, Mono, Quote, Strong, line, note
from tailtower.model.errors import ObstacleError
from tailtower.model.language import t
from tailtower.model.plain import exact
from tailtower.model.session import Session, SessionQuery
from tailtower.model.status import clock, one_line

LISTED, MOST_LISTED = 15, 100
DIGESTED = 10
PROMPT_LENGTH = 80
LONGEST_REPLY = 20_000
Translate = Callable[[str, Session, Talk | None], Awaitable[list[Block]]]


class Looking:
    """`translate` gives what stands below a worker's masked reply. If that is slow, it follows in the `Talk`."""

    def __init__(self, office: Office, cards: Cards) -> None:
        self._office, self._cards = office, cards
        self.translate: Translate | None = None

    async def sessions(self, person: str, host: str | None = None, *, every: bool = False) -> Message:
        """`every` lists more, and of any age."""
        office = self._office
        since = None if every else office.config().board.shown_since(time.time())
        found = office.door().show(
            await office.sessions.query(
                SessionQuery(limit=MOST_LISTED if every else LISTED, active_since=since, host=host)
            )
        )
        blocks: list[Block] = []
        for session in found.sessions:
            here = " 📍" * (session.id == office.conversations.current(person))
            blocks.append(line(f"{state_words(session)} · ", *self._office.named(session), here))
            if session.last_prompt and session.last_prompt != session.title:
                blocks.append(line(f"↳ {one_line(session.last_prompt, PROMPT_LENGTH)}"))
        if more := found.total - len(found.sessions):
            how = () if every else (t(": ", "："), Mono(t("list all", "列表 全部")))
            blocks.append(line(t(f"and {more} older ones", f"另有 {more} 个较早的会话"), *how))
        blocks += missing_lines(found.missing)
        return Message(blocks) if blocks else note(t("No sessions.", "没有会话。"))

    async def status(self, session: Session, *, one_way: bool = False) -> Message:
        """With a request that chat can answer, its card, unless it goes `one_way`."""
        office, waiting = self._office, session.attention
        if waiting and waiting.request and office.may_act and not one_way:
            try:
                request = await office.actions.request(waiting.request)
                return self._cards.card(session, request, office.door(), office.here)
            except ObstacleError:
                # While a decision is on its way to the agent, the session still names the request.
                session = await office.sessions.get(session.id)
                if session.attention and session.attention.request != waiting.request:
                    return await self.status(session)
        shown = office.door().show(session)
        status = shown.status
        told: list[Block] = [line(Strong(state_words(shown))), line(*office.named(shown))]
        facts = [
            status.step and t(f"step {status.step}", f"第 {status.step} 步"),
            status.seconds is not None and clock(status.seconds),
            status.todo and t("todo ", "待办 ") + f"{status.todo.done}/{status.todo.total}",
            shown.model,
            shown.permission_tier == "bypass" and "BYPASS",
        ]
        told += _in_one_line(facts)
        if shown.attention:
            told += [Code(exact(shown.attention.detail))] if shown.attention.detail else []
            told.append(line(self._where_to_answer(shown, one_way)))
        elif status.target or status.fault:
            told.append(line(Mono(status.line.partition(" · ")[0])))
        return Message(told, session=session.id)

    async def read(self, session: Session, talk: Talk | None = None) -> Message:
        office = self._office
        shown = office.door().show(session)
        heading = line(f"{state_words(shown)} · ", *self._office.named(shown))
        if (reply := await self.last_reply(session)) is None:
            return Message([heading, line(t("It has not replied yet.", "它还没有回复。"))], session=session.id)
        quoted = Quote(t(f"{shown.source_label} said", f"{shown.source_label} 的回复"), reply)
        return Message([heading, quoted, *await self.translation(reply, session, talk)], session=session.id)

    async def last_reply(self, session: Session, since: float | None = None) -> str | None:
        """Masked, and then cut."""
        reply = await last_reply(self._office.sessions, session.id)
        if reply is None or (since and reply.time < since):
            return None
        return _cut((await asyncio.to_thread(self._office.door().show, reply, whole=True)).text)

    async def consult(self, talk: Talk, session: Session, question: str) -> Message:
        """It changes nothing, but runs an agent at the user's cost, so it counts as acting."""
        talk.check_may_act()
        door = self._office.door()
        answer = (await self._office.actions.perform(Ask(session=session.id, question=question), talk.actor)).answer
        assert answer
        label = {
            "fork": t("Its answer, read-only", "它的回答（只读）"),
            "excerpt": t(
                f"Answered by {answer.agent} from an excerpt, so lossy", f"由 {answer.agent} 根据节选回答（有损）"
            ),
            "last_reply": t("It cannot be consulted. Its last reply", "无法咨询，以下是它最近的回复"),
        }[answer.basis]
        text = _cut(door.mask(answer.text))
        return Message(
            [
                line(*self._office.named(door.show(session))),
                Quote(label, text),
                *await self.translation(text, session, talk),
            ],
            session=session.id,
        )

    async def digest(self) -> Message:
        blocks: list[Block] = []
        found = self._office.door().show(await self._office.sessions.digest(None, DIGESTED))
        for entry in found.entries:
            added, removed = sum(one.added for one in entry.files), sum(one.removed for one in entry.files)
            mark = entry.check and {"ok": "✓", "failed": "✗"}.get(entry.check.outcome or "", "…")
            facts = [
                entry.files and t("files: ", "文件：") + f"{len(entry.files)} (+{added} −{removed})",
                entry.check and f"{mark} {one_line(entry.check.command, PROMPT_LENGTH)}",
                entry.failures and t("failed calls: ", "失败的调用：") + str(entry.failures),
                entry.cost_usd and f"≈${entry.cost_usd:.2f}",
                entry.bypass_switches and t("switched to BYPASS", "已切换到 BYPASS"),
            ]
            blocks.append(line(f"{state_words(entry.session)} · ", *self._office.named(entry.session)))
            blocks += _in_one_line(facts)
            blocks += [Quote(t("It said", "它的回复"), entry.last_reply)] if entry.last_reply else []
        blocks += missing_lines(found.missing)
        return Message(blocks) if blocks else note(t("Nothing new.", "没有新进展。"))

    async def translation(self, reply: str, session: Session, talk: Talk | None = None) -> list[Block]:
        return await self.translate(reply, session, talk) if self.translate else []

    def _where_to_answer(self, session: Session, one_way: bool) -> str:
        if session.attention and session.attention.kind in ("quota", "sign_in"):
            return t("See to it in your account with the agent's provider.", "请到智能体服务商的账户里处理。")
        if session.steering and "not_from_here" in session.steering.cannot.values():
            return t(
                f"Answer it on {session.host}, which takes no actions from here.",
                f"请到 {session.host} 上回应，它不接受本机的操作。",
            )
        if session.owned and self._office.may_act:
            return t("Answer it on tailtower's page.", "请到 tailtower 的页面上回应。")
        where = f"tmux {session.pane}" if session.pane else session.source_label
        locked = t(
            " Once control is allowed, as by `tailtower init`, many requests can be answered here.",
            "用 `tailtower init` 开启控制后，多数请求可以在这里回应。",
        )
        there = t(f"Answer it where it runs: {where}.", f"请到它运行的地方回应：{where}。")
        return there if self._office.may_act or one_way else there + locked


def _in_one_line(facts: Sequence[object]) -> list[Block]:
    """Those that are there, if any is."""
    return [line(" · ".join(str(fact) for fact in facts if fact))] if any(facts) else []


def _cut(masked: str) -> str:
    return masked[:LONGEST_REPLY] + "…" * (len(masked) > LONGEST_REPLY)
