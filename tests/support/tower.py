"""The tower in this process, for tests that need no server."""

import asyncio
import contextlib
import json
import shutil
import sqlite3
from datetime import UTC, datetime

from tailtower.config.file import load_config
from tailtower.config.folders import data_dir
from tailtower.model.session import SessionQuery
from tailtower.tower.tower import Tower
from tests.needs import ROOT

RECORDINGS = ROOT / "tests/recordings"


class Opened:
    """`with Opened() as tower:` is one run of tailtower. `look` finds what changed, as a sweep does."""

    def __init__(self, searching=False):
        self._runner = asyncio.Runner()
        try:
            self.tower = self._runner.run(self._open(searching))
        except BaseException:
            self._runner.close()
            raise

    async def _open(self, searching):
        tower = Tower(load_config(), searching=searching)
        await tower.settle()
        return tower

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.run(self.tower.close())
        self._runner.close()

    def run(self, coroutine):
        return self._runner.run(coroutine)

    def look(self):
        async def sweep():
            self.tower.sweep()
            await self.tower.settle()
            self.tower.review(self.tower.index.entries)

        self.run(sweep())
        return self

    def sessions(self, **query):
        return self.run(self.tower.query(SessionQuery(**{"empty": True, "subagents": True, **query}))).sessions

    def session(self, ref):
        return self.run(self.tower.get(ref))

    def events(self, ref, kind=None, limit=100_000, before=None):
        events = self.run(self.tower.events(ref, limit, before)).events
        return [event for event in events if kind is None or isinstance(event, kind)]


def session_of(ref):
    with Opened() as tower:
        return tower.session(ref)


def events_of(ref, kind=None):
    with Opened() as tower:
        return tower.events(ref, kind)


def ledger(columns="reply, input, output, cache_read, cache_write, in_log"):
    with contextlib.closing(sqlite3.connect(data_dir() / "tailtower.db")) as database:
        return sorted(database.execute(f"SELECT {columns} FROM ledger"))


def install(scenario, home):
    shutil.copytree(RECORDINGS / scenario / "home", home, dirs_exist_ok=True)


def append(path, *records):
    """Dicts become lines; bytes are written as they are."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        for record in records:
            file.write(record if isinstance(record, bytes) else json.dumps(record, ensure_ascii=False).encode() + b"\n")


def claude_path(home, name="s1", project="-w"):
    return home / ".claude/projects" / project / f"{name}.jsonl"


def claude_line(kind, at=1_798_000_000, **fields):
    return {"type": kind, "timestamp": datetime.fromtimestamp(at, UTC).isoformat(), "cwd": "/w", **fields}


def claude_prompt(text, **fields):
    return claude_line("user", **{"message": {"content": text}, "promptSource": "typed", **fields})


def claude_reply(reply_id, output=1, block=None, model="claude-opus-5-6", stop="end_turn", usage=None, **fields):
    message = {
        "id": reply_id,
        "model": model,
        "content": [block or {"type": "text", "text": "Done."}],
        "stop_reason": stop,
        "usage": {"output_tokens": output, **(usage or {})},
    }
    return claude_line("assistant", message=message, **fields)
