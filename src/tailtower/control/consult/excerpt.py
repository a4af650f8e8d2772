"""A session's words since its last compaction, masked and cut to size."""

import asyncio

from tailtower.model import events as e
from tailtower.model.protocols import Sessions
from tailtower.privacy.door import Door

LONGEST_EXCERPT = 80_000
LONGEST_DIFF = 1500
MOST_EVENTS = 5000
PAGE = 100
_SPEAKERS = {"person": "User", "agent": "Parent agent", "system": "System"}


async def excerpt_of(sessions: Sessions, session_id: str, door: Door) -> str:
    """If it is too long, the newest part. Whole events are masked, so that no cut goes through a secret."""
    parts: list[str] = []
    room, before = LONGEST_EXCERPT, None
    for _ in range(MOST_EVENTS // PAGE):
        page = await sessions.events(session_id, PAGE, before)
        for event in reversed((await asyncio.to_thread(door.show, page)).events):
            # Straight after a compaction whose summary is not logged, there would be nothing to go on.
            if isinstance(event, e.Compaction) and parts:
                return _joined(parts, "[What came before was compacted.]")
            if text := _told(event):
                if (room := room - len(text)) < 0:
                    return _joined(parts, "[What came before is left out.]")
                parts.append(text)
        if not (page.more and page.events):
            return _joined(parts, "[The session begins.]")
        before = page.events[0].seq
    return _joined(parts, "[What came before is left out.]")


def _joined(newest_first: list[str], opening: str) -> str:
    return "\n\n".join([opening, *reversed(newest_first)])


def _told(event: e.Event) -> str | None:
    match event:
        case e.Prompt():
            return f"{_SPEAKERS[event.author]}: {event.text}"
        case e.Reply():
            return f"Agent: {event.text}"
        case e.Notice():
            return f"System: {event.text}"
        case e.Call():
            diffs = "".join(f"\n{change.diff}" for change in event.changes if change.diff)
            return f"Agent calls {event.tool}: {event.target}{diffs[:LONGEST_DIFF]}"
        case e.Result():
            code = f", exit code {event.exit_code}" if event.exit_code else ""
            return f"Result of {event.tool} {event.target} ({event.outcome}{code}):\n{event.output}"
        case e.Todos():
            return "Tasks:" + "".join(f"\n- {item.text} ({item.status})" for item in event.items[:50])
        case e.Problem():
            return f"[The model's provider failed: {event.fault}.]"
        case e.TurnEnd() if event.reason != "completed":
            return f"[The turn ended: {event.reason}.]"
    return None
