"""Takes each message once, lets in only those who may, and handles a conversation in order."""

import asyncio
import logging
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable

from tailtower.chat.acting import Acting
from tailtower.chat.admission import OWNER, Standing
from tailtower.chat.cards import Cards
from tailtower.chat.channel import ChannelError, Incoming, Room
from tailtower.chat.codes import could_be_code
from tailtower.chat.commands import Commands, NotAWordError
from tailtower.chat.looking import Looking
from tailtower.chat.office import PAGE, Office, Talk
from tailtower.chat.proposals import Proposals
from tailtower.chat.wording import failure
from tailtower.chat.words import DECISIONS, Word, first_and_rest, is_marked, parse, without_prefix
from tailtower.config.schema import Chat
from tailtower.model.actions import LONGEST_TEXT, Send
from tailtower.model.chat import Key, Message, Quote, line, note
from tailtower.model.errors import BadRequestError, OwnWords, TailtowerError
from tailtower.model.language import t

OLDEST_SECONDS = 300
MOST_WAITING = 200
REFUSALS_A_MINUTE = 20
logger = logging.getLogger(__name__)


class Reception:
    """`interpret`, where there is a messenger, takes what is no chat word, or may only begin like that word."""

    def __init__(self, office: Office, changed: Callable[[], None]) -> None:
        self._office, self._changed = office, changed
        self.cards, self.proposals = Cards(), Proposals(changed)
        self.looking, self.acting = Looking(office, self.cards), Acting(self.cards, self.proposals)
        self.commands = Commands(self.looking, self.acting, self.proposals, self.later)
        self.interpret: Callable[[Talk, str, Word | None], Awaitable[None]] | None = None
        self._turns: defaultdict[Room, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._tasks: set[asyncio.Task[None]] = set()
        self._refused: deque[float] = deque([float("-inf")], REFUSALS_A_MINUTE)

    def hear(self, incoming: Incoming) -> bool:
        """Whether a reply may follow.

        It is noted as heard before anything is done, so that a crash can lose a command and never repeat one.
        """
        office, room, sender = self._office, incoming.room, incoming.sender
        if len(self._tasks) >= MOST_WAITING or not office.store.first_hearing(room.platform, incoming.key):
            return False
        settings, said = office.admission.settings(room.platform), incoming.text.strip()
        addressed = without_prefix(said, settings.prefix)
        text = said if addressed is None else addressed
        owners = office.admission.targets()
        if office.admission.pair(incoming, text):
            self._changed()
            self._start(self._welcome(incoming))
            for owner in owners:
                if (owner.room.platform, owner.sender) != (room.platform, sender):
                    self._start(office.outbox.send(owner.room, _newcomer(incoming, owner.room)))
            return True
        word, standing = parse(text, settings), office.admission.standing(sender, room)
        person = office.admission.person(room.platform, sender or "")
        subject = (
            office.store.subject_of(room.platform, f"{room.id}/{incoming.replied_to}") if incoming.replied_to else None
        )
        if not (
            room.direct or incoming.addressed or addressed is not None or subject or self._is_awaited(word, person)
        ):
            return False
        if standing == "admitted" and sender:
            self._take(Talk(office, incoming, sender, person, subject), text, word)
        elif len(self._refused) < REFUSALS_A_MINUTE or time.monotonic() - self._refused[0] > 60:
            self._refused.append(time.monotonic())
            self._start(office.outbox.send(room, _refusal(standing, incoming), incoming, patience=0))
        return True

    def hear_page(self, text: str, caller: str) -> None:
        """From a holder of control rights."""
        if len(self._tasks) >= MOST_WAITING:
            raise BadRequestError("too many messages wait for an answer")
        incoming = Incoming(room=Room(PAGE, OWNER, True), key="", sender=OWNER, text=text, time=time.time())
        self._take(Talk(self._office, incoming, OWNER, OWNER, caller=caller), text, parse(text, Chat()))

    def later(self, talk: Talk, work: Awaitable[object]) -> None:
        """Runs beside the conversation. A failure is told to the person."""
        self._start(self._reported(talk, work))

    async def finish(self, seconds: float) -> None:
        """Waits, at most this long, for the replies that are under way."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=seconds)

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _is_awaited(self, word: Word | None, person: str) -> bool:
        """In a group, an answer to a card needs no prefix."""
        if word and word.rest and word.verb in (*DECISIONS, "confirm", "cancel"):
            return could_be_code(first_and_rest(word.rest)[0])
        return word is not None and word.verb in ("confirm", "cancel") and self.proposals.of(person) is not None

    def _take(self, talk: Talk, text: str, word: Word | None) -> None:
        self.later(talk, self._in_turn(talk, text, word))

    async def _in_turn(self, talk: Talk, text: str, word: Word | None) -> None:
        # An agent that waits for a decision need not also wait for the messenger's model.
        urgent = word is not None and word.verb in DECISIONS and self._is_awaited(word, talk.person)
        async with asyncio.Lock() if urgent else self._turns[talk.room]:
            said = Message([Quote(t("You", "你"), text, "person")])
            self._office.conversations.add(talk.person, talk.room.platform, said, from_person=True)
            await self._reported(talk, self._handle(talk, text, word))

    async def _handle(self, talk: Talk, text: str, word: Word | None) -> None:
        if time.time() - talk.incoming.time > OLDEST_SECONDS:
            raise BadRequestError(
                t(
                    "That is over five minutes old, so nothing was done. Send it again.",
                    "这条消息已超过五分钟，没有执行。请重新发送。",
                )
            )
        if not talk.incoming.text.strip():
            raise BadRequestError(t("Only text can be read here.", "这里只能读取文字消息。"))
        if len(text) > LONGEST_TEXT:
            raise BadRequestError(t("That message is too long.", "消息太长。"))
        takes_sentences = bool(self.interpret or talk.subject)
        unsure = word and takes_sentences and not is_marked(text) and await self.commands.could_be_sentence(talk, word)
        # "yes" in reply to a worker's message is meant for the worker.
        if word and not unsure and not (talk.subject and word.verb in ("confirm", "cancel") and not word.rest):
            try:
                return await self.commands.carry_out(talk, word)
            except NotAWordError:
                if not takes_sentences:
                    raise
        if talk.subject:
            return await self._pass_on(talk, text)
        if self.interpret and text:
            return await self.interpret(talk, text, word if unsure else None)
        await talk.say(
            note(
                t("That is not a command. Send ", "无法识别这条指令。发送 "),
                Key(t("help", "帮助")),
                t(" to see them all.", " 查看全部指令。"),
            )
        )
        return None

    async def _pass_on(self, talk: Talk, text: str) -> None:
        session = await talk.session()
        if session.attention and session.attention.kind in ("permission", "question", "plan"):
            await talk.say(await self.looking.status(session))  # Only a card's code answers a request.
        else:
            await self.acting.perform(talk, Send(session=session.id, text=text))

    async def _welcome(self, incoming: Incoming) -> None:
        words = t(
            "✅ Paired. Notifications will come here. To see what you can do: ",
            "✅ 配对成功，通知会发到这里。查看指令：",
        )
        await self._office.outbox.send(incoming.room, note(words, Key(t("help", "帮助"))), incoming)

    async def _reported(self, talk: Talk, work: Awaitable[object]) -> None:
        try:
            await work
        except ChannelError:
            raise
        except TailtowerError as error:
            await talk.say(Message([failure(error)]))
        except Exception as error:
            logger.warning("a chat message could not be handled: %s", OwnWords(type(error).__name__))
            await talk.say(note(t("⚠️ Something went wrong in tailtower.", "⚠️ tailtower 内部出错。")))

    def _start(self, work: Awaitable[object]) -> None:
        async def run() -> None:
            try:
                await work
            except TailtowerError as error:
                logger.warning("a chat reply was lost: %s", error)

        self._tasks.add(task := asyncio.create_task(run()))
        task.add_done_callback(self._tasks.discard)


def _newcomer(incoming: Incoming, told: Room) -> Message:
    """For those who got the notifications so far. Whoever saw the code on a screen could have sent it."""
    name = f"{incoming.room.platform}:{incoming.sender}"
    moved = t(" Notifications now go to that chat.", "通知将改发到那个聊天。") * (
        told.platform == incoming.room.platform
    )
    return Message(
        [
            line(
                t("🔑 A new sender has been admitted: ", "🔑 有新的发送者完成配对："), Key(name), t(".", "。") + moved
            ),
            line(t("If that is not you, run ", "如果不是你，请在电脑上运行 "), Key(f"tailtower pair --revoke {name}")),
        ]
    )


def _refusal(standing: Standing, incoming: Incoming) -> Message:
    table = f"chat.{incoming.room.platform}"
    if standing == "stranger":
        return note(
            t(
                f"You have no access. The id to add to {table}.allow is ",
                f"你没有权限。需要加入 {table}.allow 的 ID 是 ",
            ),
            Key(incoming.sender or ""),
        )
    if standing == "unlisted_group":
        return note(
            t(
                f"This group has no access. The id to add to {table}.groups is ",
                f"本群没有权限。需要加入 {table}.groups 的 ID 是 ",
            ),
            Key(incoming.room.id),
        )
    hint = f" {incoming.no_sender_hint}" if incoming.no_sender_hint else ""
    return note(t("You have no access: it is not known who sent this.", "你没有权限：无法确认发送者。") + hint)
