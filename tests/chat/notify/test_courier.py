import asyncio
import time

import pytest

from tailtower.chat.notify.courier import Courier
from tailtower.chat.service import ChatService
from tailtower.config.schema import Config, Notify, Privacy
from tailtower.demo.claude_log import ClaudeLog
from tailtower.history.notices.rules import Rules
from tailtower.model.updates import ChatChanged
from tailtower.privacy.door import Door
from tailtower.tower.hub import KEPT_UPDATES
from tests.support.tower import Opened


class Letterbox(asyncio.Queue):
    name = platform = "push"
    one_way = True

    def is_known(self):
        return True

    async def send(self, message, wanted):
        self.put_nowait(message)
        return True


@pytest.mark.parametrize("disk_is_full", [False, True])
def test_a_dropped_subscription_is_resumed_and_misses_nothing(home, disk_is_full):
    log = ClaudeLog(home, home / "shop").attach()
    log.prompt("Tidy up")

    async def scenario(tower):
        tower.records.durable.execute(f"PRAGMA query_only = {disk_is_full}")
        door, box, rules = Door("secrets", Privacy()), Letterbox(), Rules(Notify(delay_seconds=0))
        chat = ChatService(tower, None, tower.records.durable, Config, lambda: door, False, lambda: None)
        running = asyncio.create_task(
            Courier(chat.office, chat.reception.looking, box, lambda: rules, time.time()).run()
        )
        try:
            async with asyncio.timeout(20):
                while not chat.office.store.get("notices push"):  # noqa: ASYNC110
                    await asyncio.sleep(0.01)
                log.ask_permission(log.run("make clean"))
                tower.sweep()
                tower.review([log.id])
                for _ in range(KEPT_UPDATES + 1):
                    tower.hub.publish(ChatChanged())
                return await box.get()
        finally:
            running.cancel()
            await chat.aclose()

    with Opened() as opened:
        assert opened.run(scenario(opened.tower)).session == log.id
