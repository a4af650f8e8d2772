"""Days, weeks and months in a person's time zone, and five-hour blocks."""

from collections.abc import Iterable
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from tailtower.model.usage import Burn, Spent

HOUR = 3600
BLOCK_SECONDS = 5 * HOUR
# A log can hold any time, and a calendar cannot. On Windows it cannot reach back to the first day of 1970.
EARLIEST, LATEST = 40 * 86400, 32_000_000_000


class Period(NamedTuple):
    key: str
    name: str
    start: float
    end: float


def day_of(time: float, zone: tzinfo | None) -> Period:
    start = _midnight(time, zone)
    name = start.date().isoformat()
    return Period(name, name, start.timestamp(), (start + timedelta(days=1)).timestamp())


def week_of(time: float, zone: tzinfo | None) -> Period:
    """It starts on Monday, as in ISO 8601, and has that day's name."""
    day = _midnight(time, zone)
    start = day - timedelta(days=day.weekday())
    name = start.date().isoformat()
    return Period(name, name, start.timestamp(), (start + timedelta(days=7)).timestamp())


def month_of(time: float, zone: tzinfo | None) -> Period:
    start = _midnight(time, zone).replace(day=1)
    name = f"{start:%Y-%m}"
    return Period(name, name, start.timestamp(), (start + timedelta(days=31)).replace(day=1).timestamp())


def blocks_of(agent: str, times: Iterable[float], zone: tzinfo | None) -> dict[float, Period]:
    """The block of each time. A block starts on the hour, in UTC, before the first reply that no earlier one holds."""
    found: dict[float, Period] = {}
    block = None
    for time in sorted(times):
        if block is None or time >= block.end:
            start = time // HOUR * HOUR
            local = _local(start, zone).astimezone(zone)
            block = Period(f"{local.isoformat()} {agent}", f"{local:%Y-%m-%d %H:%M}", start, start + BLOCK_SECONDS)
        found[time] = block
    return found


def burn_of(block: Period, spent: Spent, first: float, last: float, now: float) -> Burn:
    active = block.start <= now < block.end
    seconds = (max(now, last) if active else last) - first
    if seconds < 60:  # One reply has no pace.
        return Burn(active, None, None)
    tokens, cost = spent.tokens.total, spent.cost_usd
    burn = Burn(active, tokens / seconds * 60, None if cost is None else cost / seconds * HOUR)
    if active:
        growth = (block.end - first) / seconds
        burn.projected_tokens, burn.projected_cost_usd = round(tokens * growth), cost and cost * growth
    return burn


def in_calendar(time: float) -> float:
    return min(max(time, EARLIEST), LATEST)


def _local(time: float, zone: tzinfo | None) -> datetime:
    return datetime.fromtimestamp(in_calendar(time), zone)


def _midnight(time: float, zone: tzinfo | None) -> datetime:
    return _local(time, zone).replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
