"""Saving a session as Markdown."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tailtower.cli.local import find_session, whole_view
from tailtower.cli.sessions import SessionRef
from tailtower.history.export import export as markdown_of
from tailtower.model.text import PrivacyLevel


async def export(
    ref: SessionRef,
    /,
    *,
    output: Annotated[Path | None, Parameter(name=("--output", "-o"))] = None,
    host: str | None = None,
    redact: PrivacyLevel = "off",
) -> None:
    """Print a whole session as Markdown.

    Parameters
    ----------
    ref
        A full id, a native id, a nickname or a prefix.
    output
        Write to this new file instead.
    host
        The member of the fleet that it is on. ID@HOST says the same.
    redact
        Mask at this privacy level.
    """
    async with whole_view(redact, host, ref=ref) as view:
        session = await find_session(view, ref, host)
        await view.sessions.events(session.id, 1)  # A machine that is away leaves no empty file behind.
        with output.open("xb") if output else contextlib.nullcontext(sys.stdout.buffer) as file:
            async for piece in markdown_of(view.sessions, session, view.door):
                file.write(piece.encode())
