"""What this machine answers to each question."""

import contextlib
from collections.abc import AsyncGenerator

from tailtower.fleet import wire
from tailtower.model.protocols import Sessions
from tailtower.model.updates import Hello, JobOutputChanged, NewEvent, Reset


async def answers(local: Sessions, asker: str, ask: wire.Ask) -> AsyncGenerator[object, None]:
    match ask:
        case wire.AskEvents():
            yield await local.events(ask.session, ask.limit, ask.before)
        case wire.AskJobOutput():
            yield await local.job_output(ask.session, ask.job)
        case wire.AskFiles():
            yield await local.files(ask.session)
        case wire.AskFolder():
            yield await local.folder(ask.session, ask.where)
        case wire.AskFile():
            yield await local.file(ask.session, ask.where)
        case wire.AskNickname():
            yield await local.set_nickname(ask.session, ask.nickname)
        case wire.AskSeen():
            await local.mark_seen(ask.sessions)
            yield None
        case wire.AskFollow():
            session = await local.get(ask.session)
            async with contextlib.aclosing(await local.subscribe([session.id], ask.after)) as updates:
                async for position, update in updates:
                    if isinstance(update, Hello | NewEvent | JobOutputChanged | Reset) and update != Reset():
                        yield wire.Followed(position, update)
