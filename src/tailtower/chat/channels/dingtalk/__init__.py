"""DingTalk, in Stream mode."""

import time

from aiohttp import ClientSession

from tailtower.chat.channel import Channel, ChannelError, Ear, Incoming, Part, Room, TryAgainError
from tailtower.chat.channels.dingtalk import stream
from tailtower.chat.channels.dingtalk.ai_cards import AiCards
from tailtower.chat.channels.dingtalk.api import Api
from tailtower.chat.channels.dingtalk.markup import Markdown, title, with_buttons
from tailtower.chat.channels.wire import Json, json_text, open_socket
from tailtower.chat.markup.split import split
from tailtower.config.schema import Chat
from tailtower.model.chat import Message


class DingTalk(Channel):
    def __init__(self, settings: Chat, http: ClientSession) -> None:
        super().__init__(settings, http)
        self._api = Api(settings, http)
        self._robot_code = self._api.client_id  # Until a message tells: they differ only for old bots.
        template = settings.card_template_id
        self._cards = AiCards(self._api, template, settings.card_template_key) if template else None

    async def check(self) -> str:
        """DingTalk has no call that tells a bot its name."""
        await self._api.new_token()
        return self._api.client_id

    async def listen(self, ear: Ear) -> None:
        def on_message(frame: stream.Frame) -> None:
            message = stream.read_message(frame)
            self._robot_code = message.robot_code or self._robot_code
            ear.hear(stream.incoming(message))

        def on_click(frame: stream.Frame) -> None:
            if self._cards and (click := self._cards.click(frame)):
                ear.hear(click)

        handlers = {stream.MESSAGES: on_message} | ({stream.CARD_CLICKS: on_click} if self._cards else {})
        async with open_socket(
            self.http, await self._api.open_connection(list(handlers)), self.silence_seconds
        ) as socket:
            ear.connected()
            await stream.serve(socket, handlers)

    def split(self, message: Message) -> list[str]:
        return split(message, Markdown())

    async def send(self, room: Room, part: Part, cause: Incoming | None) -> str | None:
        """A template may not show links, so a part with buttons is never an AI card."""
        as_card = cause and cause.sender and not part.buttons
        if self._cards and as_card and (card := await self._cards.send(room, self._robot_code, part.text, part.key)):
            return card
        markdown = {"title": title(part.text), "text": with_buttons(part.text, part.buttons)}
        if cause and await self._reply(cause, markdown):
            return None
        if cause and room.direct and not cause.sender:
            raise ChannelError("a DingTalk message has neither a sender nor a reply address that works")
        return await self._send_unasked(room, "sampleMarkdown", markdown)

    async def send_image(self, room: Room, image: bytes, media_type: str, cause: Incoming | None) -> None:
        await self._send_unasked(room, "sampleImageMsg", {"photoURL": await self._api.upload(image, media_type)})

    async def _reply(self, cause: Incoming, markdown: Json) -> bool:
        """Whether its session webhook took it. That needs no token and no permission."""
        webhook = cause.address
        if not isinstance(webhook, stream.Webhook) or time.time() >= webhook.expires:
            return False
        if (address := self._api.trusted_webhook(webhook.address)) is None:
            return False
        try:
            await self._api.post_to_webhook(address, {"msgtype": "markdown", "markdown": markdown})
        except TryAgainError:
            raise
        except ChannelError:  # Mostly 300001: it has expired early.
            return False
        return True

    async def _send_unasked(self, room: Room, kind: str, content: Json) -> str | None:
        path, to = (
            ("oToMessages/batchSend", {"userIds": [room.id]})
            if room.direct
            else ("groupMessages/send", {"openConversationId": room.id})
        )
        body = {"robotCode": self._robot_code, "msgKey": kind, "msgParam": json_text(content), **to}
        answer = await self._api.call("POST", f"/v1.0/robot/{path}", body)
        if answer.get("flowControlledStaffIdList"):
            raise TryAgainError("DingTalk's rate limit for this person")
        if answer.get("invalidStaffIdList"):
            raise ChannelError(f"DingTalk knows nobody with the id {room.id}")
        return answer.get("processQueryKey")
