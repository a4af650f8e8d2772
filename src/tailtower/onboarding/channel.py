"""Choosing a chat platform, and its credentials, which are saved only once the platform has taken them."""

import asyncio

from tailtower.config.file import load_config
from tailtower.config.forms import host_of
from tailtower.config.keys import with_values
from tailtower.config.schema import LARK, Chat, Config
from tailtower.model.errors import TailtowerError
from tailtower.model.language import t
from tailtower.onboarding.platforms import Platform, platforms
from tailtower.onboarding.saving import announce, ask_setting, save, table_changes
from tailtower.onboarding.screen import Screen, enter_skips


def set_channel(screen: Screen) -> None:
    screen.say(
        t(
            "A bot of your own tells you when an agent needs you, and takes your answer. It needs no public address. "
            "Secrets are masked; prompts and code pass through the platform.",
            "智能体需要你时，由你自己的机器人通知你并接收答复，无需公网地址。密钥会被遮蔽，提示词和代码会经过该平台。",
        )
    )
    config, known = load_config(), platforms()
    options = {key: [platform.label, _standing(key, platform, config)] for key, platform in known.items()}
    if not (key := screen.choose(t("Which platform?", "选择平台"), options, enter_skips())):
        return
    screen.gap()
    if _set_credentials(screen, key, known[key]):
        from tailtower.onboarding.chat_pairing import pair_chat

        # A new bot does not know the chat that was paired with the old one.
        old, new = (one.chat.get(known[key].name, Chat()) for one in (config, load_config()))
        pair_chat(screen, known[key], is_replaced=_is_complete(known[key], old) and old != new)


def _held(key: str, platform: Platform, config: Config) -> Chat:
    """Feishu and Lark share a table, and neither may get the other's secret."""
    held = config.chat.get(platform.name, Chat())
    return held if (host_of(held.api_url or "") == host_of(LARK)) == (key == "lark") else Chat()


def _is_complete(platform: Platform, settings: Chat) -> bool:
    return all(getattr(settings, name) for name in platform.credentials)


def _standing(key: str, platform: Platform, config: Config) -> str:
    if not _is_complete(platform, held := _held(key, platform, config)):
        return ""
    if not held.enabled:
        return t("set up, and switched off", "已配置，但已停用")
    from tailtower.onboarding.bot import targets

    if platform.name in targets(config):
        return t("`✓ set up and paired`", "`✓ 已配置并配对`")
    return t("set up; choose it to pair", "已配置，选择它来配对")


def _set_credentials(screen: Screen, key: str, platform: Platform) -> bool:
    """Whether the platform can now be used."""
    from tailtower.onboarding.bot import bot_name

    config, table = load_config(), ("chat", platform.name)
    held = _held(key, platform, config)
    address = held.api_url or (LARK if key == "lark" else None)
    if not _is_complete(platform, held):
        screen.numbered([line] for line in platform.directions)
        if _is_complete(platform, config.chat.get(platform.name, held)):
            screen.warn(
                t(
                    "Feishu and Lark share one table: this replaces the other's bot.",
                    "飞书和 Lark 共用一个配置表，这会替换原有的机器人。",
                )
            )
    announce(screen, f"[chat.{platform.name}]")
    if address:
        screen.note(t(f"The credentials go to `{host_of(address)}`.", f"凭证会发往 `{host_of(address)}`。"))
    while True:
        answers = {}
        for name, label in platform.credentials.items():
            answers[name] = ask_setting(screen, label, (*table, name), getattr(held, name))
            if not answers[name]:
                return False
        try:
            changes = table_changes(table, {**answers, "api_url": address})
            with screen.busy(t(f"Asking {platform.label}", f"正在询问 {platform.label}")):
                bot = asyncio.run(bot_name(platform.name, with_values(config, changes).chat[platform.name]))
        except TailtowerError as error:
            screen.fail(t(f"Nothing was saved: {error}", f"未保存：{error}"))
            is_new = any(value != getattr(held, name) for name, value in answers.items())
            if not screen.agrees(t("Try again?", "重试？"), is_new):
                return False
        else:
            screen.done(t(f"{platform.label} knows the bot: `{bot}`", f"{platform.label} 验证通过：`{bot}`"))
            if not config.chat.get(platform.name, held).enabled:
                changes[*table, "enabled"] = True
            save(screen, changes)
            return True
