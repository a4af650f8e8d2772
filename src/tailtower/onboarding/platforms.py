"""What a newcomer does on each chat platform. The pages in docs/chat/ say it at length."""

from typing import NamedTuple

from tailtower.config.schema import FEISHU, LARK, ChatPlatform
from tailtower.model.language import t


class Platform(NamedTuple):
    """`credentials` are settings, each with the platform's own word for it. `once_connected` precedes the pairing."""

    name: ChatPlatform
    label: str
    credentials: dict[str, str]
    directions: list[str]
    once_connected: str | None = None


def platforms() -> dict[str, Platform]:
    return {
        "telegram": _telegram(),
        "slack": _slack(),
        "discord": _discord(),
        "feishu": _feishu(t("Feishu", "飞书"), FEISHU),
        "lark": _feishu("Lark", LARK),
        "dingtalk": _dingtalk(),
    }


def _telegram() -> Platform:
    directions = [
        t("Open `https://t.me/BotFather` and send it `/newbot`.", "打开 `https://t.me/BotFather`，发送 `/newbot`。"),
        t("Name your bot, and copy the token that it gives you.", "给机器人起名，复制得到的 token。"),
    ]
    start = t("Open your bot's chat and press Start.", "打开与机器人的对话，点击 Start。")
    return Platform("telegram", "Telegram", {"token": "Bot token"}, directions, start)


def _slack() -> Platform:
    directions = [
        t(
            "At `https://api.slack.com/apps`, create an app. Switch on Socket Mode, and copy its app-level token.",
            "在 `https://api.slack.com/apps` 创建应用，开启 Socket Mode，复制 app-level token。",
        ),
        t(
            "Give the bot the scopes `chat:write`, `files:write`, `im:history` and `im:write`.",
            "为机器人添加权限 `chat:write`、`files:write`、`im:history` 和 `im:write`。",
        ),
        t(
            "Subscribe to the bot event `message.im`, and switch on Interactivity.",
            "订阅机器人事件 `message.im`，并开启 Interactivity。",
        ),
        t(
            "Under App Home, let users send messages from the Messages tab.",
            "在 App Home 中允许用户从 Messages 标签页发消息。",
        ),
        t("Install the app in your workspace, and copy the bot token.", "把应用安装到工作区，复制 bot token。"),
    ]
    return Platform("slack", "Slack", {"token": "Bot token (xoxb-…)", "app_token": "App token (xapp-…)"}, directions)


def _discord() -> Platform:
    directions = [
        t(
            "At `https://discord.com/developers/applications`, create an application.",
            "在 `https://discord.com/developers/applications` 创建应用。",
        ),
        t(
            "Under OAuth2, make an address with the scope `bot`. Open it, and add the bot to a server that you are in.",
            "在 OAuth2 中生成带 `bot` 权限的链接，打开它，把机器人加入你所在的服务器。",
        ),
        t("Under Bot, reset the token and copy it.", "在 Bot 页面重置并复制 token。"),
    ]
    return Platform("discord", "Discord", {"token": "Bot token"}, directions)


def _feishu(label: str, site: str) -> Platform:
    scopes = (
        "`im:message.p2p_msg:readonly`, `im:message.group_at_msg:readonly`, `im:message:send_as_bot`, `im:resource`"
    )
    directions = [
        t(
            f"At `{site}/app`, create a custom app, and add the Bot capability.",
            f"在 `{site}/app` 创建企业自建应用，添加机器人能力。",
        ),
        t(f"Grant {scopes}, and publish a version.", f"开通权限 {scopes}，并发布版本。"),
        t("Copy the App ID and App Secret.", "在“凭证与基础信息”中复制 App ID 和 App Secret。"),
    ]
    events = t(
        "Now, under Events and callbacks, choose the long connection for both. Add the event `im.message.receive_v1` "
        "and the callback `card.action.trigger`, and publish again.",
        "现在到“事件与回调”，两处都选择长连接，"
        "添加事件 `im.message.receive_v1` 和回调 `card.action.trigger`，然后再次发布。",
    )
    return Platform("feishu", label, {"app_id": "App ID", "app_secret": "App Secret"}, directions, events)


def _dingtalk() -> Platform:
    directions = [
        t(
            "At `https://open-dev.dingtalk.com`, create an internal app.",
            "在 `https://open-dev.dingtalk.com` 创建企业内部应用。",
        ),
        t("Add the Robot capability, in Stream mode.", "添加机器人能力，消息接收模式选 Stream。"),
        t("Grant `qyapi_robot_sendmsg`, and publish a version.", "开通权限 `qyapi_robot_sendmsg`，并发布版本。"),
        t("Copy the Client ID and Client Secret.", "在“凭证与基础信息”中复制 Client ID 和 Client Secret。"),
    ]
    credentials = {"client_id": "Client ID", "client_secret": "Client Secret"}
    return Platform("dingtalk", t("DingTalk", "钉钉"), credentials, directions)
