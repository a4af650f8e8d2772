"""Times the real server and CLI on a folder made by history.py, and checks every session's counts against the truth.

    python -m benchmarks.history /tmp/history && python -m benchmarks.tower /tmp/history

Start-up times run from the launch of the process. "No cache" means none of tailtower's: the logs themselves may be in
the system's page cache. Answers are masked, as by default.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.figures import megabytes, report, spread
from benchmarks.server import COMMAND, Server, append_delays, environment, live_session, serving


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
