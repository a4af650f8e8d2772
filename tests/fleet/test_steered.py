"""The target's rules, against calls that a well-behaved sender never makes."""

import asyncio
import contextlib
import time

import msgspec
import pytest

from tailtower.config.schema import Privacy
from tailtower.fleet import wire
from tailtower.fleet.steered import HELD_SECONDS, TICKET_SECONDS, Steered, judged
from tailtower.model.actions import Receipt, Send
from tailtower.model.errors import ObstacleError
from tailtower.model.requests import Question, Request
from tailtower.privacy.door import Door
from tailtower.store.audit import Audit
from tailtower.store.durable import open_durable

INTENT = wire.Intent("send", "fake:1", "cli", "ada")
SEND = Send(session="fake:1", text="go")


class Target:
    """It is its own gate, which notes what reaches it."""

    def __init__(self, database):
        self.audit, self.done, self.names = Audit(database), [], ("laptop", "desk")
        self.restart()

    def restart(self):
        self.steered = Steered(self, self.audit, lambda: self.names, lambda: Door("secrets", Privacy()))

    async def perform(self, action, actor):
        self.done.append((action, actor.name))
        return Receipt(session=action.session)

    def ask(self, ask, asker="laptop"):
        async def values():
            return [value async for value in self.steered.answers(None, asker, ask)]

        return asyncio.run(values())[0]

    def call(self, action=SEND):
        number = self.ask(wire.AskTicket(INTENT)).number
        return wire.AskAction(INTENT, number, 0, msgspec.json.encode(action), more=False)

    def refuses(self, call, asker="laptop"):
        with pytest.raises(ObstacleError) as caught:
            self.ask(call, asker)
        assert self.audit.newest(1, "fake:1", 0)[0].outcome == caught.value.obstacle
        return caught.value.obstacle


@pytest.fixture
def target(tmp_path):
    with contextlib.closing(open_durable(tmp_path)) as database:
        yield Target(database)


def test_an_action_runs_once_for_its_own_sender_in_this_run(target):
    call = target.call()
    assert target.refuses(call, "desk") == "expired"
    target.ask(call)
    assert target.refuses(call) == "expired"
    call = target.call()
    target.restart()
    assert target.refuses(call) == "expired"
    call, target.names = target.call(), ()
    assert target.refuses(call) == "not_from_here"
    assert [who for _, who in target.done] == ["laptop (cli: ada)"]


@pytest.mark.parametrize(("wall", "monotonic"), [(1, 0), (-1000, 1)], ids=["suspended", "clock set back"])
def test_a_late_action_expires(target, monkeypatch, wall, monotonic):
    call, clocks = target.call(), (time.time, time.monotonic)
    monkeypatch.setattr(time, "time", lambda: clocks[0]() + wall * TICKET_SECONDS)
    monkeypatch.setattr(time, "monotonic", lambda: clocks[1]() + monotonic * TICKET_SECONDS)
    assert target.refuses(call) == "expired"
    assert target.done == []


def test_a_message_is_held_only_briefly_unless_asked(target):
    target.ask(target.call())
    target.ask(target.call(Send(session="fake:1", text="go", wait=600)))
    assert [action.wait for action, _ in target.done] == [HELD_SECONDS, 600]


@pytest.mark.parametrize(
    "fields", [{"command": "make"}, {"kind": "question", "questions": (Question("Which?", []),)}], ids=str
)
def test_a_request_that_the_door_leaves_out_cannot_be_decided(fields):
    request = Request(session="fake:1", channel="owned", **fields)
    assert judged(request, Door("secrets", Privacy())).refusal is None
    assert judged(request, Door("stream", Privacy())).refusal == "not_all_shown"
