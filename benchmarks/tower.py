"""Times the real server and CLI on a folder made by history.py, and checks every session's counts against the truth.

    python -m benchmarks.history /tmp/history && python benchmarks/tower.py /tmp/history

Start-up times run from the launch of the process. "No cache" means none of tailtower's: the logs themselves may be in
the system's page cache. Answers are masked, as by default.
"""

import argparse
import contextlib
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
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


def check(sessions: list[dict[str, Any]], truth: dict[str, Any], where: str) -> None:
    found = {
        session["id"]: {
            "subagent": session["parent"] is not None,
            **session["tokens"],
            **{name: session[name] for name in ("turns", "tool_calls", "tool_failures")},
        }
        for session in sessions
    }
    expected = {key: {name: value for name, value in row.items() if name != "bytes"} for key, row in truth.items()}
    wrong = sorted(key for key in found.keys() | expected.keys() if found.get(key) != expected.get(key))
    if wrong:
        key = wrong[0]
        raise SystemExit(
            f"{where}: {len(wrong)} sessions are wrong. {key} is {found.get(key)}, not {expected.get(key)}"
        )
    if len(sessions) != len(truth) or any(session["unreadable"] or session["unpriced_tokens"] for session in sessions):
        raise SystemExit(f"{where}: a session is listed twice, has unreadable lines or is unpriced")


def append_delays(server: Server, log: ClaudeLog, go_on: Callable[[], bool]) -> list[float]:
    """Seconds from just before a line is written until a subscriber has its event."""
    rng, delays = random.Random(1), []
    with server.stream(log.id) as lines:
        for number in range(SAMPLES):
            text, written = f"Reply number {number}.", time.perf_counter()
            log.end(text)
            for line in lines:
                if text in line and json.loads(line.removeprefix("data:"))["type"] == "event":
                    break
                if time.perf_counter() - written > 30:
                    raise SystemExit("An appended line never arrived")
            else:
                raise SystemExit("The stream ended")
            delay = time.perf_counter() - written
            if not go_on():
                break
            delays.append(delay)
            # Uneven, so as not to fall in step with a timer.
            time.sleep(rng.uniform(0.01, 0.04))
    return delays


def spread(delays: list[float]) -> str:
    if len(delays) < 10:
        return f"too few samples ({len(delays)}): use a larger history"
    slow = statistics.quantiles(delays, n=20, method="inclusive")[-1]
    return (
        f"median {statistics.median(delays) * 1000:.1f} ms, 95th percentile {slow * 1000:.1f} ms ({len(delays)} lines)"
    )


def newest_events(server: Server, truth: dict[str, Any]) -> None:
    for key in sorted(truth, key=lambda key: -truth[key]["bytes"])[:5]:
        times = []
        for _ in range(6):
            asked = time.perf_counter()
            events = server.get(f"/api/sessions/{key}/events", limit=200)["events"]
            times.append((time.perf_counter() - asked) * 1000)
        name = f"Newest {len(events)} events of {truth[key]['bytes'] / 1e6:.1f} MB ({key.partition(':')[0]})"
        report(name, f"first {times[0]:.0f} ms, then median {statistics.median(times[1:]):.0f} ms")


def idle(server: Server, seconds: float, when: str) -> None:
    with server.stream():
        time.sleep(min(5, seconds))
        before = sum(sum(process.cpu_times()[:4]) for process in server.family())
        time.sleep(seconds)
        family = server.family()
        cpu = (sum(sum(process.cpu_times()[:4]) for process in family) - before) / seconds
        memory = sum(process.memory_info().rss for process in family) / 1e6
    report(
        f"Idle {when}", f"{memory:.0f} MB resident in {len(family)} process(es), {cpu:.2%} of a core over {seconds:g} s"
    )


def list_command(home: Path, history: Path, truth: dict[str, Any], when: str) -> None:
    launched = time.perf_counter()
    output = subprocess.check_output([*COMMAND, "sessions", "--all", "--json"], env=environment(home, history))
    report(f"sessions --all --json, {when}", f"{time.perf_counter() - launched:.2f} s")
    check(json.loads(output), truth, "The command")


def megabytes(folder: Path) -> str:
    return f"{sum(file.stat().st_size for file in folder.rglob('*') if file.is_file()) / 1e6:.1f} MB"


def report(name: str, value: str) -> None:
    print(f"{name:<44}{value}", flush=True)


def live_session(home: Path, cwd: str | Path = "/home/dev/work/live") -> ClaudeLog:
    log = ClaudeLog(home, cwd).attach()
    log.prompt("Count aloud.")
    return log


def measure(history: Path, scratch: Path, idle_seconds: float) -> None:
    truth = json.loads((history / "truth.json").read_bytes())
    sessions = sum(not row["subagent"] for row in truth.values())
    size = sum(row["bytes"] for row in truth.values()) / 1e6
    report("History", f"{size:.0f} MB, {sessions} sessions, {len(truth) - sessions} subagents; {os.cpu_count()} cores")
    homes = (Path(tempfile.mkdtemp(dir=scratch)) for _ in itertools.count())
    home = next(homes)
    with serving(home, history) as server:
        report("First list, no cache", f"{server.first_list(sessions):.2f} s")
        report("Totals complete, no cache", f"{server.complete():.2f} s")
        idle(server, idle_seconds, "after the first scan")
        check(server.get("/api/sessions", subagents=True)["sessions"], truth, "The first scan")
    report("Cache, and durable data", f"{megabytes(home / 'cache')}, {megabytes(home / '.local/share')}")
    list_command(home, history, truth, "with cache")
    with serving(home, history) as server:
        report("First list, with cache", f"{server.first_list(sessions):.2f} s")
        server.complete()
        idle(server, idle_seconds, "after a start with cache")
        check(server.get("/api/sessions", subagents=True)["sessions"], truth, "The cache")
        newest_events(server, truth)
        with live_session(home) as log:
            server.seconds_until(lambda answer: answer["sessions"][0]["id"] == log.id, 1, 0.01)
            report("Line to subscriber, idle", spread(append_delays(server, log, lambda: True)))
    home = next(homes)
    with live_session(home) as log, serving(home, history) as server:
        server.seconds_until(lambda answer: any(each["id"] == log.id for each in answer["sessions"]), 1, 0.01)
        report("Line to subscriber, during the first scan", spread(append_delays(server, log, server.is_indexing)))
    list_command(next(homes), history, truth, "no cache")
    report("Counts", f"right in all {len(truth)} logs, from the server and the command, with and without cache")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path, help="a folder made by history.py; it is only read")
    parser.add_argument("--idle-seconds", type=float, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.history.absolute(), Path(scratch), options.idle_seconds)


if __name__ == "__main__":
    main()
