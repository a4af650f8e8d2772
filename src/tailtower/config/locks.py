"""Locks that all of this user's tailtower processes share. The system frees one if its holder dies."""

import contextlib
from collections.abc import AsyncIterator, Callable

from filelock import FileLock, Timeout

from tailtower.config.folders import data_dir, private_dir


def run_lock(name: str) -> FileLock:
    return FileLock(private_dir(data_dir() / "run") / f"{name}.lock", mode=0o600)


@contextlib.asynccontextmanager
async def holding(lock: FileLock, pause: float, waiting: Callable[[], None]) -> AsyncIterator[None]:
    """Waits for the lock with the event loop free. `waiting` hears of each try that failed, and may raise."""
    import asyncio

    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            waiting()
            await asyncio.sleep(pause)
    try:
        yield
    finally:
        lock.release()
