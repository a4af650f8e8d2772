"""Times indexing, searches and a scan through the real server, on a folder made by history.py.

python -m benchmarks.history /tmp/history && python -m benchmarks.search /tmp/history
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.server import Server, serving
from tailtower.demo.claude_log import ClaudeLog

WORDS = ("timeout", "decimal", "socket", "archive", "thread", "encoding", "pickle")
# Many candidates for each hit, or no word to look up at all.
HARD_QUERIES = ("a", '"the the the"', "=>=>")


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1e3


def until_found(server: Server, word: str) -> None:
    while not server.get("/api/search", q=word)["hits"]:
        time.sleep(0.005)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("history", type=Path)
    history = parser.parse_args().history.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        live = ClaudeLog(home, "/work/live")
        live.prompt("Start")
        with serving(home, history) as server:
            print(f"All indexed, no cache: {server.complete():.1f} s")
            search = partial(server.get, "/api/search")
            times = [milliseconds(partial(search, q=word)) for word in WORDS]
            print(f"A word, median and slowest: {statistics.median(times):.0f} ms, {max(times):.0f} ms")
            if missed := [word for word in WORDS if not search(q=word)["hits"]]:
                raise SystemExit(f"No hit for {missed}")
            for query in HARD_QUERIES:
                print(f"{query}, best of 3: {min(milliseconds(partial(search, q=query)) for _ in range(3)):.0f} ms")
            delays = []
            for number in range(10):
                live.prompt(word := f"quixotic{number}")
                delays.append(milliseconds(partial(until_found, server, word)))
            print(f"New text found, median and slowest: {statistics.median(delays):.0f} ms, {max(delays):.0f} ms")
            scan = partial(server.client.get, "/api/search/scan", params={"q": "wordthatisnowhere"})
            print(f"A scan of everything: {milliseconds(scan) / 1e3:.1f} s")
        print(f"The index on disk: {sum(file.stat().st_size for file in home.rglob('search-*.db*')) / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
