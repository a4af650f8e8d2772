"""Spoiled files beside a sound log, through the tower, its stores, the privacy door and every view."""

import asyncio
import contextlib
import io
import logging
import re
import time
from collections.abc import Iterator
from logging.handlers import BufferingHandler
from typing import TypeVar, get_args

import msgspec

from stress.fuzz import homes
from stress.fuzz.case import Case, require, require_same
from tailtower.cli.digest import _lines as digest_lines
from tailtower.config.schema import Config
from tailtower.history.export import export
from tailtower.history.usage_csv import as_csv
from tailtower.model.plain import CONTROL
from tailtower.model.search import SearchQuery
from tailtower.model.session import Session, SessionQuery
from tailtower.model.usage import Grouping, UsageQuery
from tailtower.privacy.door import Door
from tailtower.terminal import board
from tailtower.terminal.table import print_table
from tailtower.terminal.transcript import Transcript
from tailtower.terminal.usage_table import print_report
from tailtower.tower.tower import Tower
from tests.support.tower import append, claude_path, claude_prompt, claude_reply

WITNESS, WORD, OUTPUT = "claude:witness", "zebrafish", 4321
DOORS = [Door(level, Config().privacy) for level in ("stream", "secrets", "off")]
T = TypeVar("T")


def run(case: Case) -> None:
    for path in homes.fill(case):
        homes.spoil(path, case.dice)
    append(claude_path(case.home, "witness"), claude_prompt(f"Feed the {WORD}"), claude_reply("r", OUTPUT))
    with _no_warnings(case), contextlib.redirect_stdout(io.StringIO()) as printed:
        first = asyncio.run(_open(case, looking=True))
        require_same(asyncio.run(_open(case, looking=False)), first, "the cache gives the same totals")
    require(not CONTROL.search(printed.getvalue()), "no control code reaches a terminal")
    printed.getvalue().encode()


async def _open(case: Case, looking: bool) -> object:
    tower, door = Tower(Config(), searching=True), case.dice.choice(DOORS)
    try:
        await tower.settle()
        tower.sweep()
        listed = _sent(door, await tower.query(SessionQuery(empty=True, subagents=True))).sessions
        require(any(one.id == WITNESS and one.tokens.output == OUTPUT for one in listed), "a sound log is listed")
        if looking:
            await _look_at_all(case, tower, door, listed)
            for session in listed:
                await _look_at(case, tower, door, session)
        return sorted((one.id, one.turns, one.tool_calls, one.tokens, one.cost_usd, one.unreadable) for one in listed)
    finally:
        await tower.close()


async def _look_at_all(case: Case, tower: Tower, door: Door, listed: list[Session]) -> None:
    with case.trying():
        print_table(listed)
    for by in get_args(Grouping):
        with case.trying():
            report = _sent(door, await tower.usage(UsageQuery(by=by, split="model")))
            require(min(msgspec.structs.astuple(report.totals.tokens)) >= 0, "no total is negative", report.totals)
            tokens = {row.key: row.tokens.output for row in report.rows}
            require(by != "session" or tokens.get(WITNESS) == OUTPUT, "a sound log is in the usage report")
            print_report(report)
            as_csv(report)
    with case.trying():
        hits = _sent(DOORS[-1], await tower.search(SearchQuery(text=WORD), door)).hits
        require({hit.session for hit in hits} == {WITNESS}, "a sound log is found")
        _sent(DOORS[-1], await tower.search(SearchQuery(text="the"), door))
    with case.trying():
        for entry in _sent(door, await tower.digest(0)).entries:
            list(digest_lines(entry))


async def _look_at(case: Case, tower: Tower, door: Door, session: Session) -> None:
    with case.trying():
        now = time.time()
        rows = [board.session_row(session, board.layout(160), now, False), *board.detail_rows(session, 100, now)]
        print(*(text for row in rows for text, _ in row))
    with case.trying():
        transcript = Transcript(full=True)
        for event in _sent(door, await tower.events(session.id, 1000)).events:
            transcript.print(event)
    with case.trying():
        _sent(door, await tower.files(session.id))
    with case.trying():
        "".join([part async for part in export(tower, await tower.get(session.id), door)]).encode()
    with case.trying():
        await tower.mark_seen([session.id])


def _sent(door: Door, value: T) -> T:
    """As a client decodes it. A number that JSON cannot hold has become a null, which its type may not allow."""
    return msgspec.json.decode(msgspec.json.encode(door.show(value)), type=type(value))


@contextlib.contextmanager
def _no_warnings(case: Case) -> Iterator[None]:
    """The tower's last guards turn an exception into a warning, at the cost of a whole log or source."""
    logger, heard = logging.getLogger("tailtower"), BufferingHandler(10_000)
    heard.setLevel(logging.WARNING)
    logger.addHandler(heard)
    try:
        yield
    finally:
        logger.removeHandler(heard)
        for record in heard.buffer:
            with case.trying():
                said = re.sub(r"(?<=\w:)\S+:|/\S+", "…", record.getMessage())
                require("DatabaseError" in said, f"warning: {said}")  # A file that SQLite itself gives up.
