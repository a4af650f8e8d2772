"""Sparing a command the collector's walks over thousands of summaries, which would take half of its time."""

import contextlib
import gc
from collections.abc import Iterator

# Below this many new objects, the walks are not worth avoiding.
MANY = 50_000


@contextlib.contextmanager
def lasting() -> Iterator[None]:
    """What is made meanwhile is left out of all later collections."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > MANY:
            gc.freeze()
        if was_enabled:
            gc.enable()
