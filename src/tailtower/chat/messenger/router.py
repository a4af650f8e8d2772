"""Gives plain language to the model, without letting it hold up the chat words."""

import asyncio
import contextlib
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from functools import wraps

from tailtower.chat.messenger import Messenger, MessengerError
from tailtower.chat.messenger.briefing import briefing, instructions, without_codes
from tailtower.chat.messenger.errand import Errand, MistakeError, Staged
from tailtower.chat.messenger.languages import language_of
from tailtower.chat.messenger.reader import Reader
from tailtower.chat.office import Talk
from tailtower.chat.reception import Reception
from tailtower.chat.wording import failure
from tailtower.chat.words import Word
from tailtower.config import schema
from tailtower.model.chat import Key, Message, Quote, note
from tailtower.model.errors import BadRequestError, NotFoundError
from tailtower.model.language import t
from tailtower.model.session import Session

# So long do later messages wait their turn. After that, chat words go first.
HOLD_SECONDS = 2.5
NOTICE_SECONDS = 10
RETRIES = 3
MOST_WAITING = 4
LONGEST_PROMPT = 8000
LONGEST_WORDS = 2000


class Router:
    """It plugs into the reception while a model is named."""

    def __init__(self, reception: Reception) -> None:
        self._reception = reception
        self._reader: Reader | None = None
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._waiting: Counter[str] = Counter()
        self._is_down = False
        reception.commands.unsettled = lambda talk: self._waiting[talk.person] > 0

    def configure(self, settings: schema.Messenger) -> None:
        if self._reader and self._reader.messenger.settings == settings:
            return
        if self._reader:
            self._reader.messenger.retire()
        self._is_down = False
        self._reader = Reader(Messenger(settings), self._reception) if settings.model else None
        if self._reader:
            asyncio.get_running_loop().run_in_executor(None, self._reader.messenger.warm_up)
        self._reception.interpret = self._interpret if self._reader else None
        self._reception.looking.translate = self._reader.translate if self._reader else None

    async def _interpret(self, talk: Talk, text: str, word: Word | None) -> None:
        """`word` is what the text means if the model cannot be asked."""
        if word and (self._is_down or self._waiting[talk.person] or len(text) > LONGEST_PROMPT):
            await self._reception.commands.guess(talk, word)
            return
        if len(text) > LONGEST_PROMPT:
            raise BadRequestError(
                t("That is too long for the messenger. Use `send ID TEXT`.", "内容太长，请用“发送 ID 内容”。")
            )
        if self._waiting[talk.person] >= MOST_WAITING:
            raise BadRequestError(
                t("The messenger is still busy with your earlier messages.", "信使还在处理你之前的消息。")
            )
        heard, done = talk.office.conversations.entries(talk.person)[-1].time, asyncio.Event()
        self._waiting[talk.person] += 1

        async def take_turn() -> None:
            try:
                async with self._turns[talk.person]:
                    await self._route(talk, text, heard)
                self._is_down = False
            except MessengerError as error:
                self._is_down = True
                blocks = [failure(MessengerError(t("No answer from the messenger: ", "信使没有回应：") + str(error)))]
                hint = note(t("The chat words still work: ", "指令仍然可用："), Key(t("help", "帮助")))
                await talk.say(Message([*blocks, *hint.blocks]))
                if word and self._reception.proposals.of(talk.person) is None:
                    await self._reception.commands.guess(talk, word)
            finally:
                self._waiting[talk.person] -= 1
                done.set()

        async def give_notice() -> None:
            if not await _within(NOTICE_SECONDS, done):
                await talk.say(
                    note(t("⏳ The messenger is slow. Chat words work meanwhile.", "⏳ 信使较慢，指令照常可用。"))
                )

        self._reception.later(talk, take_turn())
        self._reception.later(talk, give_notice())
        await _within(talk.incoming.arrived + HOLD_SECONDS - time.time(), done)

    async def _route(self, talk: Talk, text: str, heard: float) -> None:
        if (reader := self._reader) is None:
            raise MessengerError(t("it has been switched off", "信使已关闭"))
        office, reception, current = talk.office, self._reception, await _current(talk)
        proposal = reception.proposals.of(talk.person)

        def is_live(code: str) -> bool:
            return reception.cards.find(code) is not None or (proposal is not None and proposal.code == code)

        entries = office.conversations.entries(talk.person)
        earlier = [entry for entry in entries if not (entry.from_person and entry.time >= heard)]
        errand = Errand(talk, reception, current, reader.consult)
        with contextlib.suppress(Staged):
            words = await reader.messenger.ask(
                instructions(language_of(reader.messenger.settings)),
                without_codes(office.door().mask(text), is_live),
                briefing=without_codes(await briefing(talk, current, earlier, proposal is not None), is_live),
                tools=list(map(_forgiving, errand.tools)),
                retries=RETRIES,
            )
            if words:
                cut = office.door().mask(words)[:LONGEST_WORDS] + "…" * (len(words) > LONGEST_WORDS)
                await talk.say(Message([Quote(t("🧭 Messenger", "🧭 信使"), cut, "messenger")]))
            elif not errand.has_spoken:
                raise MessengerError(t("the model said nothing", "模型什么也没说"))


async def _current(talk: Talk) -> Session | None:
    """One that is gone is cleared, and the person is told."""
    if talk.office.conversations.current(talk.person):
        try:
            return await talk.session()
        except NotFoundError as error:
            await talk.say(Message([failure(error)]))
    return None


def _forgiving(tool: Callable[..., Awaitable[str]]) -> Callable[..., Awaitable[str]]:
    """The model hears of its own mistakes. Any other failure ends its turn, and tailtower tells the person."""

    @wraps(tool)
    async def call(**arguments: object) -> str:
        try:
            return await tool(**arguments)
        except MistakeError as error:
            return f"Nothing was done. {error}"

    return call


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()
