"""One writer at a time, among all of this user's tailtower processes."""

import asyncio
import contextlib
import hashlib
import time
from collections.abc import AsyncIterator

from filelock import FileLock, Timeout

from tailtower.config.folders import cache_dir, private_dir
from tailtower.model.errors import TailtowerError

PATIENCE_SECONDS = 60


@contextlib.asynccontextmanager
async def alone(session_id: str) -> AsyncIterator[None]:
    """The system frees the lock if its holder dies."""
    name = hashlib.sha256(session_id.encode(errors="replace")).hexdigest()[:24]
    lock = FileLock(private_dir(private_dir(cache_dir()) / "writers") / f"{name}.lock", mode=0o600)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            if time.monotonic() > deadline:
                raise TailtowerError("another tailtower process is still acting on this session") from None
            await asyncio.sleep(0.02)
    try:
        yield
    finally:
        lock.release()
