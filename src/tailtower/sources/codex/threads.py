"""What Codex's daemon says of a thread, and what it can be told."""

import base64
import contextlib
import uuid
from collections.abc import Sequence

import msgspec

from tailtower.model.actions import Image
from tailtower.model.errors import ObstacleError
from tailtower.sources.codex.daemon import Status
from tailtower.sources.codex.rpc import NoAnswerError, Rpc
from tailtower.sources.parsing import Camel


class _Kind(msgspec.Struct):
    type: str
    move_path: str | None = None


class FileChange(Camel):
    """`diff` is the whole content of a file that is added or deleted."""

    path: str
    kind: _Kind
    diff: str = ""


class Item(Camel):
    id: str
    changes: list[FileChange] = []


class Turn(Camel):
    id: str
    status: str
    items: list[Item] = []


class _Turns(Camel):
    data: list[Turn] = []


class _Thread(Camel):
    status: Status


class _About(Camel):
    thread: _Thread
    initial_turns_page: _Turns | None = None


class _Terminal(Camel):
    item_id: str
    process_id: str


class _Terminals(Camel):
    data: list[_Terminal]


class _Loaded(Camel):
    data: list[str]


async def loaded(rpc: Rpc) -> list[str]:
    return (await rpc.call("thread/loaded/list", _Loaded)).data


async def status_of(rpc: Rpc, thread: str) -> Status:
    return (await rpc.call("thread/read", _About, threadId=thread)).thread.status


async def subscribe(rpc: Rpc, thread: str) -> None:
    """The daemon then sends the thread's open requests again."""
    await rpc.call("thread/resume", _About, threadId=thread, excludeTurns=True)


async def running_turn(rpc: Rpc, thread: str) -> Turn | None:
    """It subscribes too: nothing else lists the items that have not ended."""
    wanted = {"limit": 1, "itemsView": "full"}
    about = await rpc.call("thread/resume", _About, threadId=thread, excludeTurns=True, initialTurnsPage=wanted)
    turns = about.initial_turns_page.data if about.initial_turns_page else []
    return next((turn for turn in turns if turn.status == "inProgress"), None)


def input_of(text: str, images: Sequence[Image] = ()) -> list[dict[str, str]]:
    urls = (f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}" for image in images)
    return [*({"type": "image", "url": url} for url in urls), *[{"type": "text", "text": text}] * bool(text)]


async def send(rpc: Rpc, thread: str, text: str, images: Sequence[Image]) -> bool:
    """A message that joined a running turn would let the model go on past an open dialog, so it is queued."""
    status = await status_of(rpc, thread)
    if status.type == "notLoaded":
        raise ObstacleError("not_running")
    method = "thread/queue/add" if status.type == "active" else "turn/start"
    with contextlib.suppress(NoAnswerError):
        await rpc.call(
            method, object, threadId=thread, input=input_of(text, images), clientUserMessageId=str(uuid.uuid4())
        )
        return status.type == "active"
    return False


async def stop(rpc: Rpc, thread: str) -> None:
    """An interrupt leaves commands running, so those of this turn are ended too."""
    turn = await running_turn(rpc, thread) if (await status_of(rpc, thread)).type == "active" else None
    if turn is None:
        raise ObstacleError("no_turn")
    await rpc.call("turn/interrupt", object, threadId=thread, turnId=turn.id)
    items = {item.id for item in turn.items}
    for terminal in (await rpc.call("thread/backgroundTerminals/list", _Terminals, threadId=thread)).data:
        if terminal.item_id in items:
            await rpc.call(
                "thread/backgroundTerminals/terminate", object, threadId=thread, processId=terminal.process_id
            )
