"""The changes that went through, each with its diff."""

from collections.abc import Iterator

from msgspec.structs import replace

from tailtower.history.pages import backwards
from tailtower.model.events import Call, Change, Result, seq_of
from tailtower.model.history import Edit, EditPage
from tailtower.model.protocols import Sessions

# Keeps one request short, however few of a long session's events are edits.
MOST_EVENTS_SEARCHED = 4000


def changes_made(call: Call | None, result: Result) -> Iterator[Change]:
    """A result's change without a diff went as its call proposed."""
    proposed = {change.path: change for change in call.changes} if call else {}
    for change in result.changes if result.outcome == "ok" else ():
        if change.diff is None and (as_proposed := proposed.get(change.path)):
            yield replace(as_proposed, op=as_proposed.op if change.op == "edit" else change.op)
        else:
            yield change


async def find_edits(
    sessions: Sessions, session_id: str, limit: int, since: int, before: int | None, file: str | None
) -> EditPage:
    """The newest edits with a seq from `since` up to `before`, of one file if its ref is given."""
    results: list[Result] = []
    calls: dict[str | None, Call] = {}
    resume, searched = None, 0
    async for event in backwards(sessions, session_id, before):
        if event.seq < since:
            break
        if len(results) >= limit or searched >= MOST_EVENTS_SEARCHED:
            resume = event.seq + 1
            break
        searched += 1
        if isinstance(event, Call) and event.changes:
            calls[event.id] = event
        elif (
            isinstance(event, Result)
            and event.outcome == "ok"
            and any(file in (None, one.ref) for one in event.changes)
        ):
            results.append(event)
    edits = []
    for result in reversed(results):
        call = calls.get(result.call) or await _call_of(sessions, session_id, result)
        made = (change for change in changes_made(call, result) if file in (None, change.ref))
        edits += [Edit(result.seq, result.time, result.call, change) for change in made]
    return EditPage(edits, resume)


async def _call_of(sessions: Sessions, session_id: str, result: Result) -> Call | None:
    if result.call is None or result.action != "edit" or all(change.diff for change in result.changes):
        return None
    events = (await sessions.events(session_id, 1, seq_of(result.call) + 1)).events
    return next((event for event in events if isinstance(event, Call)), None)
