"""OpenCode's own text log: which run worked on which session, and what it asked a person."""

import re
from collections import deque
from typing import NamedTuple

from msgspec import Struct, field

from tailtower.sources.parsing import unix_time

KEPT_ASKS = 20
_LINE = re.compile(rb"timestamp=(\S+) level=\w+ run=(\w+) (?:message=(created|loop|process|asking|evaluated) )?")
_SESSION = re.compile(rb"(?:session\.)?id=(ses_\w+)")
_PARENT = re.compile(rb" parentID=ses_")
_ASKED = re.compile(rb"id=per_\w+ permission=(\S+)")
_GENERAL_RULE = re.compile(rb'permission=(bash|edit) .* action\.action=(\w+) action\.pattern="?\*"?\s*$')


class Ask(NamedTuple):
    """The line names no session: `session` is the one that its run last began a request for."""

    time: float
    permission: str
    session: str | None


class Ruling(NamedTuple):
    action: str
    time: float


class Run(Struct):
    """One start of the program. `shown` is the session, other than a subagent, that it last worked on."""

    began: float
    shown: str | None = None
    active: str | None = None
    subagents: set[str] = set()
    asks: deque[Ask] = field(default_factory=lambda: deque(maxlen=KEPT_ASKS))


class Runs(Struct):
    """`rules` has, for each session, how the catch-all rule for commands and for edits last ruled, and when."""

    by_id: dict[bytes, Run] = {}
    by_session: dict[str, Run] = {}
    rules: dict[str, dict[str, Ruling]] = {}


def take(runs: Runs, line: bytes) -> None:
    head = _LINE.match(line)
    if head is None or (head[3] is None and head[2] in runs.by_id):
        return
    time, kind = unix_time(head[1].decode(), 0), head[3]
    run = runs.by_id.get(head[2]) or runs.by_id.setdefault(head[2], Run(time))
    if kind == b"asking" and (asked := _ASKED.match(line, head.end())):
        run.asks.append(Ask(time, asked[1].decode(), run.active))
    elif kind == b"evaluated" and run.active and (rule := _GENERAL_RULE.match(line, head.end())):
        runs.rules.setdefault(run.active, {})[rule[1].decode()] = Ruling(rule[2].decode(), time)
    elif kind and (named := _SESSION.match(line, head.end())):
        session = run.active = named[1].decode()
        if runs.by_session.get(session) is not run:
            runs.rules.pop(session, None)
        runs.by_session[session] = run
        if kind == b"created" and _PARENT.search(line):
            run.subagents.add(session)
        elif session not in run.subagents:
            run.shown = session
