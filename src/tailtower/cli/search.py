"""Searching every session, in the terminal."""

import contextlib
import os
import sys
from datetime import datetime
from typing import Annotated

from cyclopts import Parameter

from tailtower.cli.local import whole_view
from tailtower.cli.moments import time_range
from tailtower.cli.terminal import ProgressLine, print_json, tell_missing
from tailtower.config.file import load_config
from tailtower.model.errors import BadRequestError
from tailtower.model.plain import plain_line
from tailtower.model.protocols import Sessions
from tailtower.model.search import (
    INDEXED_KINDS,
    MOST_HITS,
    SCANNED_KINDS,
    Hit,
    Masker,
    SearchAnswer,
    SearchKind,
    SearchQuery,
)
from tailtower.model.status import one_line
from tailtower.model.text import PrivacyLevel
from tailtower.workspace.projects import Projects
from tailtower.workspace.refs import Refs


async def search(
    *text: Annotated[str, Parameter(allow_leading_hyphen=True)],
    agent: list[str] | None = None,
    project: str | None = None,
    kind: list[SearchKind] | None = None,
    since: str | None = None,
    until: str | None = None,
    host: str | None = None,
    scan: bool = False,
    limit: int = 20,
    json: bool = False,
    redact: PrivacyLevel = "off",
) -> None:
    """Find prompts, replies, titles, commands and paths in every session, newest first.

    Parameters
    ----------
    text
        Words, each of which may be the start of one, and "phrases in double quotes".
    agent
        Only this agent's sessions. It can be repeated.
    project
        Only this project's, by name or folder.
    kind
        Only this kind of text. It can be repeated.
    since
        From this moment: 2h, 1d, yesterday or a date.
    until
        Up to this moment, or to the end of this day.
    host
        Only this member of the fleet.
    scan
        Read the logs themselves, so that thinking and tool output are searched too.
    limit
        The most hits to show, up to 1,000.
    json
        Print JSON.
    redact
        Mask at this privacy level.
    """
    if not " ".join(text).strip():
        raise BadRequestError("say what to search for, as in: tailtower search timeout")
    if not 0 <= limit <= MOST_HITS:
        raise BadRequestError(f"--limit must be from 0 to {MOST_HITS:,}")
    config = load_config()
    start, end = time_range(since, until)
    query = SearchQuery(
        text=" ".join(text),
        limit=limit,
        agents=agent or [],
        project=project and _project(project),
        kinds=kind or [],
        since=start,
        until=end,
        host=host,
    )
    scan = scan or any(one in SCANNED_KINDS for one in query.kinds)
    if not scan and not config.search.index:
        scan, query.kinds = True, query.kinds or list(INDEXED_KINDS)
    async with whole_view(redact, host, config, searching=not scan) as (sessions, door, _):
        answer = door.show(await _scan(sessions, query, door) if scan else await sessions.search(query, door))
    tell_missing(answer.missing)
    if json:
        print_json(answer)
        return
    _print_hits(answer.hits)
    if answer.more:
        print("There are more: narrow the search, or raise --limit", file=sys.stderr)
    elif not answer.hits:
        print("No hits." + " To search thinking and tool output too: --scan" * (not scan), file=sys.stderr)


def _project(typed: str) -> str:
    """A folder stands for the project that it is in."""
    if typed in (".", "..") or os.path.dirname(typed.rstrip("/\\")):
        return Projects(Refs("")).of(os.path.abspath(os.path.expanduser(typed))).root
    return typed


async def _scan(sessions: Sessions, query: SearchQuery, door: Masker) -> SearchAnswer:
    answer = SearchAnswer([])
    with ProgressLine() as line:
        async with contextlib.aclosing(await sessions.scan(query, door)) as steps:
            async for step in steps:
                answer = SearchAnswer(step.hits, step.more, missing=step.missing)
                line.show(f"Scanning logs: {step.progress.bytes_done / (step.progress.bytes_total or 1):4.0%}")
    return answer


def _print_hits(hits: list[Hit]) -> None:
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    for session in dict.fromkeys(hit.session for hit in hits):
        own = [hit for hit in hits if hit.session == session]
        first = own[0]
        about = (
            first.title and one_line(first.title, 70),
            first.project.name if first.project else None,
            first.source_label,
        )
        console.print(
            Text.assemble((plain_line(" · ".join(filter(None, about))), "bold"), (f" {plain_line(session)}", "dim"))
        )
        for hit in own:
            snippet = Text(hit.snippet)
            for start, end in hit.highlights:
                snippet.stylize("bold yellow", start, end)
            console.print(Text.assemble((f"  {_when(hit.time)} {hit.kind:8} ", "dim"), snippet))
        console.print()


def _when(moment: float) -> str:
    with contextlib.suppress(ValueError, OverflowError, OSError):
        return f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}"
    return " " * 16
