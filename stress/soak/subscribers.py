"""Clients of /api/stream that do what docs/api.md says, and nothing more."""

import asyncio
import contextlib
import random
import time
from typing import Any, Literal

import msgspec

from stress.soak.agents import Agents, Session
from stress.soak.report import Report, difference
from stress.soak.server import UNREACHABLE, Server, get

Habit = Literal["steady", "resumes", "stalls"]
HABITS: list[Habit] = ["steady"] * 8 + ["resumes"] * 7 + ["stalls"] * 5
FOLLOWED = 6
Json = dict[str, Any]


def totals_of(session: Json) -> dict[str, int]:
    return session["tokens"] | {name: session[name] for name in ("turns", "tool_calls", "unreadable")}


class Subscriber:
    def __init__(self, habit: Habit, seed: str, longest_stall: float, agents: Agents, report: Report) -> None:
        self.is_stalled = False
        self.wake = asyncio.Event()
        self._habit, self._rng, self._longest_stall = habit, random.Random(seed), longest_stall
        self._agents, self._report = agents, report
        self._followed: dict[str, Session] = {}
        self._last_id: str | None = None
        self._listed: dict[str, dict[str, int]] = {}
        self._events: dict[str, dict[int, Json]] = {}
        self._streamed: dict[str, dict[int, Json]] = {}

    async def follow(self, server: Server) -> None:
        async with server.client() as self._client:
            while True:
                if not self._followed or self._wants_others():
                    chosen = self._rng.sample(list(self._agents.current.values()), FOLLOWED)
                    self._followed, self._last_id = {session.id: session for session in chosen}, None
                with contextlib.suppress(*UNREACHABLE):
                    await self._listen()
                await asyncio.sleep(self._rng.uniform(0.2, 1.5 if self._habit == "resumes" else 0.5))

    def wrong_events(self) -> str | None:
        found, truth = {}, {}
        for name, session in self._followed.items():
            events = [event for _, event in sorted(self._events.get(name, {}).items())]
            found[name] = [one.get("text", one["kind"]) for one in events if one["kind"] in ("prompt", "reply")]
            found[name] += [sum(one["kind"] == kind for one in events) for kind in ("call", "result")]
            truth[name] = [text for text in session.texts for _ in range(2)] + [len(session.texts)] * 2
        return difference(found, truth)

    def wrong_list(self) -> str | None:
        return difference(self._listed, {name: one.totals() for name, one in self._agents.sessions.items()})

    def _wants_others(self) -> bool:
        """Never during a check, where loading afresh would hide a loss."""
        alive = sum(session in self._agents.current.values() for session in self._followed.values())
        return alive < FOLLOWED / 3 and self._agents.writing.is_set()

    async def _listen(self) -> None:
        headers = {"Last-Event-ID": self._last_id} if self._last_id else {}
        query = [("session", name) for name in self._followed]
        due, update_id = time.monotonic() + self._rng.uniform(1, 6), None
        async with self._client.get("/api/stream", params=query, headers=headers) as response:
            if response.status != 200:
                self._report.breach("every request is answered", f"the stream: {await response.text()}")
                return
            async for line in response.content:
                if line.startswith(b"id: "):
                    update_id = line[4:].strip().decode()
                elif line.startswith(b"data: ") and line.endswith(b"\n"):
                    await self._take(msgspec.json.decode(line[6:]))
                    self._last_id = update_id
                    if time.monotonic() > due:
                        if self._habit == "resumes" or self._wants_others():
                            return
                        await self._stall()
                        due = time.monotonic() + self._rng.uniform(1, 6)

    async def _stall(self) -> None:
        if self._habit == "stalls" and self._agents.writing.is_set():
            self.is_stalled = True
            self._report.counts["Stalls"] += 1
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.wake.wait(), self._rng.uniform(0, self._longest_stall))
            self.is_stalled = False

    async def _take(self, update: Json) -> None:
        match update:
            case {"type": "hello", "resumed": True}:
                self._report.counts["Streams resumed"] += 1
            case {"type": "hello"} | {"type": "reset", "session": None}:
                self._report.counts["Resumes answered by a reset"] += update["type"] == "reset"
                self._events, self._streamed = {}, {}
                await self._load_list()
                for name in self._followed:
                    await self._load_events(name)
            case {"type": "reset", "session": name}:
                await self._load_events(name)
            case {"type": "indexing", "indexing": None}:
                await self._load_list()
            case {"type": "session", "session": session}:
                self._listed[session["id"]] = totals_of(session)
            case {"type": "gone", "session": name}:
                for held in (self._listed, self._events, self._streamed):
                    held.pop(name, None)
            case {"type": "event", "session": name, "event": event}:
                self._take_event(name, event)

    def _take_event(self, name: str, event: Json) -> None:
        events, streamed, seq = self._events.setdefault(name, {}), self._streamed.setdefault(name, {}), event["seq"]
        self._report.counts["Events streamed"] += 1
        if streamed.get(seq) == event and event["kind"] in ("prompt", "reply"):
            self._report.breach("no event is doubled", f"{name} sent {seq} twice")
        # A page can be newer than the stream, so after a log was cut a gap may show until its reset comes.
        if seq and seq - 1 not in events and self._followed[name].only_grew:
            self._report.breach("no event is skipped", f"{name} sent {seq} after {max(events, default=None)}")
        events[seq] = streamed[seq] = event

    async def _load_list(self) -> None:
        listed = await get(self._client, "/api/sessions?empty=true", self._report)
        self._listed = {session["id"]: totals_of(session) for session in listed["sessions"]}

    async def _load_events(self, name: str) -> None:
        page = await get(self._client, f"/api/sessions/{name}/events?limit=10000", self._report)
        self._events[name] = {event["seq"]: event for event in page["events"]} if page else {}
        self._streamed[name] = {}
