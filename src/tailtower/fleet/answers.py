"""What this machine answers to each question."""

import contextlib
from collections.abc import AsyncGenerator, Callable

from tailtower.fleet import wire
from tailtower.fleet.local import Local
from tailtower.fleet.shares import search_steps, usage_share
from tailtower.model.updates import Hello, JobOutputChanged, NewEvent, Reset
from tailtower.privacy.door import Door


async def answers(local: Local, door: Callable[[], Door], ask: wire.Ask) -> AsyncGenerator[object, None]:
    match ask:
        case wire.AskEvents():
            yield await local.events(ask.session, ask.limit, ask.before)
        case wire.AskJobOutput():
            yield await local.job_output(ask.session, ask.job, door().private_folders)
        case wire.AskFiles():
            yield await local.files(ask.session)
        case wire.AskFolder():
            yield await local.folder(ask.session, ask.where, door().private_folders)
        case wire.AskFile():
            yield await local.file(ask.session, ask.where, door().private_folders)
        case wire.AskNickname():
            yield await local.set_nickname(ask.session, ask.nickname)
        case wire.AskSeen():
            await local.mark_seen(ask.sessions)
            yield None
        case wire.AskSearch():
            async with contextlib.aclosing(search_steps(local, door(), ask)) as steps:
                async for step in steps:
                    yield step
        case wire.AskUsage():
            yield await usage_share(local, door(), ask)
        case wire.AskDigest():
            yield await local.digest(ask.since, ask.limit)
        case wire.AskFollow():
            session = await local.get(ask.session)
            async with contextlib.aclosing(await local.subscribe([session.id], ask.after)) as updates:
                async for position, update in updates:
                    if isinstance(update, Hello | NewEvent | JobOutputChanged | Reset) and update != Reset():
                        yield wire.Followed(position, update)
