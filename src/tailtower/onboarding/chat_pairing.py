"""Waits for the person's message with the pairing code.

Chat runs here for that while, and cannot act. If a server already holds the bot, that one hears the code.
"""

import asyncio
import contextlib
import time

from msgspec.structs import replace

from tailtower.chat.codes import PAIRING_LENGTH, new_code
from tailtower.chat.service import ChatService
from tailtower.config.file import load_config
from tailtower.config.schema import Config, Messenger
from tailtower.config.secrets import secret_values
from tailtower.control.gate import Gate
from tailtower.model.language import t
from tailtower.onboarding import keyboard
from tailtower.onboarding.agents import read_tower
from tailtower.onboarding.bot import targets
from tailtower.onboarding.platforms import Platform
from tailtower.onboarding.screen import Screen
from tailtower.privacy.door import Door
from tailtower.store.audit import own_account
from tailtower.store.chat import PAIRING_SECONDS, Pairing

LOOK_SECONDS = 0.1
# For the bot's welcome to leave.
PARTING_SECONDS = 3


def pair_chat(screen: Screen, platform: Platform, *, is_replaced: bool) -> None:
    config = load_config()
    is_paired = platform.name in targets(config) and not is_replaced
    if is_paired and not screen.agrees(
        t("A chat is paired. Pair another, to get the notifications?", "已有配对。再配对一个来接收通知？")
    ):
        return
    screen.gap()
    if paired := asyncio.run(_pair(screen, platform, replace(config, messenger=Messenger()))):
        screen.done(t(f"Paired with `{paired.name}`", f"已与 `{paired.name}` 配对"))
    else:
        screen.warn(
            t("Nobody new was paired. `tailtower pair` does it later.", "未配对。之后可运行 `tailtower pair`。")
        )


async def _pair(screen: Screen, platform: Platform, config: Config) -> Pairing | None:
    door = Door("secrets", config.privacy, secret_values(config))
    async with read_tower(config) as tower, contextlib.aclosing(Gate(tower, lambda: config, serving=False)) as gate:
        chat = ChatService(tower, gate, tower.records.durable, lambda: config, lambda: door, False, lambda: None)
        async with contextlib.aclosing(chat):
            await chat.notifier.aclose()  # What it told now, the server would not tell again.
            store = chat.office.store
            store.offer_pairing(code := new_code(PAIRING_LENGTH), own_account())
            try:
                await chat.configure()
                if paired := await _wait(screen, platform, chat, code):
                    await chat.reception.finish(PARTING_SECONDS)
                return paired
            finally:
                store.withdraw_pairing(code)


async def _wait(screen: Screen, platform: Platform, chat: ChatService, code: str) -> Pairing | None:
    began, minutes, told = time.time(), PAIRING_SECONDS // 60, set[str | None]([None])
    if platform.once_connected:
        screen.say(platform.once_connected)
    screen.will(
        t("Send this code to your bot. Whoever sends it is let in.", "把这个配对码发给机器人。发送者将获得访问权限。")
    )
    screen.verbatim(code)
    with screen.busy(
        t(f"Waiting up to {minutes} minutes for it. Enter skips.", f"等待中，最多 {minutes} 分钟。回车跳过。")
    ):
        while time.time() < began + PAIRING_SECONDS:
            if fresh := [one for one in chat.office.store.pairings() if one.time >= began]:
                return fresh[0]
            if keyboard.pressed_enter():
                break
            if (link := chat.links.health[platform.name]).state == "down" and link.problem not in told:
                told.add(link.problem)
                screen.warn(f"{platform.label}: {link.problem}")
            await asyncio.sleep(LOOK_SECONDS)
    return None
