"""Times every feature through each interface on a folder made by history.py, and checks the totals against its truth.

    python -m benchmarks.scale HISTORY [--only api,page] [--keep FOLDER]

It prints one Markdown table. The history is only read, and scanned once. Its largest Claude Code log is copied to a
scratch home, where lines can be appended to it. A quick request is repeated, and its median given. CPU is the server's
and the command's together. Memory is the peak resident size of the command, or else of the server, with its workers.
Work that reads a whole log or all logs is cut off after --seconds, and then gives its rate.
"""

import argparse
import contextlib
import os
import tempfile
from pathlib import Path

from benchmarks.scale import api, commands, start
from benchmarks.scale.bench import Bench

PARTS = ("api", "cli", "feeds", "page", "alone", "chat")


def measure(bench: Bench, parts: list[str]) -> None:
    print(bench.heading(), flush=True)
    start.first_scan(bench)
    with start.with_cache(bench) as server, bench.live_session() as live:
        if "api" in parts:
            api.reading(bench, server, live)
            api.streaming(bench, server, live)
        if "cli" in parts:
            commands.measure(bench, "CLI, server")
        if "feeds" in parts:
            from benchmarks.scale import feeds

            feeds.measure(bench, live)
        if "page" in parts:
            from benchmarks.scale import page

            page.measure(bench, server, live)
    if "alone" in parts:
        with bench.live_session():
            commands.measure(bench, "CLI, no server")
    if "chat" in parts:
        from benchmarks.scale import steering

        steering.measure(bench)
    if {"api", "chat"} <= set(parts):
        api.check_every_route_was_asked(bench)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path)
    parser.add_argument("--only", default=",".join(PARTS), help="some of %(default)s")
    parser.add_argument("--keep", type=Path, help="a scratch home to keep. A second run in it makes no first scan")
    parser.add_argument("--seconds", type=float, default=4)
    given = parser.parse_args()
    if unknown := set(parts := given.only.split(",")).difference(PARTS):
        parser.error(f"there is no part {min(unknown)!r}")
    with contextlib.nullcontext(given.keep) if given.keep else tempfile.TemporaryDirectory() as home:
        bench = Bench(Path(home).resolve(), given.history.resolve(), given.seconds)
        os.environ.clear()  # The HUD's feed runs in this process, and must find only the scratch server.
        os.environ.update(bench.variables)
        measure(bench, parts)


if __name__ == "__main__":
    main()
