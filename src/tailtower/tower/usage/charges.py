"""The ledger's sums with today's prices, each under the session and project that it rolls up to."""

import math
import os
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache

from msgspec import Struct

from tailtower.model.errors import BadRequestError, NotFoundError, TailtowerError
from tailtower.model.events import Tokens, Usage
from tailtower.model.session import Project
from tailtower.model.usage import Spent, UsageQuery
from tailtower.pricing.table import PriceTable
from tailtower.state.spend import dollars
from tailtower.store.books import Account, Books, read_books
from tailtower.store.ledger import LedgerChanges
from tailtower.store.sums import Sum, read_sums
from tailtower.workspace.projects import Projects
from tailtower.workspace.refs import Refs

UNKNOWN = "(unknown)"


class Charge(Struct, gc=False):
    """`top` is the session itself, or the one whose subagent it is. `cost` is in pico-dollars."""

    used: Sum
    cost: int | None
    account: Account
    top: Account
    project: Project | None
    host: str | None = None


class Charges:
    """`everything` is in sums of which none lies across an end of the query's time.

    It is all of history where that bears on the answer: for blocks, for a project's name, and `in_fleet`.

    In a fleet, `same` gives by ref the project that stands for several, and `elsewhere` by agent the times of other
    machines' replies, within the query's time or not. The `itemized` sessions and their subagents have a sum for each
    reply.
    """

    def __init__(
        self,
        database: sqlite3.Connection,
        unwritten: Sequence[LedgerChanges],
        prices: PriceTable,
        refs: Refs,
        query: UsageQuery,
        itemized: Collection[str] = (),
        in_fleet: bool = False,
    ) -> None:
        since = self._since = -math.inf if query.since is None else query.since
        until = self._until = math.inf if query.until is None else query.until
        if since >= until:
            raise BadRequestError("since must be earlier than until")
        self._query, self._refs = query, refs
        self.same: dict[str, Project] = {}
        self.elsewhere: defaultdict[str, set[float]] = defaultdict(set)
        thresholds, project_of = cache(prices.thresholds), cache(Projects(refs).of)

        def is_mixed(one: Sum) -> bool:
            for length in thresholds(one.provider, one.model, one.metered):
                if one.shortest <= length < one.longest:
                    return True
            return one.first < since <= one.last or one.first < until <= one.last

        is_whole = in_fleet or query.by == "blocks" or query.project is not None
        bounds = (-math.inf, math.inf) if is_whole else (since, until)

        def books_with(apart: Callable[[Sum], bool]) -> Books:
            return read_books(database, unwritten, lambda ledger: read_sums(ledger, apart, *bounds))

        try:
            books = books_with(is_mixed)
            if itemized:
                known = {account.id: account for account in books.accounts.values()}
                keys = {key for key, account in books.accounts.items() if lineage(account, known)[-1].id in itemized}
                books = books_with(lambda one: one.session in keys or is_mixed(one))
        except sqlite3.Error as error:
            raise TailtowerError(f"cannot read the ledger: {error}") from error
        self.accounts = {account.id: account for account in books.accounts.values()}
        self.limits, self.credits, self.prices_date = books.limits, books.credits, prices.date
        owners = {}
        for key in {one.session for one in books.sums}:
            account = books.accounts[key]
            top = lineage(account, self.accounts)[-1]
            cwd = top.cwd or account.cwd
            owners[key] = account, top, project_of(cwd) if cwd else None
        self.everything = [Charge(one, _cost(one, prices), *owners[one.session]) for one in books.sums]

    def chosen(self) -> list[Charge]:
        query = self._query
        found = [charge for charge in self.everything if self._since <= charge.used.first < self._until]
        if query.agent is not None:
            found = [charge for charge in found if charge.account.source == query.agent.lower()]
        if query.model is not None:
            models = {charge.used.model or UNKNOWN for charge in found}
            meant = {model for model in models if query.model.lower() in (model.lower(), self._refs.of(model))}
            found = [charge for charge in found if (charge.used.model or UNKNOWN) in meant]
        if query.project is not None:
            ref = self._project_named(query.project)
            found = [charge for charge in found if (project := self.project_of(charge)) and project.ref == ref]
        return found

    def project_of(self, charge: Charge) -> Project | None:
        return charge.project and self.same.get(charge.project.ref, charge.project)

    def _project_named(self, typed: str) -> str:
        known = {charge.project.ref: charge.project for charge in self.everything if charge.project}.values()
        folders = (typed, os.path.abspath(os.path.expanduser(typed)))
        matches = (
            [one for one in known if typed in (one.ref, one.name)]
            or [one for one in known if one.root in folders]
            or [one for one in known if typed.casefold() == one.name.casefold()]
        )
        if not matches:
            raise NotFoundError(f"no usage is known of a project {typed[:80]!r}")
        refs = {self.same.get(one.ref, one).ref for one in matches}
        if len(refs) > 1:
            what = "folder" if len({one.root for one in matches}) > 1 else "host"
            raise BadRequestError(f"{len(refs)} projects are called {typed!r}: give the {what}")
        return refs.pop()


def lineage(account: Account, accounts: Mapping[str, Account]) -> list[Account]:
    """The session, its parent, and so on. Sessions that name each other as parent stand alone."""
    line = {account.id: account}
    above = account
    while above.parent in accounts and above.parent:
        if above.parent in line:
            return [account]
        above = line[above.parent] = accounts[above.parent]
    return list(line.values())


def spent(charges: Iterable[Charge]) -> Spent:
    fresh = output = read = written = cost = unpriced = replies = 0
    for charge in charges:
        used = charge.used
        fresh += used.input
        output += used.output
        read += used.cache_read
        written += used.cache_write
        replies += used.replies
        if charge.cost is None:
            unpriced += used.input + used.output + used.cache_read + used.cache_write
        else:
            cost += charge.cost
    tokens = Tokens(fresh, output, read, written)
    return Spent(
        tokens=tokens,
        cost_usd=dollars(cost, unpriced),
        unpriced_tokens=unpriced,
        replies=replies,
        cache_hit_rate=read / tokens.prompt if tokens.prompt else None,
    )


def _cost(one: Sum, prices: PriceTable) -> int | None:
    tokens = Tokens(one.input, one.output, one.cache_read, one.cache_write)
    usage = Usage(
        "", one.model, one.provider, tokens, one.cache_write_1h, one.web_searches, one.fast, one.region, one.metered,
        time=one.first,
    )  # fmt: skip
    return prices.cost(usage, one.longest)
