"""The routes of the messenger page. The conversation holds codes, screens and consultations, so it needs control."""

import asyncio
from typing import Annotated

from msgspec import Meta, Struct

from tailtower.config.file import ConfigError, load_config
from tailtower.model.actions import LONGEST_TEXT
from tailtower.model.chat_page import ChatConversation, ChatSettings, ChatStatus, PairingCode, SettingValue, Tested
from tailtower.model.errors import BadRequestError, NotFoundError
from tailtower.model.protocols import Chats
from tailtower.server.messages import Done
from tailtower.server.route import Asked, Route


class TableParameters(Struct):
    table: str


class MessageBody(Struct, forbid_unknown_fields=True):
    text: Annotated[str, Meta(max_length=LONGEST_TEXT, pattern=r"\S")]


class ChangesBody(Struct, forbid_unknown_fields=True):
    """Null or blank puts a setting back to its default."""

    changes: dict[str, SettingValue] = {}


class MarkBody(Struct, forbid_unknown_fields=True):
    mark: str


class SenderBody(Struct, forbid_unknown_fields=True):
    platform: str
    sender: str


async def get_chat(asked: Asked) -> ChatStatus:
    """Whether there is a messenger, and how each link stands."""
    return asked.context.chat.status() if asked.context.chat else ChatStatus(False, [])


async def get_conversation(asked: Asked) -> ChatConversation:
    """The owner's conversation, with its current session and what waits for a confirmation."""
    return await _chat(asked).conversation()


async def post_message(asked: Asked) -> Done:
    """Says something as the owner. The answer comes in the conversation."""
    await _chat(asked).hear(asked.body.text, asked.actor)
    return Done()


async def get_chat_settings(asked: Asked) -> ChatSettings:
    """The forms for the model, platforms and notifications, and the pairings. No secret is in them."""
    from tailtower.config.forms import forms

    config = asked.context.config
    return ChatSettings(forms(config.current, config.in_file), _chat(asked).pairings())


async def save_settings(asked: Asked) -> ChatSettings:
    """Saves changes to one table in the config file, and puts them, and no other edit of the file, in force."""
    from tailtower.config.changes import checked_changes, for_the_file
    from tailtower.config.edit import set_values
    from tailtower.config.forms import table_named

    chat, config, table = _chat(asked), asked.context.config, table_named(asked.parameters.table)
    # One at a time: an address and a key that are each in order alone need not be so together.
    async with asked.context.saving:
        with chat.audited(asked.actor, f"configure {'.'.join(table)}"):
            try:
                changes = checked_changes(table, asked.body.changes, config.current, load_config())
                await asyncio.to_thread(set_values, for_the_file(changes))
            except ConfigError as error:
                raise BadRequestError(str(error)) from None
            config.grant(changes)
    return await get_chat_settings(asked)


async def confirm_edits(asked: Asked) -> ChatSettings:
    """Puts in force the edits of the file that the table's form lists as waiting."""
    from tailtower.config.forms import mark_for, table_named, waiting_in

    chat, config, table = _chat(asked), asked.context.config, table_named(asked.parameters.table)
    async with asked.context.saving:
        with chat.audited(asked.actor, f"confirm_edits {'.'.join(table)}"):
            waiting = waiting_in(table, config.current, config.in_file)
            if asked.body.mark != mark_for(table, waiting):
                raise BadRequestError("the file has changed since: read its edits again")
            config.grant({(*table, name): value for name, value in waiting.items()})
    return await get_chat_settings(asked)


async def try_settings(asked: Asked) -> Tested:
    """Sends a platform a test message, or makes one small request of the model, with any unsaved changes."""
    from tailtower.config.forms import table_named

    table = table_named(asked.parameters.table)
    if table == ("messenger",):
        return await _chat(asked).test_model(asked.body.changes)
    if table[0] != "chat":
        raise NotFoundError("only the messenger and a platform can be tested")
    if asked.body.changes:
        raise BadRequestError("a platform is tested as it is saved: save the changes first")
    return await _chat(asked).test_link(table[1])


async def offer_pairing(asked: Asked) -> PairingCode:
    """A one-time code that admits whoever sends it to the bot. It takes the place of any earlier one."""
    return _chat(asked).offer_pairing(asked.actor)


async def revoke_pairing(asked: Asked) -> ChatSettings:
    """Takes a sender's pairing away."""
    _chat(asked).revoke(asked.body.platform, asked.body.sender, asked.actor)
    return await get_chat_settings(asked)


def _chat(asked: Asked) -> Chats:
    if asked.context.chat is None:
        raise NotFoundError("the demo has no chat")
    return asked.context.chat


_TABLE = "/api/chat/settings/{table}"
CHAT_ROUTES = (
    Route("GET", "/api/chat", get_chat, ChatStatus),
    Route("GET", "/api/chat/conversation", get_conversation, ChatConversation, right="control", answer="whole"),
    Route("POST", "/api/chat/messages", post_message, Done, body=MessageBody, right="control"),
    Route("GET", "/api/chat/settings", get_chat_settings, ChatSettings, right="control"),
    Route("POST", _TABLE, save_settings, ChatSettings, TableParameters, ChangesBody, "control", grants=True),
    Route("POST", f"{_TABLE}/confirm", confirm_edits, ChatSettings, TableParameters, MarkBody, "control", grants=True),
    Route("POST", f"{_TABLE}/test", try_settings, Tested, TableParameters, ChangesBody, "control"),
    Route("POST", "/api/chat/pairing-codes", offer_pairing, PairingCode, right="control", grants=True),
    Route("POST", "/api/chat/pairings/revoke", revoke_pairing, ChatSettings, body=SenderBody, right="control"),
)
