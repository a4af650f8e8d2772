"""Records what the real `tailtower demo` streams and answers. web/src/site/recording.ts describes the result."""

import asyncio
import contextlib
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

import httpx
from site_questions import DIGEST_HOURS, SEARCH_LIMITS, SEARCHES, usage_questions

FRAME_SECONDS = 0.2
DIGEST_SECONDS = 10
MADE_UP_HOME = "/home/demo"
DAY = 86_400


def address(path: str, query: dict[str, Any]) -> str:
    return f"{path}?{urlencode(sorted(query.items()))}" if query else path


def rounded(digits: str) -> float:
    """Digits that no view shows would not compress."""
    number = float(digits)
    return round(number, 2 if number > 100 else 5)


def is_enough(frames: list[dict[str, Any]], seconds: float) -> bool:
    """However short a recording is, some agent makes a call in it."""
    events = (update["event"] for frame in frames[1:] for update in frame["updates"] if update["type"] == "event")
    return any(event["kind"] == "call" for event in events) and frames[-1]["time"] - frames[0]["time"] >= seconds


class Recorder:
    """A frame holds the updates since the one before, and the answers that they changed."""

    def __init__(self, client: httpx.AsyncClient, tasks: asyncio.TaskGroup) -> None:
        self.client, self.tasks = client, tasks
        self.streams: list[asyncio.Task[None]] = []
        self.followed: set[str] = set()
        self.heard: list[Any] = []
        self.known: dict[str, Any] = {}
        self.changed: dict[str, Any] = {}
        self.trees: dict[str, dict[tuple[str, str], Any]] = {}

    async def record(self, seconds: float) -> list[dict[str, Any]]:
        while (listing := await self.get("sessions", subagents=True))["indexing"]:  # noqa: ASYNC110 (another process)
            await asyncio.sleep(FRAME_SECONDS)
        await self.follow({session["id"] for session in listing["sessions"]})
        await self.keep_reports()
        frames: list[dict[str, Any]] = []
        stirred, digested = set(self.followed), 0.0
        while not is_enough(frames, seconds):
            updates, self.heard = self.heard, []
            stirred |= {update["session"]["id"] for update in updates if update["type"] == "session"}
            await self.follow(stirred - self.followed)
            for session in stirred | {update["session"] for update in updates if update["type"] == "event"}:
                await self.keep_session(session)
            if time.time() - digested > DIGEST_SECONDS:
                digested = time.time()
                for hours in DIGEST_HOURS:
                    since = {"since": digested - hours * 3600} if hours else {}
                    self.note(address("digest", {"hours": hours}), await self.get("digest", **since))
            if updates or self.changed:
                frames.append({"time": time.time(), "answers": self.changed, "updates": updates})
            self.changed, self.trees, stirred = {}, {}, set()
            await asyncio.sleep(FRAME_SECONDS)
        for stream in self.streams:
            stream.cancel()
        return frames

    async def get(self, path: str, /, **query: Any) -> Any:
        return (await self.client.get(path, params=query)).raise_for_status().json(parse_float=rounded)

    async def keep(self, path: str, /, **query: Any) -> Any:
        return self.note(address(path, query), await self.get(path, **query))

    def note(self, key: str, answer: Any) -> Any:
        if self.known.get(key) != answer:
            self.known[key] = self.changed[key] = answer
        return answer

    async def follow(self, sessions: set[str]) -> None:
        """A stream carries the events of the sessions that it was opened for, so later ones get another."""
        if not sessions:
            return
        greeted = asyncio.Event()
        self.streams.append(self.tasks.create_task(self.listen(sessions, greeted, everything=not self.streams)))
        await greeted.wait()
        self.followed |= sessions
        for session in sessions:
            await self.keep(f"sessions/{session}")
            self.note(f"sessions/{session}/events", await self.get(f"sessions/{session}/events", limit=10_000))

    async def listen(self, sessions: set[str], greeted: asyncio.Event, everything: bool) -> None:
        async with self.client.stream("GET", "stream", params={"session": sorted(sessions)}) as answer:
            async for line in answer.raise_for_status().aiter_lines():
                if not line.startswith("data: "):
                    continue
                update = json.loads(line.removeprefix("data: "), parse_float=rounded)
                if update["type"] == "hello":
                    greeted.set()
                elif everything or update["type"] in ("event", "job_output"):
                    self.heard.append(update)
        raise ConnectionError("the demo ended its stream")

    async def keep_session(self, session_id: str) -> None:
        base = f"sessions/{session_id}"
        session = await self.get(base)
        if request := (session["attention"] or {}).get("request"):
            await self.keep(f"requests/{request}")
        for job in session["jobs"]:
            if job["output_path"]:
                await self.keep(f"{base}/jobs/{job['id']}/output")
        self.note(f"{base}/edits", await self.get(f"{base}/edits", whole=True, limit=1000))
        await self.keep_turns(base)
        files = await self.keep(f"{base}/files")
        # Sessions in one folder that touched nothing have the same tree, which a frame reads once.
        if (key := json.dumps(files)) not in self.trees:
            self.trees[key] = await self.read_tree(base, files)
        for (kind, ref), answer in self.trees[key].items():
            self.note(address(f"{base}/{kind}", {"ref": ref}), answer)

    async def read_tree(self, base: str, files: Any) -> dict[tuple[str, str], Any]:
        tree = {}
        nodes = [*files["roots"], *({"kind": "file", "ref": file["ref"]} for file in files["touched"])]
        for node in nodes:
            # A folder that is gone is refused, here as on the page.
            with contextlib.suppress(httpx.HTTPStatusError):
                tree[node["kind"], node["ref"]] = answer = await self.get(f"{base}/{node['kind']}", ref=node["ref"])
                nodes += answer.get("nodes", [])
        return tree

    async def keep_turns(self, base: str) -> None:
        events = (await self.get(f"{base}/events", limit=10_000))["events"]
        turns = [turn for turn in self.known.get(f"{base}/turns", []) if turn["reason"]]
        for event in events:
            if not turns or event["seq"] > turns[-1]["last_seq"]:
                with contextlib.suppress(httpx.HTTPStatusError):  # An event may stand between turns.
                    turns.append(await self.get(f"{base}/turns/{event['seq']}"))
        self.note(f"{base}/turns", turns)

    async def keep_reports(self) -> None:
        for path in ("info", "chat", "pairings"):
            await self.keep(path)
        for text in SEARCHES:
            for limit in SEARCH_LIMITS:
                await self.keep("search", q=text, limit=limit)
        tomorrow = (time.time() // DAY + 1) * DAY
        for days, query in usage_questions():
            since = {"since": tomorrow - days * DAY} if days else {}
            self.note(address("usage", query | {"days": days}), await self.get("usage", zone="UTC", **query, **since))


@contextlib.contextmanager
def demo() -> Iterator[tuple[str, str]]:
    """Its address and token. It gets a home of its own, so no config of this account counts."""
    command = [sys.executable, "-m", "tailtower", "demo", "--no-open", "--port", "0"]
    flags = ["--allow-control", "--no-stream-mode"]
    with TemporaryDirectory() as home:
        environment = {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP") if name in os.environ}
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), home) | {"TZ": "UTC"}
        with subprocess.Popen([*command, *flags], env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                origin, _, token = server.stdout.readline().strip().partition("/#token=")
                if not token:
                    sys.exit("The demo did not start.")
                yield origin, token
            finally:
                server.terminate()


def placeless(value: Any, folder: str) -> Any:
    """The value without the demo's temporary folder and its process id."""
    if isinstance(value, str):
        # An agent names a project's logs by its path, with dashes.
        dashed = [re.sub(r"[^a-zA-Z0-9]", "-", path) for path in (folder, MADE_UP_HOME)]
        return value.replace(folder, MADE_UP_HOME).replace(*dashed)
    if isinstance(value, list):
        return [placeless(item, folder) for item in value]
    if not isinstance(value, dict):
        return value
    clean = {key: None if key == "pid" else placeless(item, folder) for key, item in value.items()}
    if "highlights" in value:
        snippet = value["snippet"]
        clean["highlights"] = [[len(placeless(snippet[:end], folder)) for end in span] for span in value["highlights"]]
    return clean


def record(seconds: float) -> list[dict[str, Any]]:
    async def run(origin: str, token: str) -> list[dict[str, Any]]:
        options = {"headers": {"Authorization": f"Bearer {token}"}, "timeout": 60, "trust_env": False}
        async with httpx.AsyncClient(base_url=f"{origin}/api/", **options) as client, asyncio.TaskGroup() as tasks:
            return await Recorder(client, tasks).record(seconds)

    with demo() as (origin, token):
        frames = asyncio.run(run(origin, token))
    folder = Path(os.path.commonpath([place["path"] for place in frames[0]["answers"]["info"]["places"]]))
    frames = placeless(frames, str(folder))
    text = json.dumps(frames)
    # The folder's random end would also show in a path that was cut short.
    if token in text or folder.name[-8:] in text:
        sys.exit("The recording holds the demo's token or its temporary folder, so no site was built.")
    return frames
