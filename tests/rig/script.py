"""What the scripted model says, in terms common to all wire formats."""

import itertools
import threading
from collections import deque
from dataclasses import dataclass, field

TOKEN_KINDS = ("input", "output", "cache_read", "cache_write")
_serial = itertools.count(1)


@dataclass
class Call:
    tool: str
    arguments: dict
    id: str = field(default_factory=lambda: f"call_{next(_serial):06}")


@dataclass
class Reply:
    """`ending` is how the stream ends: `whole`, `out_of_tokens`, `dropped` half way, or `stalled` half way."""

    text: str | None = None
    calls: tuple[Call, ...] = ()
    thinking: str | None = None
    ending: str = "whole"
    tokens: dict = field(default_factory=dict)
    number: int = field(default_factory=lambda: next(_serial))

    def __post_init__(self):
        # No two replies use the same amounts, so that a total is right only if each counts exactly once.
        n = self.number
        self.tokens = {"input": 100 + n, "output": 20 + 3 * n, "cache_read": 5000 + 64 * n, **self.tokens}
        self.tokens.setdefault("cache_write", 300 + 7 * n)


@dataclass
class Refusal:
    """An HTTP error in place of a reply."""

    status: int
    kind: str
    message: str


RATE_LIMITED = Refusal(429, "rate_limit_error", "Scripted provider text: slow down.")
OVERLOADED = Refusal(503, "api_error", "Scripted provider text: come back later.")
BAD_KEY = Refusal(401, "authentication_error", "Scripted provider text: invalid x-api-key")


class Script:
    """The answers of one conversation, in order.

    A request belongs to the script with the cue that stands last in it. Cues are the conversation's prompts and call
    ids, so a fork or a subagent that repeats its parent's history is still told apart from it.
    """

    def __init__(self):
        self.cues = []
        self.answers = deque()
        self.requests = []
        self.stalled = threading.Event()

    def add(self, answer):
        self.cues += [call.id for call in getattr(answer, "calls", ())]
        self.answers.append(answer)

    def last_cue_in(self, request):
        return max((request.heard.rfind(cue) for cue in self.cues), default=-1)
