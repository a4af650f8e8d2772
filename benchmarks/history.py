"""Writes a heavy user's history into a folder, and its true counts into truth.json there.

Sizes are heavy-tailed. Tool output is real source code, from this Python's standard library. A tenth of the sessions
are dsh's, some are forks, and some have subagents. The counts are added up while writing, never parsed back.
"""

import argparse
import json
import math
import random
import sysconfig
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tailtower.demo.agent_log import AgentLog
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog

COUNTS = ("input", "output", "cache_read", "cache_write", "turns", "tool_calls", "tool_failures")
CLAUDE_MODELS = ("claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-4-5-20251001")
DSH_MODELS = ("deepseek-flash", "deepseek-v4-pro")
CHINESE_PROMPTS = ("结账页在手机上打不开，帮我查一下", "给库存服务加上重试", "这个测试为什么时好时坏？🤔")
DSH_SHARE, FORK_SHARE, SUBAGENT_SHARE_OF_TURNS = 0.1, 0.05, 0.03
LARGEST_BYTES = 100_000_000
COMPACT_AT_TOKENS = 180_000


class Author:
    """Invents the work in a session."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
        self.code = "".join(module.read_text("utf-8", "replace") for module in modules)
        self.words = [word for word in self.code.split() if word.isalpha()]

    def snippet(self, median: int) -> str:
        length = min(80_000, 16 + int(self.rng.lognormvariate(math.log(median), 1.1)))
        start = self.rng.randrange(len(self.code) - length)
        return self.code[start : start + length]

    def sentence(self, median_words: int) -> str:
        start = self.rng.randrange(len(self.words) - 5000)
        return " ".join(self.words[start : start + min(5000, 2 + int(self.rng.expovariate(0.7 / median_words)))])

    def fill(self, log: AgentLog, size: float) -> list[AgentLog]:
        """Adds turns until the log and its subagents have about `size` bytes. Returns the subagents."""
        subagents: list[AgentLog] = []
        delegated = 0
        while not log.truth["turns"] or log.size + delegated < size:
            log.wait(self.rng.uniform(10, 300))
            log.prompt(self.rng.choice(CHINESE_PROMPTS) if self.rng.random() < 0.1 else self.sentence(25))
            if self.rng.random() < SUBAGENT_SHARE_OF_TURNS:
                call, subagent = log.delegate(self.sentence(3), self.sentence(60))
                self.work(subagent, math.inf)
                log.at = subagent.at
                log.result(call, call.output or self.sentence(80))
                subagents.append(subagent)
                delegated += subagent.size
            self.work(log, size - delegated)
            if log.context > COMPACT_AT_TOKENS:
                log.compact()
        return subagents

    def work(self, log: AgentLog, size: float) -> None:
        for _ in range(self.rng.randint(1, 16)):
            self.step(log)
            if log.size >= size:
                break
        log.end(self.sentence(90))

    def step(self, log: AgentLog) -> None:
        rng, exit_code = self.rng, 0
        log.wait(rng.uniform(1, 12))
        if rng.random() < 0.4:
            log.think(self.sentence(70))
        if rng.random() < 0.4:
            log.say(self.sentence(20))
        path, roll = f"app/part_{rng.randrange(50)}.py", rng.random()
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


def sessions(home: Path, megabytes: float, count: int, seed: int) -> Iterator[tuple[AgentLog, bool]]:
    """Each log, once it is written, and whether it is a subagent's."""
    rng = random.Random(seed)
    author, now = Author(rng), time.time()
    weights = [rng.lognormvariate(0, 1.6) for _ in range(count)]
    bytes_left, weight_left = megabytes * 1e6, sum(weights)
    written: list[AgentLog] = []
    for weight in weights:
        size = min(LARGEST_BYTES, bytes_left * weight / weight_left)
        origins = [log for log in written[-50:] if log.size < size / 2] if rng.random() < FORK_SHARE else []
        cwd, log_seed = f"/home/dev/work/project-{rng.randrange(30)}", rng.getrandbits(64)
        # Far enough back that even the longest session has ended.
        start = now - rng.uniform(1, 90) * 86400 - size / 30
        log: AgentLog
        if origins:
            log = rng.choice(origins).fork()
        elif rng.random() < DSH_SHARE:
            log = DshLog(home, cwd, model=rng.choice(DSH_MODELS), at=start, seed=log_seed)
        else:
            log = ClaudeLog(home, cwd, model=rng.choice(CLAUDE_MODELS), at=start, seed=log_seed)
        subagents = author.fill(log, size)
        written.append(log)
        bytes_left -= log.size + sum(subagent.size for subagent in subagents)
        weight_left -= weight
        yield log, False
        yield from ((subagent, True) for subagent in subagents)


def write_history(home: Path, megabytes: float, count: int, seed: int) -> dict[str, Any]:
    if home.exists() and any(home.iterdir()):
        raise SystemExit(f"{home} is not empty")
    truth = {
        log.id: {"subagent": is_subagent, "bytes": log.size, **{name: log.truth[name] for name in COUNTS}}
        for log, is_subagent in sessions(home, megabytes, count, seed)
    }
    (home / "truth.json").write_text(json.dumps(truth), "utf-8")
    return truth


def describe(truth: dict[str, Any]) -> str:
    subagents = sum(session["subagent"] for session in truth.values())
    sizes = [session["bytes"] / 1e6 for session in truth.values()]
    logs = f"{len(truth) - subagents} sessions and {subagents} subagents"
    return f"{sum(sizes):.0f} MB in {logs}; largest {max(sizes):.1f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="an empty or new folder")
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print(describe(write_history(options.home, options.megabytes, options.sessions, options.seed)))


if __name__ == "__main__":
    main()
