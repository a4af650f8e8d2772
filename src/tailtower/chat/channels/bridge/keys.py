"""Who is speaking, and where, by cc-connect's session key. Nothing in a message's text can name a sender."""

import re
from typing import NamedTuple

from tailtower.chat.channel import Room

PLATFORM = "cc_connect"
# cc-connect takes whatever begins with a slash for a command of its own.
PREFIX = "ai"
_ID = r"[^\s:#,*$]+"
_USER, _CHAT = f"(?P<user>{_ID})", f"(?P<chat>{_ID})"
_SERVER = r"(?::[\w.-]+(?::\d+)?)"
_INJECTED = re.compile(r'\[cc-connect sender_id=(\S*)(?: sender_name="[^"\n]*")? platform=\S* chat_id=[^\n]*\]\n')


class Shapes(NamedTuple):
    """A platform's per-user keys, after its name. `either` does not tell a direct chat from a group.

    `opening` is the key of a person's direct chat, where their id is enough to make it.
    """

    direct: str | None = None
    group: str | None = None
    either: str | None = None
    opening: str | None = None


_UNTOLD = Shapes(either=f"{_CHAT}:{_USER}")
_BY_LENGTH = Shapes(_USER, f"(?!g:){_CHAT}:{_USER}", opening="{0}")
SHAPES = {
    "dingtalk": Shapes(f"d:{_ID}:{_USER}", f"g:{_CHAT}:{_USER}"),
    "discord": _UNTOLD,
    "feishu": _UNTOLD,
    "googlechat": Shapes(either=f"{_CHAT}:(?P<user>users/{_ID})"),
    "lark": _UNTOLD,
    # Its key is the chat's id, and a direct chat has its person's.
    "line": Shapes("(?P<user>U[0-9a-f]{32})", opening="{0}"),
    "matrix": Shapes(either=f"(?P<chat>!{_ID}{_SERVER}?):(?P<user>@{_ID}{_SERVER})"),
    "max": _UNTOLD,
    "qq": _BY_LENGTH,
    "qqbot": _BY_LENGTH,
    "slack": Shapes(f"D{_ID}:{_USER}", f"{_CHAT}:{_USER}", opening="{0}:{0}"),
    # A shared topic's key looks like a group member's, so sharing is always switched off.
    "telegram": Shapes(r"(?P<user>\d+):(?:\d+:)?(?P=user)", r"(?P<chat>-\d+):(?:\d+:)?(?P<user>\d+)", None, "{0}:{0}"),
    "tuitui": _BY_LENGTH,
    "wecom": Shapes(f"{_USER}(?::(?P=user))?", f"{_CHAT}:{_USER}"),
    "weibo": Shapes(f"{_USER}:(?P=user)", opening="{0}:{0}"),
    "weixin": Shapes(f"dm:{_USER}", opening="dm:{0}"),
    "wps-xiezuo": Shapes(f"{_ID}:{_ID}:{_USER}"),
    "yuanbao": Shapes(f"dm:{_USER}", opening="dm:{0}"),
}


class Origin(NamedTuple):
    """Ids begin with their platform's name, so that one platform's 42 is not another's."""

    room: Room
    sender: str | None
    is_known_group: bool = False


def origin(key: str) -> Origin:
    platform, _, rest = key.partition(":")
    shapes = SHAPES.get(platform, Shapes())
    if shapes.direct and (found := re.fullmatch(shapes.direct, rest)):
        sender = f"{platform}:{found['user']}"
        return Origin(Room(PLATFORM, sender, True), sender)
    if (shape := shapes.group or shapes.either) and (found := re.fullmatch(shape, rest)):
        room = Room(PLATFORM, f"{platform}:{found['chat']}", False)
        return Origin(room, f"{platform}:{found['user']}", shapes.group is not None)
    return Origin(Room(PLATFORM, key, False), None)


def read_prompt(key: str, prompt: str) -> tuple[Origin, str]:
    """The line that cc-connect puts first can be forged, so it only takes a sender away, as a scheduled job's does."""
    found, line = origin(key), _INJECTED.match(prompt)
    if line and found.sender != f"{key.partition(':')[0]}:{line[1]}":
        found = found._replace(sender=None)
    return found, prompt[line.end() if line else 0 :]


def opening_key(room: Room) -> str | None:
    platform, _, user = room.id.partition(":")
    shape = SHAPES.get(platform, Shapes()).opening
    return f"{platform}:{shape.format(user)}" if shape and user and room.direct else None
