"""A session's status as a pill. It has been masked already."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from tailtower.model import status_words as words
from tailtower.model.events import Outcome
from tailtower.model.glance import JUST_SECONDS, last_call_failed, nearby, turn_end, within_workspace
from tailtower.model.language import speaking, t
from tailtower.model.pill import Pill, PillLine, PillRow, Pills, PillSection, PillTone
from tailtower.model.plain import plain_line
from tailtower.model.session import Session
from tailtower.model.status import RecentAction, State

MOST_SUBAGENTS = 6
_TONES: dict[State, PillTone] = {"working": "working", "needs_you": "waiting", "failed": "failed", "crashed": "failed"}
_CALL_TONES: dict[Outcome | None, PillTone] = {None: "working", "ok": "done", "failed": "failed"}


def pills_of(sessions: Sequence[Session], now: float) -> dict[str, Pills]:
    """By native id, for this machine's dsh sessions that have something to show."""
    own = [session for session in sessions if session.source == "dsh" and session.host is None]
    children: dict[str | None, list[Session]] = defaultdict(list)
    for session in own:
        children[session.parent].append(session)
    return {
        session.native_id: _in_both(partial(_pill, session, list(_at_work_below(session, children))))
        for session in own
        if (until := _until(session)) is None or until > now
    }


def offline() -> Pills:
    def pill() -> Pill:
        line = PillLine(tone="offline", mark="○", headline=t("tailtower is offline", "tailtower 未连接"))
        advice = t(
            "Start it with “tailtower”. If it is running, “tailtower doctor” says what is wrong.",
            "运行“tailtower”即可启动。若已在运行，可用“tailtower doctor”查看原因。",
        )
        return Pill(line, [PillSection(t("No status", "暂无状态"), text=advice)])

    return _in_both(pill)


def _in_both(make: Callable[[], Pill]) -> Pills:
    return Pills(*(speaking(language)(make)() for language in ("en", "zh")))


def _at_work_below(session: Session, children: Mapping[str | None, list[Session]]) -> Iterator[Session]:
    for child in children.get(session.id, ()):
        if child.state in ("working", "needs_you"):
            yield child
        yield from _at_work_below(child, children)


def _until(session: Session) -> float | None:
    """The end of a turn is news for a moment. Work, a wait and a failure stay."""
    status = session.status
    if session.state in _TONES or status.doing == "background":
        return None
    return turn_end(status) + JUST_SECONDS


def _pill(session: Session, subagents: list[Session]) -> Pill:
    status, line, sections = session.status, _line(session), []
    if status.todo and status.todo.total:
        title = words.todo_words(status.todo).capitalize()
        sections.append(PillSection(title, text=plain_line(status.current_todo or ""), progress=status.todo))
    if status.recent:
        sections.append(PillSection(t("Last actions", "最近动作"), [_action(session, call) for call in status.recent]))
    if count := len(subagents):
        line.after.append(t(f"{count} subagent{'s' * (count > 1)}", f"{count} 个子智能体"))
        subagents = sorted(subagents, key=lambda one: (one.state != "needs_you", one.started or 0))
        more = count - MOST_SUBAGENTS
        rest = t(f"and {more} more", f"还有 {more} 个") if more > 0 else ""
        sections.append(PillSection(t("Subagents", "子智能体"), list(map(_subagent, subagents[:MOST_SUBAGENTS])), rest))
    return Pill(line, sections, _until(session))


def _line(session: Session) -> PillLine:
    status = nearby(session)
    since = status.turn_started if status.ticking else None
    clock = "" if since else words.turn_clock(status, 0)
    line = PillLine(
        tone=_TONES.get(session.state, "quiet"),
        mark=status.mark,
        headline=words.headline(status) + words.doubt_words(session) * (session.state == "crashed"),
        before=list(filter(None, [words.step_words(status), clock])),
        since=since,
        after=list(filter(None, [words.todo_words(status.todo)])),
    )
    if session.state == "working" and last_call_failed(status):
        line.tone, line.mark = "failed", "✗"
        line.before.insert(0, t("last call failed", "上次调用失败"))
    elif status.doing == "ready" or (status.doing == "finished" and session.reason == "turn_ended"):
        line.tone, line.mark, line.headline, line.after = "done", "✓", t("last turn", "上一轮完成"), []
    return line


def _action(session: Session, call: RecentAction) -> PillRow:
    # A call that a crash left open is not running.
    outcome = call.outcome or (None if session.status.ticking else "unknown")
    target = within_workspace(session, call.action, call.target) or call.tool * (call.action == "other")
    line = PillLine(
        tone=_CALL_TONES.get(outcome, "quiet"),
        mark=words.result_mark(outcome),
        headline=plain_line(target),
        before=list(filter(None, [words.call_time(call)])),
        since=None if outcome else call.started,
    )
    return PillRow(name=words.action_words(call.action), meaning=words.result_words(outcome), line=line)


def _subagent(session: Session) -> PillRow:
    name = plain_line(session.title or "") or t("Subagent", "子智能体")
    return PillRow(name=name, meaning=words.state_name(session.state), line=_line(session))
