"""Messages on their way into terminals. Each session's go in order, and wait while something is in the way."""

import asyncio
import contextlib
import time
from dataclasses import dataclass, field

from tailtower.control.tmux.noticeboard import Held, Noticeboard
from tailtower.control.tmux.seat import Seat
from tailtower.control.tmux.typist import HeldError, Typist
from tailtower.model.actions import Delivery, Receipt, Send
from tailtower.model.deadline import Deadline
from tailtower.model.errors import BadRequestError, ObstacleError, TailtowerError

RETRY_SECONDS = 0.25
SLOWEST_RETRY_SECONDS = 2
MOST_HELD = 50


@dataclass(eq=False)
class Letter:
    text: str
    typist: Typist
    deadline: Deadline
    obstacle: ObstacleError | None = None
    trying: bool = False
    blocked: asyncio.Event = field(default_factory=asyncio.Event)
    discarded: asyncio.Event = field(default_factory=asyncio.Event)


class Outbox:
    def __init__(self, notices: Noticeboard) -> None:
        self._notices = notices
        self._letters: dict[str, list[Letter]] = {}

    async def send(self, seat: Seat, action: Send) -> Receipt:
        """With no `wait`, it answers `held` at the first obstacle, and goes on trying."""
        session_id = seat.session.id
        deadline = Deadline(float("inf") if action.wait is None else action.wait)
        letter = Letter(action.text, Typist(seat, action.text, action.as_command), deadline)
        if len(self._letters.get(session_id, ())) >= MOST_HELD:
            raise BadRequestError(f"{MOST_HELD} messages are already held for this session")
        self._letters.setdefault(session_id, []).append(letter)
        carrying = self._notices.spawn(self._carry(session_id, letter))
        if action.wait is None:
            blocked = self._notices.spawn(letter.blocked.wait())
            await asyncio.wait((carrying, blocked), return_when=asyncio.FIRST_COMPLETED)
            blocked.cancel()
            if letter.obstacle and not carrying.done():
                self._notices.spawn(self._report(session_id, letter, carrying))
                return Receipt(session=session_id, outcome="held", obstacle=letter.obstacle.obstacle)
        return Receipt(session=session_id, outcome=await carrying)

    def discard(self, session_id: str) -> None:
        for letter in self._letters.get(session_id, ()):
            if letter.obstacle:
                letter.discarded.set()
        self._show(session_id)

    async def _carry(self, session_id: str, letter: Letter) -> Delivery:
        queue, began = self._letters[session_id], time.monotonic()
        try:
            # A letter that was held is not tried again once its time is up, as it may be after a suspend.
            while not (letter.discarded.is_set() or (letter.obstacle and letter.deadline.passed)):
                obstacle = None if queue[0].trying else queue[0].obstacle
                if queue[0] is letter:
                    try:
                        letter.trying = True
                        return await letter.typist.attempt()
                    except HeldError as error:
                        letter.trying, obstacle = False, error
                if obstacle:
                    letter.obstacle = obstacle
                    letter.blocked.set()
                    self._show(session_id)
                    if letter.deadline.passed:
                        break
                # Each try may start a tmux client, and a draft can stand for days.
                pause = min(max(RETRY_SECONDS, (time.monotonic() - began) / 60), SLOWEST_RETRY_SECONDS)
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(letter.discarded.wait(), pause)
            if letter.typist.pasted:
                return "unconfirmed"
            assert letter.obstacle
            raise ObstacleError(letter.obstacle.obstacle, f"nothing was sent: {letter.obstacle}")
        finally:
            queue.remove(letter)
            if not queue:
                del self._letters[session_id]
            self._show(session_id)

    async def _report(self, session_id: str, letter: Letter, carrying: asyncio.Task[Delivery]) -> None:
        """Nobody waits for this receipt any more, and the text must not be lost."""
        try:
            fault = "was typed, but not seen to arrive" if await carrying == "unconfirmed" else None
        except TailtowerError as error:
            fault = f"was not sent ({error})"
        if fault and not letter.discarded.is_set():
            self._notices.alert(session_id, f"A held message {fault}: {letter.text}")

    def _show(self, session_id: str) -> None:
        letters = [one for one in self._letters.get(session_id, ()) if not one.discarded.is_set()]
        texts = tuple(one.text for one in letters if one.obstacle)
        first = next((one.obstacle for one in letters if one.obstacle), None)
        self._notices.hold(session_id, Held(texts, first.obstacle) if first else None)
