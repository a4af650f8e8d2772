"""The word `help`."""

from tailtower.model.chat import Key, Message, line
from tailtower.model.language import t


def help_message(in_fleet: bool) -> Message:
    rows = [
        ("list [all]", "列表 [全部]", "the sessions", "会话列表"),
        ("use ID", "切换 ID", "make one the current session", "设为当前会话"),
        ("status [ID]", "状态 [ID]", "how it stands, or its request", "它的状态或请求"),
        ("read [ID]", "读取 [ID]", "its last reply", "它最近的回复"),
        ("shot [ID]", "截图 [ID]", "its terminal", "它的终端画面"),
        ("digest", "摘要", "what happened since you left", "你离开后发生了什么"),
        ("send [ID] TEXT", "发送 [ID] 内容", "send it a message", "给它发消息"),
        ("ask [ID] QUESTION", "咨询 [ID] 问题", "consult it, read-only", "只读咨询"),
        ("stop [ID]", "停止 [ID]", "end its turn", "停止它的回合"),
        ("run [-a AGENT] [-w DIR] PROMPT", "运行 [-a 智能体] [-w 目录] 内容", "start an agent", "启动智能体"),
        ("takeover [ID]", "接管 [ID]", "resume it where it can be steered", "接管后即可远程操作"),
        ("end [ID]", "结束 [ID]", "close it", "关闭它"),
        ("approve, reject, answer CODE", "批准、拒绝、回答 验证码", "as a card says", "按卡片提示"),
        ("confirm, cancel", "确认、取消", "a proposal", "待确认的操作"),
        ("mute [ID] [2h], unmute", "静音 [ID] [2h]、取消静音", "notifications", "通知"),
    ]
    if in_fleet:
        rows += [
            (
                "list HOST",
                "列表 机器",
                "one machine's sessions; name one as ID@HOST",
                "某台机器的会话，用 ID@机器 指定",
            ),
            ("run -h HOST PROMPT", "运行 -h 机器 内容", "start an agent there", "在那台机器上启动智能体"),
        ]
    return Message([line(Key(t(en, zh)), " — ", t(meaning, chinese)) for en, zh, meaning, chinese in rows])
