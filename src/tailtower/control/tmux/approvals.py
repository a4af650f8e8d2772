"""Answers a permission dialog by key, for as long as one session waits and no better way has a request for it."""

import asyncio
import contextlib
import time
from dataclasses import dataclass
from functools import partial

from tailtower.control.desk import Desk
from tailtower.control.hook.place import is_installed
from tailtower.control.tmux.aftermath import logged_until_result, surprises
from tailtower.control.tmux.calls import Open, asked_about, open_ids, request_of
from tailtower.control.tmux.locks import alone
from tailtower.control.tmux.noticeboard import Noticeboard
from tailtower.control.tmux.outbox import Outbox
from tailtower.control.tmux.seat import Seat
from tailtower.control.tmux.view import Asking, View
from tailtower.control.trail import Trail
from tailtower.model.actions import Approve, Decision, Reject, Send
from tailtower.model.errors import ObstacleError, TailtowerError
from tailtower.sources.recipes.hook import HookRecipe

HOOK_SECONDS = 0.05
# A card that gave way to a better one would take a click with it.
HEAD_START_SECONDS = 1.5
# The agent still says that it waits for a moment after another way has answered.
AFTER_OTHERS_SECONDS = 1
QUICK_POLL_SECONDS, SLOW_POLL_SECONDS = 0.03, 0.2
SLOWEST_LOOK_SECONDS = 5
CLOSE_SECONDS = 4


@dataclass
class Shown:
    """`since` is when the dialog was first seen as it is now."""

    asked: Open
    asking: Asking
    since: float
    request: str = ""


class KeyWatch:
    def __init__(self, seat: Seat, desk: Desk, notices: Noticeboard, outbox: Outbox) -> None:
        self._seat, self._desk, self._notices, self._outbox = seat, desk, notices, outbox
        self._tower, self._id = seat.tower, seat.session.id
        self._shown: Shown | None = None
        self._deciding = False

    async def run(self) -> None:
        """It looks at the screen when something has changed, and then ever more rarely."""
        changed = time.monotonic()
        due, known = changed + self._pause(), self._circumstances()
        try:
            while (signal := self._tower.signals.by_id.get(self._id)) and signal.waiting_for == "permission":
                now = time.monotonic()
                if known != (latest := self._circumstances()):
                    changed, due, known = now, min(due, now + self._pause()), latest
                if self._others_ask():
                    self._withdraw()
                    await asyncio.sleep(SLOW_POLL_SECONDS)
                    due, known = time.monotonic() + AFTER_OTHERS_SECONDS, self._circumstances()
                    continue
                if now >= due and not self._deciding:
                    await self._follow_screen()
                    due = now + min((now - changed) / 2, SLOWEST_LOOK_SECONDS)
                await asyncio.sleep(SLOW_POLL_SECONDS if now - changed > 1 else QUICK_POLL_SECONDS)
        finally:
            self._withdraw()

    def _circumstances(self) -> object:
        return self._tower.signals.by_id.get(self._id), open_ids(self._tower, self._id), self._deciding

    def _pause(self) -> float:
        """Longer where a daemon or a hook is about to bring the request. A hook brings no subagent's."""
        signal, verdict = self._tower.signals.by_id.get(self._id), self._tower.board.verdicts.get(self._id)
        own = verdict is None or verdict.reason != "subagent_waiting"
        hook = self._tower.catalog.sources[self._seat.session.source].recipe(HookRecipe)
        hooked = own and hook is not None and is_installed()
        return HEAD_START_SECONDS if hooked or (signal and signal.remote) else HOOK_SECONDS

    def _others_ask(self) -> bool:
        family = (self._id, *self._tower.board.descendants(self._id))
        return any(request.channel != "tmux" for member in family for request in self._desk.of(member))

    def _withdraw(self) -> None:
        if self._shown:
            self._desk.withdraw(self._shown.request)
        self._shown = None

    async def _read(self) -> tuple[View, Open | None]:
        view = await self._seat.look()
        return view, (await asked_about(self._tower, self._id, view.asking) if view.asking else None)

    async def _follow_screen(self) -> None:
        view, asked = await self._read()
        if self._deciding:
            return
        if asked and view.asking and self._shown and self._shown.asked == asked:
            if self._shown.asking != view.asking:
                self._shown.asking, self._shown.since = view.asking, time.monotonic()
            return
        self._withdraw()
        if asked and view.asking and view.asking.key and not self._others_ask():
            shown = self._shown = Shown(asked, view.asking, time.monotonic())
            shown.request = self._desk.open(request_of(asked, self._seat.session.cwd), partial(self._decide, shown))

    async def _decide(self, shown: Shown, decision: Decision) -> None:
        self._deciding, self._shown = True, None
        try:
            async with alone(self._id):
                key = await self._key_once_still(shown, decision)
                trail = Trail(self._tower, shown.asked.session)
                await self._seat.press(key)
                await self._see_it_close(shown, key)
        finally:
            self._deciding = False
        self._notices.spawn(self._confirm(shown.asked, trail, isinstance(decision, Approve)))
        if isinstance(decision, Reject) and decision.reason.strip():
            self._notices.spawn(self._give_reason(decision.reason))

    async def _key_once_still(self, shown: Shown, decision: Decision) -> str:
        assert self._seat.recipe.dialog
        deadline = time.monotonic() + CLOSE_SECONDS
        while time.monotonic() < deadline:
            view, asked = await self._read()
            if view.capture.diverted:
                raise ObstacleError("copy_mode")
            if view.asking is None or asked != shown.asked:
                raise ObstacleError("request_gone")
            if view.asking != shown.asking:
                shown.asking, shown.since = view.asking, time.monotonic()
            if time.monotonic() - shown.since >= self._seat.recipe.dialog.settle_seconds:
                if key := view.asking.key if isinstance(decision, Approve) else "Escape":
                    return key
                break
            await asyncio.sleep(QUICK_POLL_SECONDS)
        raise ObstacleError("request_changed", "someone is using the dialog in the terminal: nothing was pressed")

    async def _see_it_close(self, shown: Shown, key: str) -> None:
        deadline = time.monotonic() + CLOSE_SECONDS
        while time.monotonic() < deadline:
            view, asked = await self._read()
            if view.input and view.input.text == key:
                self._notices.alert(self._id, f"The dialog had closed, and the key {key} went into the input box.")
            if view.asking is None or view.asking.body != shown.asking.body or asked not in (None, shown.asked):
                return
            await asyncio.sleep(QUICK_POLL_SECONDS)
        self._notices.alert(self._id, "A key was pressed, but the dialog is still open: look at the terminal.")
        raise TailtowerError("the agent did not take the key: its dialog is still open")

    async def _confirm(self, asked: Open, trail: Trail, approved: bool) -> None:
        with contextlib.suppress(TailtowerError, KeyError):
            events = await logged_until_result(self._tower, self._id, asked, trail)
            for surprise in surprises(events, asked.call, approved):
                self._notices.alert(self._id, surprise)

    async def _give_reason(self, reason: str) -> None:
        """Escape takes no reason, so it follows as a message."""
        try:
            await self._outbox.send(self._seat, Send(session=self._id, text=reason))
        except TailtowerError as error:
            self._notices.alert(self._id, f"The reason for a rejection was not sent ({error}): {reason}")
