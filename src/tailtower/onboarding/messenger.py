"""The messenger's model, which is saved only once it has answered."""

import asyncio

from tailtower.config.file import load_config
from tailtower.config.forms import host_of
from tailtower.config.keys import with_values
from tailtower.config.schema import Messenger
from tailtower.model.errors import TailtowerError
from tailtower.model.language import t
from tailtower.onboarding.saving import announce, ask_setting, save, table_changes
from tailtower.onboarding.screen import Screen, enter_keeps, enter_skips

TABLE = ("messenger",)


def set_messenger(screen: Screen) -> None:
    screen.say(
        t(
            "Optional: a model that understands plain language in chat, such as “what's running?”. It sees your "
            "messages and your sessions, with secrets masked. Words such as `list` and `approve` work without it.",
            "可选：用一个模型理解聊天里的自然语言，比如“现在在跑什么？”。它能看到你的消息和会话（密钥已遮蔽）。"
            "`列表`、`批准` 等指令不需要它。",
        )
    )
    held = load_config().messenger
    if held.model:
        screen.done(
            t(f"The model is `{held.model}` ({held.provider}).", f"当前模型是 `{held.model}`（{held.provider}）。")
        )
    announce(screen, "[messenger]")
    providers = {
        "openai-compatible": [
            t("OpenAI-compatible", "OpenAI 兼容"),
            t("DeepSeek, Qwen, Ollama and others", "DeepSeek、通义千问、Ollama 等"),
        ],
        "openai": ["OpenAI"],
        "anthropic": ["Anthropic"],
    }
    provider = screen.choose(
        t("Which provider?", "选择服务商"), providers, enter_keeps() if held.model else enter_skips()
    )
    while provider and (answers := _ask(screen, provider, held)):
        from tailtower.chat.messenger import model

        try:
            changes = table_changes(TABLE, answers)
            with screen.busy(t("Asking the model for one word", "正在测试模型")):
                name = asyncio.run(model.Messenger(with_values(load_config(), changes).messenger).check())
        except TailtowerError as error:
            screen.fail(t(f"Nothing was saved: {error}", f"未保存：{error}"))
            if not screen.agrees(t("Try again?", "重试？"), not held.model):
                return
        else:
            screen.done(t(f"`{name}` answers", f"`{name}` 已回应"))
            save(screen, changes)
            return


def _ask(screen: Screen, provider: str, held: Messenger) -> dict[str, str | None] | None:
    if provider != held.provider:
        held = Messenger()
    address = held.base_url
    if provider == "openai-compatible":
        screen.note(t("The address is one like `https://api.deepseek.com`.", "地址示例：`https://api.deepseek.com`。"))
        if not (address := ask_setting(screen, t("Address", "地址"), (*TABLE, "base_url"), address)):
            return None
    elif address:
        screen.note(t(f"The key goes to `{host_of(address)}`.", f"密钥会发往 `{host_of(address)}`。"))
    if not (name := ask_setting(screen, t("Model", "模型"), (*TABLE, "model"), held.model)):
        return None
    kept = held.api_key if address == held.base_url else None
    key = ask_setting(screen, "API key", (*TABLE, "api_key"), kept, t("Enter for none", "没有则回车"))
    return {"provider": provider, "base_url": address, "model": name, "api_key": key}
