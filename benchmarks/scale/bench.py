"""What the parts share: the history, the scratch home, and the measuring of one row of the table."""

import contextlib
import json
import os
import shutil
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.history import describe
from benchmarks.server import Server, environment, live_session, serving
from tailtower.demo.agent_log import AgentLog
from tailtower.demo.claude_log import ClaudeLog

MOST_REPEATS, REPEAT_SECONDS = 7, 0.5
SAMPLE_SECONDS = 0.02


@dataclass
class Row:
    """`seconds` takes the place of the time that passed, and `process` that of the server."""

    note: str = ""
    seconds: float | None = None
    repeats: int = 1
    process: psutil.Process | None = None
    peak: int = 0


class Bench:
    def __init__(self, home: Path, history: Path, patience: float) -> None:
        self.home, self.history, self.patience = home, history, patience
        self.truth = json.loads((history / "truth.json").read_bytes())
        self.variables = environment(home, history)
        self.server: Server | None = None
        self.routes_asked: set[str] = set()
        self.is_fresh = not (home / "cache").exists()
        self.largest = self._copy_largest()
        self.written: list[AgentLog] = [self.largest]
        """What is added to the history meanwhile."""

    def heading(self) -> str:
        about = f"{describe(self.truth)}; {os.cpu_count()} cores"
        return f"{about}\n\n| Interface | Feature | Time | CPU | Memory | Note |\n|---|---|--:|--:|--:|---|"

    @contextlib.contextmanager
    def serving(self, *flags: str) -> Iterator[Server]:
        with serving(self.home, self.history, *flags) as self.server:
            yield self.server
        self.server = None

    @contextlib.contextmanager
    def live_session(self) -> Iterator[ClaudeLog]:
        with live_session(self.home, self.home / "work") as log:
            self.written.append(log)
            yield log
            log.end()

    @contextlib.contextmanager
    def row(self, interface: str, feature: str) -> Iterator[Row]:
        row, done = Row(), threading.Event()

        def watch() -> None:
            while not done.wait(SAMPLE_SECONDS):
                self._note_memory(row)

        threading.Thread(target=watch, daemon=True).start()
        cpu, began = self._cpu(), time.perf_counter()
        try:
            yield row
        finally:
            done.set()
        seconds = time.perf_counter() - began if row.seconds is None else row.seconds
        cpu = (self._cpu() - cpu) / row.repeats
        self._note_memory(row)
        cells = interface, feature, duration(seconds), duration(cpu), f"{row.peak / 1e6:,.0f} MB", row.note
        print(f"| {' | '.join(cells)} |", flush=True)

    def repeat(self, row: Row, work: Callable[[], object]) -> None:
        times: list[float] = []
        while len(times) < MOST_REPEATS and sum(times) < REPEAT_SECONDS:
            began = time.perf_counter()
            work()
            times.append(time.perf_counter() - began)
        row.seconds, row.repeats = statistics.median(times), len(times)
        if times[0] > 2 * row.seconds + 0.02:
            row.note = f"first {duration(times[0])}"

    def _cpu(self) -> float:
        """A child counts once it has ended."""
        ours = sum(psutil.Process().cpu_times()[2:4])
        return ours + (sum(self.server.process.cpu_times()[:4]) if self.server else 0)

    def _note_memory(self, row: Row) -> None:
        if process := row.process or (self.server and self.server.process):
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                row.peak = max(row.peak, sum(one.memory_info().rss for one in family))

    def _copy_largest(self) -> ClaudeLog:
        """Of two logs with one id, the newer is read."""
        own = (key for key, row in self.truth.items() if key.startswith("claude:") and not row["subagent"])
        native_id = max(own, key=lambda key: self.truth[key]["bytes"]).partition(":")[2]
        (original,) = self.history.glob(f".claude/projects/*/{native_id}.jsonl")
        log = ClaudeLog(self.home, "/home/dev/work/monolith")
        log.native_id = log._session = native_id
        log.path = self.home / original.relative_to(self.history)
        if self.is_fresh:
            log.path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, log.path)
        return log


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"
