"""What was done, what could not be, and what went wrong."""

import asyncio
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

MOST_SHOWN = 3


class Report:
    def __init__(self, patience: float) -> None:
        self.patience = patience
        self.counts: Counter[str] = Counter()
        self.figures: dict[str, str] = {}
        self.skipped: dict[str, str] = {}
        self.breaches: dict[str, list[str]] = {}
        self._began = time.monotonic()

    def say(self, text: str) -> None:
        print(f"{time.monotonic() - self._began:7.1f} s  {text}", file=sys.stderr, flush=True)

    def breach(self, check: str, detail: str) -> None:
        found = self.breaches.setdefault(check, [])
        found.append(detail)
        if len(found) <= MOST_SHOWN:
            self.say(f"BREACH of {check}: {detail}")

    async def expect(self, check: str, fault: Callable[[], Awaitable[str | None]]) -> None:
        """`fault` says what is wrong, and must soon have nothing to say. A check that has failed waits no more."""
        deadline = time.monotonic() + self.patience * (check not in self.breaches)
        while found := await fault():
            if time.monotonic() > deadline:
                self.breach(check, found)
                return
            await asyncio.sleep(0.3)
        self.counts[f"Checks passed: {check}"] += 1

    def __str__(self) -> str:
        rows = [*sorted(self.counts.items()), *self.figures.items()]
        lines = ["| What | Measured |", "|---|---|", *(f"| {name} | {value} |" for name, value in rows), ""]
        lines += [f"SKIPPED {fault}: {why}" for fault, why in self.skipped.items()]
        lines += [f"BREACH of {check} ({len(found)} times): {found[0]}" for check, found in self.breaches.items()]
        return "\n".join([*lines, "Failed." if self.breaches else "No breach."])


def difference(found: Mapping[str, Any], truth: Mapping[str, Any]) -> str | None:
    wrong = sorted(key for key in found.keys() | truth.keys() if found.get(key) != truth.get(key))
    return f"{len(wrong)} differ; {wrong[0]} has {found.get(wrong[0])}, not {truth.get(wrong[0])}" if wrong else None
