"""What is said to the daemon, against a stand-in that records it and asks for an approval."""

import asyncio
import json
import os
import sys
import tempfile
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from websockets.sync.server import unix_serve

from tailtower.model.errors import TailtowerError
from tailtower.sources.codex.approvals import COMMAND, Approvals
from tailtower.sources.codex.daemon import read_statuses
from tailtower.sources.codex.rpc import Message

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the daemon is only asked over a Unix socket")


@pytest.fixture
def daemon():
    heard = []

    def converse(client):
        for message in map(json.loads, client):
            heard.append(message.get("method", "an answer"))
            if "id" in message:
                client.send(json.dumps({"id": message["id"], "method": "item/commandExecution/requestApproval"}))
                status = {"type": "active", "activeFlags": ["waitingOnApproval"]}
                client.send(json.dumps({"id": message["id"], "result": {"thread": {"status": status}}}))

    # Not pytest's folder: a Unix socket's path must be short.
    with tempfile.TemporaryDirectory() as folder, unix_serve(converse, f"{folder}/socket") as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield Path(folder, "socket"), heard


def test_it_is_only_read(daemon):
    socket, heard = daemon
    assert read_statuses(socket, ["t"])["t"].active_flags == ("waitingOnApproval",)
    assert heard == ["initialize", "initialized", "thread/read"]


def test_another_users_socket_hears_nothing(daemon, monkeypatch):
    socket, heard = daemon
    monkeypatch.setattr(os, "geteuid", lambda: socket.stat().st_uid + 1)
    assert (read_statuses(socket, ["t"]), heard) == ({}, [])


def test_a_rejection_holds_though_its_reason_is_refused():
    heard, shown, written = asyncio.Queue(), asyncio.Queue(), []

    async def call(method, *_, **__):
        if method == "turn/steer":
            raise TailtowerError("this turn takes no message")
        return SimpleNamespace(data=[])

    async def write(**message):
        written.append(message)
        heard.put_nowait(Message(method="serverRequest/resolved", params={"requestId": 7}))

    def show(pending):
        shown.put_nowait(pending)
        return lambda: None

    async def scenario():
        heard.put_nowait(Message(7, COMMAND, {"threadId": "t", "command": "make deploy"}))
        watching = asyncio.create_task(Approvals(SimpleNamespace(heard=heard, call=call, write=write), show).watch())
        with pytest.raises(TailtowerError, match="was rejected, but the reason was not sent"):
            await (await shown.get()).reject("Not yet")
        watching.cancel()

    asyncio.run(scenario())
    assert written == [{"id": 7, "result": {"decision": "decline"}}]
