"""A whole session as Markdown."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterable, Iterator
from datetime import datetime

from tailtower.history.inert import block, prose, span
from tailtower.history.pages import forwards
from tailtower.history.turns import TurnTally
from tailtower.model import events as e
from tailtower.model.history import TurnSummary
from tailtower.model.protocols import Sessions
from tailtower.model.search import Masker
from tailtower.model.session import EventPage, Session
from tailtower.model.status import ACTION_WORDS, clock, marker_words

AUTHORS: dict[e.Author, str] = {"person": "You", "agent": "Parent agent", "system": "System"}
LONGEST_INLINE = 200


async def export(sessions: Sessions, session: Session, door: Masker) -> AsyncIterator[str]:
    """Piece by piece. Every value passes the door before it becomes text."""
    shown = door.show(session)
    yield _joined(_heading(shown))
    tally: TurnTally | None = None
    turns = 0

    def written(page: EventPage) -> str:
        nonlocal tally, turns
        parts: list[str] = []
        for event, masked in zip(page.events, door.show(page, whole=True).events, strict=True):
            own_work_starts = event.seq == session.inherited_before > 0
            if tally and (own_work_starts or isinstance(event, e.TurnStart)):
                parts.append(_turn_summary(door.show(tally.summary())))
                tally = None
            if own_work_starts:
                parts.append("*The history above was inherited from another session.*")
            if isinstance(event, e.TurnStart):
                tally, turns = TurnTally(event), turns + 1
                parts.append(f"## Turn {turns} · {_moment(event.time)}")
            elif tally:
                tally.add(event)
            parts += _event(masked, shown.source_label)
        return _joined(parts)

    async for page in forwards(sessions, session.id):
        yield await asyncio.to_thread(written, page)
    if tally:
        yield _turn_summary(door.show(tally.summary())) + "\n"


def _joined(parts: Iterable[str]) -> str:
    return "".join(f"{part}\n\n" for part in parts if part)


def _heading(session: Session) -> Iterator[str]:
    yield f"# {span(session.title or session.short_id)}"
    facts = {
        "Agent": session.source_label,
        "Machine": span(session.host) if session.host else "",
        "Folder": span(session.cwd or ""),
        "Branch": span((session.project and session.project.branch) or ""),
        "Model": span(session.model or ""),
        "Permissions": span(session.permission.mode) if session.permission else "",
        "Started": _moment(session.started) if session.started else "",
        "Used": _spend(session.tokens, session.cost_usd, session.unpriced_tokens),
    }
    yield "\n".join(f"- {name}: {value}" for name, value in facts.items() if value)


def _event(event: e.Event, agent: str) -> list[str]:
    match event:
        case e.Prompt():
            return [f"**{AUTHORS[event.author]}**{' (queued)' * event.queued}", prose(event.text)]
        case e.Reply():
            return [f"**{agent}**{' (cut short)' * event.cut}", prose(event.text)]
        case e.Thinking():
            return ["*Thinking*", block(event.text)]
        case e.Notice():
            return ["*System*", block(event.text)]
        case e.Call():
            return list(_call(event))
        case e.Result():
            return list(_result(event))
        case e.Todos():
            return [
                "*Todos*",
                "\n".join(
                    f"- [{'x' if item.status == 'completed' else ' '}] {span(item.text)}" for item in event.items
                ),
            ]
    words = marker_words(event, span)
    return [f"> {words}"] if words else []


def _call(call: e.Call) -> Iterator[str]:
    inline = len(call.target) <= LONGEST_INLINE and "\n" not in call.target
    yield f"**{ACTION_WORDS[call.action]}** {span(call.target) if inline else ''}".rstrip()
    if not inline:
        yield block(call.target)
    if call.input and call.action != "todo":
        yield block(json.dumps(call.input, ensure_ascii=False, indent=2), "json")
    yield from (block(change.diff, "diff") for change in call.changes if change.diff)


def _result(result: e.Result) -> Iterator[str]:
    if result.outcome != "ok":
        yield f"> ✗ {span(result.tool)}: " + (f"exit code {result.exit_code}" if result.exit_code else result.outcome)
    if result.output.strip() and (result.outcome != "ok" or result.action not in ("edit", "todo")):
        yield block(result.output)
    for change in result.changes if result.action != "edit" else ():
        yield f"{'Deleted' if change.op == 'delete' else 'Changed'} {span(change.path)}"
        yield block(change.diff, "diff") if change.diff else ""


def _turn_summary(turn: TurnSummary) -> str:
    facts = [
        f"{turn.reason or 'no end'} after {clock(turn.seconds)}",
        ", ".join(map(span, turn.models)),
        ", ".join(f"{ACTION_WORDS[count.action]} ×{count.calls}" for count in turn.actions),
        f"files changed: {len(turn.files)} (+{turn.added} −{turn.removed})" if turn.files else "",
        f"failures: {turn.failures}" if turn.failures else "",
        _spend(turn.tokens, turn.cost_usd, turn.unpriced_tokens),
    ]
    return "> **Turn:** " + " · ".join(filter(None, facts))


def _spend(tokens: e.Tokens | None, cost: float | None, unpriced: int) -> str:
    if tokens is None:
        return ""
    price = "" if cost is None else f", about ${cost:.4f} at API prices"
    return f"{tokens.total:,} tokens{price}" + f" ({unpriced:,} unpriced)" * bool(unpriced)


def _moment(time: float) -> str:
    try:
        return datetime.fromtimestamp(time).astimezone().isoformat(" ", "minutes")
    except (ValueError, OverflowError, OSError):
        return "an unknown time"
