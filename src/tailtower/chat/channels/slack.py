"""Slack's Socket Mode for what comes in, and its Web API for what goes out."""

import contextlib
import html
import io
import json
import re
import time

import aiohttp
from yarl import URL

from tailtower.chat.channel import Channel, ChannelError, Ear, Incoming, Part, Room, TryAgainError
from tailtower.chat.channels.manners import RefusedError, at_most, file_name, forwarded_hint
from tailtower.chat.channels.wire import Json, decoded, frames, json_body, json_of, open_socket, passing_over, required
from tailtower.chat.markup.dialect import APART, Dialect
from tailtower.chat.markup.split import as_plain, split
from tailtower.config.schema import Chat
from tailtower.model.chat import Button, Message
from tailtower.model.errors import OwnWords

API = "https://slack.com/api"
# Slack makes a block of each paragraph, and takes 50.
MOST_PARAGRAPHS = 40
MOST_BUTTONS = 25
TYPED = (None, "file_share", "thread_broadcast")
PASSING = {"ratelimited", "rate_limited", "internal_error", "fatal_error", "service_unavailable", "request_timeout"}
BAD_TOKEN = {"invalid_auth", "not_authed", "not_allowed_token_type", "token_revoked", "token_expired"}


class Markdown(Dialect):
    """A `markdown` block would take 12,000, but the same part goes along as `text`, which Slack cuts at 4,000."""

    limit = 4000

    def size(self, text: str) -> int:
        return super().size(html.escape(text, quote=False))

    def fits(self, text: str) -> bool:
        return super().fits(text) and len(re.findall(r"^[> ]*$", text, re.M)) < MOST_PARAGRAPHS

    def verbatim(self, text: str) -> str:
        """Slack's own syntax for mentions, links and entities can be read within code too."""
        return re.sub(r"<(?=[@#!]|\w+:)|&(?=lt;|gt;|amp;)", rf"\g<0>{APART}", super().verbatim(text))


class Slack(Channel):
    def __init__(self, settings: Chat, http: aiohttp.ClientSession) -> None:
        super().__init__(settings, http)
        bot, app = required("slack", settings, "token", "app_token")
        self._tokens, self._url = {"token": bot, "app_token": app}, (settings.api_url or API).rstrip("/")
        self._mention = r"<@\w+(?:\|[^>]*)?>"

    async def check(self) -> str:
        name = await self._introduce()
        await self._call("apps.connections.open", token="app_token")  # Messages go only to an address that is used.
        return name

    async def listen(self, ear: Ear) -> None:
        with contextlib.suppress(RefusedError):
            await self._introduce()
        opened = await self._call("apps.connections.open", token="app_token")
        async with open_socket(self.http, URL(opened["url"]), self.silence_seconds) as socket:
            async for frame in frames(socket):
                envelope: Json = {}
                with passing_over("slack"):
                    envelope = decoded(frame, Json)
                    if envelope.get("type") == "hello":
                        ear.connected()
                    elif envelope.get("type") == "disconnect":
                        return
                    elif incoming := self._incoming(envelope):
                        ear.hear(incoming)
                if "envelope_id" in envelope:
                    await socket.send_json({"envelope_id": envelope["envelope_id"]})

    def split(self, message: Message) -> list[str]:
        return split(message, Markdown())

    async def send(self, room: Room, part: Part, cause: Incoming | None) -> str | None:
        plain = _place(room, cause) | {"text": html.escape(as_plain(part.text), quote=False), "mrkdwn": False}
        plain |= {"unfurl_links": False, "unfurl_media": False}
        buttons = [_button(number, button) for number, button in enumerate(at_most(part.buttons, MOST_BUTTONS))]
        blocks = [{"type": "markdown", "text": part.text}, *[{"type": "actions", "elements": buttons}] * bool(buttons)]
        try:
            sent = await self._call("chat.postMessage", json_body(plain | {"blocks": blocks}))
        except RefusedError:
            sent = await self._call("chat.postMessage", json_body(plain))
        return sent.get("ts")

    async def send_image(self, room: Room, image: bytes, media_type: str, cause: Incoming | None) -> None:
        place = _place(room, cause)
        channel = place.pop("channel")
        if room.direct and channel == room.id:  # Only a message can be addressed to a person.
            channel = (await self._call("conversations.open", query={"users": room.id}))["channel"]["id"]
        upload = await self._call(
            "files.getUploadURLExternal", query={"filename": file_name(media_type), "length": len(image)}
        )
        async with self.http.post(upload["upload_url"], data=io.BytesIO(image)) as response:
            response.raise_for_status()
        files = json.dumps([{"id": upload["file_id"]}])
        await self._call("files.completeUploadExternal", query={"files": files, "channel_id": channel, **place})

    async def _introduce(self) -> str:
        bot = await self._call("auth.test")
        if "user_id" in bot:
            self._mention = rf"<@{re.escape(bot['user_id'])}(?:\|[^>]*)?>"
        return f"@{bot.get('user', '')}"

    def _incoming(self, envelope: Json) -> Incoming | None:
        payload = envelope.get("payload") or {}
        if envelope.get("type") == "slash_commands":
            return _command(payload, envelope["envelope_id"])
        if payload.get("type") == "block_actions":
            return _press(payload, envelope["envelope_id"])
        event = payload.get("event") or {}
        # An edit is of another subtype. What is forwarded is an attachment, so only its sender's comment is `text`.
        if event.get("type") not in ("message", "app_mention") or event.get("subtype") not in TYPED:
            return None
        forwarded = any(one.get("is_share") for one in event.get("attachments") or ())
        if event.get("bot_id") or event.get("edited") or not (event.get("text") or event.get("files") or forwarded):
            return None
        return Incoming(
            room=_room(event["channel"], event.get("user"), event.get("channel_type") == "im"),
            key=f"{event['channel']}/{event['ts']}",
            sender=None if forwarded else event.get("user"),
            text=_as_typed(re.sub(rf"^\s*{self._mention}", "", event.get("text") or "")),
            time=float(event["ts"]),
            replied_to=event.get("thread_ts"),
            address={"channel": event["channel"], "thread_ts": event.get("thread_ts")},
            no_sender_hint=forwarded_hint() if forwarded else None,
        )

    async def _call(self, method: str, body: object = None, query: Json | None = None, token: str = "token") -> Json:
        headers = {"Authorization": f"Bearer {self._tokens[token]}"}
        async with self.http.post(f"{self._url}/{method}", data=body, params=query, headers=headers) as response:
            answer = await json_of(response) or {}
        if answer.get("ok"):
            return answer
        error = answer.get("error") or f"HTTP {response.status}"
        if error in BAD_TOKEN:
            raise ChannelError(OwnWords(f"Slack does not accept chat.slack.{token}: {error}"))
        said = OwnWords(f"Slack says: {error} {answer.get('needed', '')}".strip())  # Both are codes.
        if error in PASSING or response.status == 429 or response.status >= 500:
            raise TryAgainError(said, float(response.headers.get("Retry-After", 0)))
        raise RefusedError(said)


