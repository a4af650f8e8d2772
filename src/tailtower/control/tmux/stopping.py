"""Ends a turn as a person would, with Escape."""

import asyncio
import time

from tailtower.control.tmux.locks import alone
from tailtower.control.tmux.seat import Seat
from tailtower.control.tmux.text import is_shown
from tailtower.control.trail import Trail
from tailtower.model.actions import Delivery
from tailtower.model.errors import ObstacleError
from tailtower.model.events import Prompt, TurnEnd

# Two that come sooner are read as one key.
BETWEEN_KEYS_SECONDS = 0.3
CONFIRM_SECONDS = 8
RECENT_EVENTS = 50


async def stop(seat: Seat) -> Delivery:
    async with alone(seat.session.id):
        before = await seat.look()
        if before.capture.diverted:
            raise ObstacleError("copy_mode")
        if not seat.session.in_turn:
            raise ObstacleError("no_turn")
        if before.input is None and seat.session.state == "working" and not before.asking:
            raise ObstacleError("dialog_open")  # Escape would only close the person's menu.
        recent = (await seat.tower.events(seat.session.id, RECENT_EVENTS)).events
        trail = Trail(seat.tower, seat.session.id)
        for key in seat.recipe.stop if before.input else ("Escape",):
            await seat.press(key)
            await asyncio.sleep(BETWEEN_KEYS_SECONDS)
        stopped = await _has_stopped(seat, trail)
        if before.input and not before.input.text:
            await _clear_returned(seat, [event.text for event in recent if isinstance(event, Prompt)][-1:])
        return "done" if stopped else "unconfirmed"


async def _has_stopped(seat: Seat, trail: Trail) -> bool:
    deadline = time.monotonic() + CONFIRM_SECONDS
    while time.monotonic() < deadline:
        await seat.check()
        # A queued message may start the next turn at once.
        if not seat.session.in_turn or any(isinstance(event, TurnEnd) for event in await trail.events()):
            return True
        await asyncio.sleep(0.1)
    return False


async def _clear_returned(seat: Seat, prompts: list[str]) -> None:
    """An agent that had not answered yet puts the prompt back in its box, where it would pass for a draft."""
    view = await seat.look()
    if view.input and not view.capture.diverted and any(is_shown(prompt, view.input.text) for prompt in prompts):
        await seat.erase(prompts[0], view)
