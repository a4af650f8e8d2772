"""Times one large log of each way of storing them, beside a Claude Code log of the same size as Codex's.

python -m benchmarks.sources [--log-megabytes 100] [--database-megabytes 1000]
"""

import argparse
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.figures import report, spread
from benchmarks.history import KINDS
from benchmarks.logs import codex, opencode
from benchmarks.server import serving, wait_for_event
from tailtower.demo.claude_log import ClaudeLog

APPENDS = 60


class ClaudeTranscript(ClaudeLog):
    def append_prompt(self, text: str) -> None:
        self.prompt(text)


def write_claude(home: Path, megabytes: float, seed: int) -> ClaudeTranscript:
    log = ClaudeTranscript(home, "/home/dev/work/shop", seed=seed)
    rng, code = random.Random(seed), Path(random.__file__).read_text("utf-8")
    while log.size < megabytes * 1e6:
        log.prompt("Run the tests.")
        for _ in range(rng.randrange(1, 12)):
            start = rng.randrange(len(code))
            log.result(log.run("make test"), code[start : start + int(rng.lognormvariate(7, 1))])
        log.end()
    return log


def measure(name: str, write: Callable[[Path, float, int], Any], megabytes: float) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        log, label = write(home, megabytes, 1), f"{name}, {megabytes:g} MB"
        with serving(home, home) as server:
            report(f"{label}: read, no cache", f"{server.complete():.1f} s")
            sessions = server.get("/api/sessions", subagents=True)["sessions"]
            totals = sum((Counter(session["tokens"]) for session in sessions), Counter())
            if any(totals[kind] != log.truth[kind] for kind in KINDS):
                raise SystemExit(f"{label}: the totals are {totals}, not {log.truth}")
        with serving(home, home) as server:
            report(f"{label}: start with cache", f"{server.complete():.2f} s")
            time.sleep(2)
            opens = []
            for _ in range(9):
                asked = time.perf_counter()
                server.get(f"/api/sessions/{log.id}/events", limit=200)
                opens.append(time.perf_counter() - asked)
            report(f"{label}: newest 200 events", f"median {statistics.median(opens) * 1000:.1f} ms")
            delays = []
            with server.stream(log.id) as lines:
                for number in range(APPENDS):
                    time.sleep(random.uniform(0.05, 0.15))
                    text = f"Prompt number {number}."
                    written = time.perf_counter()
                    log.append_prompt(text)
                    wait_for_event(lines, text)
                    delays.append(time.perf_counter() - written)
            report(f"{label}: line to subscriber", spread(delays))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--log-megabytes", type=float, default=100)
    parser.add_argument("--database-megabytes", type=float, default=1000)
    options = parser.parse_args()
    measure("Claude Code", write_claude, options.log_megabytes)
    measure("Codex", codex.write, options.log_megabytes)
    measure("OpenCode", opencode.write, options.database_megabytes)


if __name__ == "__main__":
    main()