def _press(payload: Json, envelope_id: str) -> Incoming | None:
    action, sender = (payload.get("actions") or [{}])[0], (payload.get("user") or {}).get("id")
    channel = (payload.get("channel") or {}).get("id") or (payload.get("container") or {}).get("channel_id")
    if not (sender and action.get("value")):
        return None
    return Incoming(
        room=_room(channel or sender, sender, not channel),
        key=f"press/{sender}/{action.get('action_ts') or envelope_id}",
        sender=sender,
        text=action["value"],
        time=float(action.get("action_ts") or time.time()),
        address={"channel": channel, "thread_ts": (payload.get("message") or {}).get("thread_ts")},
    )


def _command(payload: Json, envelope_id: str) -> Incoming:
    """Slack keeps a message that starts with a slash, such as the prefix, and hands it over in this form."""
    return Incoming(
        room=_room(payload["channel_id"], payload.get("user_id"), False),
        key=f"command/{payload.get('trigger_id') or envelope_id}",
        sender=payload.get("user_id"),
        text=f"{payload['command']} {_as_typed(payload.get('text') or '')}",
        time=time.time(),
    )


def _room(channel: str, sender: str | None, direct: bool) -> Room:
    direct = direct or channel.startswith("D")
    return Room("slack", sender if direct and sender else channel, direct)


def _place(room: Room, cause: Incoming | None) -> Json:
    """A reply stays in its cause's thread."""
    address = cause.address if cause and isinstance(cause.address, dict) else {}
    return {"channel": room.id} | {name: value for name, value in address.items() if value}


def _as_typed(text: str) -> str:
    """Slack marks up addresses, and keeps the backticks of code that was copied from a card."""
    text = re.sub(r"<(\w+:[^|<>]*)(?:\|([^<>]*))?>", _address_as_typed, text.strip())
    text = re.sub(r"^`([a-z]+ \w{6})`", r"\1", text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _address_as_typed(found: re.Match[str]) -> str:
    address, label = found[1], found[2]
    return address if not label else label if address.endswith(label) else f"{label} ({address})"


def _button(number: int, button: Button) -> Json:
    label = {"type": "plain_text", "text": button.label, "emoji": False}
    return {"type": "button", "text": label, "action_id": f"tailtower-{number}", "value": button.says}
