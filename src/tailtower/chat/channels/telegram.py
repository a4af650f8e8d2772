"""Telegram's Bot API, by long polling."""

import asyncio
import contextlib
import html
import io
import json
import re
import time
from collections.abc import Sequence
from typing import Any

import aiohttp

from tailtower.chat.channel import Channel, ChannelError, Ear, Incoming, Part, Room, TryAgainError
from tailtower.chat.channels.manners import RefusedError, at_most, file_name, forwarded_hint
from tailtower.chat.channels.wire import Json, json_of, passing_over, required
from tailtower.chat.markup.dialect import Dialect
from tailtower.chat.markup.split import as_plain, split
from tailtower.config.schema import Chat
from tailtower.model.chat import Button, Message
from tailtower.model.errors import Quoting
from tailtower.model.language import t

API = "https://api.telegram.org"
# Telegram ignores formatting past this many entities, and with it the marks of a quote.
MOST_ENTITIES = 100
# For a server that answers an empty poll at once.
SHORTEST_POLL_SECONDS = 0.05
LONG_OUTAGE_SECONDS = 300
SHORT_LABEL = 16
MOST_BUTTONS = 100
# A person sent these, and is told that they cannot be read. Other messages with no text are Telegram's own.
MEDIA = ("voice", "audio", "photo", "video", "video_note", "document", "sticker")


class Html(Dialect):
    """Telegram's Markdown refuses a whole message for one stray dot. Tags count towards the limit here, to be safe."""

    limit = 4096
    line_break = block_break = "\n"

    def fits(self, text: str) -> bool:
        return super().fits(text) and text.count("</") <= MOST_ENTITIES

    def escape(self, text: str) -> str:
        return html.escape(text, quote=False)

    def strong(self, text: str) -> str:
        return f"<b>{self.escape(text)}</b>"

    def emphasis(self, text: str) -> str:
        return f"<i>{self.escape(text)}</i>"

    def mono(self, text: str) -> str:
        return f"<code>{self.escape(text)}</code>"

    def line(self, pieces: Sequence[str]) -> str:
        return "".join(pieces)

    def code(self, text: str, language: str) -> str:
        escaped = self.escape(text)
        return f'<pre><code class="language-{language}">{escaped}</code></pre>' if language else f"<pre>{escaped}</pre>"

    def quote(self, written: str) -> str:
        return f"<blockquote>{written}</blockquote>"


