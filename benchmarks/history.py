"""Writes a heavy user's history into a folder, and its true counts into truth.json there.

Sizes are heavy-tailed. Tool output is real source code, from this Python's standard library. Some sessions are
forks, and some have subagents. The counts are added up while writing, never parsed back.

    python -m benchmarks.history /tmp/history
    python -m benchmarks.history /tmp/huge --megabytes 10000 --sessions 10000 --largest-megabytes 1000 \\
        --mix claude=70,dsh=10,codex=15,opencode=5
"""

import argparse
import json
import math
import operator
import os
import random
import sysconfig
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

from benchmarks.logs import codex, opencode
from tailtower.demo.agent_log import AgentLog
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog

KINDS = ("input", "output", "cache_read", "cache_write")
COUNTS = (*KINDS, "turns", "tool_calls", "tool_failures")
CLAUDE_MODELS = ("claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-4-5-20251001")
DSH_MODELS = ("deepseek-flash", "deepseek-v4-pro")
CHINESE_PROMPTS = ("结账页在手机上打不开，帮我查一下", "给库存服务加上重试", "这个测试为什么时好时坏？🤔")
USUAL_MIX = {"claude": 90.0, "dsh": 10.0}
FORK_SHARE, SUBAGENT_SHARE_OF_TURNS = 0.05, 0.03
LARGEST_BYTES = 100_000_000
COMPACT_AT_TOKENS = 180_000
# A process writes this much at a time.
SHARD_BYTES = 1_000_000_000
Truth = dict[str, Any]


