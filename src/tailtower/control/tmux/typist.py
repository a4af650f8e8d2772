"""Types one message into an agent's input box, once at most."""

import asyncio
import time
from collections.abc import Callable

from tailtower.control.tmux import client
from tailtower.control.tmux.locks import alone
from tailtower.control.tmux.seat import Seat
from tailtower.control.tmux.text import is_shown, pastes, typable
from tailtower.control.tmux.view import View
from tailtower.control.trail import Trail, letters
from tailtower.model.actions import Delivery
from tailtower.model.errors import ObstacleError, TailtowerError
from tailtower.model.steering import Obstacle

LOOK_SECONDS = 0.03
ECHO_SECONDS = 5
CONFIRM_SECONDS = 8
# A draft that has changed within this time is still being written.
DRAFT_REST_SECONDS = 1.5
PASTE_REST_SECONDS = 0.2
ENTER_AGAIN_SECONDS = 1.5
SHOWN_LETTERS = 20


class HeldError(ObstacleError):
    """It may pass, so the message can wait."""


class Typist:
    """It presses Enter only while the box holds its own text, and pastes anew only what it has erased unsent."""

    def __init__(self, seat: Seat, text: str, as_command: bool) -> None:
        self._seat, self._recipe, self._as_command = seat, seat.recipe, as_command
        self._text = typable(text, seat.recipe, as_command)
        self._in_shell = as_command and self._text.startswith("!")
        self._draft = ("", 0.0)
        self.pasted = False

    async def attempt(self) -> Delivery:
        seat = self._seat
        await seat.check()
        if seat.waits and not self.pasted:
            raise HeldError("dialog_open")
        async with alone(seat.session.id):
            try:
                if not await self._put_in():
                    return "unconfirmed"
            except HeldError:
                if self.pasted and seat.waits:
                    await self._take_back()
                raise
            trail = Trail(seat.tower, seat.session.id)
            await seat.press("Enter")
            try:
                return await self._confirm(trail)
            except TailtowerError:  # A command can end the agent. An error would invite a second try.
                return await trail.fate(self._text, self._as_command) or "unconfirmed"

    async def _put_in(self) -> bool:
        if not self.pasted:
            await self._make_room()
            self.pasted = True
            for piece in pastes(self._text, self._recipe.longest_paste):
                await client.paste(self._seat.pane, piece)
        shown = await self._until(self._holds_text)
        if shown and self._recipe.swallows_enter:
            await asyncio.sleep(PASTE_REST_SECONDS)
            return self._holds_text(await self._free_view())
        return shown

    async def _take_back(self) -> None:
        """A dialog may take no answer while the box below it holds a text."""
        view = await self._seat.look()
        if view.capture.diverted or self._in_shell or not self._holds_text(view):
            return
        await self._seat.erase(self._text, view)
        deadline = time.monotonic() + ECHO_SECONDS
        while self.pasted and time.monotonic() < deadline:
            await asyncio.sleep(LOOK_SECONDS)
            box = (await self._seat.look()).input
            self.pasted = bool(box and box.text)

    async def _free_view(self) -> View:
        view = await self._seat.look()
        if obstacle := self._obstacle(view):
            raise HeldError(obstacle)
        return view

    def _obstacle(self, view: View) -> Obstacle | None:
        if view.capture.diverted:
            return "copy_mode"
        return "dialog_open" if self._seat.waits or view.input is None else None

    async def _until(self, holds: Callable[[View], bool]) -> bool:
        deadline = time.monotonic() + ECHO_SECONDS
        while not holds(await self._free_view()):
            if time.monotonic() > deadline:
                return False
            await asyncio.sleep(LOOK_SECONDS)
        return True

    async def _make_room(self) -> None:
        view = await self._free_view()
        assert view.input
        if view.input.shell:
            raise HeldError("draft", "the agent's input box is in shell mode")
        if not view.input.text:
            return
        if view.input.text != self._draft[0]:
            self._draft = view.input.text, time.monotonic()
        # A second stash would replace the first.
        if self._recipe.stash is None or view.shows(self._recipe.stashed):
            raise HeldError("draft")
        if time.monotonic() - self._draft[1] < DRAFT_REST_SECONDS:
            raise HeldError("draft")
        await self._seat.press(self._recipe.stash)
        if not await self._until(lambda view: view.input == ("", False)):
            raise ObstacleError("draft")

    def _holds_text(self, view: View) -> bool:
        box = view.input
        return box is not None and box.shell == self._in_shell and is_shown(self._text, box.text)

    async def _confirm(self, trail: Trail) -> Delivery:
        seat, pressed = self._seat, time.monotonic()
        deadline = pressed + CONFIRM_SECONDS
        queue = self._recipe.box.queue if seat.session.in_turn else None
        while time.monotonic() < deadline:
            await asyncio.sleep(LOOK_SECONDS)
            if fate := await trail.fate(self._text, self._as_command):
                return fate
            view = await seat.look()
            if not self._holds_text(view):
                if view.shows(queue) and letters(self._text)[:SHOWN_LETTERS] in letters(view.plain):
                    return "queued"
            elif self._recipe.swallows_enter and time.monotonic() - pressed > ENTER_AGAIN_SECONDS:
                pressed = time.monotonic()
                if not self._obstacle(view):
                    await seat.press("Enter")
        return "unconfirmed"
