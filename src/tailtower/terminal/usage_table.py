"""A usage report that fits 80 columns."""

import shutil
import textwrap
import time

from rich.cells import cell_len, chop_cells

from tailtower.model.plain import plain_line
from tailtower.model.session import short_id
from tailtower.model.usage import Credit, LimitWindow, Spent, UsageReport, UsageRow
from tailtower.terminal.cells import fit

_FIRST = {"daily": "Day", "weekly": "Week of", "monthly": "Month", "blocks": "Block"}
NARROWEST_NAME = 12


def print_report(report: UsageReport) -> None:
    width = shutil.get_terminal_size().columns
    if report.rows:
        print(*_table(report, width), sep="\n")
    else:
        print("No usage.")
    if notes := _notes(report):
        lines = (line for note in notes for line in textwrap.wrap(plain_line(note), width, subsequent_indent="  "))
        print("", *(piece for line in lines for piece in chop_cells(line, width)), sep="\n")


def _table(report: UsageReport, width: int) -> list[str]:
    headings = {
        "session": ["Tokens", "Cached"],
        "blocks": ["Tokens", "Tokens/min", "$/hour"],
    }.get(report.by, ["Input", "Output", "Cache read", "Cache write"])
    headings += ["Unpriced"] * bool(report.totals.unpriced_tokens) + ["Cost"]
    named: list[tuple[str, Spent]] = []
    for row in report.rows:
        named += [(_name(report, row), row), *((f"  {plain_line(part.name)}", part) for part in row.parts)]
    lines = [[_FIRST.get(report.by, report.by.title()), *headings]]
    for name, share in [*named, ("Total", report.totals)]:
        cells = _cells(share)
        lines.append([name, *(cells.get(heading, "") for heading in headings)])
    first, *widths = (max(map(cell_len, column)) for column in zip(*lines, strict=True))
    first = min(first, max(NARROWEST_NAME, width - sum(widths) - 2 * len(widths)))
    shown = ["  ".join([fit(name, first), *map(str.rjust, rest, widths)]) for name, *rest in lines]
    rule = "─" * cell_len(shown[0])
    return [shown[0], rule, *shown[1:-1], rule, shown[-1]]


def _name(report: UsageReport, row: UsageRow) -> str:
    if report.by == "session":
        own, at, host = row.key.partition(":")[2].partition("@")
        return plain_line(f"{short_id(own)}{at}{host} {row.name}{' (log deleted)' * row.gone}")
    if row.burn:
        return plain_line(f"{row.name} {row.agents[0]}{' (now)' * row.burn.active}")
    twins = report.by == "project" and sum(other.name == row.name for other in report.rows) > 1
    hosts = ",".join(row.hosts)
    return plain_line(f"{hosts}{':' * bool(hosts)}{row.project or row.name}" if twins else row.name)


def _cells(share: Spent) -> dict[str, str]:
    tokens, burn = share.tokens, share.burn if isinstance(share, UsageRow) else None
    return {
        "Input": _count(tokens.input),
        "Output": _count(tokens.output),
        "Cache read": _count(tokens.cache_read),
        "Cache write": _count(tokens.cache_write),
        "Tokens": _count(tokens.total),
        "Cached": "" if share.cache_hit_rate is None else f"{share.cache_hit_rate:.0%}",
        "Tokens/min": _count(burn.tokens_per_minute) if burn and burn.tokens_per_minute else "",
        "$/hour": _money(burn.usd_per_hour) if burn and burn.usd_per_hour else "",
        "Unpriced": _count(share.unpriced_tokens) if share.unpriced_tokens else "",
        "Cost": _money(share.cost_usd),
    }


def _notes(report: UsageReport) -> list[str]:
    notes = []
    for row in report.rows:
        if row.burn and row.burn.projected_tokens is not None:
            cost = "" if row.burn.projected_cost_usd is None else f" and {_money(row.burn.projected_cost_usd)}"
            reach = f"{_count(row.burn.projected_tokens)} tokens{cost}"
            notes.append(f"At this pace, {row.agents[0]} reaches {reach} when its block ends at {_clock(row.end)}.")
    for agent in report.limits:
        where = f" on {agent.host}" if agent.host else ""
        notes += [f"{agent.label}{where}, {_limit(window)}" for window in agent.windows]
        if agent.credit:
            notes.append(
                f"{agent.label}{where}, credits left: {_left(agent.credit)} as of {_clock(agent.credit.seen)}."
            )
    if hosts := sorted({host for row in report.rows for host in row.hosts}):
        shared = " Blocks lie as if they shared one plan." * (report.by == "blocks" and len(hosts) > 1)
        notes.append(f"Machines: {', '.join(hosts)}.{shared}")
    if report.unpriced_models:
        notes.append(f"Not in the cost: unpriced tokens of {', '.join(report.unpriced_models)}.")
    return [*notes, f"Costs are estimates, at the API list prices of {report.prices_date}."] if report.rows else notes


def _limit(window: LimitWindow) -> str:
    name = window.name
    if minutes := window.minutes:
        size, unit = next(
            (size, unit) for size, unit in ((1440, "day"), (60, "hour"), (1, "minute")) if not minutes % size
        )
        name = f"{minutes // size}-{unit} {name.rpartition(' ')[0]}"
    used = f"{name} limit: {window.used_percent:.0f}% used as of {_clock(window.seen)}"
    if window.resets is None:
        return f"{used}."
    return f"{used}, {'resets' if window.resets > time.time() else 'but reset'} at {_clock(window.resets)}."


def _left(credit: Credit) -> str:
    if credit.balance is None:
        return "unlimited" if credit.unlimited else "some"
    return f"{credit.balance:,.2f}".removesuffix(".00")


def _clock(moment: float) -> str:
    local = time.localtime(max(moment, 0))  # Windows knows no time before 1970.
    return time.strftime("%H:%M" if local[:3] == time.localtime()[:3] else "%Y-%m-%d %H:%M", local)


def _count(number: float) -> str:
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size * 0.99995:
            return f"{number / size:.1f}{letter}"
    return f"{number:.0f}"


def _money(usd: float | None) -> str:
    return "-" if usd is None else "<$0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"
