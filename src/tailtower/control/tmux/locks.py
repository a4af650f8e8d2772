"""One writer at a time, among all of this user's tailtower processes."""

import hashlib
import time
from contextlib import AbstractAsyncContextManager

from filelock import FileLock

from tailtower.config.folders import cache_dir, private_dir
from tailtower.config.locks import holding
from tailtower.model.errors import TailtowerError

PATIENCE_SECONDS = 60
RETRY_SECONDS = 0.02


def alone(session_id: str) -> AbstractAsyncContextManager[None]:
    name = hashlib.sha256(session_id.encode(errors="replace")).hexdigest()[:24]
    lock = FileLock(private_dir(private_dir(cache_dir()) / "writers") / f"{name}.lock", mode=0o600)
    deadline = time.monotonic() + PATIENCE_SECONDS

    def give_up_in_time() -> None:
        if time.monotonic() > deadline:
            raise TailtowerError("another tailtower process is still acting on this session") from None

    return holding(lock, RETRY_SECONDS, give_up_in_time)
