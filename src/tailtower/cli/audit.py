"""The audit log, in the terminal."""

import contextlib
from datetime import datetime
from typing import Annotated

from cyclopts import Parameter, validators

from tailtower.cli.moments import time_range
from tailtower.cli.sessions import SessionRef
from tailtower.cli.terminal import print_json
from tailtower.config.folders import data_dir
from tailtower.model.audit import AuditEntry
from tailtower.model.names import resolve
from tailtower.model.plain import plain_line
from tailtower.store.audit import Audit
from tailtower.store.durable import open_durable
from tailtower.store.marks import Marks

HEADINGS = ("TIME", "ACTOR", "SURFACE", "ACTION", "OUTCOME", "SESSION")


def audit(
    ref: SessionRef | None = None,
    /,
    *,
    since: str | None = None,
    limit: Annotated[int | None, Parameter(name=("--limit", "-n"), validator=validators.Number(gte=0))] = None,
    json: bool = False,
) -> None:
    """List who did what to which session, oldest first.

    Parameters
    ----------
    ref
        Only this session's entries.
    since
        Only from this moment on: 90m, 2h, 1d, 09:30, yesterday or a date.
    limit
        Only the newest so many.
    json
        Print a JSON array.
    """
    start, _ = time_range(since)
    with contextlib.closing(open_durable(data_dir())) as database:
        log = Audit(database)
        session = None if ref is None else resolve(ref, log.sessions(), Marks(database).nicknames)
        entries = log.newest(limit, session, start or 0)
    if json:
        print_json(entries)
        return
    table = [HEADINGS, *map(_row, entries)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)
    print("\n".join(lines) if entries else "No action has been taken.")


def _row(entry: AuditEntry) -> tuple[str, ...]:
    when = f"{datetime.fromtimestamp(entry.time):%Y-%m-%d %H:%M:%S}"
    return tuple(map(plain_line, (when, entry.actor, entry.surface, entry.action, entry.outcome, entry.session or "")))
