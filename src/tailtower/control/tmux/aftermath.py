"""Whether the log bears out what a key was meant to decide."""

import asyncio
import contextlib
from collections.abc import Iterator

from tailtower.control.tmux.calls import Open, open_ids
from tailtower.control.trail import Trail
from tailtower.model.events import Call, Event, PermissionChange, Result
from tailtower.tower.tower import Tower

LOG_LAG_SECONDS = 2


async def logged_until_result(tower: Tower, session_id: str, asked: Open, trail: Trail) -> list[Event]:
    """An approved command may run for hours, and only its result is logged."""
    async with contextlib.aclosing(await tower.subscribe(())) as updates:
        async for _ in updates:
            if not tower.board.verdicts[session_id].active or asked.name not in open_ids(tower, session_id):
                break
    events = await trail.events()
    if _result_of(asked.call, events):
        return events
    await asyncio.sleep(LOG_LAG_SECONDS)
    return await trail.events()


def surprises(events: list[Event], call: Call, approved: bool) -> Iterator[str]:
    if (result := _result_of(call, events)) is None:
        return
    ran = result.outcome == "ok" or (result.outcome == "failed" and result.exit_code is not None)
    if approved and result.outcome == "rejected":
        yield f"{call.tool} was approved by key, but the log says that it was rejected."
    if ran and not approved:
        yield f"{call.tool} was rejected by key, but the log says that it ran."
    if any(isinstance(one, PermissionChange) and one.seq < result.seq for one in events):
        yield "The permission mode changed after a key was pressed: check it."


def _result_of(call: Call, events: list[Event]) -> Result | None:
    return next((one for one in reversed(events) if isinstance(one, Result) and one.call == call.id), None)
