"""One run of a hook, from its request to its decision or to the end of the dialog that it stands for."""

import asyncio
import contextlib
import time
from collections.abc import Mapping

import msgspec

from tailtower.control.desk import reply_to
from tailtower.control.driver import Ground
from tailtower.model.actions import Decision
from tailtower.model.errors import ObstacleError, TailtowerError
from tailtower.model.evidence import Signal
from tailtower.sources.parsing import parse
from tailtower.sources.recipes.hook import Asking, HookRecipe
from tailtower.state.summary import KEPT_TEXT

# An agent that shows no dialog by then is waiting for the hook, which is let go.
DIALOG_SECONDS = 2
# For so long after a request, the agent's status may still be about the dialog before.
SETTLE_SECONDS = 0.7
FIRST_LOOK_SECONDS, LOOK_SECONDS = 0.02, 0.1
TAKEN_SECONDS = 5


class _Message(msgspec.Struct):
    agent: str
    event: msgspec.Raw


_MESSAGE = msgspec.json.Decoder(_Message)


class Visits:
    def __init__(self, ground: Ground, recipes: Mapping[str, HookRecipe]) -> None:
        self._ground, self._recipes = ground, recipes

    async def receive(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        message = parse(_MESSAGE, await reader.readline())
        if recipe := self._recipes.get(message.agent):
            await Visit(self._ground, recipe.read(bytes(message.event)), reader, writer).attend()


class Visit:
    """A decision goes down this hook's own line, so it can answer no other call."""

    def __init__(
        self, ground: Ground, asking: Asking, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._tower, self._desk, self._asking, self._writer = ground.tower, ground.desk, asking, writer
        self._session, self._came = asking.request.session, time.monotonic()
        self._last_word = asyncio.create_task(_last_word(reader))
        self._since: float | None = None
        self._call: str | None = None
        self._decided = False

    async def attend(self) -> None:
        try:
            if await self._dialog_shows():
                card = self._desk.open(self._asking.request, self._decide)
                try:
                    while not await self._hook_left(LOOK_SECONDS) and (self._decided or self._stands()):
                        pass
                finally:
                    self._desk.withdraw(card)
        finally:
            self._last_word.cancel()

    async def _dialog_shows(self) -> bool:
        tower = self._tower
        for log in tower.catalog.locate(self._asking.log) if self._asking.log else ():
            tower.index.notice(log)
        # A driver that speaks for the process gets the same request at first hand.
        while self._session not in tower.signals.pushed and time.monotonic() - self._came < DIALOG_SECONDS:
            tower.review([self._session])
            if wait := self._wait():
                self._since = wait.since
                return True
            if await self._hook_left(FIRST_LOOK_SECONDS):
                break
        return False

    def _wait(self) -> Signal | None:
        signal = self._tower.signals.by_id.get(self._session)
        known = self._session in self._tower.index.entries
        return signal if known and signal and signal.alive is not False and signal.status == "waiting" else None

    def _stands(self) -> bool:
        """The hook is not told of an approval in the terminal. The status shows it, or else the call's result."""
        wait, entry = self._wait(), self._tower.index.entries.get(self._session)
        calls = entry.summary.work.turn.calls if entry and entry.summary.work.turn else {}
        if self._call and self._call not in calls:
            return False
        alike = (key for key, call in calls.items() if call.tool == self._asking.request.tool)
        self._call = self._call or next(
            (key for key in alike if calls[key].target == self._asking.target[:KEPT_TEXT]), None
        )
        if time.monotonic() - self._came < SETTLE_SECONDS:
            self._since = wait.since if wait else self._since
            return True
        return wait is not None and wait.since == self._since

    async def _hook_left(self, seconds: float) -> bool:
        return bool((await asyncio.wait([self._last_word], timeout=seconds))[0])

    async def _decide(self, decision: Decision) -> None:
        asking = self._asking
        self._tower.reread(self._session)
        if self._last_word.done() or not self._stands():
            raise ObstacleError("request_gone")
        output = reply_to(decision, asking.request, asking.approve, asking.reject, asking.answer)
        self._decided = True
        self._writer.write(msgspec.json.encode(output) + b"\n")
        if not await self._hook_left(TAKEN_SECONDS):
            raise TailtowerError("the agent's hook has not taken the decision: look at its terminal")
        if self._last_word.cancelled() or self._last_word.result() != b"taken\n":
            raise ObstacleError("request_gone")  # Another server was first.


async def _last_word(reader: asyncio.StreamReader) -> bytes:
    with contextlib.suppress(OSError, ValueError):
        return await reader.readline()
    return b""
