"""The board's rows: a line for each session, and the details of the selected one."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from tailtower.model import status_words as words
from tailtower.model.glance import last_call_failed, nearby, within_workspace
from tailtower.model.language import t
from tailtower.model.plain import plain_line
from tailtower.model.session import Session
from tailtower.terminal.rows import Row, cell, restyled, spread
from tailtower.terminal.status_line import project_of, todo_of
from tailtower.terminal.table import STATE_STYLES, age, cost_words

DETAIL_ROWS = 6
MARGINS = 5
WIDEST_PROJECT = 20
HOST_WIDTH = 10
GAP = ("  ", "")


class Column(NamedTuple):
    """It shows from a terminal `needs` columns wide. One with no `width` shares what the others leave."""

    heading: tuple[str, str]
    width: int
    needs: int
    value: Callable[[Session, float], str | None]
    style: str = ""
    right: bool = False


def _context(session: Session, _: float) -> str | None:
    if (context := session.context) is None:
        return None
    return f"{context.used / context.window:.0%}" if context.window else f"{context.used // 1000}k"


def _cost(session: Session, _: float) -> str:
    return "" if session.cost_usd is None else cost_words(session.cost_usd, 0) + "+" * bool(session.unpriced_tokens)


def _time(session: Session, now: float) -> str:
    if session.status.ticking:
        return words.turn_clock(session.status, now)
    return age(now - session.updated).replace("now", t("now", "刚刚")) if session.updated else ""


def _doing(session: Session, _: float) -> str:
    doing = words.doing_words(session.status)
    return words.headline(nearby(session), 200).replace(doing, doing + words.doubt_words(session), 1)


PROJECT = Column(("PROJECT", "项目"), 0, 60, lambda one, _: project_of(one), "dim")
TITLE = Column(("SESSION", "会话"), 0, 0, lambda one, _: one.title or one.short_id)
DOING = Column(("STATUS", "状态"), 0, 0, _doing)
COLUMNS = (
    PROJECT,
    TITLE,
    DOING,
    Column(("AGENT", "智能体"), 16, 120, lambda one, _: one.source_label, "dim"),
    Column(("MODEL", "模型"), 20, 180, lambda one, _: one.model, "dim"),
    Column(("TIER", "权限"), 8, 160, lambda one, _: one.permission_tier, "dim"),
    Column(("STEP", "步数"), 4, 110, lambda one, _: str(one.status.step or ""), "dim", right=True),
    Column(("TODO", "待办"), 5, 100, lambda one, _: todo_of(one), right=True),
    Column(("CONTEXT", "上下文"), 7, 140, _context, "dim", right=True),
    Column(("EST. COST", "预估费用"), 9, 130, _cost, right=True),
    Column(("TIME", "时间"), 7, 40, _time, right=True),
)


def layout(width: int, here: str | None = None) -> list[tuple[Column, int]]:
    """Given this machine's name as `here`, it starts with a column of hosts."""
    hosts = [Column(("HOST", "主机"), HOST_WIDTH, 0, lambda one, _: one.host or here, "dim")] if here else []
    shown = [*hosts, *(column for column in COLUMNS if width >= column.needs + (HOST_WIDTH if here else 0))]
    free = max(0, width - MARGINS - sum(column.width for column in shown) - len(GAP[0]) * (len(shown) - 1))
    project = min(WIDEST_PROJECT, free // 5) if PROJECT in shown else 0
    title = (free - project) // 2
    shares = {PROJECT: project, TITLE: title, DOING: free - project - title}
    return [(column, shares.get(column, column.width)) for column in shown]


def heading_row(columns: Sequence[tuple[Column, int]]) -> Row:
    cells = [cell(t(*column.heading), width, "dim", column.right) for column, width in columns]
    return [("    ", ""), *_gapped(cells)]


def session_row(session: Session, columns: Sequence[tuple[Column, int]], now: float, selected: bool) -> Row:
    tone, cells = tone_of(session), []
    for column, width in columns:
        style = tone if column is DOING and session.state != "working" else column.style
        style = "dim" if session.state == "finished" else "bold" if column is TITLE and session.unseen else style
        text = column.value(session, now)
        if column is TITLE and is_unguarded(session):
            text, style = f"BYPASS {text}", "red"
        cells.append(cell(text, width, style, column.right))
    row = [("❯ " if selected else "  ", ""), (f"{session.status.mark} ", tone), *_gapped(cells), (" ", "")]
    return restyled(row, f"reverse {tone if session.attention else ''}") if selected else row


def detail_rows(session: Session, width: int, now: float) -> list[Row]:
    status = session.status
    wanted = session.attention and session.attention.detail
    notes = [
        *([(f"{words.doing_words(status)}{t(': ', '：')}{wanted}", "yellow")] if wanted else []),
        *(
            (t(f"Another agent edits {one.path}", f"另一个智能体也在编辑 {one.path}"), "red")
            for one in session.collisions
        ),
        *([(f"{words.todo_words(status.todo)} · {status.current_todo}", "")] if status.current_todo else []),
    ]
    rows = [title_row(session, width), [("  ", ""), cell(facts(session, now), width - 3, "dim")]]
    rows += [[("  ", ""), cell(text, width - 3, style)] for text, style in notes[:2]]
    for call in sorted(status.recent, key=lambda call: call.started)[len(rows) - DETAIL_ROWS :][-3:]:
        style = {"ok": "green", "failed": "red", "rejected": "red"}.get(call.outcome or "", "dim")
        target = within_workspace(session, call.action, call.target)
        did = cell(f"{words.action_words(call.action)} {target}", width - 13)
        rows.append(
            [(f"  {words.result_mark(call.outcome)} ", style), did, cell(words.call_time(call), 8, "dim", True)]
        )
    return rows + [[]] * (DETAIL_ROWS - len(rows))


def title_row(session: Session, width: int) -> Row:
    title, flag = plain_line(session.title or ""), [(" BYPASS", "bold red")] * is_unguarded(session)
    left = [("─ ", "dim"), cell(title, min(cell_len(title), width - 24), "bold"), *flag, (" ", "")]
    return spread(left, [(f" {plain_line(session.short_ref)} ─", "dim")], width, ("─", "dim"))


def facts(session: Session, now: float) -> str:
    project, subagents = session.project, len(session.subagents)
    parts = (
        project_of(session) + (f" ({project.branch})" if project and project.branch else ""),
        session.source_label,
        words.step_words(session.status),
        "" if session.cost_usd is None else t("est. ", "预估 ") + _cost(session, now),
        t(f"{subagents} subagent{'s' * (subagents > 1)}", f"{subagents} 个子智能体") * bool(subagents),
        session.model,
    )
    return " · ".join(filter(None, parts))


def tone_of(session: Session) -> str:
    return "red" if session.state == "working" and last_call_failed(session.status) else STATE_STYLES[session.state]


def is_unguarded(session: Session) -> bool:
    return session.permission_tier == "bypass" and session.state != "finished"


def _gapped(cells: Row) -> Row:
    return [piece for one in cells for piece in (GAP, one)][1:]
