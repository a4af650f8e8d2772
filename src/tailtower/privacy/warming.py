"""Does ahead of time what the first page of events would otherwise wait for."""

import os
import threading
import time
from collections.abc import Iterator
from typing import get_args

import tailtower
from tailtower.model.events import Event
from tailtower.model.session import Session
from tailtower.privacy.context import finder_for_subject
from tailtower.privacy.labels import labelled_values
from tailtower.privacy.plans import plan_for
from tailtower.privacy.redactor import Redactor

# Long enough for a thread that waits for the GIL to take it.
PAUSE_SECONDS = 0.0002
# Labels are the commonest rule to run. It holds the GIL for part of its time, so it sees less.
LABEL_SAMPLE_BYTES = 600_000


def prime(redactor: Redactor) -> None:
    """RE2 builds a state when text first needs it. Our own source has those that code and prose need."""
    # Read here, since a thread would wait for the GIL after each file.
    text = b"".join(_own_source())

    def study() -> None:
        redactor.study(text)
        list(labelled_values(text[:LABEL_SAMPLE_BYTES]))

    threading.Thread(target=study).start()  # Not a daemon: one that is inside RE2 when Python exits aborts it.


def warm(redactor: Redactor, *, on_stream: bool) -> None:
    """The rules' examples compile their patterns."""
    for kind in (Session, *get_args(Event)):
        plan_for(kind, on_stream)
        time.sleep(PAUSE_SECONDS)
    for action in ("command", "read"):
        finder_for_subject("env", action)
    for rule in redactor.rules:
        for example in (*rule.hides, *rule.keeps):
            redactor.mask(example.replace("«", "").replace("»", ""))
            time.sleep(PAUSE_SECONDS)


def _own_source() -> Iterator[bytes]:
    for folder, below, names in os.walk(os.path.dirname(tailtower.__file__)):
        below[:] = sorted(set(below) - {"__pycache__"})
        for name in names:
            if name.endswith(".py"):
                with open(os.path.join(folder, name), "rb", buffering=0) as file:
                    yield file.read()
