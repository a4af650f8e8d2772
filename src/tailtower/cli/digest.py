"""Since you left, in the terminal."""

import ntpath
from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from tailtower.cli.local import whole_view
from tailtower.cli.moments import time_range
from tailtower.cli.terminal import print_json, tell_missing
from tailtower.model.history import Check, DigestEntry
from tailtower.model.plain import plain_line
from tailtower.model.status import one_line
from tailtower.model.text import PrivacyLevel
from tailtower.terminal.table import STATE_STYLES, cost_words

SHOWN_FILES = 8
LINE_LENGTH = 200


async def digest(
    *, since: str | None = None, host: str | None = None, json: bool = False, redact: PrivacyLevel = "off"
) -> None:
    """Tell what each agent did since you last looked at it on the page, a day ago at most.

    Parameters
    ----------
    since
        Count from this moment instead: 90m, 2h, 1d, 09:30, yesterday or a date.
    host
        Only this member of the fleet.
    json
        Print a JSON array.
    redact
        Mask at this privacy level.
    """
    start, _ = time_range(since)
    async with whole_view(redact, host) as (sessions, door, _):
        found = door.show(await sessions.digest(start, host=host))
    entries = found.entries
    tell_missing(found.missing)
    if json:
        print_json(entries)
        return
    console = Console(soft_wrap=True)
    for entry in entries:
        for text, style in _lines(entry):
            console.print(Text("  " * (style != "bold") + plain_line(text), style))
        console.print()
    if not entries:
        print("Nothing new.")


def _lines(entry: DigestEntry) -> Iterator[tuple[str, str]]:
    session = entry.session
    about = (
        session.title and one_line(session.title, 70),
        session.project.name if session.project else None,
        session.source_label,
    )
    yield f"{' · '.join(filter(None, about))} ({session.short_ref})", "bold"
    yield session.status.line, STATE_STYLES[session.state]
    if entry.bypass_switches:
        yield "! Switched to BYPASS", "bold red"
    for collision in session.collisions:
        yield f"! {ntpath.basename(collision.path)} is also being edited by {', '.join(collision.others)}", "yellow"
    for file in entry.files[:SHOWN_FILES]:
        name = file.path.removeprefix(f"{session.cwd}/").removeprefix(f"{session.cwd}\\")
        yield f"{name}: " + ("deleted" if file.op == "delete" else f"+{file.added} −{file.removed}"), ""
    if len(entry.files) > SHOWN_FILES:
        yield f"and {len(entry.files) - SHOWN_FILES} more files", "dim"
    if entry.check:
        yield _check(entry.check)
    cost = cost_words(entry.cost_usd, entry.unpriced_tokens)
    yield f"Failed calls: {entry.failures} · Estimated cost: {cost}" + " · oldest part left out" * entry.partial, "dim"
    if entry.last_reply:
        yield f"“{one_line(entry.last_reply, LINE_LENGTH)}”", "italic"


def _check(check: Check) -> tuple[str, str]:
    command = one_line(check.command, LINE_LENGTH)
    if check.outcome == "ok":
        return f"✓ {command}: passed", "green"
    if check.outcome in (None, "unknown"):
        return f"… {command}: no result", ""
    return f"✗ {command}: " + (f"exit code {check.exit_code}" if check.exit_code else str(check.outcome)), "red"
