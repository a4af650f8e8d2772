"""This machine's part of another member's search or usage."""

import contextlib
from collections.abc import AsyncGenerator

from msgspec.structs import replace

from tailtower.fleet import wire
from tailtower.fleet.local import Local
from tailtower.fleet.searching import NOTHING
from tailtower.model.errors import BadRequestError
from tailtower.model.search import INDEXED_KINDS, MOST_HITS, Hit, Masker, ScanStep
from tailtower.model.usage import UsageQuery
from tailtower.model.usage_share import UsageShare


async def search_steps(local: Local, door: Masker, ask: wire.AskSearch) -> AsyncGenerator[ScanStep, None]:
    """A step with no hits leaves those of the step before as they are."""
    query = replace(ask.query, limit=max(0, min(ask.query.limit, MOST_HITS)) + 1, wide=True)
    if not ask.scan:
        try:
            found = await local.search(query, door)
        except BadRequestError:  # The index is switched off. If it was the query, the scan refuses it too.
            query = replace(query, kinds=query.kinds or list(INDEXED_KINDS))
        else:
            yield ScanStep(found.hits, found.indexing or NOTHING, found.more, done=True)
            return
    try:
        steps = await local.scan(query, door)
    except BadRequestError:
        # Its words quote the query, and whether the door masks them would confirm a guess.
        raise BadRequestError("it cannot run this search") from None
    sent: list[Hit] = []
    async with contextlib.aclosing(steps):
        async for step in steps:
            hits = [] if step.hits == sent else step.hits
            yield replace(step, hits=hits, progress=step.progress if ask.scan else NOTHING)
            sent = step.hits


async def usage_share(local: Local, door: Masker, ask: wire.AskUsage) -> UsageShare:
    share = await local.usage_share(UsageQuery(by=ask.by, since=ask.since, until=ask.until), ask.itemized)
    for one in share.projects:
        if door.show(one.project.name) != one.project.name:  # Its origin would name it.
            one.identity = None
    return share
