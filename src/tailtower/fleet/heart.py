"""Heartbeats: making this machine's, and reading anyone's."""

import itertools
import time
from collections.abc import Callable, Iterator

import msgspec

from tailtower.fleet.bucket import Entry
from tailtower.fleet.clock import ServerClock
from tailtower.fleet.wire import Beat
from tailtower.model.fleet import MachineNames
from tailtower.model.newest import keep_newest

MOST_UNECHOED = 9
_numbers: Iterator[int] = itertools.count()


def beat_in(entry: Entry | None) -> Beat | None:
    try:
        return msgspec.json.decode(entry.value, type=Beat) if entry else None
    except (ValueError, RecursionError):
        return None


def age_of(beat: Beat, entry: Entry, clock: ServerClock) -> float:
    """From when it was sent, so that a wait on the way to the server counts as well as one on the way here."""
    return max(0, clock.now() - min(entry.stamp, beat.at or entry.stamp))


class Heart:
    """It serves one connection."""

    def __init__(
        self,
        run: str,
        every: float,
        steered_by: Callable[[], tuple[str, ...]],
        clock: ServerClock,
        names: Callable[[], MachineNames],
    ) -> None:
        self._names = names
        self._run, self._every, self._steered_by, self._clock = run, every, steered_by, clock
        self._sent: dict[int, float] = {}

    def beat(self, in_step: bool = True, leaving: bool = False) -> bytes:
        number = next(_numbers)
        keep_newest(self._sent, number, time.monotonic(), MOST_UNECHOED)
        beat = Beat(
            run=self._run,
            number=number,
            sent=time.time(),
            at=self._clock.now(),
            every=self._every,
            steered_by=self._steered_by(),
            in_step=in_step,
            leaving=leaving,
            names=self._names(),
        )
        return msgspec.json.encode(beat)

    def echo(self, entry: Entry) -> None:
        """One's own beat, back from the server, keeps the common clock right."""
        if (beat := beat_in(entry)) and beat.run == self._run and beat.number in self._sent:
            self._clock.confirm(entry.stamp, self._sent.pop(beat.number))
