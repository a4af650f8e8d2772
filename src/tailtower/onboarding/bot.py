"""Single calls to a chat platform. They take nobody's messages, so a running server is not disturbed."""

import asyncio
import contextlib
import uuid
from collections.abc import AsyncIterator

from tailtower.chat.admission import Admission
from tailtower.chat.channel import Channel, ChannelError, Part, Room
from tailtower.chat.faults import PASSING_FAULTS, describe
from tailtower.chat.http_session import http_session
from tailtower.chat.links import make_channel
from tailtower.chat.page import TEST_SECONDS, trial_message
from tailtower.config.folders import data_dir
from tailtower.config.schema import Chat, ChatPlatform, Config
from tailtower.store.chat import ChatStore
from tailtower.store.durable import open_durable


def targets(config: Config) -> dict[ChatPlatform, Room]:
    """Where each platform's notifications go."""
    with contextlib.closing(open_durable(data_dir())) as database:
        admission = Admission(lambda: config, ChatStore(database))
        return {name: target.room for name in config.chat if (target := admission.target(name))}


async def bot_name(platform: ChatPlatform, settings: Chat) -> str:
    async with _channel(platform, settings) as channel:
        return await channel.check()


async def send_trial(platform: ChatPlatform, settings: Chat, room: Room) -> None:
    async with _channel(platform, settings) as channel:
        for text in channel.split(trial_message()):
            await channel.send(room, Part(text, (), uuid.uuid4().hex), None)


@contextlib.asynccontextmanager
async def _channel(platform: ChatPlatform, settings: Chat) -> AsyncIterator[Channel]:
    try:
        async with http_session() as http, asyncio.timeout(TEST_SECONDS):
            yield make_channel(platform, settings, http)
    except PASSING_FAULTS as error:
        raise ChannelError(describe(error)) from None
