"""Answering other members' calls. Every value and every error leaves through the door."""

import asyncio
import contextlib
import itertools
import logging
from collections.abc import AsyncGenerator, Callable

import msgspec

from tailtower.fleet import subjects
from tailtower.fleet.calls import WAIT_SECONDS, WINDOW_BYTES, PieceKind, Send, packed
from tailtower.fleet.failures import as_failure
from tailtower.fleet.wire import Ask, Call, Failure
from tailtower.model.errors import BadRequestError, TailtowerError
from tailtower.privacy.door import Door, DoorShutError

Answers = Callable[[str, Ask], AsyncGenerator[object, None]]
"""Given the asker's name, as NATS vouches for it."""

PIECE_BYTES = 128 << 10
MOST_CALLS = 2000
logger = logging.getLogger(__name__)


class Line:
    """The way back to one asker, which sets the pace."""

    def __init__(self, send: Send, subject: str) -> None:
        self._send, self._subject = send, subject
        self._numbers, self._sent, self._taken = itertools.count(), 0, 0
        self._wanted, self._room = asyncio.Event(), asyncio.Event()

    def hear(self, call: Call) -> None:
        self._taken = max(self._taken, call.taken)
        self._room.set()
        if call.step == "wait":
            self._wanted.set()

    async def say(self, kind: PieceKind, data: bytes = b"") -> None:
        while data and self._sent - self._taken >= WINDOW_BYTES:
            self._room.clear()
            await self._room.wait()
        self._sent += len(data)
        await self._send(self._subject, packed(next(self._numbers), kind, data))

    async def keep_alive(self) -> None:
        """Raises `TimeoutError` once the asker has fallen silent."""
        while True:
            async with asyncio.timeout(3 * WAIT_SECONDS):
                await self._wanted.wait()
            self._wanted.clear()
            await self.say("alive")


class Answering:
    """It serves one connection, whose messages hold `largest` bytes at most."""

    def __init__(self, name: str, send: Send, answers: Answers, door: Callable[[], Door], largest: int) -> None:
        self._name, self._send, self._answers, self._door = name, send, answers, door
        self._piece = min(largest, PIECE_BYTES)
        self._open: dict[str, tuple[asyncio.Task[None], Line]] = {}

    def hear(self, subject: str, payload: bytes) -> None:
        try:
            call = msgspec.json.decode(payload, type=Call)
        except (ValueError, RecursionError):
            return
        asker = subjects.sender_of(subject)
        back = subjects.answer(self._name, asker, call.run, call.id)
        if back in self._open:
            task, line = self._open[back]
            line.hear(call)
            if call.step == "leave":
                task.cancel()
        elif call.step in ("open", "ping"):
            task = asyncio.create_task(self._serve(asker, call, line := Line(self._send, back)))
            self._open[back] = task, line
            task.add_done_callback(lambda _: self._open.pop(back))

    def close(self) -> None:
        for task, _ in self._open.values():
            task.cancel()

    async def _serve(self, asker: str, call: Call, line: Line) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                alive = tasks.create_task(line.keep_alive())
                if failure := await self._try(asker, call, line):
                    await line.say("failure", msgspec.json.encode(failure))
                else:
                    await line.say("end")
                alive.cancel()
        except* (TimeoutError, ConnectionError):
            logger.debug("fleet: %s no longer waits for its answer", asker)
        except* Exception:
            logger.exception("fleet: an answer to %s could not be sent", asker)

    async def _try(self, asker: str, call: Call, line: Line) -> Failure | None:
        try:
            if call.step == "open":
                await self._answer(asker, self._ask_in(call), line)
        except TailtowerError as error:
            return self._shown(error)
        except ConnectionError:
            raise
        except Exception:
            logger.exception("fleet: a call of %s failed", asker)
            return Failure("other", f"{self._name} met an unexpected error, which its log shows")
        return None

    def _ask_in(self, call: Call) -> Ask:
        if len(self._open) > MOST_CALLS:
            raise BadRequestError(f"{self._name} already has {MOST_CALLS} calls to answer")
        try:
            return msgspec.json.decode(call.ask, type=Ask)
        except (ValueError, RecursionError):
            raise BadRequestError(f"{self._name} does not know this request: is its tailtower older?") from None

    async def _answer(self, asker: str, ask: Ask, line: Line) -> None:
        async with contextlib.aclosing(self._answers(asker, ask)) as values:
            async for value in values:
                # Masking a huge event takes seconds, in which heartbeats must go on.
                data = msgspec.json.encode(await asyncio.to_thread(self._door().show, value, whole=True))
                for start in range(0, len(data), self._piece):
                    end = start + self._piece
                    await line.say("part" if end < len(data) else "value", data[start:end])

    def _shown(self, error: TailtowerError) -> Failure:
        try:
            return self._door().show(as_failure(error))
        except DoorShutError as shut:
            return as_failure(shut)
