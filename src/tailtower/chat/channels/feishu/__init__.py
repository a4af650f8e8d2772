"""Feishu and Lark, over the long connection."""

import uuid
from contextlib import suppress
from urllib.parse import quote

from aiohttp import ClientSession

from tailtower.chat.channel import Channel, ChannelError, Ear, Incoming, Part, Room
from tailtower.chat.channels.feishu.api import Api, CardRefusedError, MessageGoneError
from tailtower.chat.channels.feishu.connection import Connection
from tailtower.chat.channels.feishu.events import read_event
from tailtower.chat.channels.feishu.markup import Markdown, card, without_tags
from tailtower.chat.channels.wire import Json, json_text
from tailtower.chat.markup.split import as_plain, split
from tailtower.config.schema import Chat
from tailtower.model.chat import Message

MESSAGES = "/open-apis/im/v1/messages"


class Feishu(Channel):
    def __init__(self, settings: Chat, http: ClientSession) -> None:
        super().__init__(settings, http)
        self._api = Api(settings, http)
        self._bot_id: str | None = None

    async def check(self) -> str:
        bot = await self._api.bot()
        self._bot_id = bot.get("open_id")
        return str(bot.get("app_name") or self._api.app_id)

    async def listen(self, ear: Ear) -> None:
        def take(event: bytes) -> None:
            if incoming := read_event(event, self._bot_id):
                ear.hear(incoming)

        url, config = await self._api.endpoint()
        if not self._bot_id:
            with suppress(ChannelError):  # The id only tells a mention of the bot from one of a person.
                await self.check()
        await Connection(url, config, take).hold(self.http, self.silence_seconds, ear.connected)

    def split(self, message: Message) -> list[str]:
        return split(message, Markdown())

    async def send(self, room: Room, part: Part, cause: Incoming | None) -> str | None:
        try:
            return await self._send(room, cause, "interactive", card(part.text, part.buttons, room.direct), part.key)
        except CardRefusedError:
            return await self._send(
                room, cause, "text", {"text": without_tags(as_plain(part.text))}, f"{part.key}-text"
            )

    async def send_image(self, room: Room, image: bytes, media_type: str, cause: Incoming | None) -> None:
        image_key = await self._api.upload(image, media_type)
        await self._send(room, cause, "image", {"image_key": image_key}, uuid.uuid4().hex)

    async def _send(self, room: Room, cause: Incoming | None, kind: str, content: Json, key: str) -> str | None:
        """Feishu sends a `uuid` once, so a try whose answer was lost is not shown twice."""
        body = {"msg_type": kind, "content": json_text(content), "uuid": key}
        if cause and isinstance(cause.address, str):
            with suppress(MessageGoneError):
                return await self._api.send(f"{MESSAGES}/{quote(cause.address, safe='')}/reply", body)
        by = "open_id" if room.direct else "chat_id"
        return await self._api.send(f"{MESSAGES}?receive_id_type={by}", body | {"receive_id": room.id})
