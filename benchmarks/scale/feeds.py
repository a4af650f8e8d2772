"""The feeds of the HUD and of the pill, without their drawing."""

import queue
import time
from functools import partial

from benchmarks.scale.bench import Bench
from benchmarks.scale.commands import running
from tailtower.app.feed import Feed, Snapshot
from tailtower.app.remote import to_server
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog
from tailtower.model.glance import JUST_SECONDS

PATIENCE_SECONDS = 60


def measure(bench: Bench, live: ClaudeLog) -> None:
    _hud(bench, live)
    _pill(bench)


def _hud(bench: Bench, live: ClaudeLog) -> None:
    snapshots: queue.Queue[Snapshot] = queue.Queue()
    feed = Feed(partial(to_server, bench.server.client.base_url.port), snapshots.put, time.time() - JUST_SECONDS)

    def until(words: str) -> None:
        while not any(words in one.status.line for one in snapshots.get(timeout=PATIENCE_SECONDS).sessions):
            pass

    with bench.row("HUD's feed", "First snapshot"):
        thread = feed.start()
        until("")
    time.sleep(0.3)
    with bench.row("HUD's feed", "A new call"):
        call = live.run("make hud")
        until("make hud")
    live.result(call)
    feed.stop()
    thread.join()


def _pill(bench: Bench) -> None:
    log = DshLog(bench.home, bench.home / "work")
    bench.written.append(log)
    with log.attach():
        log.prompt("Build it")
        bench.server.seconds_until(lambda answer: any(one["id"] == log.id for one in answer["sessions"]), 5, 0.05)
        with running(bench, "Pill's feed", "dsh-plugin feed") as (row, process):
            launched = time.perf_counter()
            next(line for line in process.stdout if log.native_id.encode() in line)
            row.seconds = time.perf_counter() - launched
            time.sleep(0.3)
            written, call = time.perf_counter(), log.run("make pill")
            next(line for line in process.stdout if b"make pill" in line)
            row.note = f"to its first line; a new call takes {(time.perf_counter() - written) * 1000:.0f} ms"
        log.result(call)
        log.end()