class Buffered(AgentLog):
    """Writes only at `flush`, since opening the file for each line is slow."""

    _unwritten: list[bytes] | None = None

    def flush(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(b"".join(self._unwritten or ()))
        self._unwritten = None
        os.utime(self.path, (self.now, self.now))

    def _append(self, data: bytes) -> None:
        self._unwritten = self._unwritten or []
        self._unwritten.append(data)
        self.size += len(data)


class Claude(Buffered, ClaudeLog):
    pass


class Dsh(Buffered, DshLog):
    pass


@cache
def corpus() -> tuple[str, list[str]]:
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    code = "".join(module.read_text("utf-8", "replace") for module in modules)
    return code, [word for word in code.split() if word.isalpha()]


class Author:
    """Invents the work in a session."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.code, self.words = corpus()

    def snippet(self, median: int) -> str:
        length = min(80_000, 16 + int(self.rng.lognormvariate(math.log(median), 1.1)))
        start = self.rng.randrange(len(self.code) - length)
        return self.code[start : start + length]

    def sentence(self, median_words: int) -> str:
        start = self.rng.randrange(len(self.words) - 5000)
        return " ".join(self.words[start : start + min(5000, 2 + int(self.rng.expovariate(0.7 / median_words)))])

    def fill(self, log: Buffered, size: float) -> list[Buffered]:
        """Adds turns until the log and its subagents have about `size` bytes. Returns the subagents."""
        subagents: list[Buffered] = []
        delegated = 0
        while not log.truth["turns"] or log.size + delegated < size:
            log.wait(self.rng.uniform(10, 300))
            log.prompt(self.rng.choice(CHINESE_PROMPTS) if self.rng.random() < 0.1 else self.sentence(25))
            if self.rng.random() < SUBAGENT_SHARE_OF_TURNS:
                call, subagent = log.delegate(self.sentence(3), self.sentence(60))
                self.work(subagent, math.inf)
                subagent.flush()
                log.at = subagent.at
                log.result(call, call.output or self.sentence(80))
                subagents.append(subagent)
                delegated += subagent.size
            self.work(log, size - delegated)
            if log.context > COMPACT_AT_TOKENS:
                log.compact()
            log.flush()
        return subagents

    def work(self, log: Buffered, size: float) -> None:
        for _ in range(self.rng.randint(1, 16)):
            self.step(log)
            if log.size >= size:
                break
        log.end(self.sentence(90))

    def step(self, log: Buffered) -> None:
        rng, exit_code = self.rng, 0
        log.wait(rng.uniform(1, 12))
        if rng.random() < 0.4:
            log.think(self.sentence(70))
        if rng.random() < 0.4:
            log.say(self.sentence(20))
        # A longer session touches more files.
        path, roll = f"app/part_{rng.randrange(50 + log.size // 500_000)}.py", rng.random()
        if roll < 0.4:
            call = log.read(path, self.snippet(2500))
        elif roll < 0.6:
            old = self.snippet(200)[:2000]
            call = log.edit(path, self.snippet(3000) + old + "\n", old, self.snippet(250)[:2000])
        else:
            call = log.run(f"pytest -q tests/test_part_{rng.randrange(50)}.py", "Run the tests")
            call.output, exit_code = self.snippet(700), int(rng.random() < 0.15)
        log.wait(rng.uniform(0.1, 5))
        log.result(call, exit_code=exit_code)


def row(counts: Mapping[str, int], size: int, subagent: bool = False) -> Truth:
    return {"subagent": subagent, "bytes": size, **{name: counts.get(name, 0) for name in COUNTS}}


def rows(log: AgentLog, subagents: list[Buffered]) -> Truth:
    return {one.id: row(one.truth, one.size, one is not log) for one in (log, *subagents)}


class Plan:
    """Each session's bytes and start. What one takes too much is taken from the later ones."""

    def __init__(self, rng: random.Random, size: float, count: int) -> None:
        self.truth: Truth = {}
        self._rng, self._left = rng, size
        self._weights = [rng.lognormvariate(0, 1.6) for _ in range(count)]

    def __iter__(self) -> Iterator[tuple[float, float]]:
        weight_left, now = sum(self._weights), time.time()
        for weight in self._weights:
            share = min(LARGEST_BYTES, max(0, self._left) * weight / weight_left)
            weight_left -= weight
            # Far enough back that even the longest session has ended.
            yield share, now - self._rng.uniform(1, 90) * 86400 - share / 30

    def note(self, written: Truth) -> None:
        self.truth |= written
        self._left -= sum(one["bytes"] for one in written.values())


def write_logs(
    kind: type[Claude | Dsh], models: tuple[str, ...], home: Path, size: float, count: int, seed: int
) -> Truth:
    rng = random.Random(seed)
    author, plan = Author(rng), Plan(rng, size, count)
    written: list[Buffered] = []
    for share, start in plan:
        origins = [log for log in written[-50:] if log.size < share / 2] if rng.random() < FORK_SHARE else []
        cwd, log_seed = f"/home/dev/work/project-{rng.randrange(30)}", rng.getrandbits(64)
        log = (
            rng.choice(origins).fork()
            if origins
            else kind(home, cwd, model=rng.choice(models), at=start, seed=log_seed)
        )
        plan.note(rows(log, author.fill(log, share)))
        written = [*written[-49:], log]
    return plan.truth


def write_largest(home: Path, size: float, seed: int) -> Truth:
    """A Claude Code session of many weeks, which was last used today."""
    author = Author(random.Random(seed))
    log, subagents = Claude(home, "/home/dev/work/monolith", at=time.time() - 86400 - size / 100, seed=seed), []
    while log.size < size:
        subagents += author.fill(log, size)
    log.at = time.time() - 3 * 3600
    log.prompt("Where were we?")
    author.work(log, math.inf)
    log.flush()
    return rows(log, subagents)


def write_codex(home: Path, size: float, count: int, seed: int) -> Truth:
    rng = random.Random(seed)
    plan = Plan(rng, size, count)
    for share, start in plan:
        rollout = codex.Rollout(home, rng.getrandbits(64), start)
        rollout.grow(share)
        plan.note({rollout.id: row({**rollout.truth, **rollout.counts}, rollout.size)})
    return plan.truth


def write_opencode(home: Path, size: float, count: int, seed: int) -> Truth:
    database = opencode.write(home, size / 1e6, seed, count)
    database.connection.close()
    return {f"opencode:{name}": row(counts, counts["bytes"]) for name, counts in database.counts.items()}


WRITERS: dict[str, Callable[[Path, float, int, int], Truth]] = {
    "claude": partial(write_logs, Claude, CLAUDE_MODELS),
    "dsh": partial(write_logs, Dsh, DSH_MODELS),
    "codex": write_codex,
    "opencode": write_opencode,
}


def write_history(
    home: Path, megabytes: float, count: int, seed: int, largest: float = 0, mix: Mapping[str, float] = USUAL_MIX
) -> Truth:
    """`largest` of the megabytes go into one log. The rest, and the sessions, are shared out by `mix`."""
    if home.exists() and any(home.iterdir()):
        raise SystemExit(f"{home} is not empty")
    rng = random.Random(seed)
    jobs = [partial(write_largest, home, largest * 1e6, rng.getrandbits(64))] if largest else []
    for source, weight in mix.items():
        share = weight / sum(mix.values())
        size, sessions = (megabytes - largest) * 1e6 * share, math.ceil((count - bool(largest)) * share)
        shards = 1 if source == "opencode" else min(sessions, math.ceil(size / SHARD_BYTES))
        for shard in range(shards):
            its_sessions = len(range(shard, sessions, shards))
            jobs.append(partial(WRITERS[source], home, size / shards, its_sessions, rng.getrandbits(64)))
    truth: Truth = {}
    with ProcessPoolExecutor() as pool:
        for part in (pool.map if megabytes > 100 else map)(operator.call, jobs):
            truth |= part
    (home / "truth.json").write_text(json.dumps(truth), "utf-8")
    return truth


def describe(truth: Truth) -> str:
    subagents = sum(session["subagent"] for session in truth.values())
    sizes = [session["bytes"] / 1e6 for session in truth.values()]
    logs = f"{len(truth) - subagents} sessions and {subagents} subagents"
    return f"{sum(sizes):.0f} MB in {logs}; largest {max(sizes):.1f} MB"


def shares(text: str) -> dict[str, float]:
    mix = {source: float(weight) for source, weight in (part.split("=") for part in text.split(","))}
    if mix.keys() - WRITERS.keys() or min(mix.values()) <= 0:
        raise argparse.ArgumentTypeError(f"give positive shares of {', '.join(WRITERS)}")
    return mix


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path, help="an empty or new folder")
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--largest-megabytes", type=float, default=0, help="so much of it goes into one log")
    parser.add_argument("--mix", type=shares, default=USUAL_MIX, help="claude=90,dsh=10 unless told")
    given = parser.parse_args()
    if given.largest_megabytes >= given.megabytes:
        parser.error("the largest log must be smaller than the whole")
    truth = write_history(given.home, given.megabytes, given.sessions, given.seed, given.largest_megabytes, given.mix)
    print(describe(truth))


if __name__ == "__main__":
    main()
