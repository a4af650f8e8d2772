"""The soak's course: kills amid the first scan, kills amid faults, and then a long stretch with no restart."""

import asyncio
import contextlib
import random
import time
from pathlib import Path

import psutil

from stress.soak.agents import Agents, Session
from stress.soak.checks import Checks
from stress.soak.faults import Clock, Disk, WatchLimit
from stress.soak.gauges import Gauges, folders_in, watches_of
from stress.soak.report import Report
from stress.soak.server import Server, ServerEndedError
from stress.soak.subscribers import HABITS, Subscriber

KILLING_SHARE = 0.3
LONGEST_FAULT = 40
LONGEST_STALL = 240
JUMPS = (90, 3600, 86_400, 400 * 86_400)


class Soak:
    def __init__(self, folder: Path, isolated: bool, seed: int, seconds: float, rate: float, patience: float) -> None:
        self.report = report = Report(patience)
        self._rng, self._seconds, self._rate = random.Random(seed), seconds, rate
        self._disk = Disk(folder / "disk", 64 + int(seconds * rate / 500), isolated)
        self._limit, self._clock = WatchLimit(isolated), Clock(folder / "clock")
        self._server = Server(folder, self._disk.folder, self._clock.variables, report)
        self._agents = Agents(self._server.home, seed, self._clock, report, self._is_counted)
        stall = min(seconds / 4, LONGEST_STALL)
        self._subscribers = [
            Subscriber(habit, f"{seed} {number}", stall, self._agents, report) for number, habit in enumerate(HABITS)
        ]
        faults = {"the full disk": self._disk, "the watch limit": self._limit}
        report.skipped = {name: fault.obstacle for name, fault in faults.items() if fault.obstacle}
        self._may_be_killed = True

    async def run(self) -> None:
        server = self._server
        self._agents.write_past()
        server.start()
        try:
            async with server.client() as client, asyncio.TaskGroup() as tasks:
                self._checks = Checks(client, server, self._agents, self._subscribers, self.report)
                load = [tasks.create_task(self._agents.work(self._rate)), tasks.create_task(server.keep_watch())]
                await asyncio.sleep(0.1)
                load += [tasks.create_task(one.follow(server)) for one in self._subscribers]
                await self._first_scan()
                await self._kills(self._seconds * KILLING_SHARE)
                await self._long_stretch(self._seconds * (1 - KILLING_SHARE))
                for task in load:
                    task.cancel()
        except* ServerEndedError:
            pass
        finally:
            server.process.terminate()
            if status := await server.ended():
                self.report.breach("the server stays up", f"it ended with status {status}")
            self._disk.close()
        if "Traceback" in server.log.read_text():
            self.report.breach("no traceback", "the server's output, above, has one")

    async def _is_counted(self, session: Session) -> bool:
        return self._checks.is_saved(session) if self._may_be_killed else await self._checks.is_read(session)

    async def _first_scan(self) -> None:
        async def no_workers() -> str | None:
            return None if self._server.workers() else "the first scan started no worker"

        self.report.say("kills during the first scan")
        await asyncio.sleep(self._rng.uniform(0, 1))
        await self._restart()
        await self.report.expect("workers run", no_workers)
        await asyncio.sleep(self._rng.uniform(0, 0.7))
        await self._restart()
        await self.report.expect("workers run", no_workers)
        await asyncio.sleep(self._rng.uniform(0, 0.7))
        for worker in self._server.workers()[:1]:
            with contextlib.suppress(psutil.Error):
                worker.kill()
                self.report.counts["Kills of a worker"] += 1
        await self._compare()

    async def _kills(self, seconds: float) -> None:
        self.report.say("kills at random moments")
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            with contextlib.ExitStack() as faults:
                if not self._limit.obstacle and self._rng.random() < 0.3:
                    faults.enter_context(self._limit.used_up(self._rng.choice(["watches", "instances"])))
                    self.report.counts["Starts with the watch limit used up"] += 1
                if self._rng.random() < 0.3:
                    self._jump(self._rng.choice([-1, 1]))
                await self._restart()
                await asyncio.sleep(self._rng.uniform(0.2, 8))
                if not self._disk.obstacle and self._rng.random() < 0.3:
                    await self._start_on_full_disk()
        await self._compare()

    async def _start_on_full_disk(self) -> None:
        with self._disk.full():
            await self._restart()
            self.report.counts["Starts on a full disk"] += 1
            await self.report.expect("a full disk is told", self._checks.told_of_full_disk)
            await self._compare()
        await self.report.expect("room is told", self._checks.told_of_room)

    async def _long_stretch(self, seconds: float) -> None:
        self._may_be_killed = False
        self._gauges = gauges = Gauges(self._server.process.pid, self._server.home)
        sampling, began = asyncio.create_task(gauges.sample()), time.monotonic()
        faults = [
            asyncio.sleep if self._disk.obstacle else self._full_disk,
            asyncio.sleep if self._limit.obstacle else self._no_watches,
            self._jumps,
        ]
        rounds = max(1, round(seconds / len(faults) / LONGEST_FAULT))
        for suffer in faults * rounds:
            await suffer(seconds / rounds / len(faults))
        sampling.cancel()
        gauges.judge(self.report)
        self.report.figures["Seconds with no restart"] = f"{time.monotonic() - began:.0f}"
        for subscriber in self._subscribers:
            subscriber.wake.set()
        await self._compare()

    async def _full_disk(self, seconds: float) -> None:
        self.report.say("the disk is full")
        with self._disk.full():
            await asyncio.sleep(seconds)
            await self.report.expect("a full disk is told", self._checks.told_of_full_disk)
            await self._compare()
        await self.report.expect("room is told", self._checks.told_of_room)

    async def _no_watches(self, seconds: float) -> None:
        async def unwatched() -> str | None:
            missing = folders_in(self._server.home) - watches_of(self._server.process.pid)
            return f"{missing} folders have no watch" if missing > 0 else None

        self.report.say("the watch limit is used up")
        self._gauges.due.clear()
        with self._limit.used_up("watches"):
            await asyncio.sleep(seconds)
            await self._compare()
        await self.report.expect("watches come back", unwatched)
        self._gauges.due.set()

    async def _jumps(self, seconds: float) -> None:
        self.report.say("the clock jumps")
        for direction in (1, -1):
            self._jump(direction)
            await asyncio.sleep(seconds / 2)

    def _jump(self, direction: int) -> None:
        self._clock.set(direction * self._rng.choice(JUMPS))
        self.report.counts["Jumps of the clock"] += 1

    async def _restart(self) -> None:
        await self._server.kill()
        self._server.start()

    async def _compare(self) -> None:
        """The agents hold still. Subscribers come first, since a search may make the server look at a log."""
        checks, expect = self._checks, self.report.expect
        async with self._agents.paused():
            await expect("session totals", checks.totals)
            await expect("subscribers' events", checks.events)
            await expect("subscribers' lists", checks.lists)
            await expect("usage report", checks.usage)
            await expect("search", checks.search)
            if not self._disk.is_full:
                await expect("ledger on disk", checks.ledger)
        self.report.say("compared with the truth")
