"""Times two real servers on a real nats-server, alone and among simulated members.

    python -m benchmarks.fleet [--history 200] [--own 10000]

A simulated member is a NATS connection that writes heartbeats and copies of a real summary. It watches nothing.
"""

import argparse
import asyncio
import json
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nats

from benchmarks.server import COMMAND, Server, environment, serving, wait_for_event
from tailtower.demo.claude_log import ClaudeLog
from tailtower.fleet import subjects
from tailtower.fleet.bucket import Bucket
from tests.support.fleet import Nats

MEMBERS, LIVE_EACH, SAMPLES, BEAT_SECONDS, IDLE_SECONDS = 50, 10, 200, 5, 10


def configured(home: Path, url: str) -> Path:
    (path := home / ".config/tailtower/config.toml").parent.mkdir(parents=True)
    (home / ".claude/projects").mkdir(parents=True)
    path.write_text(f'[search]\nindex = false\n[fleet]\nurl = "{url}"\nname = "{home.name}"\n')
    return home


def report(what: str, seconds: list[float]) -> None:
    median, high = statistics.median(seconds), statistics.quantiles(seconds, n=100, method="inclusive")[-1]
    print(f"{what}: median {median * 1000:.1f} ms, p99 {high * 1000:.1f} ms, most {max(seconds) * 1000:.1f} ms")


def wait_for_total(server: Server, total: int) -> None:
    deadline = time.monotonic() + 60
    while (answer := server.get("/api/sessions", limit=1))["total"] != total or answer["missing"]:
        if time.monotonic() > deadline:
            raise SystemExit(f"The board has {answer['total']} of {total} sessions, and misses {answer['missing']}")
        time.sleep(0.05)


def append_delays(server: Server, log: ClaudeLog) -> list[float]:
    """From just before a line is written on one member until a subscriber of the other has its event."""
    delays = []
    with server.stream(f"{log.id}@cloud") as lines:
        # What is written before the other member has begun to relay comes as a reset.
        log.end("Is anyone there?")
        wait_for_event(lines, "Is anyone there?", or_reset=True)
        for _ in range(SAMPLES):
            text, written = f"Reply at {time.time()}.", time.perf_counter()
            log.end(text)
            wait_for_event(lines, text)
            delays.append(time.perf_counter() - written)
            time.sleep(0.02)
    return delays


def timed(server: Server, path: str = "/api/sessions", **query: Any) -> float:
    start = time.perf_counter()
    server.get(path, **query)
    return time.perf_counter() - start


async def simulate(name: str, url: str, live: dict[str, Any], history: int, tasks: asyncio.TaskGroup) -> Bucket:
    bucket = await Bucket.open(await nats.connect(url))

    async def beat() -> None:
        value = {"run": "1", "sent": time.time(), "every": BEAT_SECONDS}
        await bucket.put(subjects.beat_key(name), json.dumps(value).encode())

    async def keep_beating() -> None:
        while not bucket.client.is_closed:
            await beat()
            await asyncio.sleep(BEAT_SECONDS)

    await beat()
    tasks.create_task(keep_beating())
    for slot in range(LIVE_EACH + history):
        await write(bucket, name, slot, live if slot < LIVE_EACH else live | {"state": "finished", "updated": 1e9})
    return bucket


async def write(bucket: Bucket, name: str, slot: int, summary: dict[str, Any]) -> None:
    await bucket.put(subjects.session_key(name, slot), json.dumps(summary | {"id": f"claude:{slot}"}).encode())


def board_delays(server: Server, count: int) -> list[float]:
    """Each changed summary has the time of its writing as its title."""
    delays: list[float] = []
    with server.stream() as lines:
        for line in lines:
            if '"title":"at ' in line:
                title = json.loads(line.removeprefix("data:"))["session"]["title"]
                delays.append(time.time() - int(title[3:].replace(" ", ""), 8) / 1e6)
                if len(delays) == count:
                    break
    return delays


