"""What the log writers share: one way to script a session, whichever agent's format it is written in."""

import os
import random
import time
import uuid
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from msgspec import structs

from tailtower.model.events import TodoStatus, Tokens
from tailtower.sources.changes import absolute

CHARACTERS_PER_TOKEN = 3
SYSTEM_PROMPT_TOKENS = 16_400

Json = dict[str, Any]
Block = tuple[Literal["thinking", "text"], str]


@dataclass
class ToolCall:
    """A call that awaits `result`, and the result that it gets unless told otherwise."""

    name: str
    input: Json
    output: str = ""
    details: Json = field(default_factory=dict)
    id: str = ""


class AgentLog(ABC):
    """One session. `think` and `say` gather a reply, which is written by the next call or by `end`, as agents do.

    With `at`, records carry that Unix time, which `wait` moves on; without it, the real time. `seed` fixes all ids.
    `truth` adds up what is written: tokens by kind, `turns`, `tool_calls` and `tool_failures`. A reply's tokens
    follow from the length of the conversation, unless `next_tokens` is set.
    """

    source: str
    path: Path

    def __init__(self, home: Path, cwd: str | Path, model: str, mode: str, at: float | None, seed: int | None) -> None:
        self.home, self.cwd, self.model, self.mode, self.at = home, str(cwd), model, mode, at
        self.random = random.Random(seed)
        self.native_id = self._uuid()
        self.truth: Counter[str] = Counter()
        self.next_tokens: Tokens | None = None
        self.context = SYSTEM_PROMPT_TOKENS
        self.size = 0
        self._cached = 0
        self._blocks: list[Block] = []

    @property
    def id(self) -> str:
        return f"{self.source}:{self.native_id}"

    @property
    def now(self) -> float:
        return time.time() if self.at is None else self.at

    def wait(self, seconds: float) -> None:
        if self.at is not None:
            self.at += seconds

    def prompt(self, text: str) -> None:
        self.truth["turns"] += 1
        self.context += len(text) // CHARACTERS_PER_TOKEN
        self._write_prompt(text)

    def think(self, text: str) -> None:
        self._blocks.append(("thinking", text))

    def say(self, text: str) -> None:
        self._blocks.append(("text", text))

    def call(self, name: str, arguments: Json, output: str = "", details: Json | None = None) -> ToolCall:
        """Any tool, by the agent's own name for it."""
        call = ToolCall(name, arguments, output, details or {})
        self.truth["tool_calls"] += 1
        self._reply(call)
        return call

    def result(self, call: ToolCall, output: str | None = None, exit_code: int = 0) -> None:
        """A non-zero `exit_code` makes any call fail."""
        output = call.output if output is None else output
        self.truth["tool_failures"] += exit_code != 0
        self.context += len(output) // CHARACTERS_PER_TOKEN
        self._write_result(call, output, exit_code)

    def end(self, text: str | None = None) -> None:
        """The last reply of a turn."""
        if text or not self._blocks:
            self.say(text or "Done.")
        self._reply(None)

    def compact(self) -> None:
        before, self.context, self._cached = self.context, SYSTEM_PROMPT_TOKENS + 2_900, 0
        self._write_compaction(before)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def run(self, command: str, description: str = "") -> ToolCall: ...

    @abstractmethod
    def read(self, path: str, content: str) -> ToolCall: ...

    @abstractmethod
    def edit(self, path: str, original: str, old: str, new: str) -> ToolCall:
        """Replaces `old` in a file whose content is `original`."""

    @abstractmethod
    def create(self, path: str, content: str) -> ToolCall: ...

    @abstractmethod
    def search(self, pattern: str, matches: str) -> ToolCall: ...

    @abstractmethod
    def todos(self, items: Sequence[str], done: int) -> None:
        """Writes the list, with the first `done` items completed and the next in progress."""

    @abstractmethod
    def delegate(self, description: str, prompt: str, model: str | None = None) -> tuple[ToolCall, Self]:
        """Starts a subagent, whose log is returned with the prompt written."""

    @abstractmethod
    def fork(self) -> Self:
        """A new session that begins with a copy of this one. Give it a prompt."""

    @abstractmethod
    def title(self, text: str) -> None: ...

    @abstractmethod
    def set_mode(self, mode: str) -> None:
        """Switches permissions, by the agent's own name for the mode."""

    @abstractmethod
    def ask_permission(self, call: ToolCall) -> None: ...

    @abstractmethod
    def approve(self, call: ToolCall) -> None: ...

    @abstractmethod
    def fail(self, http_status: int) -> None:
        """Ends the turn in a provider's error: 401 is a bad key, 402 no credit, 429 a rate limit."""

    @abstractmethod
    def attach(self) -> Self:
        """Shows this process as the session's own, until `close`."""

    @abstractmethod
    def close(self) -> None:
        """The session's process exits."""

    @abstractmethod
    def _write_prompt(self, text: str) -> None: ...

    @abstractmethod
    def _write_reply(self, blocks: list[Block], call: ToolCall | None, tokens: Tokens) -> None: ...

    @abstractmethod
    def _write_result(self, call: ToolCall, output: str, exit_code: int) -> None: ...

    @abstractmethod
    def _write_compaction(self, before: int) -> None: ...

    def _split_prompt(self, cached: int, fresh: int, output: int) -> Tokens:
        return Tokens(input=fresh, output=output, cache_read=cached)

    def _reply(self, call: ToolCall | None) -> None:
        blocks, self._blocks = self._blocks, []
        length = sum(len(text) for _, text in blocks) + (len(str(call.input)) if call else 0)
        output = length // CHARACTERS_PER_TOKEN + self.random.randrange(40, 160)
        tokens = self.next_tokens or self._split_prompt(self._cached, self.context - self._cached, output)
        self.next_tokens, self._cached, self.context = None, tokens.prompt, tokens.total
        self.truth.update(structs.asdict(tokens))
        self._write_reply(blocks, call, tokens)

    def _append(self, data: bytes) -> None:
        if not self.size:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(data)
        self.size += len(data)
        if self.at is not None:
            os.utime(self.path, (self.at, self.at))

    def _absolute(self, path: str) -> str:
        return absolute(path, self.cwd)

    def _uuid(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def _hex(self, digits: int) -> str:
        return f"{self.random.getrandbits(4 * digits):0{digits}x}"


def todo_list(items: Sequence[str], done: int) -> list[dict[str, str]]:
    def status(index: int) -> TodoStatus:
        return "completed" if index < done else "in_progress" if index == done else "pending"

    return [{"content": item, "status": status(index)} for index, item in enumerate(items)]


def hunk(original: str, old: str, new: str) -> tuple[int, list[str], list[str]]:
    """The number of the first line that an edit shows, and the lines before and after it, with three of context."""
    start = original.index(old)
    lines = original.removesuffix("\n").split("\n")
    first = max(0, original.count("\n", 0, start) - 3)
    before = lines[first : original.count("\n", 0, start + len(old)) + 4]
    return first + 1, before, ("\n".join(before) + "\n").replace(old, new, 1).removesuffix("\n").split("\n")
