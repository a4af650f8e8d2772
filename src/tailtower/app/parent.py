"""Ending with the process that started this one."""

import contextlib
import os
import threading
from collections.abc import Callable


def when_input_ends(then: Callable[[], object]) -> None:
    """Calls it on a thread of its own. The system closes a pipe however the process at its other end has died."""

    def wait() -> None:
        with contextlib.suppress(OSError):
            while os.read(0, 4096):
                pass
        then()

    threading.Thread(target=wait, daemon=True).start()
