"""Sessions as a table that fits the terminal."""

import shutil
import time
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from tailtower.model.plain import plain_line
from tailtower.model.session import Session
from tailtower.model.status import State
from tailtower.model.status_words import doubt_words
from tailtower.terminal.cells import fit

HEADINGS = ("ID", "SOURCE", "STATE", "TIER", "PROJECT", "AGE", "EST. COST", "TITLE")
WIDEST_CELL = 24
STATE_STYLES: dict[State, str] = {
    "needs_you": "bold yellow",
    "working": "green",
    "crashed": "red",
    "failed": "red",
    "interrupted": "magenta",
    "ready": "cyan",
    "finished": "dim",
}


def print_table(sessions: Sequence[Session]) -> None:
    # Laid out here: rich's own table takes a second for a thousand rows.
    rows = [[(heading, "bold") for heading in HEADINGS], *map(_row, sessions)]
    widths = [min(WIDEST_CELL, max(cell_len(row[column][0]) for row in rows)) for column in range(len(HEADINGS) - 1)]
    widths[0] = max(cell_len(row[0][0]) for row in rows)  # It is there to be typed.
    widths.append(max(WIDEST_CELL // 2, shutil.get_terminal_size((200, 0)).columns - sum(widths) - 2 * len(widths)))
    segments = []
    for row in rows:
        cells = [fit(text, width) + "  " for (text, _), width in zip(row, widths, strict=True)]
        cells[-1] = cells[-1].rstrip()
        segments += [Segment(cell, Style.parse(style)) for cell, (_, style) in zip(cells, row, strict=True)]
        segments.append(Segment.line())
    Console().print(Segments(segments), crop=False, end="")


def _row(session: Session) -> list[tuple[str, str]]:
    state: str = session.reason if session.reason in ("rebooted", "unreachable") else session.state
    if session.attention:
        state = f"needs you: {session.attention.kind}"
    doubt = "?" if doubt_words(session) else ""
    tier = session.permission_tier or (session.permission.mode if session.permission else "")
    return [
        (plain_line(session.short_ref), "dim"),
        (session.source, "none"),
        (f"{session.status.mark} {state}{doubt}", STATE_STYLES[session.state]),
        ("BYPASS", "bold red") if tier == "bypass" else (plain_line(tier), "none"),
        (plain_line(session.project.name) if session.project else "", "none"),
        (age(time.time() - session.updated) if session.updated else "", "dim"),
        (cost_words(session.cost_usd, session.unpriced_tokens), "none"),
        ("↳ " * bool(session.parent) + plain_line(session.title or ""), "none"),
    ]


def cost_words(usd: float | None, unpriced_tokens: int) -> str:
    if usd is None:
        return "unpriced" if unpriced_tokens else "no data"
    return ("<$0.01" if 0 < usd < 0.005 else f"${usd:.2f}") + " + unpriced" * bool(unpriced_tokens)


def age(seconds: float) -> str:
    units = ((86400, "d"), (3600, "h"), (60, "m"))
    return next((f"{seconds // length:.0f}{unit}" for length, unit in units if seconds >= length), "now")
