"""How sessions, receipts and obstacles are put in a chat."""

import re
import time
from collections.abc import Sequence

from tailtower.model.actions import Receipt
from tailtower.model.chat import Key, Line, Mono, Span, Strong, line
from tailtower.model.errors import ObstacleError, TailtowerError
from tailtower.model.fleet import Member, hosted
from tailtower.model.language import t
from tailtower.model.session import Session, short_id
from tailtower.model.status import State, clock, one_line
from tailtower.model.status_words import attention_words, doubt_words, state_name
from tailtower.model.steering import OBSTACLES, Obstacle

NAME_LENGTH = 40
# What an error tells the person to type. Nothing else is cut apart, or a secret could slip between two masks.
_TO_TYPE = re.compile(r"(?<!\S)`([^\W\d_]+(?: [^\W\d_]+| \[ID\]){0,3})`")
MARKS: dict[State, str] = {
    "needs_you": "🔔",
    "working": "🔄",
    "crashed": "💥",
    "failed": "❌",
    "interrupted": "⏹",
    "ready": "✅",
    "finished": "⚪",
}
CHINESE_OBSTACLES: dict[Obstacle, str] = {
    "watch_only": "这个产品无法远程操作",
    "subagent": "子智能体要通过其父会话操作",
    "not_running": "没有进程在运行此会话，请先接管",
    "still_running": "仍有进程在运行此会话，请先结束或接管",
    "no_turn": "当前没有进行中的回合",
    "busy": "智能体正在回合中",
    "no_terminal": "此会话不在 tmux 中运行，请先接管",
    "in_terminal": "此会话可直接操作，无需接管",
    "unsupported": "这个智能体不支持此操作",
    "unsure_process": "无法确定是哪个进程在运行此会话",
    "outside_workspaces": "此会话的文件夹不在 control.workspaces 中，请添加后重启",
    "too_many": "托管的会话已达上限，请先结束一个",
    "dialog_open": "智能体的终端里有打开的对话框或菜单",
    "copy_mode": "智能体的 tmux 窗格处于复制模式",
    "no_details": "智能体没有说明要做什么，因此不能在这里批准",
    "request_changed": "请求在显示之后已改变",
    "request_gone": "该请求已被回应或撤回",
    "unreachable": "无法连接那台机器",
    "not_from_here": "那台机器须开启控制，并在 fleet.steered_by 中列出本机",
    "not_all_shown": "被遮盖的部分可能藏有命令，因此只能在它所在的机器上批准",
    "expired": "操作到达那台机器时已过期，没有执行",
    "outcome_unknown": "那台机器的回应丢失，结果未知，请先查看再决定是否重试",
}


def handle(session: Session, here: str | None) -> str:
    """What to type for it. In a fleet, whose member `here` is, it names the machine: another may hold the chat next."""
    short = short_id(session.native_id)
    return hosted(short, host) if (host := session.host or here) else short


def named(session: Session, here: str | None) -> list[Span]:
    """Which session is meant. `session` must be masked already, since its title is cut here."""
    project = f"{session.project.name} · " if session.project else ""
    title: list[Span] = [Strong(one_line(session.title, NAME_LENGTH)), " · "] if session.title else []
    return [*title, f"{project}{session.source_label} · ", Key(handle(session, here))]


def missing_lines(missing: Sequence[Member]) -> list[Line]:
    def words(member: Member) -> str:
        if member.local:
            return t(
                "NATS cannot be reached, so the other machines are missing.", "无法连接 NATS，缺少其他机器的信息。"
            )
        if member.reachable:
            return t(f"{member.name} is missing: {member.problem}", f"缺少 {member.name}：{member.problem}")
        ago = member.last_seen and clock(max(0, time.time() - member.last_seen))
        seen = t(f" It was last seen {ago} ago.", f"上次在线是 {ago} 前。") if ago else ""
        return t(f"{member.name} cannot be reached.", f"无法连接 {member.name}。") + seen

    return [line(f"🔌 {words(member)}") for member in missing]


def state_words(session: Session) -> str:
    if session.reason == "unreachable":
        return t("🔌 Unreachable", "🔌 无法连接")
    words = attention_words(session.attention.kind) if session.attention else state_name(session.state)
    return f"{MARKS[session.state]} {words}{doubt_words(session)}"


def receipt_words(receipt: Receipt, done: str) -> str:
    why = f" ({obstacle_words(receipt.obstacle)})" if receipt.obstacle else ""
    return {
        "done": f"✅ {done}",
        "delivered": t("✅ Delivered", "✅ 已送达"),
        "queued": t("⏳ Queued by the agent", "⏳ 智能体已排队"),
        "held": t("⏳ Held until the agent can take it", "⏳ 暂存中，稍后发送") + why,
        "unconfirmed": t("⚠️ Typed once, but not seen to arrive", "⚠️ 已输入一次，但未确认送达"),
    }[receipt.outcome]


def obstacle_words(obstacle: Obstacle) -> str:
    return t(OBSTACLES[obstacle], CHINESE_OBSTACLES.get(obstacle, OBSTACLES[obstacle]))


def failure(error: TailtowerError) -> Line:
    words = (
        t(str(error), CHINESE_OBSTACLES.get(error.obstacle, str(error)))
        if isinstance(error, ObstacleError)
        else str(error)
    )
    pieces = enumerate(_TO_TYPE.split(f"⚠️ {words[:1].upper()}{words[1:]}"))
    return line(*(Mono(piece) if place % 2 else piece for place, piece in pieces if piece))
