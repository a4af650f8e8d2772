"""From Feishu's events to what a person said or pressed."""

import re
import time
import uuid

import msgspec
from msgspec import Struct, field

from tailtower.chat.channel import Incoming, Room
from tailtower.chat.channels.wire import decoded

_MENTION = re.compile(r"@_user_\d+")


class Header(Struct):
    event_type: str = ""
    event_id: str = ""


class Envelope(Struct):
    header: Header = field(default_factory=Header)
    event: msgspec.Raw = msgspec.Raw(b"{}")


class Person(Struct):
    open_id: str | None = None


class Sender(Struct):
    sender_id: Person | None = None
    sender_type: str = "user"


class Mention(Struct):
    key: str
    id: Person | str | None = None
    name: str = ""


class Said(Struct):
    message_id: str
    chat_id: str = ""
    chat_type: str = "group"
    create_time: float | None = None
    parent_id: str | None = None
    content: str = "{}"
    mentions: list[Mention] | None = None


class Received(Struct):
    message: Said
    sender: Sender = field(default_factory=Sender)


class Piece(Struct):
    tag: str = ""
    text: str = ""
    user_id: str = ""


class Content(Struct):
    """A text has `text`, and a rich text has lines of pieces."""

    text: str = ""
    content: list[list[Piece]] | str = []


class Value(Struct):
    """What a button holds. A click does not tell whether its chat is a direct one."""

    says: str
    direct: bool = False


class Action(Struct):
    value: Value


class Context(Struct):
    open_chat_id: str = ""


class Click(Struct):
    action: Action
    operator: Person = field(default_factory=Person)
    context: Context = field(default_factory=Context)


def read_event(data: bytes, bot_id: str | None) -> Incoming | None:
    """Its `address` is the id of the message to reply to."""
    envelope = decoded(data, Envelope)
    if envelope.header.event_type == "im.message.receive_v1":
        return _message(decoded(envelope.event, Received, strict=False), bot_id)
    if envelope.header.event_type == "card.action.trigger":
        return _click(decoded(envelope.event, Click), envelope.header.event_id)
    return None


def _message(event: Received, bot_id: str | None) -> Incoming | None:
    said, sender = event.message, (event.sender.sender_id or Person()).open_id or None
    if event.sender.sender_type != "user":
        return None
    direct = said.chat_type == "p2p"
    return Incoming(
        room=Room("feishu", sender if direct and sender else said.chat_id, direct),
        key=said.message_id,
        sender=sender,
        text=_text(said, bot_id),
        time=said.create_time / 1000 if said.create_time else time.time(),
        replied_to=said.parent_id or None,
        address=said.message_id,
    )


def _click(click: Click, event_id: str) -> Incoming:
    sender, value = click.operator.open_id or None, click.action.value
    return Incoming(
        room=Room("feishu", sender if value.direct and sender else click.context.open_chat_id, value.direct),
        key=event_id or uuid.uuid4().hex,
        sender=sender,
        text=value.says,
        time=time.time(),  # A click is never delivered late.
    )


def _text(said: Said, bot_id: str | None) -> str:
    content = decoded(said.content, Content)
    lines = content.content if isinstance(content.content, list) else []
    text = content.text or "\n".join("".join(piece.text or piece.user_id for piece in line) for line in lines)
    names = {mention.key: "" if _may_be(bot_id, mention) else f"@{mention.name}" for mention in said.mentions or ()}
    return _MENTION.sub(lambda found: names.get(found[0], found[0]), text).strip()


def _may_be(bot_id: str | None, mention: Mention) -> bool:
    mentioned = mention.id.open_id if isinstance(mention.id, Person) else mention.id
    return not (bot_id and mentioned) or mentioned == bot_id
