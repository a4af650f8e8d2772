import asyncio
import contextlib
import threading
import time

import pytest
from msgspec.structs import replace

from tailtower.chat.messenger import reader, router
from tailtower.chat.service import ChatService
from tailtower.config.file import load_config
from tailtower.config.secrets import secret_values
from tailtower.control.gate import Gate
from tailtower.model.actions import Start
from tailtower.model.audit import Actor
from tailtower.model.events import Prompt
from tailtower.privacy.door import Door
from tailtower.tower.tower import Tower
from tests.chat.messenger.scripted import KEY, Scripted
from tests.support import fakes
from tests.support.server import wait_until
from tests.support.tower import append, claude_path, claude_prompt, claude_reply


@pytest.fixture(autouse=True)
def no_installed_agents(home, monkeypatch):
    monkeypatch.setenv("PATH", str(home / "no-programs"))


@pytest.fixture
def model():
    with contextlib.closing(Scripted()) as scripted:
        yield scripted


@pytest.fixture
def desk(home, phone, model, monkeypatch):
    """Chat, the gate and the tower in this process, which imports pydantic-ai once for all tests."""
    settings = f'[messenger]\nmodel = "small"\nbase_url = "{model.url}/v1"\napi_key = "{KEY}"'
    for name, value in fakes.configure(home, more=phone.config(quote_reply=False) + settings).items():
        monkeypatch.setenv(name, value)
    # Only the tests that shorten these again are about time.
    monkeypatch.setattr(router, "HOLD_SECONDS", 60)
    monkeypatch.setattr(router, "NOTICE_SECONDS", 60)
    monkeypatch.setattr(reader, "HOLD_SECONDS", 60)
    with contextlib.closing(Desk(home)) as opened:
        phone.wait_connected()
        yield opened


class Desk:
    def __init__(self, home):
        self.home, self.config, self._loop = home, load_config(), asyncio.new_event_loop()
        self._door = Door("secrets", self.config.privacy, secret_values(self.config))
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.run(self._open())

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(60)

    def change(self, table="messenger", **fields):
        self.config = replace(self.config, **{table: replace(getattr(self.config, table), **fields)})
        self.run(self.chat.configure())

    def logged(self, name, reply, prompt="Tidy up"):
        """A session that is only a log. Returns its id."""
        cwd = str(self.home / "work")
        append(
            claude_path(self.home, name),
            claude_prompt(prompt, cwd=cwd, at=time.time()),
            claude_reply(name, block={"type": "text", "text": reply}, cwd=cwd, at=time.time()),
        )
        self.look()
        return f"claude:{name}"

    def started(self, text="hello", state="ready"):
        """A session of the fake agent. Returns its id."""
        session = self.act(Start(agent="fake", workspace="~/work", text=text)).session
        wait_until(lambda: self.look() or ((one := self.session(session)).turns and one.state == state))
        return session

    def act(self, action):
        return self.run(self.gate.perform(action, Actor("page", "control token")))

    def session(self, ref):
        return self.run(self.tower.get(ref))

    def prompts(self, ref):
        self.look()
        return [event.text for event in self.run(self.tower.events(ref, 100)).events if isinstance(event, Prompt)]

    def current(self):
        async def find():
            return self.chat.office.conversations.current("owner")

        return self.run(find())

    def proposal(self):
        return self.chat.reception.proposals.of("owner")

    def look(self):
        async def sweep():
            self.tower.sweep()
            await self.tower.settle()
            self.tower.review(self.tower.index.entries)

        self.run(sweep())

    def close(self):
        self.run(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _open(self):
        self.tower = tower = Tower(self.config)
        await tower.settle()
        self.gate = Gate(tower, lambda: self.config, True)
        self.chat = ChatService(
            tower, self.gate, tower.records.durable, lambda: self.config, lambda: self._door, True, lambda: None
        )
        await self.chat.configure()

    async def _close(self):
        await self.chat.aclose()
        await self.gate.aclose()
        await self.tower.close()
        await self._loop.shutdown_asyncgens()
        await self._loop.shutdown_default_executor()
