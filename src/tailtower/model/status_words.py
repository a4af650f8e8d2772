"""The status line's parts in the locale's language, for every view outside the page. Each is one plain line."""

from tailtower.model.events import AttentionKind, CallAction, Fault, Outcome
from tailtower.model.language import t
from tailtower.model.plain import plain_line
from tailtower.model.session import Session
from tailtower.model.status import (
    ACTION_WORDS,
    ATTENTION_WORDS,
    DOING_WORDS,
    LINE_TARGET_LENGTH,
    Doing,
    RecentAction,
    State,
    Status,
    TodoCount,
    clock,
    fault_words,
    one_line,
)

STATES: dict[State, tuple[str, str]] = {
    "needs_you": ("Needs you", "等你处理"),
    "working": ("Working", "工作中"),
    "crashed": ("Crashed", "已崩溃"),
    "failed": ("Failed", "失败"),
    "interrupted": ("Interrupted", "已中断"),
    "ready": ("Ready", "就绪"),
    "finished": ("Finished", "已结束"),
}
RESULTS: dict[Outcome | None, tuple[str, str, str]] = {
    None: ("…", "running", "进行中"),
    "ok": ("✓", "ok", "成功"),
    "failed": ("✗", "failed", "失败"),
    "rejected": ("✗", "rejected", "已拒绝"),
    "cancelled": ("■", "cancelled", "已取消"),
    "unknown": ("?", "result unknown", "结果未知"),
}
CHINESE_ACTIONS: dict[CallAction, str] = {
    "command": "运行",
    "read": "读取",
    "edit": "编辑",
    "delete": "删除",
    "search": "搜索",
    "web": "浏览",
    "subagent": "委派",
    "todo": "更新待办",
    "question": "提问",
    "plan": "提出计划",
    "job": "查看任务",
    "other": "调用",
}
CHINESE_WAITS: dict[AttentionKind, str] = {
    "permission": "等待授权",
    "question": "有问题要问",
    "plan": "等待批准计划",
    "quota": "余额或额度不足",
    "sign_in": "需要登录",
}
CHINESE_FAULTS: dict[Fault, str] = {
    "quota": "余额或额度不足",
    "sign_in": "未登录",
    "rate_limit": "被限流",
    "timeout": "超时",
    "network": "连接中断",
    "server": "服务端错误",
    "empty_reply": "回复为空",
    "bad_request": "请求被拒绝",
    "other": "请求失败",
}
CHINESE_DOING: dict[Doing, str] = {
    "thinking": "思考中",
    "replying": "回复中",
    "retrying": "重试中",
    "subagents": "子智能体工作中",
    "background": "空闲 · 后台",
    "needs_you": "等你处理",
    "crashed": "已崩溃",
    "rebooted": "因重启而中断",
    "failed": "失败",
    "interrupted": "已中断",
    "ready": "就绪",
    "finished": "已结束",
    "unreachable": "机器无法连接",
}


def status_line(status: Status, now: float) -> str:
    """`status.line` in the locale's language, with its clock run on to `now`."""
    parts = f"{status.mark} {headline(status)}", step_words(status), turn_clock(status, now), todo_words(status.todo)
    return " · ".join(filter(None, parts))


def headline(status: Status, length: int = LINE_TARGET_LENGTH) -> str:
    """`Run: pnpm test`."""
    detail = detail_words(status, length)
    return doing_words(status) + (t(": ", "：") + detail if detail else "")


def doing_words(status: Status) -> str:
    """The headline's first half."""
    if status.attention:
        return attention_words(status.attention)
    if status.action:
        return action_words(status.action)
    return t(DOING_WORDS[status.doing], CHINESE_DOING[status.doing])


def detail_words(status: Status, length: int = LINE_TARGET_LENGTH) -> str:
    """The headline's second half, if it has one: the fault or the target."""
    if fault := status.fault:
        code = f"（HTTP {status.http_status}）" if status.http_status else ""
        return t(fault_words(fault, status.http_status), CHINESE_FAULTS[fault] + code)
    return one_line(plain_line(status.target or ""), length)


def action_words(action: CallAction) -> str:
    return t(ACTION_WORDS[action], CHINESE_ACTIONS[action])


def attention_words(kind: AttentionKind) -> str:
    return t(ATTENTION_WORDS[kind], CHINESE_WAITS[kind])


def state_name(state: State) -> str:
    return t(*STATES[state])


def doubt_words(session: Session) -> str:
    """To append to a state that the session's process could not confirm."""
    unsure = session.certainty != "sure" and session.state in ("working", "needs_you", "crashed")
    return t(" (probably)", "（可能）") * unsure


def step_words(status: Status) -> str:
    if not (step := status.step):
        return ""
    return (
        t(f"step {step}", f"第 {step} 步") if status.ticking else t(f"{step} step{'s' * (step > 1)}", f"共 {step} 步")
    )


def turn_clock(status: Status, now: float) -> str:
    if status.ticking and status.turn_started is not None:
        return clock(now - status.turn_started)
    return "" if status.seconds is None else clock(status.seconds)


def todo_words(todo: TodoCount | None) -> str:
    return f"{t('todo', '待办')} {todo.done}/{todo.total}" if todo else ""


def result_mark(outcome: Outcome | None) -> str:
    return RESULTS[outcome][0]


def result_words(outcome: Outcome | None) -> str:
    return t(*RESULTS[outcome][1:])


def call_time(call: RecentAction) -> str:
    """How long a call took, or nothing until it ends."""
    if call.seconds is None:
        return ""
    return f"{max(0.0, call.seconds):.1f}s" if call.seconds < 9.95 else clock(max(10, call.seconds))
