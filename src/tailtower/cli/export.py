"""Saving a session as Markdown."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tailtower.cli.local import local_tower
from tailtower.cli.sessions import SessionRef
from tailtower.history.export import export as markdown_of
from tailtower.model.text import PrivacyLevel


async def export(
    ref: SessionRef,
    /,
    *,
    output: Annotated[Path | None, Parameter(name=("--output", "-o"))] = None,
    redact: PrivacyLevel = "off",
) -> None:
    """Print a whole session as Markdown.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    output
        Write to this new file instead.
    redact
        Mask at this privacy level.
    """
    async with local_tower(redact) as (tower, door):
        session = await tower.get(ref)
        with output.open("xb") if output else contextlib.nullcontext(sys.stdout.buffer) as file:
            async for piece in markdown_of(tower, session, door):
                file.write(piece.encode())
