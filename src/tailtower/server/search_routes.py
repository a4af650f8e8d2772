"""Searching the index, and scanning the logs."""

from collections.abc import AsyncGenerator
from typing import Annotated

from msgspec import Meta, Struct

from tailtower.model.search import MOST_HITS, ScanStep, SearchAnswer, SearchKind, SearchQuery
from tailtower.server.route import Asked, Route


class SearchParameters(Struct):
    q: str = ""
    limit: Annotated[int, Meta(ge=0)] = 20
    agent: list[str] = []
    project: str | None = None
    kind: list[SearchKind] = []
    since: float | None = None
    until: float | None = None
    host: str | None = None


def _query(given: SearchParameters) -> SearchQuery:
    return SearchQuery(
        text=given.q,
        limit=min(given.limit, MOST_HITS),
        agents=given.agent,
        project=given.project,
        kinds=given.kind,
        since=given.since,
        until=given.until,
        host=given.host,
    )


async def search(asked: Asked) -> SearchAnswer:
    """The newest prompts, replies, titles, commands and paths that match, 1,000 at most."""
    return await asked.context.sessions.search(_query(asked.parameters), asked.door())


async def scan(asked: Asked) -> AsyncGenerator[ScanStep, None]:
    """Server-sent events: the same search over the logs themselves, thinking and tool output too, step by step."""
    return await asked.context.sessions.scan(_query(asked.parameters), asked.door())


SEARCH_ROUTES = (
    Route("GET", "/api/search", search, SearchAnswer, SearchParameters, costly=True),
    Route("GET", "/api/search/scan", scan, ScanStep, SearchParameters, answer="steps"),
)
