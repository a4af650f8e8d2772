"""How news is put in a message."""

from collections.abc import Sequence

from tailtower.chat.looking import Looking
from tailtower.chat.office import Office
from tailtower.chat.wording import state_words
from tailtower.model.chat import Block, Key, Message, Quote, Span, Strong, line
from tailtower.model.language import t
from tailtower.model.session import Session
from tailtower.model.status import clock, fault_words

REPLY_START = 500
REPLY_START_IN_BURST = 160
MOST_QUOTED = 5


class Letters:
    """With `one_way`, nothing holds a code or asks for a reply."""

    def __init__(self, office: Office, looking: Looking, one_way: bool) -> None:
        self._office, self._looking, self._one_way = office, looking, one_way

    async def single(self, session: Session, void_card: bool) -> Message:
        if not session.attention:
            blocks = await self._ending(session, REPLY_START)
            if not self._one_way and len(blocks) > 1 and isinstance(quoted := blocks[1], Quote):
                blocks[2:2] = await self._looking.translation(quoted.markdown, session)
            return Message(blocks, session=session.id)
        message = await self._looking.status(session, one_way=self._one_way)
        void = t("tailtower has restarted, so the earlier code is void.", "tailtower 已重启，之前的验证码已失效。")
        return Message([line(void)] * void_card + message.blocks, message.buttons, session.id)

    async def merged(self, sessions: Sequence[Session]) -> Message:
        """Waits come first, each in full. None of them is a card."""
        blocks: list[Block] = [
            line(Strong(t(f"{len(sessions)} sessions have news", f"{len(sessions)} 个会话有新消息")))
        ]
        length = REPLY_START_IN_BURST if len(sessions) <= MOST_QUOTED else 0
        for session in sorted(sessions, key=lambda one: one.attention is None):
            if session.attention:
                blocks += (await self._looking.status(session, one_way=self._one_way)).blocks
            else:
                blocks += await self._ending(session, length)
        return Message(blocks)

    async def _ending(self, session: Session, reply_length: int) -> list[Block]:
        shown = self._office.door().show(session)
        status, finished = shown.status, shown.state in ("ready", "finished")
        took = clock(status.seconds or 0)
        heading: list[Span] = [Strong(t(f"✅ Turn finished in {took}", f"✅ 已完成，用时 {took}"))]
        if not finished:
            heading = [Strong(state_words(shown))]
        if status.fault:
            heading.append(f": {fault_words(status.fault, status.http_status)}")
        if status.doing == "rebooted":
            heading.append(t(": cut off by a reboot", "：因重启而中断"))
        blocks: list[Block] = [line(*heading, " · ", *self._office.named(shown))]
        if finished and reply_length and (reply := await self._looking.last_reply(session, status.turn_started)):
            cut = len(reply) > reply_length
            label = t(f"{shown.source_label} said", f"{shown.source_label} 的回复")
            blocks.append(Quote(label, reply[:reply_length].rstrip() + "…" * cut))
            if cut and reply_length == REPLY_START and not self._one_way:
                blocks.append(line(t("All of it: ", "查看全文："), Key(f"read {self._office.handle(shown)}")))
        return blocks
