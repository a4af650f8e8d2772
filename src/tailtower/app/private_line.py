"""The server's end of the line that `status` and `top` read.

They mask as any command does, whatever the page's level. So they use no token: the line is in the user's own folder,
takes no action, and tells what that user's commands can read from the logs.
"""

import asyncio
import contextlib
import os
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable

import msgspec

from tailtower.app.line_cards import SETTING_VARIABLES, Answer, Card, line_dir
from tailtower.config.folders import write_private
from tailtower.control.hook.listener import remove_leftovers
from tailtower.ipc import serving
from tailtower.model.asks import Ask, AskEvents, AskList, AskOverview, AskUpdates
from tailtower.model.errors import NotFoundError, TailtowerError
from tailtower.model.protocols import Watched
from tailtower.model.text import PrivacyLevel
from tailtower.privacy.door import Door, shown_updates
from tailtower.tower.tower import Tower

DoorAt = Callable[[PrivacyLevel], Door]


@contextlib.asynccontextmanager
async def private_line(tower: Tower, sessions: Watched, door_at: DoorAt, port: int, demo: bool) -> AsyncIterator[None]:
    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        level, question = msgspec.json.decode(await reader.readline(), type=tuple[PrivacyLevel, Ask])
        try:
            async with contextlib.aclosing(_answers(sessions, question, lambda: door_at(level))) as answers:
                async for value in answers:
                    writer.write(msgspec.json.encode(Answer(value)) + b"\n")
                    await writer.drain()
        except TailtowerError as error:
            writer.write(msgspec.json.encode(Answer(None, str(error), isinstance(error, NotFoundError))) + b"\n")

    folder, name = line_dir(), f"{os.getpid()}-{port}"
    remove_leftovers(folder)
    (folder / f"{name}.sock").unlink(missing_ok=True)  # In a container, every start has the same pid.
    async with serving(folder, name, talk) as address:
        card = Card(
            **address, pid=os.getpid(), port=port, demo=demo, started=time.time(), variables=_telling_variables(tower)
        )
        try:
            write_private(folder / f"{name}.json", msgspec.json.encode(card), durable=False)
            yield
        finally:
            (folder / f"{name}.json").unlink(missing_ok=True)


async def _answers(sessions: Watched, question: Ask, door: Callable[[], Door]) -> AsyncGenerator[object, None]:
    match question:
        case AskOverview():
            yield door().show(await sessions.overview(question.ref, question.host))
        case AskList():
            yield door().show(await sessions.query(question.query))
        case AskEvents():
            yield door().show(await sessions.events(question.ref, question.limit))
        case AskUpdates():
            updates = shown_updates(await sessions.subscribe(question.refs, question.after), door)
            async with contextlib.aclosing(updates):
                async for update in updates:
                    yield update


def _telling_variables(tower: Tower) -> dict[str, str | None]:
    names = tower.catalog.folder_variables() | {name for name in os.environ if name.startswith(SETTING_VARIABLES)}
    return {name: os.environ.get(name) for name in names}
