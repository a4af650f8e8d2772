"""Times `status`, and `top` in a pseudo-terminal, with and without a server.

python -m benchmarks.terminal HISTORY [--idle-seconds 20]
"""

import argparse
import contextlib
import os
import pty
import random
import select
import statistics
import subprocess
import tempfile
import termios
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.figures import report, spread
from benchmarks.server import COMMAND, environment, live_session, serving

RUNS = 15


def time_status(variables: dict[str, str], when: str) -> None:
    times = []
    for _ in range(RUNS):
        launched = time.perf_counter()
        subprocess.run([*COMMAND, "status"], env=variables, stdout=subprocess.DEVNULL, check=True)
        times.append((time.perf_counter() - launched) * 1000)
    report(f"status, {when}", f"best {min(times):.0f} ms, median {statistics.median(times):.0f} ms")


def listen(terminal: int, seconds: float, until: bytes | None = None) -> int:
    """How many bytes came."""
    heard, deadline = b"", time.monotonic() + seconds
    while select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0]:
        heard += os.read(terminal, 1 << 16)
        if until and until in heard:
            return len(heard)
    if until:
        raise SystemExit(f"top never showed {until!r}: {heard[-2000:]!r}")
    return len(heard)


def seconds_until(terminal: int, shown: bytes, keys: bytes = b"") -> float:
    started = time.perf_counter()
    os.write(terminal, keys)
    listen(terminal, 120, shown)
    return time.perf_counter() - started


@contextlib.contextmanager
def pseudo_terminal() -> Iterator[tuple[int, dict[str, int]]]:
    """Our end, and the streams for a command."""
    terminal, its_end = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    yield terminal, dict.fromkeys(("stdin", "stdout", "stderr"), its_end)
    os.close(terminal)
    os.close(its_end)


def time_top(home: Path, variables: dict[str, str], when: str, idle_seconds: float) -> None:
    command, variables = [*COMMAND, "top", "--all"], {**variables, "TERM": "xterm-256color"}
    with (
        pseudo_terminal() as (terminal, streams),
        live_session(home) as log,
        psutil.Popen(command, env=variables, **streams) as top,
    ):

        def rest(name: str) -> None:
            listen(terminal, 3)
            before, sent = sum(top.cpu_times()[:2]), listen(terminal, idle_seconds)
            cpu = (sum(top.cpu_times()[:2]) - before) / idle_seconds
            report(f"top, {when}: {name}", f"{cpu:.2%} of a core, {sent / idle_seconds:.0f} bytes a second")

        try:
            report(f"top, {when}: first board", f"{seconds_until(terminal, b'Count aloud'):.2f} s")
            rest("a clock runs")
            delays = []
            for number in range(30):
                listen(terminal, random.uniform(0.25, 0.35))
                call = log.run(f"job{number}x")
                delays.append(seconds_until(terminal, f"job{number}x".encode()))
                log.result(call)
            report(f"top, {when}: log to screen", spread(delays))
            report(f"top, {when}: End", f"{seconds_until(terminal, '❯'.encode(), b'G') * 1000:.0f} ms")
            opened = seconds_until(terminal, "→ Run".encode(), b"g\r")
            report(f"top, {when}: Enter", f"{opened * 1000:.0f} ms")
            log.end()
            rest("idle")
        finally:
            top.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path)
    parser.add_argument("--idle-seconds", type=float, default=20)
    options = parser.parse_args()
    history = options.history.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        variables = environment(home, history)
        subprocess.run([*COMMAND, "status"], env=variables, stdout=subprocess.DEVNULL, check=True)  # Fills the cache.
        for when in ("no server", "server"):
            with serving(home, history) if when == "server" else contextlib.nullcontext() as server:
                if server:
                    server.complete()
                time_status(variables, when)
                time_top(home, variables, when, options.idle_seconds)


if __name__ == "__main__":
    main()
