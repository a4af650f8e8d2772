"""Asking another member. An answer is a numbered row of pieces, so it can be large or endless, and a gap shows."""

import asyncio
import contextlib
import os
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Literal, NamedTuple

import msgspec

from tailtower.fleet import subjects
from tailtower.fleet.failures import UnreachableError, as_error
from tailtower.fleet.wire import Ask, Call, Failure

Send = Callable[[str, bytes], Awaitable[None]]
PieceKind = Literal["part", "value", "alive", "end", "failure"]
WAIT_SECONDS = 4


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

    async def values(self, host: str, ask: Ask) -> AsyncGenerator[bytes, None]:
        send, call_id, ended = self.send, os.urandom(8).hex(), False
        if send is None:
            raise UnreachableError(host)

        async def say(step: Literal["open", "wait", "leave"]) -> None:
            call = Call(self._run, call_id, step, ask if step == "open" else None)
            await send(subjects.ask(self._name, host), msgspec.json.encode(call))

        async def keep_waiting() -> None:
            with contextlib.suppress(ConnectionError):
                while True:
                    await asyncio.sleep(WAIT_SECONDS)
                    await say("wait")

        pieces = self._open[host, call_id] = asyncio.Queue()
        waiting, expected, parts = asyncio.create_task(keep_waiting()), 0, []
        try:
            await say("open")
            while not ended:
                piece = await asyncio.wait_for(pieces.get(), 2 * WAIT_SECONDS)
                if piece is None or piece.number != expected:
                    raise UnreachableError(host)
                expected, ended = expected + 1, piece.kind in ("end", "failure")
                if piece.kind == "failure":
                    raise as_error(msgspec.json.decode(piece.data, type=Failure))
                parts.append(piece.data)
                if piece.kind == "value":
                    value, parts = b"".join(parts), []
                    yield value
        except (TimeoutError, ConnectionError):
            raise UnreachableError(host) from None
        finally:
            waiting.cancel()
            del self._open[host, call_id]
            if not ended:
                with contextlib.suppress(ConnectionError):
                    await say("leave")
