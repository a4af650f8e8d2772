"""What was spent. Costs are estimates at API list prices; times are in Unix seconds."""

from typing import Literal

from msgspec import Struct

from tailtower.model.events import Tokens
from tailtower.model.fleet import Member
from tailtower.model.text import Id, Label, Moment

PICO = 10**12
"""Costs are summed in whole pico-dollars, of which this many make a dollar."""
Grouping = Literal["daily", "weekly", "monthly", "session", "project", "model", "blocks"]
TIMED = ("daily", "weekly", "monthly", "blocks")
Split = Literal["model", "agent"]


class UsageQuery(Struct, kw_only=True):
    """Replies from `since` up to, and not including, `until`. `zone` is an IANA name; without it, the machine's.

    `split` gives each row its `parts`. `agent` is a source and `project` a project's ref, name or folder.
    `limit` keeps the dearest rows, or the newest where rows are times. It leaves the totals as they are.
    """

    by: Grouping = "daily"
    since: float | None = None
    until: float | None = None
    zone: str | None = None
    split: Split | None = None
    agent: str | None = None
    project: str | None = None
    model: str | None = None
    host: str | None = None
    limit: int | None = None


class Spent(Struct, kw_only=True):
    """`cost_usd` leaves out `unpriced_tokens`, and is null if nothing had a price.

    `cache_hit_rate` is the share of prompt tokens that were read from the cache, from 0 to 1.
    """

    tokens: Tokens
    cost_usd: float | None
    unpriced_tokens: int
    replies: int
    cache_hit_rate: float | None


class UsagePart(Spent, kw_only=True):
    """One model's or agent's share of a row."""

    name: str


class Burn(Struct):
    """The pace from a block's first reply to its last, or until now while it is `active`.

    An active block has a projection: its totals at its end, at that pace.
    """

    active: bool
    tokens_per_minute: float | None
    usd_per_hour: float | None
    projected_tokens: int | None = None
    projected_cost_usd: float | None = None


class UsageRow(Spent, kw_only=True):
    """`key` is a day (2027-01-31), a month, a block's start and agent, a session's id, or a project's or model's ref.

    `name` is what to call the row: also a session's title, or the name of a project or model. `start` and `end` bound
    a day, month or block; in other rows they are the first and last reply. A session's row includes its subagents,
    and is `gone` if its log is. `project` is the folder of a session's or project's row. In a fleet, `hosts` are the
    members that have a share in it, this one too.
    """

    key: Id
    name: Label
    start: float
    end: float
    agents: list[Id]
    models: list[str]
    sessions: int
    parts: list[UsagePart] = []
    project: str | None = None
    hosts: list[Id] = []
    gone: bool = False
    burn: Burn | None = None


class LimitWindow(Struct, frozen=True):
    """A limit of an agent's own plan, as its log last gave it at `seen`. Past `resets`, the figure is out of date."""

    name: str
    used_percent: float
    minutes: int | None
    resets: float | None
    seen: Moment


class Credit(Struct, frozen=True):
    """What an account has left, as a log last gave it at `seen`: in the vendor's credits, which are not dollars.

    `balance` is null if there are some and the log does not say how many.
    """

    balance: float | None
    unlimited: bool
    seen: Moment


class AgentLimits(Struct):
    """In a fleet each `host` has its own, since two machines may be signed in to different plans."""

    agent: Id
    label: Id
    windows: list[LimitWindow]
    credit: Credit | None = None
    host: Id | None = None


class UsageReport(Struct, kw_only=True):
    """Times are oldest first, without idle ones; other rows are dearest first. `partial`: some logs are unread."""

    by: Grouping
    rows: list[UsageRow]
    totals: Spent
    unpriced_models: list[str]
    limits: list[AgentLimits]
    prices_date: Id
    partial: bool = False
    missing: list[Member] = []
