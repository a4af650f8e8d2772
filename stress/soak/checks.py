"""The server's answers beside the truth. Each check says what is wrong, or nothing."""

import contextlib
import sqlite3
from collections import Counter
from typing import Any

import aiohttp

from stress.soak.agents import Agents, Session
from stress.soak.report import Report, difference
from stress.soak.scripts import TOKEN_KINDS
from stress.soak.server import UNREACHABLE, Server, get
from stress.soak.subscribers import Subscriber, totals_of


class Checks:
    def __init__(
        self,
        client: aiohttp.ClientSession,
        server: Server,
        agents: Agents,
        subscribers: list[Subscriber],
        report: Report,
    ) -> None:
        self._client, self._server, self._agents, self._report = client, server, agents, report
        self._subscribers = subscribers

    async def ask(self, path: str) -> Any:
        """None while the server does not answer."""
        with contextlib.suppress(*UNREACHABLE):
            return await get(self._client, path, self._report)
        return None

    async def is_read(self, session: Session) -> bool:
        found = await self.ask(f"/api/sessions/{session.id}")
        return bool(found) and totals_of(found) == session.totals()

    def is_saved(self, session: Session) -> bool:
        return self._saved().get(session.id) == session.spent

    async def totals(self) -> str | None:
        listed = await self.ask("/api/sessions?empty=true")
        if not listed or listed["indexing"]:
            return f"the list is not complete: {listed and listed['indexing']}"
        truth = {name: session.totals() for name, session in self._agents.sessions.items()}
        return difference({one["id"]: totals_of(one) for one in listed["sessions"]}, truth)

    async def usage(self) -> str | None:
        report = await self.ask("/api/usage?by=session")
        rows = report["rows"] if report else []
        return difference({row["key"]: Counter(row["tokens"]) for row in rows}, self._agents.spent)

    async def ledger(self) -> str | None:
        return difference(self._saved(), self._agents.spent)

    async def search(self) -> str | None:
        truth: dict[str, Counter[tuple[str, str]]] = {}
        for session in self._agents.sessions.values():
            truth.setdefault(session.word, Counter()).update((session.id, text) for text in session.texts * 2)
        for word, texts in truth.items():
            answer = await self.ask(f"/api/search?q={word}&kind=prompt&kind=reply&limit=1000")
            found = Counter((hit["session"], hit["snippet"]) for hit in (answer["hits"] if answer else ()))
            if found != texts:
                return f"it lacks {list(texts - found)[:2]}, and should not have {list(found - texts)[:2]}"
        return None

    async def events(self) -> str | None:
        return next(filter(None, (one.wrong_events() for one in self._awake())), None)

    async def lists(self) -> str | None:
        return next(filter(None, (one.wrong_list() for one in self._awake())), None)

    async def told_of_full_disk(self) -> str | None:
        told = await self._storage_problem()
        return None if "is full" in str(told) else f"the page is told {told}"

    async def told_of_room(self) -> str | None:
        return await self._storage_problem()

    async def _storage_problem(self) -> str | None:
        info = await self.ask("/api/info")
        return info["storage_problem"] if info else "nothing"

    def _awake(self) -> list[Subscriber]:
        return [one for one in self._subscribers if not one.is_stalled]

    def _saved(self) -> dict[str, Counter[str]]:
        """The ledger as it stands in its file."""
        query = f"""SELECT source || ':' || native_id, {", ".join(f"sum({kind})" for kind in TOKEN_KINDS)}
            FROM ledger JOIN ledger_sessions ON key = session GROUP BY key"""
        address = f"{(self._server.data / 'tailtower.db').as_uri()}?mode=ro"
        with (
            contextlib.suppress(sqlite3.OperationalError),
            contextlib.closing(sqlite3.connect(address, uri=True)) as db,
        ):
            return {name: Counter(dict(zip(TOKEN_KINDS, sums, strict=True))) for name, *sums in db.execute(query)}
        return {}
