"""Does ahead of time what the first page of events would otherwise wait for."""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import get_args

from tailtower.model.events import Event
from tailtower.model.session import Session
from tailtower.privacy.context import finder_for_subject
from tailtower.privacy.plans import plan_for
from tailtower.privacy.redactor import Redactor

PIECE = 2048
# More text costs memory and saves little.
PIECES = 400
# Long enough for a thread that waits for the GIL to take it.
PAUSE_SECONDS = 0.0002


def warm(redactor: Redactor, *, on_stream: bool) -> None:
    for kind in (Session, *get_args(Event)):
        plan_for(kind, on_stream)
        time.sleep(PAUSE_SECONDS)
    for action in ("command", "read"):
        finder_for_subject("env", action)
    for text in samples(redactor):
        redactor.mask(text)
        time.sleep(PAUSE_SECONDS)


def samples(redactor: Redactor) -> Iterator[str]:
    """The rules' examples compile their patterns. Our own source builds the states that code and prose need."""
    for rule in redactor.rules:
        yield from (example.replace("«", "").replace("»", "") for example in (*rule.hides, *rule.keeps))
    texts = (path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.parent.rglob("*.py")))
    yield from islice((text[start : start + PIECE] for text in texts for start in range(0, len(text), PIECE)), PIECES)
