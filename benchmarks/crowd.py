"""Times the server with 50 agents writing at once, beside subscribers that have stalled, and with 10,000 sessions.

python -m benchmarks.crowd [--seconds 60]
"""

import argparse
import contextlib
import itertools
import multiprocessing
import re
import socket
import statistics
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

from benchmarks.figures import report, spread
from benchmarks.server import Server, serving
from tailtower.demo.claude_log import ClaudeLog

AGENTS = 50
LINES_A_SECOND = 10
STALLED = 3
SESSIONS = 10_000
STAMP = re.compile(r"written at ([\d.]+)")


def write_busily(home: Path, seconds: float, parent: Connection) -> None:
    """Each call and each result is one line, and the result says when it was written."""
    logs = [ClaudeLog(home, f"/home/dev/work/project-{number % 5}").attach() for number in range(AGENTS)]
    for log in logs:
        log.prompt("Keep busy.")
    parent.send([log.id for log in logs])
    parent.recv()
    started, calls = time.monotonic(), {}
    for line, log in zip(range(int(seconds * AGENTS * LINES_A_SECOND)), itertools.cycle(logs), strict=False):
        time.sleep(max(0, started + line / AGENTS / LINES_A_SECOND - time.monotonic()))
        if log.id in calls:
            log.result(calls.pop(log.id), f"written at {time.time()}\n" + "a line of test output\n" * 30)
        else:
            calls[log.id] = log.run("make test") if line % 3 else log.edit(f"src/{line % 40}.py", "a\n", "a", "b")
    logs[0].end("All written.")
    parent.recv()


def stall(server: Server, ids: list[str]) -> socket.socket:
    stalled = socket.create_connection(("127.0.0.1", server.client.base_url.port))
    query, token = "&".join(f"session={one}" for one in ids), server.client.headers["Authorization"]
    stalled.sendall(f"GET /api/stream?{query} HTTP/1.1\r\nHost: localhost\r\nAuthorization: {token}\r\n\r\n".encode())
    return stalled


def busy_agents(home: Path, seconds: float) -> None:
    ours, theirs = multiprocessing.Pipe()
    writer = multiprocessing.Process(target=write_busily, args=(home, seconds, theirs), daemon=True)
    writer.start()
    ids, delays, memory = ours.recv(), [], []
    with serving(home, home) as server, contextlib.ExitStack() as stack:
        server.complete()
        time.sleep(1)
        for _ in range(STALLED):
            stack.enter_context(stall(server, ids))
        lines = stack.enter_context(server.stream(*ids))
        ours.send("go")
        cpu = sum(server.process.cpu_times()[:2])
        for line in itertools.takewhile(lambda line: "All written." not in line, lines):
            if stamp := STAMP.search(line):
                delays.append(time.time() - float(stamp[1]))
                if len(delays) % 100 == 0:
                    memory.append(server.process.memory_info().rss / 1e6)
        cpu = (sum(server.process.cpu_times()[:2]) - cpu) / seconds
    ours.send("stop")
    if len(delays) < seconds * AGENTS * LINES_A_SECOND / 2 - AGENTS:
        raise SystemExit(f"Only {len(delays)} results arrived")
    report(f"{AGENTS} agents, {LINES_A_SECOND} lines a second each", spread(delays))
    report(
        "The server meanwhile",
        f"{cpu:.0%} of a core; {memory[len(memory) // 2]:.0f} MB halfway, {memory[-1]:.0f} MB at the end",
    )


def many_sessions(home: Path) -> None:
    for number in range(SESSIONS):
        log = ClaudeLog(home, f"/home/dev/work/project-{number % 30}", at=time.time() - number * 600)
        log.prompt(f"Task {number}")
        log.end()
    with serving(home, home) as server:
        server.complete()
    with serving(home, home) as server:
        report(f"{SESSIONS:,} sessions: first list, with cache", f"{server.first_list(SESSIONS):.2f} s")
        times = []
        for _ in range(9):
            asked = time.perf_counter()
            server.get("/api/sessions", limit=100, active_since=time.time() - 7 * 86400)
            times.append(time.perf_counter() - asked)
        report(f"{SESSIONS:,} sessions: 100 of the last week", f"median {statistics.median(times) * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60)
    with tempfile.TemporaryDirectory() as busy, tempfile.TemporaryDirectory() as many:
        busy_agents(Path(busy), parser.parse_args().seconds)
        many_sessions(Path(many))


if __name__ == "__main__":
    main()
