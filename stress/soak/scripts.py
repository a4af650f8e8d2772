"""Turns in three agents' formats, as bytes that someone else writes."""

import random
from pathlib import Path
from typing import Protocol

from benchmarks.logs.codex import Rollout
from tailtower.demo.agent_log import AgentLog
from tailtower.demo.claude_log import ClaudeLog
from tailtower.demo.dsh_log import DshLog

TOKEN_KINDS = ("input", "output", "cache_read", "cache_write")


class Script(Protocol):
    id: str
    path: Path
    truth: dict[str, int]

    def turn(self, text: str, now: float, output: str) -> bytes:
        """A prompt and a reply that both say `text`, around one command."""

    def reseed(self, seed: int) -> None:
        """So that a copy which goes on from an earlier turn makes new replies."""


class _Held(AgentLog):
    _held = b""

    def turn(self, text: str, now: float, output: str) -> bytes:
        self.at, self.context = now, self.random.randrange(20_000, 90_000)
        self._cached = self.context // 2
        self.prompt(text)
        self.result(self.run("make test"), output)
        self.end(text)
        data, self._held = self._held, b""
        return data

    def reseed(self, seed: int) -> None:
        self.random.seed(seed)

    def _append(self, data: bytes) -> None:
        self._held += data
        self.size += len(data)


class Claude(_Held, ClaudeLog):
    pass


class Dsh(_Held, DshLog):
    pass


class Codex(Rollout):
    def turn(self, text: str, now: float, output: str) -> bytes:
        self._prompt(text)
        self._command()
        self._item("AgentMessage", content=[{"type": "Text", "text": text}], phase="final_answer")
        self._row("response_item", type="message", role="assistant", content=[{"type": "output_text", "text": text}])
        self._usage()
        self._end_turn()
        data, self._lines = b"".join(self._lines), []
        return data

    def reseed(self, seed: int) -> None:
        self._rng.seed(seed)


def new_script(source: str, home: Path, rng: random.Random) -> Script:
    seed = rng.getrandbits(64)
    if source == "codex":
        return Codex(home, seed)
    return {"claude": Claude, "dsh": Dsh}[source](home, f"/work/project{rng.randrange(8)}", seed=seed)
