import asyncio
import time
from types import SimpleNamespace

import pytest

from tailtower.control.tmux import outbox
from tailtower.control.tmux.noticeboard import Noticeboard
from tailtower.control.tmux.typist import HeldError
from tailtower.model.actions import Send
from tailtower.model.errors import ObstacleError


def test_a_held_message_does_not_go_out_after_a_suspend(monkeypatch):
    tries, wall = [], time.time

    async def attempt():
        tries.append(True)
        if len(tries) > 1:
            return "delivered"
        asyncio.get_running_loop().call_later(0.05, monkeypatch.setattr, time, "time", lambda: wall() + 3600)
        raise HeldError("dialog_open")

    monkeypatch.setattr(outbox, "Typist", lambda *_: SimpleNamespace(attempt=attempt, pasted=False))
    box = outbox.Outbox(Noticeboard(SimpleNamespace(announce=lambda _: None)))
    seat = SimpleNamespace(session=SimpleNamespace(id="claude:1"))
    with pytest.raises(ObstacleError, match="nothing was sent"):
        asyncio.run(box.send(seat, Send(session="claude:1", text="yes", wait=10)))
    assert len(tries) == 1
