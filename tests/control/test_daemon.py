"""The daemon's driver behind the real gate and tower. The daemon is a stand-in; tests/live has the real one."""

import asyncio
import contextlib
from types import SimpleNamespace

import pytest

from tailtower.config.schema import Config
from tailtower.control.daemon import driver
from tailtower.control.gate import Gate
from tailtower.control.tmux.typist import HeldError, Typist
from tailtower.demo.claude_log import ClaudeLog
from tailtower.model.actions import Discard, Send
from tailtower.model.audit import Actor
from tailtower.model.errors import TailtowerError
from tailtower.model.evidence import Signal
from tailtower.sources.claude.terminal import RECIPE
from tailtower.sources.recipes.remote import RemoteRecipe
from tailtower.tower.tower import Tower

ACTOR = Actor("api", "tester")


@pytest.fixture
def log(home):
    log = ClaudeLog(home, "/w")
    log.prompt("Go")
    return log


@contextlib.asynccontextmanager
async def in_daemon(log, monkeypatch, send=None):
    recipe = RemoteRecipe(lambda _: contextlib.nullcontext(SimpleNamespace(send=send)), ())
    monkeypatch.setattr(driver.DaemonDriver, "_recipe", lambda *_: recipe)
    tower = Tower(Config())
    gate = Gate(tower, Config, serving=True)
    try:
        await tower.settle()
        tower.set_signal(log.id, Signal(via="daemon", alive=True, remote="stand-in"))
        yield tower, gate
    finally:
        await gate.aclose()
        await tower.close()


@pytest.mark.parametrize(("readable", "outcome"), [(True, "delivered"), (False, "unconfirmed")])
def test_a_message_that_went_out_is_never_an_error(log, monkeypatch, readable, outcome):
    monkeypatch.setattr(driver, "LOGGED_SECONDS", 0.1)

    async def unreadable(*_):
        raise TailtowerError("the log cannot be read")

    async def send(_, text, __):
        log.prompt(text)
        if not readable:
            monkeypatch.setattr(Tower, "events", unreadable)

    async def scenario():
        async with in_daemon(log, monkeypatch, send) as (_, gate):
            return await gate.perform(Send(session=log.id, text="Deploy it"), ACTOR)

    assert asyncio.run(scenario()).outcome == outcome


def test_discard_reaches_what_tmux_holds_for_a_daemons_session(log, monkeypatch):
    """As the reason of a rejection by key may be."""

    async def attempt(_):
        raise HeldError("draft")

    monkeypatch.setattr(Typist, "attempt", attempt)

    async def scenario():
        async with in_daemon(log, monkeypatch) as (tower, gate):
            seat = SimpleNamespace(session=await tower.get(log.id), recipe=RECIPE)
            await gate._tmux._outbox.send(seat, Send(session=log.id, text="Not that"))
            assert (await tower.get(log.id)).steering.held == ("Not that",)
            await gate.perform(Discard(session=log.id), ACTOR)
            assert (await tower.get(log.id)).steering.held == ()

    asyncio.run(scenario())
