"""Runs scenes against a clock, so that one script gives both a session's past and its present."""

import heapq
import itertools
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from tailtower.demo.agent_log import AgentLog

# A scene writes to logs, and yields the seconds until its next move.
Scene = Iterator[float]
AnyLog = TypeVar("AnyLog", bound=AgentLog)

# A demo that is left on slows down, to keep its logs small.
FULL_SPEED_SECONDS = 900
SLOWEST = 12
# Seconds of thought in which Tail gets bored, and plays.
LONG_THINK = 55


class Wait(NamedTuple):
    """A command that waits for a person. The `sequel` is told whether it was approved."""

    log: AgentLog
    tool: str
    command: str
    title: str
    sequel: Callable[[bool], Scene]


class Stage:
    def __init__(self, home: Path, opening: float) -> None:
        self.home = home
        self.now = self._opening = opening
        self.waits: list[Wait] = []
        self.on_wait: Callable[[Wait], None] = self.waits.append
        self._logs: list[AgentLog] = []
        self._cues: list[tuple[float, int, Scene]] = []
        self._order = itertools.count()

    def start(self, scene: Scene, seconds_ago: float = 0) -> None:
        heapq.heappush(self._cues, (self.now - seconds_ago, next(self._order), scene))

    def play_now(self, scene: Scene) -> None:
        self.start(scene)
        self.advance(time.time(), live=True)

    def enter(self, log: AnyLog) -> AnyLog:
        """Keeps the log on the stage's clock until it leaves."""
        self._logs.append(log)
        return log

    def leave(self, log: AgentLog) -> None:
        self._logs.remove(log)
        log.close()

    def workspace(self, name: str, branch: str) -> Path:
        folder = self.home / "work" / name
        (folder / ".git").mkdir(parents=True, exist_ok=True)
        (folder / ".git/HEAD").write_bytes(f"ref: refs/heads/{branch}\n".encode())
        return folder

    @property
    def next_cue(self) -> float:
        return self._cues[0][0]

    def advance(self, until: float, *, live: bool = False) -> None:
        """Plays every move that is due. `live` moves happen at `until`, so a machine that slept does not catch up."""
        while self._cues and self.next_cue <= until:
            due, order, scene = heapq.heappop(self._cues)
            self.now = until if live else due
            for log in self._logs:
                log.at = self.now
            if (pause := next(scene, None)) is not None:
                slowness = min(SLOWEST, max(1, (self.now - self._opening) / FULL_SPEED_SECONDS))
                heapq.heappush(self._cues, (self.now + pause * slowness, order, scene))

    def close(self) -> None:
        for log in self._logs:
            log.close()
