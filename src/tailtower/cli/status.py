"""The status line. A bar runs it every few seconds, so it loads neither the parser nor a tower unless it must."""

import gc
import getopt
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, get_args

import msgspec

from tailtower.app.line_cards import ask_server
from tailtower.cli import log_to_stderr
from tailtower.cli.terminal import print_json
from tailtower.model.asks import AskList, AskOverview, Overview
from tailtower.model.errors import NotFoundError, TailtowerError
from tailtower.model.session import SessionList, SessionQuery
from tailtower.model.text import PrivacyLevel
from tailtower.terminal.status_line import Escape, check_template, fill

if TYPE_CHECKING:
    from tailtower.tower.tower import Tower

UNFINISHED = SessionQuery(active_since=1e12)
LARGEST_INPUT = 1 << 20


class Caller(msgspec.Struct):
    session_id: str


def status(
    id: str | None = None,  # noqa: A002
    /,
    *,
    format: str | None = None,  # noqa: A002
    escape: Escape | None = None,
    stdin: bool = False,
    json: bool = False,
    redact: PrivacyLevel = "off",
) -> None:
    """Print one line for all agents, or for one session: for a tmux bar, a prompt or an agent's status line.

    Parameters
    ----------
    id
        A full id, a native id, a nickname or a prefix.
    format
        A template with named fields, such as '{mark} {headline:30} {counts}'.
    escape
        Quote the fields for this program.
    stdin
        Take the ID from the session_id of the JSON on stdin.
    json
        Print the session, or an array of those that have not finished, as JSON.
    redact
        Mask at this privacy level.
    """
    if json and (format is not None or escape):
        raise TailtowerError("--json takes neither --format nor --escape")
    if stdin and id is not None:
        raise TailtowerError("give an ID or --stdin, not both")
    ref = _caller() if stdin else id
    template = format if format is not None else "{summary}" if ref is None else "{line}"
    check_template(template)
    if json and ref is None:
        listed = ask_server(redact, AskList(UNFINISHED), SessionList)
        if listed is None or listed.indexing:
            listed = _from_logs(redact, lambda tower: tower.query(UNFINISHED))
        print_json(listed.sessions)
        return
    try:
        overview = _overview(ref, redact)
    except NotFoundError:
        if json or not stdin:
            raise
        # An agent draws its status line before it has written a log.
        overview = msgspec.structs.replace(_overview(None, redact), session=None)
    if json:
        print_json(overview.session)
    else:
        print(fill(template, overview, time.time(), escape))


def quick(words: list[str]) -> Callable[[], None] | None:
    """The command, or None where the real parser must speak: for help, and for any mistake."""
    try:
        flags, refs = getopt.gnu_getopt(words, "", ["format=", "escape=", "redact=", "stdin", "json"])
    except getopt.GetoptError:
        return None
    given: dict[str, Any] = {flag[2:]: flag in ("--stdin", "--json") or value for flag, value in flags}
    levels, escapes = get_args(PrivacyLevel), (None, *get_args(Escape))
    if len(refs) > 1 or given.get("redact", "off") not in levels or given.get("escape") not in escapes:
        return None
    return partial(status, *refs, **given)


def _overview(ref: str | None, level: PrivacyLevel) -> Overview:
    return ask_server(level, AskOverview(ref), Overview) or _from_logs(level, lambda tower: tower.overview(ref))


def _caller() -> str:
    try:
        given = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read(LARGEST_INPUT)
        return msgspec.json.decode(given.decode("utf-8-sig"), type=Caller).session_id
    except (ValueError, RecursionError) as error:
        raise TailtowerError(f"--stdin wants JSON with a session_id: {error}") from None


def _from_logs(level: PrivacyLevel, read: "Callable[[Tower], Any]") -> Any:
    gc.disable()  # The process is about to end, and collecting would take a tenth of its time.
    import asyncio

    from tailtower.cli.local import local_tower

    log_to_stderr()

    async def ask() -> Any:
        async with local_tower(level) as (tower, door):
            return door.show(await read(tower))

    return asyncio.run(ask())
