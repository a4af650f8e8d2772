"""Charges, grouped into a report's rows."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec.structs import asdict

from tailtower.model.errors import BadRequestError
from tailtower.model.usage import TIMED, AgentLimits, Spent, UsagePart, UsageQuery, UsageReport, UsageRow
from tailtower.model.zones import zone_named
from tailtower.pricing.table import PriceTable
from tailtower.sources.source import Source
from tailtower.store.durable import open_or_copy_durable
from tailtower.store.ledger import LedgerChanges
from tailtower.store.sums import SLOT_SECONDS
from tailtower.tower.usage.charges import UNKNOWN, Charge, Charges, spent
from tailtower.tower.usage.periods import Period, blocks_of, burn_of, day_of, in_calendar, month_of, week_of
from tailtower.workspace.refs import Refs

Key = TypeVar("Key", bound=Hashable)
T = TypeVar("T")


class Setting(NamedTuple):
    """What a report needs besides the ledger. `logs` and `titles` are by session, and the last two for `Charges`."""

    sources: Mapping[str, Source]
    logs: Collection[str]
    titles: Mapping[str, str | None]
    refs: Refs
    partial: bool
    itemized: Collection[str] = ()
    in_fleet: bool = False


def from_ledger(
    make: Callable[[Charges, UsageQuery, Setting], T],
    folder: Path,
    unwritten: list[LedgerChanges],
    prices: PriceTable,
    query: UsageQuery,
    setting: Setting,
) -> T:
    """With a connection of its own, so that any thread may run it."""
    database, _ = open_or_copy_durable(folder)
    with contextlib.closing(database):
        charges = Charges(database, unwritten, prices, setting.refs, query, setting.itemized, setting.in_fleet)
        return make(charges, query, setting)


def report(
    charges: Charges, query: UsageQuery, setting: Setting, limits: list[AgentLimits] | None = None
) -> UsageReport:
    """`limits` take the place of the ledger's own."""
    if query.agent is not None and query.agent.lower() not in setting.sources:
        raise BadRequestError(f"{query.agent[:80]!r} is not an agent: try {', '.join(setting.sources)}")
    chosen = charges.chosen()
    if query.by in TIMED:
        rows = _time_rows(charges, chosen, query)
        rows = rows if query.limit is None else rows[max(0, len(rows) - query.limit) :]
    else:
        rows = sorted(_named_rows(charges, chosen, query, setting), key=_dearest)[: query.limit]
    for row in rows:
        row.start, row.end = in_calendar(row.start), in_calendar(row.end)
    return UsageReport(
        by=query.by,
        rows=rows,
        totals=spent(chosen),
        unpriced_models=sorted({_model(charge) for charge in chosen if charge.cost is None and _used_any(charge)}),
        limits=[
            one
            for one in (limits_of(charges, setting) if limits is None else limits)
            if one.agent == (query.agent or one.agent).lower()
        ],
        prices_date=charges.prices_date,
        partial=setting.partial,
    )


def limits_of(charges: Charges, setting: Setting) -> list[AgentLimits]:
    return [
        AgentLimits(name, source.label, charges.limits.get(name, []), charges.credits.get(name))
        for name, source in sorted(setting.sources.items())
        if name in charges.limits or name in charges.credits
    ]


def _time_rows(charges: Charges, chosen: list[Charge], query: UsageQuery) -> list[UsageRow]:
    zone, now = zone_named(query.zone), time.time()
    if query.by == "blocks":
        # Each agent has limits of its own, and a block lies where it does whatever is asked for.
        blocks = {
            agent: blocks_of(agent, {charge.used.first for charge in own} | charges.elsewhere[agent], zone)
            for agent, own in _grouped(charges.everything, _agent).items()
        }
        groups = _grouped(chosen, lambda charge: blocks[_agent(charge)][charge.used.first])
    else:
        calendar = {"daily": day_of, "weekly": week_of, "monthly": month_of}[query.by]
        period_of = cache(lambda slot: calendar(slot * SLOT_SECONDS, zone))
        groups = _grouped(chosen, lambda charge: period_of(charge.used.first // SLOT_SECONDS))
    rows = []
    for period in sorted(groups, key=lambda period: (period.start, period.key)):
        row = _row(period.key, period.name, groups[period], query)
        if query.by == "blocks":
            row.burn = burn_of(period, row, row.start, row.end, now if _reaches(query, period, now) else period.end)
        row.start, row.end = period.start, period.end
        rows.append(row)
    return rows


def _reaches(query: UsageQuery, block: Period, now: float) -> bool:
    """A block that is cut short by the query has no projection."""
    return query.until is None or query.until >= min(now, block.end)


def _named_rows(charges: Charges, chosen: list[Charge], query: UsageQuery, setting: Setting) -> Iterable[UsageRow]:
    if query.by == "model":
        for model, own in _grouped(chosen, _model).items():
            yield _row(setting.refs.of(model), model, own, query)
        return
    by_session = query.by == "session"

    def key_of(charge: Charge) -> str:
        if by_session:
            return charge.top.id
        project = charges.project_of(charge)
        return project.ref if project else UNKNOWN

    for key, own in _grouped(chosen, key_of).items():
        project = own[0].project if by_session else charges.project_of(own[0])
        if by_session:
            row = _row(key, setting.titles.get(key) or "", own, query)
            row.gone = key not in setting.logs
        else:
            row = _row(key, project.name if project else UNKNOWN, own, query)
        row.project = project.root if project else None
        yield row


def _row(key: str, name: str, own: list[Charge], query: UsageQuery) -> UsageRow:
    groups = _grouped(own, _model if query.split == "model" else _agent) if query.split else {}
    parts = [UsagePart(name=part, **asdict(spent(groups[part]))) for part in sorted(groups)]
    return UsageRow(
        key=key,
        name=name,
        start=min([charge.used.first for charge in own]),
        end=max([charge.used.last for charge in own]),
        agents=sorted(set(map(_agent, own))),
        models=sorted(set(map(_model, own))),
        sessions=len({charge.top.id for charge in own}),
        parts=sorted(parts, key=_dearest),
        hosts=sorted({charge.host for charge in own if charge.host}),
        **asdict(spent(own)),
    )


def _grouped(charges: Iterable[Charge], key: Callable[[Charge], Key]) -> dict[Key, list[Charge]]:
    groups = defaultdict(list)
    for charge in charges:
        groups[key(charge)].append(charge)
    return groups


def _dearest(row: Spent) -> tuple[float, int]:
    return -(row.cost_usd or 0), -row.tokens.total


def _used_any(charge: Charge) -> bool:
    return bool(charge.used.longest or charge.used.output)


def _model(charge: Charge) -> str:
    return charge.used.model or UNKNOWN


def _agent(charge: Charge) -> str:
    return charge.account.source
