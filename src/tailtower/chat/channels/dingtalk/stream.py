"""DingTalk's Stream connection: its frames, their acknowledgements, and the messages in them."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import msgspec
from aiohttp import ClientWebSocketResponse
from msgspec import Struct, field

from tailtower.chat.channel import Incoming, Room
from tailtower.chat.channels.wire import decoded, frames, passing_over
from tailtower.model.language import t

MESSAGES = "/v1.0/im/bot/messages/get"
CARD_CLICKS = "/v1.0/card/instances/callback"


class Headers(Struct, rename="camel"):
    topic: str = ""
    message_id: str = ""


class Frame(Struct):
    headers: Headers
    data: str = "{}"


class Text(Struct):
    content: str = ""


class BotMessage(Struct, rename="camel"):
    msg_id: str
    conversation_id: str = ""
    conversation_type: str | int = "2"
    sender_staff_id: str | None = None
    sender_corp_id: str | None = None
    chatbot_corp_id: str | None = None
    robot_code: str | None = None
    create_at: float | None = None
    session_webhook: str | None = None
    session_webhook_expired_time: float | None = None
    original_process_query_key: str | None = None
    text: Text = field(default_factory=Text)
    content: Any = None


class Webhook(NamedTuple):
    address: str
    expires: float


async def serve(socket: ClientWebSocketResponse, handlers: Mapping[str, Callable[[Frame], None]]) -> None:
    """Until DingTalk asks for a new connection, or this one ends."""
    async for data in frames(socket):
        frame = None
        with passing_over("dingtalk"):
            frame = decoded(data, Frame)
        if frame is None:
            continue
        topic = frame.headers.topic
        if topic == "disconnect":
            return
        with passing_over("dingtalk"):
            if topic in handlers:
                handlers[topic](frame)
        headers = {"messageId": frame.headers.message_id, "contentType": "application/json"}
        answer = frame.data if topic == "ping" else '{"response": null}'
        await socket.send_json({"code": 200, "message": "OK", "headers": headers, "data": answer})


def read_message(frame: Frame) -> BotMessage:
    return decoded(frame.data, BotMessage, strict=False)


def incoming(message: BotMessage) -> Incoming:
    # A staff id is unique only in its organisation, whose administrator can choose it.
    outsider = len({message.sender_corp_id, message.chatbot_corp_id} - {None, ""}) > 1
    sender = None if outsider else message.sender_staff_id or None
    direct = str(message.conversation_type) == "1"
    expires = (message.session_webhook_expired_time or float("inf")) / 1000
    return Incoming(
        room=Room("dingtalk", sender if direct and sender else message.conversation_id, direct),
        key=message.msg_id,
        sender=sender,
        text=(message.text.content or _rich_text(message.content)).strip(),
        time=message.create_at / 1000 if message.create_at else time.time(),
        replied_to=message.original_process_query_key,
        address=Webhook(message.session_webhook, expires) if message.session_webhook else None,
        no_sender_hint=t(
            "Please publish the bot first: DingTalk names senders only to a published bot of their own organisation.",
            "请先发布机器人：钉钉只向本组织已发布的机器人提供发送者 ID。",
        ),
    )


def _rich_text(content: Any) -> str:
    """Pasted text can arrive in pieces."""
    pieces = content.get("richText") if isinstance(content, dict) else None
    return "".join(piece.content for piece in msgspec.convert(pieces or [], list[_Piece]))


class _Piece(Struct):
    content: str = field(default="", name="text")
