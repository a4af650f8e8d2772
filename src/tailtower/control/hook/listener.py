"""The server's end of the hook's line. A file beside the hook's program gives its address and its secret."""

import contextlib
import os
import secrets
from collections.abc import AsyncIterator, Mapping
from pathlib import Path

import msgspec

from tailtower.config.folders import write_private
from tailtower.control.hook.entry import ADDRESS_SUFFIX
from tailtower.control.hook.place import hook_dir, is_installed, write_program
from tailtower.ipc import Talk, serving
from tailtower.processes import births
from tailtower.sources.recipes.hook import Exemptions


@contextlib.asynccontextmanager
async def listening(talk: Talk, exemptions: Mapping[str, Exemptions]) -> AsyncIterator[None]:
    folder, name = hook_dir(), f"{os.getpid()}-{secrets.token_hex(4)}"
    card = folder / f"{name}{ADDRESS_SUFFIX}"
    remove_leftovers(folder)
    if is_installed():
        write_program()  # Brings it up to this release.
    async with serving(folder, name, talk) as address:
        try:
            write_private(card, msgspec.json.encode({**address, "exemptions": exemptions}))
            yield
        finally:
            card.unlink(missing_ok=True)


def remove_leftovers(folder: Path) -> None:
    """Removes what killed servers left."""
    for path in folder.glob("[0-9]*-*"):
        pid = path.name.partition("-")[0]
        if pid.isdecimal() and births.start_time(int(pid)) is None:
            path.unlink(missing_ok=True)
