"""Answering other members' calls. Every value and every error leaves through the door."""

import asyncio
import contextlib
import itertools
from collections.abc import AsyncGenerator, Callable

import msgspec

from tailtower.fleet import subjects
from tailtower.fleet.calls import WAIT_SECONDS, PieceKind, Send, packed
from tailtower.fleet.failures import as_failure
from tailtower.fleet.wire import Ask, Call, Failure
from tailtower.model.errors import TailtowerError
from tailtower.privacy.door import Door, DoorShutError

Answers = Callable[[str, Ask], AsyncGenerator[object, None]]
"""Given the asker's name, as NATS vouches for it."""

# NATS carries 1 MiB in a message unless told otherwise.
PIECE_BYTES = 256 << 10


class Answering:
    """It serves one connection."""

    def __init__(self, name: str, send: Send, answers: Answers, door: Callable[[], Door]) -> None:
        self._name, self._send, self._answers, self._door = name, send, answers, door
        self._open: dict[str, tuple[asyncio.Task[None], asyncio.Event]] = {}

    def hear(self, subject: str, payload: bytes) -> None:
        try:
            call = msgspec.json.decode(payload, type=Call)
        except (ValueError, RecursionError):
            return
        asker = subjects.sender_of(subject)
        back = subjects.answer(self._name, asker, call.run, call.id)
        if back in self._open:
            task, wanted = self._open[back]
            if call.step == "leave":
                task.cancel()
            wanted.set()
        elif call.ask:
            task = asyncio.create_task(self._answer(asker, call.ask, back, wanted := asyncio.Event()))
            self._open[back] = task, wanted
            task.add_done_callback(lambda _: self._open.pop(back))

    def close(self) -> None:
        for task, _ in self._open.values():
            task.cancel()

    async def _answer(self, asker: str, ask: Ask, back: str, wanted: asyncio.Event) -> None:
        numbers = itertools.count()

        async def say(kind: PieceKind, data: bytes = b"") -> None:
            await self._send(back, packed(next(numbers), kind, data))

        async def keep_alive() -> None:
            while True:
                await asyncio.wait_for(wanted.wait(), 3 * WAIT_SECONDS)
                wanted.clear()
                await say("alive")

        with contextlib.suppress(ExceptionGroup):
            async with asyncio.TaskGroup() as tasks:
                alive = tasks.create_task(keep_alive())
                try:
                    async with contextlib.aclosing(self._answers(asker, ask)) as values:
                        async for value in values:
                            data = msgspec.json.encode(self._door().show(value, whole=True))
                            for start in range(0, len(data), PIECE_BYTES):
                                end = start + PIECE_BYTES
                                await say("part" if end < len(data) else "value", data[start:end])
                    await say("end")
                except TailtowerError as error:
                    await say("failure", msgspec.json.encode(self._shown(error)))
                alive.cancel()

    def _shown(self, error: TailtowerError) -> Failure:
        try:
            return self._door().show(as_failure(error))
        except DoorShutError as shut:
            return as_failure(shut)
