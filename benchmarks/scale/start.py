"""The server's start, with no cache and with one."""

import contextlib
import threading
import time
from collections.abc import Iterator

from benchmarks.figures import megabytes
from benchmarks.scale.bench import Bench, Row, duration
from benchmarks.server import Server
from benchmarks.tower import check

PING_SECONDS = 0.05


@contextlib.contextmanager
def noting_stalls(server: Server, row: Row) -> Iterator[None]:
    """How long another asker had to wait meanwhile."""
    done, waits = threading.Event(), [0.0]

    def ping() -> None:
        while not done.wait(PING_SECONDS):
            asked = time.perf_counter()
            server.get("/api/read-token")
            waits.append(time.perf_counter() - asked)

    (pinger := threading.Thread(target=ping)).start()
    try:
        yield
    finally:
        done.set()
        pinger.join()
    if len(waits) > 1:
        row.note = "; ".join(filter(None, (row.note, f"others wait up to {duration(max(waits))}")))


def first_scan(bench: Bench) -> None:
    if not bench.is_fresh:
        return
    with bench.serving() as server:
        with bench.row("Server", "First list, no cache") as row:
            row.seconds = server.first_list(_sessions(bench))
        with bench.row("Server", "Totals and search complete, no cache") as row, noting_stalls(server, row):
            row.seconds = server.complete()
            row.note = f"{megabytes(bench.home / 'cache')} of cache"
        check(server.get("/api/sessions", subagents=True)["sessions"], bench.truth, "The first scan")


@contextlib.contextmanager
def with_cache(bench: Bench) -> Iterator[Server]:
    with bench.serving() as server:
        with bench.row("Server", "First list, with cache") as row:
            row.seconds = server.first_list(_sessions(bench))
        with bench.row("Server", "The next 3 s") as row, noting_stalls(server, row):
            time.sleep(3)
        server.complete()
        if bench.is_fresh:
            check(server.get("/api/sessions", subagents=True)["sessions"], bench.truth, "The cache")
        yield server


def _sessions(bench: Bench) -> int:
    return sum(not row["subagent"] for row in bench.truth.values())
