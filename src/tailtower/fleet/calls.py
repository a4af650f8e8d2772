"""Asking another member. An answer is a numbered row of pieces, so it can be large or endless, and a gap shows."""

import asyncio
import contextlib
import os
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Literal, NamedTuple

import msgspec

from tailtower.fleet import subjects
from tailtower.fleet.failures import MisreadError, UnreachableError, as_error
from tailtower.fleet.wire import Ask, Call, Failure
from tailtower.model.errors import BadRequestError, TailtowerError

Send = Callable[[str, bytes], Awaitable[None]]
PieceKind = Literal["part", "value", "alive", "end", "failure"]
WAIT_SECONDS = 4
# No more than this is on its way at once, so a heartbeat never waits long behind an answer.
WINDOW_BYTES = 1 << 20
LARGEST_VALUE = 256 << 20


class Piece(NamedTuple):
    """`part`s and the `value` that follows them make one value."""

    number: int
    kind: str
    data: bytes


def packed(number: int, kind: PieceKind, data: bytes = b"") -> bytes:
    return b"%d %b\n%b" % (number, kind.encode(), data)


def _unpacked(payload: bytes) -> Piece:
    head, _, data = payload.partition(b"\n")
    number, kind = head.decode().split()
    return Piece(int(number), kind, data)


class Calls:
    def __init__(self, name: str, run: str) -> None:
        self.send: Send | None = None
        self._name, self._run = name, run
        self._open: dict[tuple[str, str], asyncio.Queue[Piece | None]] = {}

    def hear(self, subject: str, payload: bytes) -> None:
        if pieces := self._open.get((subjects.sender_of(subject), subject.rpartition(".")[2])):
            with contextlib.suppress(ValueError):
                pieces.put_nowait(_unpacked(payload))

    def cut(self, host: str) -> None:
        for (target, _), pieces in self._open.items():
            if target == host:
                pieces.put_nowait(None)

    def hang_up(self) -> None:
        self.send = None
        for pieces in self._open.values():
            pieces.put_nowait(None)

    async def is_there(self, host: str, seconds: float) -> bool:
        with contextlib.suppress(TimeoutError, TailtowerError):
            async with asyncio.timeout(seconds):
                return not [value async for value in self.values(host, None)]
        return False

    async def values(self, host: str, ask: Ask | None) -> AsyncGenerator[bytearray, None]:
        send, call_id, ended = self.send, os.urandom(8).hex(), False
        expected = taken = told = 0
        if send is None:
            raise UnreachableError(host)

        async def say(step: Literal["open", "wait", "took", "leave", "ping"]) -> None:
            call = Call(
                self._run, call_id, step, msgspec.Raw(msgspec.json.encode(ask if step == "open" else None)), taken
            )
            await send(subjects.ask(self._name, host), msgspec.json.encode(call))

        async def keep_waiting() -> None:
            with contextlib.suppress(ConnectionError):
                while True:
                    await asyncio.sleep(WAIT_SECONDS)
                    await say("wait")

        pieces = self._open[host, call_id] = asyncio.Queue()
        waiting, value = asyncio.create_task(keep_waiting()), bytearray()
        try:
            await say("open" if ask else "ping")
            while not ended:
                async with asyncio.timeout(2 * WAIT_SECONDS):
                    piece = await pieces.get()
                if piece is None or piece.number != expected:
                    raise UnreachableError(host)
                expected, taken, ended = expected + 1, taken + len(piece.data), piece.kind in ("end", "failure")
                if piece.kind == "failure":
                    raise as_error(msgspec.json.decode(piece.data, type=Failure))
                if taken - told >= WINDOW_BYTES // 4:
                    told = taken
                    await say("took")
                value += piece.data
                if len(value) > LARGEST_VALUE:
                    raise BadRequestError(f"the answer of {host} is over {LARGEST_VALUE >> 20} MiB: ask for less")
                if piece.kind == "value":
                    yield value
                    value = bytearray()
        except (TimeoutError, ConnectionError):
            raise UnreachableError(host) from None
        except (ValueError, RecursionError):
            raise MisreadError(host) from None
        finally:
            waiting.cancel()
            del self._open[host, call_id]
            if not ended:
                with contextlib.suppress(ConnectionError):
                    await say("leave")
