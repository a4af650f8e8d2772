"""How much the page masks."""

from tailtower.config.file import load_config
from tailtower.model.language import t
from tailtower.onboarding.saving import announce, save
from tailtower.onboarding.screen import Screen, enter_keeps


def set_privacy(screen: Screen) -> None:
    screen.say(
        t(
            "How much the page masks. Control from the page needs `secrets`: at `stream` it is locked. "
            "Chat works at any level, and always masks secrets.",
            "页面遮蔽多少内容。在页面上控制需要 `secrets`，`stream` 级别下会被锁定。聊天不受级别影响，始终遮蔽密钥。",
        )
    )
    level = load_config().server.level
    screen.note(t(f"The level is `{level}`.", f"当前级别是 `{level}`。"))
    announce(screen, "server.redact")
    levels = {
        "stream": [
            "stream",
            t("Secrets, names, addresses and ids: for a shared screen", "遮蔽密钥、姓名、地址和 ID，适合共享屏幕"),
        ],
        "secrets": ["secrets", t("Keys, tokens and passwords", "只遮蔽密钥、令牌和密码")],
        "off": ["off", t("Nothing", "不遮蔽")],
    }
    if (chosen := screen.choose(t("Mask what?", "选择级别"), levels, enter_keeps())) not in (None, level):
        save(screen, {("server", "redact"): chosen})
    if (server := load_config().server).allow_control and server.level == "stream":
        screen.warn(
            t(
                "At `stream` you can steer from chat, but not from the page.",
                "`stream` 级别下只能在聊天里控制，页面不行。",
            )
        )
