"""Telling new steps from repeats and rewinds, by index and time, without remembering every line."""

import zlib
from typing import Literal

from msgspec import Struct

from tailtower.sources.antigravity.steps import PROMPT, Step

MOST_GAPS = 32


class Order(Struct, omit_defaults=True):
    """`top` is the highest index since the last rewind, and `gaps` the latest below it that may yet be written.

    `latest` is the newest step's time. `abandoned` is the highest index and the time that a rewind left behind.
    """

    top: int = -1
    gaps: list[int] = []
    latest: float = 0.0
    prompt: tuple[float, int] = (0.0, 0)
    abandoned: tuple[int, float] = (-1, 0.0)

    def place(self, step: Step, time: float) -> Literal["new", "repeat", "rewind"]:
        index, is_new_prompt = step.step_index, False
        if step.type == PROMPT:
            prompt = (time, zlib.crc32(f"{index} {step.content}".encode()))
            if is_new_prompt := time >= self.prompt[0] and prompt != self.prompt:
                self.prompt = prompt
        if index <= self.abandoned[0] and time < self.abandoned[1] and not is_new_prompt:
            return "repeat"
        rewound = index <= self.top and (is_new_prompt or (index not in self.gaps and time > self.latest))
        if rewound:
            self.abandoned = max(self.top, self.abandoned[0]), min(self.latest, time)
            self.top, self.gaps = index, []
        elif index > self.top:
            if index > self.top + 1:
                self.gaps = [*self.gaps, *range(max(self.top + 1, index - MOST_GAPS), index)][-MOST_GAPS:]
            self.top = index
        elif index in self.gaps:
            self.gaps.remove(index)
        else:
            return "repeat"
        self.latest = max(self.latest, time)
        return "rewind" if rewound else "new"
