"""Writes an OpenCode database as the program does: rows updated in place, and each write in the change feed too."""

import contextlib
import itertools
import json
import random
import sqlite3
import sysconfig
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

DATABASE = ".local/share/opencode/opencode.db"
RECORDED = Path(__file__).resolve().parents[2] / "tests/recordings/opencode/basic/home" / DATABASE
SESSIONS_PER_MEGABYTE = 10
LARGEST_SHARE = 0.1
PAGE_BYTES = 4096
Json = dict[str, Any]


class Database:
    """`truth` adds up the tokens of all sessions, and `counts` has each one's. Writes show once they are committed."""

    def __init__(self, home: Path) -> None:
        self.path = home / DATABASE
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.truth = dict.fromkeys(("input", "output", "cache_read", "cache_write"), 0)
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.largest = ""
        self.now = int(time.time() - 30 * 86400) * 1000
        self._serial = itertools.count()
        self.connection = sqlite3.connect(self.path, check_same_thread=False)
        self.connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        with contextlib.closing(sqlite3.connect(f"{RECORDED.as_uri()}?immutable=1", uri=True)) as recorded:
            schema = [sql for (sql,) in recorded.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL")]
        self.connection.executescript(f"BEGIN; {';'.join(schema)}; COMMIT")

    @property
    def id(self) -> str:
        return f"opencode:{self.largest}"

    @property
    def size(self) -> int:
        return int(self.connection.execute("PRAGMA page_count").fetchone()[0]) * PAGE_BYTES

    def new_id(self, kind: str) -> str:
        self.now += 10
        return f"{kind}_{next(self._serial):026x}"

    def session(self, name: str, title: str = "Work", parent: str | None = None, created: int | None = None) -> str:
        self.connection.execute(
            "INSERT INTO session (id, project_id, parent_id, slug, directory, title, version, time_created,"
            " time_updated) VALUES (?, 'global', ?, 'slug', '/home/dev/shop', ?, '1.19.5', ?, ?)"
            " ON CONFLICT DO UPDATE SET title = excluded.title",
            (name, parent, title, created or self.now, self.now),
        )
        self._announce(name, "session.updated.1", "{}")
        return name

    def message(self, session: str, name: str, data: Json) -> str:
        text = json.dumps(data)
        self.connection.execute(
            "INSERT INTO message VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET time_updated = excluded.time_updated, data = excluded.data",
            (name, session, data["time"]["created"], self.now, text),
        )
        self._announce(session, "message.updated.1", f'{{"info":{text}}}')
        return name

    def part(self, session: str, message: str, data: Json, name: str | None = None) -> str:
        name, text = name or self.new_id("prt"), json.dumps(data)
        self.connection.execute(
            "INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET time_updated = excluded.time_updated, data = excluded.data",
            (name, message, session, self.now, self.now, text),
        )
        self._announce(session, "message.part.updated.1", f'{{"part":{text}}}')
        return name

    def prompt(self, session: str, *parts: str | Json, agent: str = "build") -> str:
        name = self.new_id("msg")
        self.counts[session]["turns"] += 1
        self.message(session, name, {"role": "user", "time": {"created": self.now}, "agent": agent})
        for part in parts:
            self.part(session, name, {"type": "text", "text": part} if isinstance(part, str) else part)
        return name

    def reply(self, session: str, *parts: Json, output: int = 7, ended: bool = True, **fields: Any) -> str:
        name = self.new_id("msg")
        times = {"created": self.now}
        data = {"role": "assistant", "agent": "build", "providerID": "anthropic", "modelID": "claude-sonnet-5-6"}
        self.message(session, name, {**data, "time": times})
        for part in ({"type": "step-start"}, *parts):
            self.part(session, name, part)
        if ended:
            tokens = {"input": 100, "output": output, "reasoning": 3, "cache": {"read": 9000, "write": 50}}
            for kind, count in zip(self.truth, (100, output + 3, 9000, 50), strict=True):
                self.truth[kind] += count
                self.counts[session][kind] += count
            calls = sum(part["type"] == "tool" for part in parts)
            self.counts[session]["tool_calls"] += calls
            finish = "tool-calls" if calls else "stop"
            self.part(session, name, {"type": "step-finish", "reason": finish, "tokens": tokens})
            times["completed"] = self.now
            self.message(session, name, {**data, "time": times, "tokens": tokens, "finish": finish, **fields})
        return name

    def remove(self, session: str, message: str) -> None:
        self.connection.execute("DELETE FROM message WHERE id = ?", (message,))
        self._announce(session, "message.removed.1", "{}")

    def append_prompt(self, text: str) -> None:
        self.now = max(self.now, int(time.time() * 1000))
        self.prompt(self.largest, text)
        self.connection.commit()

    def _announce(self, session: str, kind: str, data: str) -> None:
        counting = (
            "INSERT INTO event_sequence VALUES (?, 0, NULL) ON CONFLICT DO UPDATE SET seq = seq + 1 RETURNING seq"
        )
        (seq,) = self.connection.execute(counting, (session,)).fetchone()
        row = (f"evt_{next(self._serial):026x}", session, seq, kind, data)
        self.connection.execute("INSERT INTO event VALUES (?, ?, ?, ?, ?)", row)


def tool(name: str, arguments: Json, status: str = "completed", **state: Any) -> Json:
    return {"type": "tool", "tool": name, "callID": "call", "state": {"status": status, "input": arguments, **state}}


def write(home: Path, megabytes: float, seed: int, count: int | None = None) -> Database:
    """Unless told, ten sessions for each megabyte. A tenth of all is in the largest. It is left open, as in use."""
    rng, database = random.Random(seed), Database(home)
    code = "".join(
        path.read_text("utf-8", "replace") for path in sorted(Path(sysconfig.get_path("stdlib")).glob("a*.py"))
    )

    def snippet(median: int) -> str:
        length = min(30_000, int(median * rng.lognormvariate(0, 1)) + 1)
        return code[(start := rng.randrange(len(code) - length)) : start + length]

    count, total = max(2, count or round(megabytes * SESSIONS_PER_MEGABYTE)), megabytes * 1e6
    for number in range(1, count + 1):
        session = database.largest = database.session(database.new_id("ses"), f"Task {number}")
        goal = total if number == count else total * (1 - LARGEST_SHARE) * number / (count - 1)
        before = database.size
        while True:
            database.prompt(session, snippet(80))
            for _ in range(rng.randrange(8)):
                output = snippet(1200)
                call = tool("bash", {"command": "make test"}, output=output, metadata={"output": output, "exit": 0})
                database.reply(session, {"type": "text", "text": snippet(100)}, call, output=rng.randrange(900))
            database.reply(session, {"type": "text", "text": snippet(300)}, output=rng.randrange(900))
            if database.size >= goal:
                break
        database.counts[session]["bytes"] = database.size - before
        if number % 100 == 0:
            database.connection.commit()
    database.connection.commit()
    database.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return database
