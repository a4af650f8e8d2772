"""The status line. A bar runs it every few seconds, so it loads neither the parser nor a tower unless it must."""

import gc
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import msgspec

from tailtower.app.line_cards import ask_server
from tailtower.cli import log_to_stderr
from tailtower.cli.quick import arguments_for
from tailtower.cli.terminal import check_host, print_json, tell_missing
from tailtower.model.asks import AskList, AskOverview, Overview
from tailtower.model.errors import NotFoundError, TailtowerError
from tailtower.model.fleet import Member, hosted
from tailtower.model.session import UNFINISHED, SessionList, SessionQuery
from tailtower.model.text import PrivacyLevel
from tailtower.terminal.status_line import Escape, check_template, fill

if TYPE_CHECKING:
    from tailtower.model.protocols import Watched

LARGEST_INPUT = 1 << 20
NO_SERVER = "status asks them through a server, and none answers here"
T = TypeVar("T", Overview, SessionList)


class Caller(msgspec.Struct):
    session_id: str


def status(
    id: str | None = None,  # noqa: A002
    /,
    *,
    format: str | None = None,  # noqa: A002
    escape: Escape | None = None,
    stdin: bool = False,
    host: str | None = None,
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
    host
        Only this member of the fleet.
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
    if host is not None:
        _check(host)
        ref = ref and hosted(ref.removesuffix(f"@{host}"), host)
    if json and ref is None:
        query = SessionQuery(active_since=UNFINISHED, host=host)
        listed = ask_server(redact, AskList(query), SessionList)
        if listed is None or listed.indexing:
            listed = _from_logs(redact, lambda known: known.query(query), host is not None or listed is not None)
        print_json(listed.sessions)
        tell_missing(listed.missing)
        return
    try:
        overview = _overview(ref, host, redact)
    except NotFoundError:
        if json or not stdin:
            raise
        # An agent draws its status line before it has written a log.
        overview = msgspec.structs.replace(_overview(None, host, redact), session=None)
    if json:
        print_json(overview.session)
    else:
        print(fill(template, overview, time.time(), escape))
    tell_missing(overview.missing)


def quick(words: list[str]) -> Callable[[], None] | None:
    given = arguments_for(status, words)
    return None if given is None else partial(status, *given.args, **given.kwargs)


def _check(host: str) -> None:
    from tailtower.config.file import load_config

    check_host(host, load_config())


def _overview(ref: str | None, host: str | None, level: PrivacyLevel) -> Overview:
    if overview := ask_server(level, AskOverview(ref, host), Overview):
        return overview
    return _from_logs(level, lambda known: known.overview(ref, host), host is not None or "@" in (ref or ""))


def _caller() -> str:
    try:
        given = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read(LARGEST_INPUT)
        return msgspec.json.decode(given.decode("utf-8-sig"), type=Caller).session_id
    except (ValueError, RecursionError) as error:
        raise TailtowerError(f"--stdin wants JSON with a session_id: {error}") from None


def _from_logs(level: PrivacyLevel, read: "Callable[[Watched], Awaitable[T]]", joins: bool) -> T:
    """Unless it `joins` the fleet, it keeps to this machine: a bar would read the whole bucket every few seconds."""
    gc.disable()  # The process is about to end, and collecting would take a tenth of its time.
    import asyncio

    from tailtower.cli.local import local_tower, whole_view
    from tailtower.config.file import load_config

    log_to_stderr()
    config = load_config()

    async def ask() -> T:
        if joins:
            async with whole_view(level, None, config) as view:
                return view.door.show(await read(view.sessions))
        async with local_tower(level, config) as (tower, door):
            answer = door.show(await read(tower))
        if config.fleet.url:
            answer.missing = [Member(name=config.fleet.name or "", local=True, reachable=False, problem=NO_SERVER)]
        return answer

    return asyncio.run(ask())
