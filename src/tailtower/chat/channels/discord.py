"""Discord's gateway for what comes in, and its REST API for what goes out."""

import asyncio
import contextlib
import io
import json
import re
import time
from datetime import datetime

import aiohttp

from tailtower import __version__
from tailtower.chat.channel import Channel, ChannelError, Ear, Incoming, Part, Room, TryAgainError
from tailtower.chat.channels.discord_gateway import Gateway
from tailtower.chat.channels.manners import RefusedError, at_most, file_name, forwarded_hint
from tailtower.chat.channels.wire import Json, json_body, json_of, required
from tailtower.chat.markup.dialect import Dialect
from tailtower.chat.markup.split import split
from tailtower.config.schema import Chat
from tailtower.model.chat import Message
from tailtower.model.errors import Quoting

API, VERSION = "https://discord.com", "/api/v10"
TYPED = (0, 19)
CONTENTS = ("content", "attachments", "sticker_items", "poll")
FORWARD = 1
ROW, BUTTON, GREY = 1, 2, 2
ACROSS, MOST_BUTTONS = 5, 25
PRESSED, NOTED = 3, 6
NO_PREVIEWS = 1 << 2
NONCE_LENGTH = 25
FIRST_SECOND = 1_420_070_400
OLDEST_REPLAY_SECONDS = 86400


class Markdown(Dialect):
    limit = 2000
    line_break = block_break = "\n"

    def escape(self, text: str) -> str:
        return re.sub(r":(?=[\w\\+-]+:)", r"\\:", super().escape(text))  # It would be drawn as an emoji.


class Discord(Channel):
    def __init__(self, settings: Chat, http: aiohttp.ClientSession) -> None:
        super().__init__(settings, http)
        (token,) = required("discord", settings, "token")
        self._url = (settings.api_url or API).rstrip("/").removesuffix(VERSION) + VERSION
        self._headers = {"Authorization": f"Bot {token}", "User-Agent": f"DiscordBot (tailtower, {__version__})"}
        self._gateway, self._own_id = Gateway(http, token, self._locate), ""
        self._direct_channels: dict[str, str] = {}
        self._acknowledging: set[asyncio.Task[None]] = set()

    async def check(self) -> str:
        return str((await self._call("GET", "/users/@me")).get("username", ""))

    async def listen(self, ear: Ear) -> None:
        def take(name: str, data: Json) -> None:
            if name in ("READY", "RESUMED"):
                self._own_id = str((data.get("user") or {}).get("id", self._own_id))
                ear.connected()
            elif name == "MESSAGE_CREATE" and (incoming := self._message(data)):
                ear.hear(incoming)
            elif name == "INTERACTION_CREATE" and data.get("type", PRESSED) == PRESSED:
                self._acknowledging.add(task := asyncio.create_task(self._acknowledge(data)))
                task.add_done_callback(self._acknowledging.discard)
                ear.hear(_press(data))

        await self._gateway.hold(take, self.silence_seconds)

    def split(self, message: Message) -> list[str]:
        return split(message, Markdown())

    async def send(self, room: Room, part: Part, cause: Incoming | None) -> str | None:
        buttons = [
            {"type": BUTTON, "style": GREY, "label": one.label, "custom_id": one.says}
            for one in at_most(part.buttons, MOST_BUTTONS)
        ]
        rows = [{"type": ROW, "components": buttons[at : at + ACROSS]} for at in range(0, len(buttons), ACROSS)]
        body = {"content": part.text, "components": rows, "allowed_mentions": {"parse": []}, "flags": NO_PREVIEWS}
        body |= {"nonce": part.key[:NONCE_LENGTH], "enforce_nonce": True}
        return (await self._call("POST", await self._messages_of(room, cause), json_body(body))).get("id")

    async def send_image(self, room: Room, image: bytes, media_type: str, cause: Incoming | None) -> None:
        form, name = aiohttp.FormData(quote_fields=False), file_name(media_type)
        form.add_field("payload_json", json.dumps({"attachments": [{"id": 0, "filename": name}]}))
        form.add_field("files[0]", io.BytesIO(image), content_type=media_type, filename=name)
        await self._call("POST", await self._messages_of(room, cause), form)

    async def _messages_of(self, room: Room, cause: Incoming | None) -> str:
        channel = (cause and cause.address) or (self._direct_channels.get(room.id) if room.direct else room.id)
        if not channel:
            opened = await self._call("POST", "/users/@me/channels", json_body({"recipient_id": room.id}))
            channel = self._direct_channels[room.id] = opened["id"]
        return f"/channels/{channel}/messages"

    async def _locate(self) -> str:
        return str((await self._call("GET", "/gateway/bot"))["url"])

    async def _acknowledge(self, press: Json) -> None:
        """If it fails, Discord says so beside the button. The press has counted all the same."""
        with contextlib.suppress(ChannelError, aiohttp.ClientError, OSError):
            path = f"/interactions/{press.get('id')}/{press.get('token')}/callback"
            await self._call("POST", path, json_body({"type": NOTED}))

    def _message(self, message: Json) -> Incoming | None:
        author, reference = message.get("author") or {}, message.get("message_reference") or {}
        forwarded = reference.get("type") == FORWARD
        if author.get("bot") or message.get("webhook_id") or message.get("type", 0) not in TYPED:
            return None
        if not (forwarded or any(map(message.get, CONTENTS))):
            return None
        return Incoming(
            room=_room(message, author),
            key=message["id"],
            sender=None if forwarded else author.get("id"),
            text=re.sub(rf"^\s*<@!?{re.escape(self._own_id)}>", "", message.get("content") or ""),
            time=datetime.fromisoformat(message["timestamp"]).timestamp() if "timestamp" in message else time.time(),
            replied_to=None if forwarded else reference.get("message_id"),
            address=message["channel_id"],
            no_sender_hint=forwarded_hint() if forwarded else None,
        )

    async def _call(self, method: str, path: str, body: object = None) -> Json:
        async with self.http.request(method, self._url + path, data=body, headers=self._headers) as response:
            answer = await json_of(response) or {}
        if response.ok:
            return answer
        status = f"HTTP {response.status}"
        said = Quoting(f"Discord says: {answer.get('message') or status}", f"Discord says: {status}")
        if response.status == 401:
            raise ChannelError("Discord does not accept chat.discord.token")
        if response.status == 429 or response.status >= 500:
            raise TryAgainError(said, float(answer.get("retry_after") or response.headers.get("Retry-After", 0)))
        raise RefusedError(said)


def _press(press: Json) -> Incoming:
    """Its id holds the time of the press, which matters when a resumed session replays it."""
    author, now = (press.get("member") or press).get("user") or {}, time.time()
    pressed = FIRST_SECOND + (int(press["id"]) >> 22) / 1000
    return Incoming(
        room=_room(press, author),
        key=press["id"],
        sender=author.get("id"),
        text=press["data"]["custom_id"],
        time=pressed if 0 <= now - pressed < OLDEST_REPLAY_SECONDS else now,
        address=press["channel_id"],
    )


def _room(event: Json, author: Json) -> Room:
    direct = not event.get("guild_id")
    return Room("discord", author.get("id", "") if direct else event["channel_id"], direct)
