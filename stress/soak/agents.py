"""Agents that write logs and mistreat them, and the truth about what they wrote."""

import asyncio
import contextlib
import copy
import itertools
import random
import shutil
import sys
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path

from stress.soak.faults import Clock
from stress.soak.report import Report
from stress.soak.scripts import TOKEN_KINDS, Script, new_script

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

AGENTS = 50
SOURCES = ("claude", "dsh", "codex")
# More than the server reads without worker processes.
PAST_LOGS, PAST_TURNS, PAST_OUTPUT_BYTES = 30, 10, 250_000
# Each team says one word, which must have under 1,000 hits.
TEAMS = 10
MISHAP_CHANCE = 0.25
MOST_TURNS = 40


class Session:
    """`texts` are the turns that its log holds. `spent` counts those that it no longer holds too."""

    def __init__(self, script: Script, word: str) -> None:
        self.script, self.id, self.path, self.word = script, script.id, script.path, word
        self.texts: list[str] = []
        self.spent: Counter[str] = Counter()
        self.only_grew = True
        self._numbers = itertools.count()
        self._marks = [(copy.deepcopy(script), 0, 0)]

    def totals(self) -> dict[str, int]:
        tokens = {kind: self.script.truth.get(kind, 0) for kind in TOKEN_KINDS}
        return tokens | {"turns": len(self.texts), "tool_calls": len(self.texts), "unreadable": 0}

    def next_turn(self, now: float, output: str) -> bytes:
        before = self.totals()
        self.texts.append(f"{self.word} turn {next(self._numbers)}")
        data = self.script.turn(self.texts[-1], now, output)
        self.spent.update({kind: self.totals()[kind] - before[kind] for kind in TOKEN_KINDS})
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return data

    def mark(self) -> None:
        """Notes a place to which the log can be cut back."""
        self._marks[1:] = [(copy.deepcopy(self.script), len(self.texts), self.path.stat().st_size)]

    def go_back(self, to_start: bool, seed: int) -> int:
        """Returns how many bytes are left."""
        del self._marks[1 if to_start else 2 :]
        script, turns, size = self._marks[-1]
        self.script, self.texts, self.only_grew = copy.deepcopy(script), self.texts[:turns], False
        self.script.reseed(seed)
        return size


class Agents:
    """`counted` tells whether the server has a session's usage. Nobody could count what goes before it is read."""

    def __init__(
        self, home: Path, seed: int, clock: Clock, report: Report, counted: Callable[[Session], Awaitable[bool]]
    ) -> None:
        self.sessions: dict[str, Session] = {}
        self.current: dict[int, Session] = {}
        self.spent: dict[str, Counter[str]] = {}
        self.writing = asyncio.Event()
        self._home, self._seed, self._clock, self._counts, self._counted = home, seed, clock, report.counts, counted
        self._busy = 0

    def write_past(self) -> None:
        rng = random.Random(self._seed)
        for number in range(PAST_LOGS):
            session = self._begin(SOURCES[number % 2], "historyword", rng)
            turns = [
                session.next_turn(self._clock.now() - 86_400, "ok " * (PAST_OUTPUT_BYTES // 3))
                for _ in range(PAST_TURNS)
            ]
            session.path.write_bytes(b"".join(turns))

    async def work(self, rate: float) -> None:
        self.writing.set()
        await asyncio.gather(*(self._agent(number, AGENTS / rate) for number in range(AGENTS)))

    @contextlib.asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        self.writing.clear()
        while self._busy:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        yield
        self.writing.set()

    async def _agent(self, number: int, pause: float) -> None:
        rng, source, word = random.Random(f"{self._seed} {number}"), SOURCES[number % 3], f"team{number % TEAMS}word"
        chance = MISHAP_CHANCE if number % 4 else MISHAP_CHANCE / 10  # So that some logs grow past a checkpoint.
        retired: Session | None = None
        while True:
            await self.writing.wait()
            self._busy += 1
            session = self.current[number] = self.current.get(number) or self._begin(source, word, rng)
            mishap = rng.choice(["truncated", "rotated", "retired", "deleted"]) if rng.random() < chance else None
            if session.texts and (mishap == "retired" or len(session.texts) >= MOST_TURNS):
                if not retired or await self._counted(retired):
                    self._delete(retired)
                    await self._retire(retired := session, rng)
                    session = self.current[number] = self._begin(source, word, rng)
            elif session.texts and mishap and await self._counted(session):
                if mishap == "deleted":
                    self._delete(session)
                    session = self.current[number] = self._begin(source, word, rng)
                else:
                    self._cut(session, mishap, rng)
            turn = session.next_turn(self._clock.now(), "ok 购物车\n" * rng.randrange(200))
            await self._tear(session.path, turn, rng)
            self._counts["Turns written"] += 1
            if rng.random() < 0.3:
                session.mark()
            self._busy -= 1
            await asyncio.sleep(rng.uniform(0, 2 * pause))

    def _begin(self, source: str, word: str, rng: random.Random) -> Session:
        session = Session(new_script(source, self._home, rng), word)
        self.sessions[session.id], self.spent[session.id] = session, session.spent
        return session

    async def _tear(self, path: Path, data: bytes, rng: random.Random) -> None:
        """Writes in pieces that end anywhere: amid a line, a character or a frame."""
        cuts = sorted(rng.sample(range(1, len(data)), 2))
        for start, end in itertools.pairwise([0, *cuts, len(data)]):
            with path.open("ab") as file:
                file.write(data[start:end])
            await asyncio.sleep(rng.uniform(0, 0.1))

    def _cut(self, session: Session, mishap: str, rng: random.Random) -> None:
        size = session.go_back(mishap == "rotated", rng.getrandbits(64))
        if mishap == "rotated":
            session.path.replace(_rotated(session.path))
        with session.path.open("ab") as file:
            file.truncate(size)
        self._counts[f"Logs {mishap}"] += 1

    async def _retire(self, session: Session, rng: random.Random) -> None:
        """Codex compresses its old logs, or moves them to an archive."""
        if not session.id.startswith("codex:"):
            return
        old, session.only_grew = session.path, False
        if rng.random() < 0.7:
            session.path = Path(f"{old}.zst")
            await self._tear(session.path, zstd.compress(old.read_bytes()), rng)
            old.unlink()
            self._counts["Logs compressed"] += 1
        else:
            session.path = self._home / ".codex/archived_sessions" / old.name
            session.path.parent.mkdir(exist_ok=True)
            old.replace(session.path)
            self._counts["Logs moved"] += 1
        _rotated(old).unlink(missing_ok=True)

    def _delete(self, session: Session | None) -> None:
        if session is None:
            return
        _rotated(session.path).unlink(missing_ok=True)
        session.path.unlink()
        if session.id.startswith("dsh:"):
            shutil.rmtree(session.path.parent)
        session.texts, session.only_grew = [], False
        del self.sessions[session.id]
        self._counts["Logs deleted"] += 1


def _rotated(path: Path) -> Path:
    return Path(f"{path}.1")
