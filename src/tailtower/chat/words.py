"""From what a person types to a chat word and the rest."""

import re
from typing import Literal, NamedTuple, get_args

from tailtower.config.schema import Chat

Verb = Literal[
    "list", "use", "status", "read", "shot", "digest", "send", "ask", "stop", "run", "takeover", "end",
    "approve", "reject", "answer", "confirm", "cancel", "mute", "unmute", "help",
]  # fmt: skip
DECISIONS: tuple[Verb, ...] = ("approve", "reject", "answer")
_OTHER_SPELLINGS: dict[Verb, str] = {
    "list": "ls sessions 列表 列出 列出会话 会话",
    "use": "switch 切换 切到 使用",
    "status": "状态",
    "read": "读取 查看 阅读",
    "shot": "screenshot 截图",
    "digest": "摘要 简报",
    "send": "发送",
    "ask": "咨询 询问 提问",
    "stop": "停止 停",
    "run": "运行 启动 新建",
    "takeover": "接管",
    "end": "结束 退出",
    "approve": "批准 同意 允许",
    "reject": "deny 拒绝",
    "answer": "回答",
    "confirm": "确认",
    "cancel": "取消",
    "mute": "静音 免打扰",
    "unmute": "取消静音",
    "help": "start 帮助",
}
VERBS: dict[str, Verb] = {verb: verb for verb in get_args(Verb)} | {
    spelling: verb for verb, spellings in _OTHER_SPELLINGS.items() for spelling in spellings.split()
}
# Telegram adds the bot's name to a command, and Chinese leaves no space before an id.
_FIRST_WORD = re.compile(
    r"/?([a-z]+(?![\w'’-])|[\u4e00-\u9fff]+)(?:@\w+)?[.。!！]*(?:[:：,，]|\s|(?<![a-z.!])|$)\s*(.*)", re.I | re.S
)


class Word(NamedTuple):
    verb: Verb
    rest: str


def without_prefix(text: str, prefix: str) -> str | None:
    """None unless it starts with the prefix, as a word of its own."""
    found = re.match(rf"{re.escape(prefix)}(?:@\w+)?(?:(?![A-Za-z0-9])|(?<![A-Za-z0-9]))[\s:：,，]*", text, re.I)
    return text[found.end() :] if found else None


def parse(text: str, settings: Chat) -> Word | None:
    whole = text.strip(" \n.。!！").removeprefix("/").casefold()
    if whole in map(str.casefold, settings.cancel_words):
        return Word("cancel", "")
    if whole in map(str.casefold, settings.confirm_words):
        return Word("confirm", "")
    found = _FIRST_WORD.fullmatch(text.strip())
    verb = VERBS.get(found[1].lower()) if found else None
    return Word(verb, found[2].strip()) if found and verb else None


def is_marked(text: str) -> bool:
    """Whether a slash before its first word, or a colon after it, rules out that it is a sentence."""
    return re.match(r"/|\w+[:：]", text) is not None


def first_and_rest(text: str) -> tuple[str, str]:
    first, *rest = text.split(maxsplit=1) or [""]
    return first, rest[0] if rest else ""
