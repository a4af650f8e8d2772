"""What the page sees of chat."""

from typing import Literal

from msgspec import Struct

from tailtower.model.chat import Block, ChatEntry, Link
from tailtower.model.session import Session
from tailtower.model.text import Id

SettingKind = Literal["switch", "number", "text", "address", "choice", "list"]
SettingValue = bool | int | float | str | list[str] | None


class ChatStatus(Struct):
    """`messenger` is whether a model is named. There is a link for each platform that is switched on."""

    messenger: bool
    links: list[Link]


class PendingProposal(Struct):
    """The words `confirm CODE` carry it out, and `cancel CODE` drop it. `platform` is where it was asked for."""

    code: Id
    platform: Id
    blocks: list[Block]
    expires: float


class ChatConversation(Struct):
    """The owner's, oldest first."""

    entries: list[ChatEntry]
    current: Session | None
    proposal: PendingProposal | None


class PairedSender(Struct):
    """`group` is null for a direct chat."""

    platform: Id
    sender: Id
    group: Id | None
    time: float


class PairingCode(Struct):
    code: Id
    expires: float


class Tested(Struct):
    """`sent` is false if a channel has nobody to write to, so that only its credentials were tried.

    `name` is the bot's or the model's.
    """

    sent: bool
    name: str | None = None


class SettingField(Struct, kw_only=True):
    """A list is in `items`, and anything else in `value`. A `secret` has neither.

    `variable` names the environment variable that sets it. With `moves_keys`, a change needs the table's secrets again.
    """

    name: Id
    kind: SettingKind
    secret: bool
    is_set: bool
    value: bool | int | float | str | None
    items: list[Id]
    choices: list[Id]
    optional: bool
    moves_keys: bool
    variable: Id | None


class WaitingEdit(Struct):
    """What the file says, where that is not in force. `host` is where an address leads."""

    field: SettingField
    host: Id | None


class SettingsForm(Struct, kw_only=True):
    """One table of the config file, as it is in force. `mark` stands for exactly the edits in `waiting`."""

    table: Id
    exists: bool
    fields: list[SettingField]
    waiting: list[WaitingEdit]
    mark: Id


class ChatSettings(Struct):
    forms: list[SettingsForm]
    pairings: list[PairedSender]
