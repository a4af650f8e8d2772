"""A usage report for a spreadsheet."""

import csv
import io
from datetime import UTC, datetime, tzinfo

from msgspec.structs import astuple

from tailtower.model.plain import plain_line
from tailtower.model.usage import TIMED, Burn, Spent, UsageReport, UsageRow

_NUMBERS = ("input", "output", "cache_read", "cache_write", "cost_usd", "unpriced_tokens", "replies", "cache_hit_rate")


def as_csv(report: UsageReport, zone: tzinfo | None = None) -> bytes:
    """A line for each row, or for each of its parts, and none for the totals: any column can be summed."""
    text, timed = io.StringIO(), report.by in TIMED
    # With every text quoted, a spreadsheet that splits at semicolons cannot cut a formula out of one either.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    burn = Burn.__struct_fields__ if report.by == "blocks" else ()
    in_fleet = any(row.hosts for row in report.rows)
    writer.writerow(
        ["key", "name", "start", "end", "project", "agents", "models", "part", *_NUMBERS, *burn, *["hosts"] * in_fleet]
    )
    for row in report.rows:
        about = [
            _text(row.key) if "@" in row.key else row.key,
            row.name if timed else _text(row.name),
            *_times(row, zone),
        ]
        about += map(_text, (row.project or "", " ".join(row.agents), " ".join(row.models)))
        last = [*(astuple(row.burn) if row.burn else ()), *[_text(" ".join(row.hosts))] * in_fleet]
        shares: list[tuple[str, Spent]] = [(part.name, part) for part in row.parts]
        for name, share in shares or [("", row)]:
            numbers = (share.cost_usd, share.unpriced_tokens, share.replies, share.cache_hit_rate)
            writer.writerow([*about, _text(name), *astuple(share.tokens), *numbers, *last])
    # Excel reads UTF-8 only after a BOM, which plain ASCII is spared.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig", "replace")


def _times(row: UsageRow, zone: tzinfo | None) -> list[str]:
    return [
        datetime.fromtimestamp(time, UTC).astimezone(zone).isoformat(timespec="seconds")
        for time in (row.start, row.end)
    ]


def _text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from taking it for a formula, a number or a date."""
    text = plain_line(text)
    is_safe = not text or text[0].isalpha() or text[0] == "/"
    return text if is_safe and text.upper() not in ("TRUE", "FALSE") else f"'{text}"
