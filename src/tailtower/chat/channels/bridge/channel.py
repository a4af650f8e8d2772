"""The channel: cc-connect brings messages through `tailtower acp`, and takes ours as a turn's reply or by `send`."""

import asyncio
import contextlib
import mimetypes
import os
import re
import tempfile
import time
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from tailtower.chat.channel import Channel, ChannelError, Ear, Incoming, Part, Room, TryAgainError
from tailtower.chat.channels.bridge import VARIABLE
from tailtower.chat.channels.bridge.dialect import Anywhere
from tailtower.chat.channels.bridge.keys import opening_key, read_prompt
from tailtower.chat.channels.bridge.program import run_command, run_gateway
from tailtower.chat.channels.bridge.projects import ITS_DATA, bridge_dir, config_to_run, read_platforms, senders
from tailtower.chat.markup.split import split
from tailtower.config.folders import private_dir, write_private
from tailtower.config.schema import Chat
from tailtower.config.secrets import SECRET_NAME
from tailtower.ipc import serving
from tailtower.model.chat import Message
from tailtower.model.language import t

if TYPE_CHECKING:
    from aiohttp import ClientSession

# cc-connect tells no message's time, and queues those that come during a turn. So a turn must be short, or a "yes"
# that was typed before a card would seem to follow it.
TURN_SECONDS = 1
_FINAL = re.compile(r"not support|no active session|not found|invalid session key")


class _Prompt(msgspec.Struct):
    key: str
    text: str


class _Turn(NamedTuple):
    key: str
    reply: asyncio.Future[str]


class _Whole(str):
    """A message of one part. Nothing tells when a turn's reply has left, so several parts could lose their order."""


class Bridge(Channel):
    def __init__(self, settings: Chat, http: "ClientSession") -> None:
        """The projects are read once, so that an edit of their file cannot widen a running server's rights."""
        super().__init__(settings, http)
        self._platforms = read_platforms()
        for platform, _, user in (sender.partition(":") for sender in settings.allow):
            if (options := self._platforms.get(platform)) is not None and user not in senders(options):
                options["allow_from"] = ",".join([*senders(options), user])
        self._config = config_to_run(self._platforms)
        self._keys_path = bridge_dir() / "chats.json"
        self._keys: dict[str, str] = {}
        with contextlib.suppress(OSError, ValueError):
            self._keys = msgspec.json.decode(self._keys_path.read_bytes(), type=dict[str, str])

    async def listen(self, ear: Ear) -> None:
        async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            prompt = msgspec.json.decode(await reader.readline(), type=_Prompt)
            turn = _Turn(prompt.key, asyncio.get_running_loop().create_future())
            try:
                if ear.hear(self._incoming(prompt, turn)):
                    await asyncio.wait([turn.reply], timeout=TURN_SECONDS)
            finally:
                is_silent = turn.reply.cancel()
            writer.write(msgspec.json.encode("" if is_silent else str(turn.reply.result())) + b"\n")
            await writer.drain()

        folder = bridge_dir()
        for stale in folder.glob("*.sock"):
            stale.unlink()
        async with serving(folder, uuid.uuid4().hex[:16], talk) as address:
            variables = {VARIABLE: msgspec.json.encode({**address, "folder": str(folder)}).decode()}
            await run_gateway(self._config, variables, self._secrets(), ear.connected)

    def split(self, message: Message) -> list[str]:
        parts = split(message, Anywhere())
        return [_Whole(parts[0])] if len(parts) == 1 else parts

    async def send(self, room: Room, part: Part, cause: Incoming | None) -> None:
        if (turn := _turn_of(cause)) and not turn.reply.done():
            turn.reply.set_result(part.text if isinstance(part.text, _Whole) else "")
            if turn.reply.result():
                return
        sent, said = await run_command(*self._sending(room, cause), "--stdin", given=part.text)
        # Its own words can quote an address with the bot's token in it.
        if not sent and "not running" not in said and (final := _FINAL.search(said)):
            raise ChannelError(f"cc-connect cannot write to this chat ({final[0]})")
        if not sent:
            raise TryAgainError("cc-connect could not send a message")

    async def send_image(self, room: Room, image: bytes, media_type: str, cause: Incoming | None) -> None:
        with tempfile.TemporaryDirectory(dir=private_dir(bridge_dir())) as folder:
            path = Path(folder, f"image{mimetypes.guess_extension(media_type) or ''}")
            await asyncio.to_thread(path.write_bytes, image)
            if not (await run_command(*self._sending(room, cause), "--image", str(path)))[0]:
                raise ChannelError("cc-connect could not send the image")

    async def check(self) -> str:
        """cc-connect has no way to try its credentials, other than to connect."""
        ran, said = await run_command("--version")
        if not ran:
            raise ChannelError("`cc-connect --version` fails")
        return f"{said.strip().partition(chr(10))[0]}, for {', '.join(self._platforms)} (credentials not tried)"

    def _incoming(self, prompt: _Prompt, turn: _Turn) -> Incoming:
        origin, text = read_prompt(prompt.key, prompt.text)
        if origin.sender and self._keys.get(_name(origin.room)) != prompt.key:
            self._keys[_name(origin.room)] = prompt.key
            write_private(self._keys_path, msgspec.json.encode(self._keys), durable=False)
        unpublished = prompt.key.startswith("dingtalk:") and prompt.key.endswith(":")
        return Incoming(
            room=origin.room,
            key=uuid.uuid4().hex,  # cc-connect drops repeats itself, and gives no id.
            sender=origin.sender,
            text=text,
            time=time.time(),
            address=turn,
            addressed=not origin.is_known_group,
            no_sender_hint=t("Publish the bot first.", "请先发布机器人。") if unpublished else None,
        )

    def _sending(self, room: Room, cause: Incoming | None) -> list[str]:
        """Never without a key, or cc-connect would pick any chat."""
        turn = _turn_of(cause)
        key = turn.key if turn else self._keys.get(_name(room)) or opening_key(room)
        if not key or (project := key.partition(":")[0]) not in self._platforms:
            raise ChannelError(f"no chat is known for {room.id}: send the code of `tailtower pair` from there")
        return ["send", "--data-dir", ITS_DATA, "-p", project, "-s", key]

    def _secrets(self) -> list[str]:
        options = (item for options in self._platforms.values() for item in options.items())
        return [os.path.expandvars(str(value)) for name, value in options if value and SECRET_NAME.search(name)]


def _turn_of(cause: Incoming | None) -> _Turn | None:
    return cause.address if cause and isinstance(cause.address, _Turn) else None


def _name(room: Room) -> str:
    return f"{'direct' if room.direct else 'group'} {room.id}"
