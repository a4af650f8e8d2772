"""Steering the sessions of Codex's shared daemon."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from tailtower.model.actions import Image
from tailtower.sources.codex import threads
from tailtower.sources.codex.approvals import Approvals
from tailtower.sources.codex.rpc import Rpc, connected
from tailtower.sources.recipes.remote import Remote, RemoteRecipe, Show


class _Daemon:
    def __init__(self, rpc: Rpc) -> None:
        self._rpc = rpc

    async def watch(self, show: Show) -> None:
        await Approvals(self._rpc, show).watch()

    async def send(self, native_id: str, text: str, images: Sequence[Image]) -> bool:
        return await threads.send(self._rpc, native_id, text, images)

    async def stop(self, native_id: str) -> None:
        await threads.stop(self._rpc, native_id)


@contextlib.asynccontextmanager
async def _connect(address: str) -> AsyncIterator[Remote]:
    async with connected(Path(address)) as rpc:
        yield _Daemon(rpc)


RECIPE = RemoteRecipe(_connect, commands=("!", "/"))