async def crowd(url: str, laptop: Server, cloud: Server, log: ClaudeLog, home: Path, history: int) -> None:
    live, names = cloud.get(f"/api/sessions/{log.id}") | {"state": "working"}, [f"m{one}" for one in range(MEMBERS)]
    alone = laptop.process.memory_info().rss
    async with asyncio.TaskGroup() as tasks:
        buckets = {name: await simulate(name, url, live, history, tasks) for name in names}
        await asyncio.to_thread(wait_for_total, laptop, total := 1 + MEMBERS * (LIVE_EACH + history))
        memory = laptop.process.memory_info().rss
        print(f"{MEMBERS} more members, {total} sessions: {memory >> 20} MB, of which {(memory - alone) >> 20} theirs")
        for limit in (50, 500):
            report(f"A list of {limit}", [await asyncio.to_thread(timed, laptop, limit=limit) for _ in range(10)])

        async def keep_changing(name: str, start: float) -> None:
            for step in range(5 * LIVE_EACH):
                await asyncio.sleep(start + step / LIVE_EACH - time.monotonic())
                stamp = " ".join(f"{int(time.time() * 1e6):o}")  # Spaced, so that nothing masks it.
                await write(buckets[name], name, step % LIVE_EACH, live | {"title": f"at {stamp}"})

        start = time.monotonic() + 0.5
        changes = [keep_changing(name, start + at / MEMBERS / LIVE_EACH) for at, name in enumerate(names)]
        delays, *_ = await asyncio.gather(asyncio.to_thread(board_delays, laptop, 5 * MEMBERS * LIVE_EACH), *changes)
        report("Every live session changing once a second, to a subscriber", delays)
        report("An appended line, among them", await asyncio.to_thread(append_delays, laptop, log))
        await asyncio.to_thread(look_as_guest, home)
        await asyncio.sleep(5)
        await idle(url, laptop)
        for bucket in buckets.values():
            await bucket.client.close()


def look_as_guest(home: Path) -> None:
    seconds, command = [], [*COMMAND, "sessions", "--json"]
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run(command, env=environment(home, home), capture_output=True, check=True, timeout=20)
        seconds.append(time.perf_counter() - start)
        if b"@m" not in done.stdout:
            raise SystemExit("`tailtower sessions` shows no other member's session")
    print(f"`tailtower sessions`, best of 3: {min(seconds):.2f} s")


async def idle(url: str, laptop: Server) -> None:
    client, heard = await nats.connect(url), []

    async def note(message: Any) -> None:
        heard.append(message.subject)

    for subject in ("$KV.>", "$JS.>", "tailtower.>"):
        await client.subscribe(subject, cb=note)
    before = sum(laptop.process.cpu_times()[:2])
    await asyncio.sleep(IDLE_SECONDS)
    share = (sum(laptop.process.cpu_times()[:2]) - before) / IDLE_SECONDS
    await client.close()
    others = [subject for subject in heard if not subject.endswith(".beat")]
    print(f"Idle for {IDLE_SECONDS} s: {len(heard) - len(others)} heartbeats, {len(others)} others, {share:.1%} CPU")


def huge_event(laptop: Server, cloud: Server, log: ClaudeLog) -> None:
    """A server that answers at once also sends its heartbeats on time."""
    log.end("compiled one more file of the shop, and all is well\n" * 1_000_000)
    cloud.get(f"/api/sessions/{log.id}/events", limit=1)
    time.sleep(3)
    with ThreadPoolExecutor() as pool:
        start, waits = time.perf_counter(), []
        page = pool.submit(laptop.get, f"/api/sessions/{log.id}@cloud/events", limit=5)
        while not page.done():
            waits.append(timed(cloud, "/api/info"))
            time.sleep(0.02)
    if not any(event["clipped"] for event in page.result()["events"]):
        raise SystemExit("The huge event did not come")
    print(f"A 52 MB event: {time.perf_counter() - start:.1f} s; its machine's slowest answer {max(waits):.2f} s")


def first_publish(folder: Path, url: str, laptop: Server, count: int) -> None:
    home, before = configured(folder / "archive", url), laptop.get("/api/sessions", limit=1)["total"]
    for _ in range(count):
        log = ClaudeLog(home, "/work/shop", at=time.time() - 86_400)
        log.prompt("Build it")
        log.end("Built.")
    with serving(home, home) as archive:
        read, waits = archive.complete(), []
        while (there := laptop.get("/api/sessions", limit=1))["total"] < before + count or there["missing"]:
            for _ in range(10):
                waits.append(timed(archive, "/api/info"))
                time.sleep(0.02)
        shown = time.perf_counter() - archive.launched
    print(f"A new member with {count} sessions: read after {read:.1f} s, all on another's board after {shown:.1f} s")
    print(f"Its slowest answer in between: {max(waits, default=0) * 1000:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--history", type=int, default=200, help="finished sessions of each simulated member")
    parser.add_argument("--own", type=int, default=10_000, help="sessions of a real member that joins")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with Nats(folder / "nats") as broker:
            url = broker.url
            here, there = configured(folder / "laptop", url), configured(folder / "cloud", url)
            log = ClaudeLog(there, "/work/shop")
            log.prompt("Build it")
            log.result(log.run("make"))
            with serving(here, here) as laptop, serving(there, there) as cloud:
                wait_for_total(laptop, 1)
                report("An appended line, to a subscriber on another member", append_delays(laptop, log))
                asyncio.run(crowd(url, laptop, cloud, log, here, arguments.history))
                huge_event(laptop, cloud, log)
        with Nats(folder / "nats-2") as broker:
            here = configured(folder / "desk", broker.url)
            with serving(here, here) as desk:
                first_publish(folder, broker.url, desk, arguments.own)


if __name__ == "__main__":
    main()
