"""A Codex rollout, in the new dialect and in code mode, with known totals."""

import json
import os
import random
import time
import uuid
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

CWD = "/home/dev/work/shop"
MODEL = "gpt-6.2-sol"
WINDOW = 475_000
WORDS = ("cart", "total", "price", "order", "refund", "passed", "import", "return", "购物车", "assert", "item", "tax")


class Rollout:
    """Rows are stamped with the Unix time `at`, or else the present. `flush` writes those added so far."""

    def __init__(self, home: Path, seed: int, at: float | None = None) -> None:
        self._rng, self._at = random.Random(seed), at
        self._native_id = self._new_id()
        self.id = f"codex:{self._native_id}"
        name = f"{self._now():%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S}-{self._native_id}.jsonl"
        self.path = home / ".codex/sessions" / name
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(b"")
        self.truth = {"input": 0, "output": 0, "cache_read": 0, "cache_write": 0}
        self.counts: Counter[str] = Counter()
        self.size = self._ordinal = 0
        self._lines: list[bytes] = []
        self._turn: str | None = None
        self._row(
            "session_meta",
            id=self._native_id,
            cwd=CWD,
            cli_version="0.177.4",
            source="cli",
            model_provider="openai",
            base_instructions={"text": self._words(4000)},
        )

    def append_prompt(self, text: str) -> None:
        """Begins a turn with it, in one write."""
        self._prompt(text)
        self.flush()

    def add_turn(self) -> None:
        self._prompt(self._words(20))
        for _ in range(self._rng.randint(2, 12)):
            self._command()
        text = self._words(80)
        self._item("AgentMessage", content=[{"type": "Text", "text": text}], phase="final_answer")
        self._row("response_item", type="message", role="assistant", content=[{"type": "output_text", "text": text}])
        self._usage()
        self._end_turn()

    def flush(self) -> None:
        with self.path.open("ab") as file:
            file.write(b"".join(self._lines))
        self._lines.clear()
        if self._at:
            os.utime(self.path, (self._at, self._at))

    def grow(self, size: float) -> None:
        """By one turn at least."""
        while not self.counts or self.size < size:
            self.add_turn()
            self.flush()

    def _now(self) -> datetime:
        return datetime.fromtimestamp(self._at or time.time(), UTC)

    def _prompt(self, text: str) -> None:
        self._end_turn()
        self._turn = self._new_id()
        self.counts["turns"] += 1
        self._row("event_msg", type="task_started", turn_id=self._turn, model_context_window=WINDOW)
        sandbox = {"type": "workspace-write"}
        self._row("turn_context", cwd=CWD, model=MODEL, approval_policy="on-request", sandbox_policy=sandbox)
        self._row("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])
        self._item("UserMessage", content=[{"type": "text", "text": text}])

    def _end_turn(self) -> None:
        if self._turn:
            self._row("event_msg", type="task_complete", turn_id=self._turn)
            self._turn = None

    def _command(self) -> None:
        call, command, code = f"call_{self._ordinal}", f"pytest -k {self._words(1)}", int(self._rng.random() < 0.1)
        output = "\n".join(self._words(10) for _ in range(self._rng.randint(1, 60)))
        self.counts.update(tool_calls=1, tool_failures=code)
        self._item("Reasoning", summary_text=[self._words(30)])
        self._row("response_item", type="reasoning", encrypted_content=self._rng.randbytes(600).hex())
        script = f"text(await tools.exec_command({{cmd: {json.dumps(command)}}}));"
        self._row("response_item", type="custom_tool_call", call_id=call, name="exec", input=script)
        self._usage()
        self._item(
            "CommandExecution",
            command=["/bin/bash", "-lc", command],
            status="failed" if code else "completed",
            exit_code=code,
            aggregated_output=output,
        )
        parts = ["Script completed\nWall time 0.2 seconds\nOutput:\n", json.dumps({"output": output})]
        said = [{"type": "input_text", "text": part} for part in parts]
        self._row("response_item", type="custom_tool_call_output", call_id=call, output=said)

    def _usage(self) -> None:
        spent = {"input": self._rng.randint(50, 4000), "output": self._rng.randint(20, 900), "cache_read": 60_000}
        self.truth = {kind: count + spent.get(kind, 0) for kind, count in self.truth.items()}
        self._row("token_usage_record", response_id=f"resp_{self._new_id()}", model=MODEL, usage=_used(spent))
        info = {"total_token_usage": _used(self.truth), "last_token_usage": _used(spent)}
        self._row("event_msg", type="token_count", info=info)

    def _item(self, kind: str, **fields: Any) -> None:
        item = {"type": kind, "id": f"exec-{self._new_id()}", **fields}
        self._row("event_msg", type="item_completed", turn_id=self._turn, item=item)

    def _row(self, kind: str, **payload: Any) -> None:
        stamp = self._now().isoformat(timespec="milliseconds")
        row = {"timestamp": stamp, "ordinal": self._ordinal, "type": kind, "payload": payload}
        self._lines.append(json.dumps(row, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")
        self._ordinal += 1
        self.size += len(self._lines[-1])

    def _words(self, count: int) -> str:
        return " ".join(self._rng.choices(WORDS, k=count))

    def _new_id(self) -> str:
        return str(uuid.UUID(int=self._rng.getrandbits(128), version=4))


def _used(tokens: dict[str, int]) -> dict[str, int]:
    prompt = tokens["input"] + tokens["cache_read"]
    return {
        "input_tokens": prompt,
        "cached_input_tokens": tokens["cache_read"],
        "output_tokens": tokens["output"],
        "total_tokens": prompt + tokens["output"],
    }


def write(home: Path, megabytes: float, seed: int) -> Rollout:
    rollout = Rollout(home, seed)
    rollout.grow(megabytes * 1e6)
    return rollout
