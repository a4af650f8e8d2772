"""The real server on a history, with a clock that starts at its launch."""

import contextlib
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import httpx
import psutil

from tailtower.demo.claude_log import ClaudeLog

COMMAND = [sys.executable, "-m", "tailtower"]
PATIENCE_SECONDS = 600
FIRST_LIST = 50
SAMPLES = 200
LINE_PATIENCE_SECONDS = 30


def environment(home: Path, history: Path) -> dict[str, str]:
    """A scratch home, for tailtower's own files and one live session, that also reads the history."""
    return {
        **{name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA"), str(home)),
        **dict.fromkeys(("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(home / ".local/share")),
        "XDG_CACHE_HOME": str(home / "cache"),
        "LANG": "C.UTF-8",
        "TAILTOWER_SOURCES_CLAUDE_FOLDERS": json.dumps([str(history / ".claude/projects")]),
        "TAILTOWER_SOURCES_DSH_FOLDERS": json.dumps([str(history / ".dsh/sessions")]),
        "TAILTOWER_SOURCES_CODEX_FOLDERS": json.dumps([str(history / ".codex")]),
        "TAILTOWER_SOURCES_OPENCODE_FOLDERS": json.dumps([str(history / ".local/share/opencode")]),
    }


class Server:
    def __init__(self, process: subprocess.Popen[str], client: httpx.Client, launched: float) -> None:
        self.process, self.client, self.launched = psutil.Process(process.pid), client, launched

    def get(self, path: str, **parameters: Any) -> Any:
        return self.client.get(path, params=parameters).raise_for_status().json()

    def seconds_until(self, holds: Callable[[Any], object], limit: int, pause: float) -> float:
        while not holds(self.get("/api/sessions", limit=limit)):
            if time.perf_counter() - self.launched > PATIENCE_SECONDS:
                raise SystemExit("The server did not get there in time")
            time.sleep(pause)
        return time.perf_counter() - self.launched

    def first_list(self, sessions: int) -> float:
        return self.seconds_until(
            lambda answer: len(answer["sessions"]) >= min(FIRST_LIST, sessions), FIRST_LIST, 0.005
        )

    def complete(self) -> float:
        return self.seconds_until(lambda answer: answer["indexing"] is None, 1, 0.05)

    def is_indexing(self) -> bool:
        return self.get("/api/sessions", limit=1)["indexing"] is not None

    def family(self) -> list[psutil.Process]:
        return [self.process, *self.process.children(recursive=True)]

    @contextlib.contextmanager
    def stream(self, *sessions: str) -> Iterator[Iterator[str]]:
        with self.client.stream("GET", "/api/stream", params={"session": sessions}) as answer:
            lines = answer.raise_for_status().iter_lines()
            next(line for line in lines if '"hello"' in line)
            yield lines


@contextlib.contextmanager
def serving(home: Path, history: Path, *flags: str) -> Iterator[Server]:
    # Made first, so that its start-up is not counted as the server's.
    with httpx.Client(timeout=PATIENCE_SECONDS, trust_env=False) as client:
        launched, command = time.perf_counter(), [*COMMAND, "serve", "--no-open", "--port", "0", *flags]
        with subprocess.Popen(command, env=environment(home, history), stdout=subprocess.PIPE, text=True) as process:
            try:
                address, _, token = process.stdout.readline().strip().partition("/#token=")
                if not token:
                    raise SystemExit("The server did not start")
                client.base_url, client.headers["Authorization"] = address, f"Bearer {token}"
                yield Server(process, client, launched)
            finally:
                process.terminate()


def live_session(home: Path, cwd: str | Path = "/home/dev/work/live") -> ClaudeLog:
    log = ClaudeLog(home, cwd).attach()
    log.prompt("Count aloud.")
    return log


def wait_for_event(lines: Iterator[str], text: str, or_reset: bool = False) -> None:
    """The stream's heartbeats keep the time limit in force."""
    deadline = time.monotonic() + LINE_PATIENCE_SECONDS
    for line in lines:
        if (text in line and '"type":"event"' in line) or (or_reset and '"type":"reset"' in line):
            return
        if time.monotonic() > deadline:
            raise SystemExit(f"{text!r} never arrived")
    raise SystemExit("The stream ended")


def append_delays(server: Server, log: ClaudeLog, go_on: Callable[[], bool]) -> list[float]:
    """Seconds from just before a line is written until a subscriber has its event."""
    rng, delays = random.Random(1), []
    with server.stream(log.id) as lines:
        for number in range(SAMPLES):
            text, written = f"Reply number {number}.", time.perf_counter()
            log.end(text)
            wait_for_event(lines, text)
            delay = time.perf_counter() - written
            if not go_on():
                break
            delays.append(delay)
            # Uneven, so as not to fall in step with a timer.
            time.sleep(rng.uniform(0.01, 0.04))
    return delays