class Telegram(Channel):
    def __init__(self, settings: Chat, http: aiohttp.ClientSession) -> None:
        super().__init__(settings, http)
        (self._token,) = required("telegram", settings, "token")
        self._url = f"{(settings.api_url or API).rstrip('/')}/bot{self._token}"
        self._name, self._last_poll = "", time.time()
        self._offset: int | None = None

    async def check(self) -> str:
        self._name = (await self._call("getMe") or {}).get("username", "")
        return f"@{self._name}"

    async def listen(self, ear: Ear) -> None:
        with contextlib.suppress(RefusedError):
            await self.check()
        await self._poll(ear, 0)
        ear.connected()
        while True:
            began = time.monotonic()
            if not await self._poll(ear, int(self.silence_seconds / 2)):
                await asyncio.sleep(began + SHORTEST_POLL_SECONDS - time.monotonic())

    def split(self, message: Message) -> list[str]:
        return split(message, Html())

    async def send(self, room: Room, part: Part, cause: Incoming | None) -> str | None:
        keys = _keyboard(part.buttons)
        fields = _place(room, cause) | {
            "link_preview_options": {"is_disabled": True},
            "reply_markup": {"inline_keyboard": keys} if keys else None,
        }
        try:
            sent = await self._call("sendMessage", text=part.text, parse_mode="HTML", **fields)
        except RefusedError:
            sent = await self._call("sendMessage", text=as_plain(part.text), **fields)
        return str(sent["message_id"]) if isinstance(sent, dict) and "message_id" in sent else None

    async def send_image(self, room: Room, image: bytes, media_type: str, cause: Incoming | None) -> None:
        try:
            await self._call("sendPhoto", ("photo", image, media_type), **_place(room, cause))
        except RefusedError:  # Too large or too narrow for a photo.
            await self._call("sendDocument", ("document", image, media_type), **_place(room, cause))

    async def _poll(self, ear: Ear, seconds: int) -> bool:
        """Whether anything was new. The next poll's offset acknowledges it."""
        before, kinds = self._offset, ["message", "callback_query"]
        updates = await self._call("getUpdates", offset=before, timeout=seconds, allowed_updates=kinds)
        # A press has no time of its own. One that waited out a long outage may be as old as the outage.
        now = time.time()
        pressed, self._last_poll = now if now - self._last_poll < LONG_OUTAGE_SECONDS else self._last_poll, now
        for update in updates or ():
            with passing_over("telegram"):
                await self._take(update, ear, pressed)
        return self._offset != before

    async def _take(self, update: Json, ear: Ear, pressed: float) -> None:
        self._offset = update["update_id"] + 1
        key = f"{self._token.partition(':')[0]}/{update['update_id']}"
        if press := update.get("callback_query"):
            if incoming := _press(press, key, pressed):
                ear.hear(incoming)
            with contextlib.suppress(ChannelError):  # It only stops the button's spinner.
                await self._call("answerCallbackQuery", callback_query_id=press.get("id"))
        elif incoming := self._message(update.get("message") or {}, key):
            ear.hear(incoming)

    def _message(self, message: Json, key: str) -> Incoming | None:
        text, author = message.get("text") or message.get("caption") or "", message.get("from") or {}
        if not (text or any(map(message.get, MEDIA))) or (author.get("is_bot") and not message.get("sender_chat")):
            return None
        if self._name:
            if (command := re.match(r"/\w+@(\w+)", text)) and command[1].lower() != self._name.lower():
                return None
            text = re.sub(rf"^\s*@{re.escape(self._name)}\b", "", text, flags=re.I)
        hint = None
        if message.get("sender_chat"):
            hint = t("Send it as yourself, not anonymously.", "请以本人身份发送，不要匿名。")
        elif any(map(message.get, ("forward_origin", "forward_date", "forward_from", "via_bot"))):
            hint = forwarded_hint()
        answered = (message.get("reply_to_message") or {}).get("message_id")
        return Incoming(
            room=_room(message, author),
            key=key,
            sender=str(author["id"]) if "id" in author and not hint else None,
            text=text,
            time=message.get("date") or time.time(),
            replied_to=None if answered is None else str(answered),
            address=_address(message),
            no_sender_hint=hint,
        )

    async def _call(self, method: str, file: tuple[str, bytes, str] | None = None, /, **fields: object) -> Any:
        given = {name: one for name, one in fields.items() if one is not None}
        form = aiohttp.FormData({name: one if isinstance(one, str) else json.dumps(one) for name, one in given.items()})
        if file:
            field, image, media_type = file
            form.add_field(field, io.BytesIO(image), content_type=media_type, filename=file_name(media_type))
        patience = aiohttp.ClientTimeout(self.silence_seconds) if method == "getUpdates" else self.http.timeout
        async with self.http.post(f"{self._url}/{method}", data=form, timeout=patience) as response:
            answer = await json_of(response) or {}
        if answer.get("ok"):
            return answer.get("result")
        code = answer.get("error_code") or response.status
        said = f"Telegram says: {answer.get('description') or f'HTTP {code}'}".replace(self._token, "…")
        said = Quoting(said, f"Telegram says: HTTP {response.status}")
        if code == 401:
            raise ChannelError("Telegram does not accept chat.telegram.token")
        if code == 409:
            taken = "another program takes this bot's messages"
            raise TryAgainError(Quoting(f"{taken}. {said}", taken))
        if code == 403 or "chat not found" in said:
            advice = "A person must press Start in the bot's chat, and a group must add the bot"
            raise ChannelError(Quoting(f"{said}. {advice}", f"{said.own}. {advice}"))
        if 400 <= code < 500 and code != 429:
            raise RefusedError(said)
        raise TryAgainError(said, (answer.get("parameters") or {}).get("retry_after"))


def _press(press: Json, key: str, pressed: float) -> Incoming | None:
    author, message = press.get("from") or {}, press.get("message") or {}
    if "id" not in author or not press.get("data"):
        return None
    room, sender = _room(message, author), str(author["id"])
    return Incoming(room=room, key=key, sender=sender, text=press["data"], time=pressed, address=_address(message))


def _room(message: Json, author: Json) -> Room:
    chat = message.get("chat") or author
    direct = chat.get("type", "private" if chat.get("id") == author.get("id") else "group") == "private"
    return Room("telegram", str(author.get("id", chat.get("id")) if direct else chat.get("id")), direct)


def _address(message: Json) -> Json:
    topic = message.get("message_thread_id") if message.get("is_topic_message") else None
    return {"chat_id": message["chat"]["id"], "message_thread_id": topic} if message.get("chat") else {}


def _place(room: Room, cause: Incoming | None) -> Json:
    """A reply goes to its cause's topic."""
    return {"chat_id": room.id} | (cause.address if cause and isinstance(cause.address, dict) else {})


def _keyboard(buttons: Sequence[Button]) -> list[list[Json]]:
    """Long labels get a row each, or a phone would cut them."""
    keys = [{"text": button.label, "callback_data": button.says} for button in at_most(buttons, MOST_BUTTONS)]
    across = 2 if all(len(button.label) <= SHORT_LABEL for button in buttons) else 1
    return [keys[at : at + across] for at in range(0, len(keys), across)]
