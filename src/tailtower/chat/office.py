"""What every part of chat works with, and one exchange with a person."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from tailtower.chat.admission import Admission
from tailtower.chat.channel import Incoming, Room
from tailtower.chat.conversation import Conversations
from tailtower.chat.outbox import Outbox
from tailtower.chat.wording import handle, named
from tailtower.config.schema import Config
from tailtower.model.audit import Actor
from tailtower.model.chat import Block, Message, Quote, Span
from tailtower.model.errors import BadRequestError, NotFoundError, TailtowerError
from tailtower.model.language import t
from tailtower.model.protocols import Actions, Sessions
from tailtower.model.session import Session
from tailtower.model.status import one_line
from tailtower.privacy.door import Door
from tailtower.store.chat import ChatStore

PAGE = "page"
QUOTED_LENGTH = 80


@dataclass(frozen=True)
class Office:
    """`door` masks secrets at least. Without `may_act`, chat only reads. `here` is its name in a fleet."""

    sessions: Sessions
    actions: Actions
    config: Callable[[], Config]
    door: Callable[[], Door]
    store: ChatStore
    admission: Admission
    outbox: Outbox
    conversations: Conversations
    may_act: bool
    here: str | None = None

    def named(self, shown: Session) -> list[Span]:
        return named(shown, self.here)

    def mask_and_name(self, session: Session) -> list[Span]:
        return self.named(self.door().show(session))

    def handle(self, session: Session) -> str:
        return handle(session, self.here)

    async def member(self, typed: str) -> str | None:
        """The name of the fleet's machine that is meant, if any is."""
        wanted = typed.removeprefix("@").casefold()
        return next((one.name for one in await self.sessions.members() if one.name == wanted), None)


@dataclass(frozen=True)
class Talk:
    """An admitted person's message. `subject` is the session of the message that it replies to.

    On the page, `caller` names the token or the paired browser that sent it.
    """

    office: Office
    incoming: Incoming
    sender: str
    person: str
    subject: str | None = None
    caller: str | None = None

    @property
    def room(self) -> Room:
        return self.incoming.room

    @property
    def actor(self) -> Actor:
        return Actor("page", self.caller) if self.caller else Actor("chat", f"{self.room.platform}:{self.sender}")

    async def say(self, message: Message) -> float:
        """Returns when it left."""
        office = self.office
        office.conversations.add(self.person, self.room.platform, message)
        if self.room.platform == PAGE:
            return time.time()
        cause: list[Block] = []
        if self.incoming.text.strip() and office.admission.settings(self.room.platform).quote_reply:
            # The person's words may hold a secret, which must be masked before it is cut.
            cause = [Quote(t("You", "你"), one_line(office.door().mask(self.incoming.text), QUOTED_LENGTH), "person")]
        quoting = Message([*cause, *message.blocks], message.buttons, message.session)
        return await office.outbox.send(self.room, quoting, self.incoming)

    async def session(self, ref: str | None = None) -> Session:
        """The one named, else the one replied to, else the current one. It is not masked."""
        office = self.office
        if named := ref or self.subject:
            try:
                return await office.sessions.get(named)
            except NotFoundError as error:
                raise NotFoundError(
                    t(f"{error}. `list` shows them.", "找不到这个会话。发送 `列表` 查看全部。")
                ) from None
        if (current := office.conversations.current(self.person)) is None:
            raise BadRequestError(
                t("Which session? Send `list`, then `use ID`.", "哪个会话？先发 `列表`，再发 `切换 ID`。")
            )
        try:
            return await office.sessions.get(current)
        except NotFoundError:
            office.conversations.choose(self.person, None)
            raise NotFoundError(
                t(
                    "The current session is gone. Choose another: `list`, then `use ID`.",
                    "当前会话已不存在，请重新选择：先发 `列表`，再发 `切换 ID`。",
                )
            ) from None

    def check_may_act(self) -> None:
        if not self.office.may_act:
            raise TailtowerError(
                t(
                    "Control is off. `tailtower init` allows it for good, and the flag --allow-control for one run.",
                    "控制未开启。用 `tailtower init` 可长期开启，启动时加 --allow-control 则只对本次有效。",
                )
            )
